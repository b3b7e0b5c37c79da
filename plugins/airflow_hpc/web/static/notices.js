const outcome = document.getElementById("outcome");

export const element = (tag, values) => Object.assign(document.createElement(tag), values);

export function tell(tone, headline, details = []) {
  const notice = element("div", { className: `notice ${tone}` });
  const close = element("button", { type: "button", textContent: "Dismiss", onclick: () => notice.remove() });
  notice.append(close, element("strong", { textContent: headline }));
  notice.append(...details.map((textContent) => element("p", { textContent })));
  outcome.replaceChildren(notice);
  return notice;
}
