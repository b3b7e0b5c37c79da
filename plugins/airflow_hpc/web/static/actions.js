import { api } from "./server.js";

const DONE = { hold: "held", release: "released", suspend: "suspended", resume: "resumed", cancel: "cancelled" };
const outcome = document.getElementById("outcome");

const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const boxes = () => [...document.querySelectorAll("td.pick input")];
const ticked = (name) => boxes().filter((box) => box.checked && box.name === name).map((box) => box.value);
const element = (tag, values) => Object.assign(document.createElement(tag), values);

function tell(kind, headline, details = []) {
  const notice = element("div", { className: `notice ${kind}` });
  const close = element("button", { type: "button", textContent: "Dismiss", onclick: () => notice.remove() });
  notice.append(close, element("strong", { textContent: headline }));
  notice.append(...details.map((textContent) => element("p", { textContent })));
  outcome.replaceChildren(notice);
}

export function showSelection() {
  const chosen = boxes().filter((box) => box.checked).length;
  const all = document.getElementById("all");
  if (all) Object.assign(all, { checked: chosen > 0, indeterminate: chosen > 0 && chosen < boxes().length });
  for (const button of document.querySelectorAll("#selection button")) {
    button.setAttribute("aria-disabled", String(!chosen));
  }
}

export function tick(box) {
  if (box.id === "all") for (const each of boxes()) each.checked = box.checked;
  showSelection();
}

// Airflow's frame does not allow `confirm()`.
function confirmCancel({ jobs, sets }) {
  const dialog = document.getElementById("confirm");
  const sweeps = `every live job of ${count(sets.length, "sweep")}`;
  const what = [jobs.length && count(jobs.length, "job"), sets.length && sweeps].filter(Boolean).join(" and ");
  document.getElementById("question").textContent = `Cancel ${what}?`;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

export async function act(button) {
  const { action, job } = button.dataset;
  const selection = job ? { jobs: [job], sets: [] } : { jobs: ticked("jobs"), sets: ticked("sets") };
  if (action === "cancel" && !(await confirmCancel(selection))) return;
  tell("", `Waiting for the cluster to confirm the ${action}…`);
  try {
    const { done, unconfirmed, refused, messages } = await api(`api/actions/${action}`, selection);
    const parts = [
      done && `${count(done, "job")} ${DONE[action]}.`,
      unconfirmed && `The ${action} of ${count(unconfirmed, "job")} is not confirmed yet. It stays requested.`,
      refused && `${count(refused, "job")} could not be ${DONE[action]}.`,
    ];
    tell(refused ? "bad" : unconfirmed ? "doubtful" : "good", parts.filter(Boolean).join(" "), messages);
  } catch (error) {
    tell("bad", `The ${action} is not confirmed.`, [error.message]);
  }
}

export async function drain(button) {
  const [name, drained] = [button.dataset.drain, button.getAttribute("aria-checked") !== "true"];
  try {
    await api(`api/clusters/${encodeURIComponent(name)}/drain`, { drained });
    tell("good", `${name} ${drained ? "is" : "is no longer"} draining.`);
  } catch (error) {
    tell("bad", "The switch did not work.", [error.message]);
  }
}
