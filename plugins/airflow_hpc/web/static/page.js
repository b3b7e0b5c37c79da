// The server renders every view. This keeps one fresh, and works its filters and buttons.
import { act, drain, showSelection, tick } from "./actions.js";
import { readLogs } from "./logs.js";
import { morph } from "./morph.js";
import { ask } from "./server.js";

const REFRESH_MS = 2500;
const [main, stale] = [document.querySelector("main"), document.getElementById("stale")];
let latest = 0;

function airflowsTimeZone() {
  try {
    const timeZone = JSON.parse(localStorage.getItem("timezone")) ?? undefined;
    return new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}

function localise(view) {
  // Swedish writes times as Airflow does: 2026-01-31 23:59:59.
  const format = new Intl.DateTimeFormat("sv", { dateStyle: "short", timeStyle: "medium", timeZone: airflowsTimeZone() });
  for (const time of view.querySelectorAll("time[data-local]")) time.textContent = format.format(new Date(time.dateTime));
}

async function refresh() {
  const turn = ++latest;
  try {
    const reply = await ask(location.href);
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    if (turn !== latest) return;
    if (!reply.ok) throw new Error(page.getElementById("error")?.textContent ?? `The API server answered ${reply.status}.`);
    localise(page);
    morph(main, page.querySelector("main"));
    showSelection();
    stale.hidden = true;
  } catch (error) {
    Object.assign(stale, { hidden: false, textContent: `This view is out of date. ${error.message}` });
  }
}

async function keepFresh() {
  if (!document.hidden) {
    if (main.hasAttribute("data-live") || !stale.hidden) await refresh();
    readLogs();
  }
  setTimeout(keepFresh, REFRESH_MS);
}

function filter(form) {
  const chosen = [...new FormData(form)].filter(([, value]) => value);
  history.replaceState(null, "", `${location.pathname}?${new URLSearchParams(chosen)}`);
  // Airflow copies the frame's address into its own on this event, so that a reload or a link keeps the filters.
  window.frameElement?.dispatchEvent(new Event("load"));
  refresh();
}

// The frame may not navigate the window around it, but a link in that window may.
function openInAirflow(link) {
  Object.assign(window.frameElement.ownerDocument.createElement("a"), { href: link.href }).click();
}

main.addEventListener("change", ({ target }) => (target.form ? filter(target.form) : tick(target)));
main.addEventListener("click", async (event) => {
  const target = event.target.closest("a[data-airflow], button:not([aria-disabled=true])");
  if (target?.href && window.frameElement) {
    event.preventDefault();
    openInAirflow(target);
  } else if (target?.dataset.action || target?.dataset.drain) {
    await (target.dataset.action ? act(target) : drain(target));
    await refresh();
  }
});

localise(main);
showSelection();
readLogs();
setTimeout(keepFresh, REFRESH_MS);
