// Makes a live element equal to a fresh one by changing only what differs. Focus, ticks and scrolling stay.

const isSame = (one, other) => one.nodeName === other.nodeName && one.id === other.id;

export function morph(live, fresh) {
  if (live.nodeType !== Node.ELEMENT_NODE) {
    if (live.nodeValue !== fresh.nodeValue) live.nodeValue = fresh.nodeValue;
    return;
  }
  if (live.hasAttribute("data-keep")) return;
  for (const name of live.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) live.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (live.getAttribute(name) !== value) live.setAttribute(name, value);
  }
  morphChildren(live, fresh);
}

function morphChildren(live, fresh) {
  const wanted = [...fresh.childNodes];
  const ids = new Set(wanted.map((node) => node.id));
  for (const child of [...live.children]) {
    if (child.id && !ids.has(child.id)) child.remove();
  }
  let next = live.firstChild;
  for (const node of wanted) {
    const match = node.id ? [...live.children].find((child) => isSame(child, node)) : next;
    if (!match || !isSame(match, node)) {
      live.insertBefore(node, next);
      continue;
    }
    // Moving the match would take the focus from it, so what stands in its way is moved or dropped.
    while (next !== match) {
      const inTheWay = next;
      next = next.nextSibling;
      if (inTheWay.id) live.append(inTheWay);
      else inTheWay.remove();
    }
    morph(match, node);
    next = match.nextSibling;
  }
  while (next) {
    const extra = next;
    next = next.nextSibling;
    extra.remove();
  }
}
