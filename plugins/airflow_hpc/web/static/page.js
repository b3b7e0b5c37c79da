// The server renders every view. This keeps one fresh, and works its filters and buttons.
import { act, drain, resize, showSelection, tick } from "./actions.js";
import { keepPlace, openInAirflow, returnToPlace } from "./frame.js";
import { readLogs } from "./logs.js";
import { morph } from "./morph.js";
import { runAgain, showFailedSubmits } from "./runs.js";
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
    await showFailedSubmits();
  }
  setTimeout(keepFresh, REFRESH_MS);
}

function showInPlace(address) {
  history.replaceState(null, "", address);
  keepPlace();
  refresh();
}

function filter(form) {
  const asked = Object.fromEntries([...new URLSearchParams(location.search), ["offset", ""], ...new FormData(form)]);
  showInPlace(`${location.pathname}?${new URLSearchParams(Object.entries(asked).filter(([, value]) => value))}`);
}

main.addEventListener("change", ({ target }) => {
  if (!target.form) tick(target);
  else if (target.form.matches(".filters")) filter(target.form);
});
main.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (!form.matches(".resize")) return;
  event.preventDefault();
  if (submitter?.getAttribute("aria-disabled") === "true") return;
  const isDone = await resize(form, submitter?.name === "back");
  await refresh();
  // A field that was typed in no longer follows the server's value, until this.
  if (isDone) form.reset();
});
main.addEventListener("click", async (event) => {
  const target = event.target.closest("a[data-airflow], a[data-in-place], button:not([aria-disabled=true])");
  if (target?.matches("[data-in-place]")) {
    event.preventDefault();
    showInPlace(target.href);
  } else if (target?.href && window.frameElement) {
    event.preventDefault();
    openInAirflow(target.href);
  } else if (target?.dataset.rerun) {
    await runAgain(target);
  } else if (target?.dataset.action || target?.dataset.drain) {
    await (target.dataset.action ? act(target) : drain(target));
    await refresh();
  }
});

returnToPlace();
localise(main);
showSelection();
readLogs();
showFailedSubmits();
setTimeout(keepFresh, REFRESH_MS);
