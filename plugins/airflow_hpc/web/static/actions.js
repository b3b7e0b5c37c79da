import { tell } from "./notices.js";
import { api } from "./server.js";

const DONE = { hold: "held", release: "released", suspend: "suspended", resume: "resumed", cancel: "cancelled" };
const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [2500, 30_000];
const kind = document.getElementById("confirm").dataset.noun;

const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const boxes = () => [...document.querySelectorAll("td.pick input")];
const ticked = (name) => boxes().filter((box) => box.checked && box.name === name).map((box) => box.value);
const sum = (counts) => Object.values(counts).reduce((total, each) => total + each, 0);
const inWords = (states) => Object.entries(states).map(([state, number]) => `${number.toLocaleString("en")} ${state}`).join(", ");

// A ticked sweep stands for those of its jobs that the filters show.
function tickedRows() {
  const asked = new URLSearchParams(location.search);
  return { jobs: ticked("jobs"), sets: ticked("sets"), state: asked.get("state") ?? "", cluster: asked.get("cluster") ?? "" };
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
async function confirmCancel(selection) {
  const dialog = document.getElementById("confirm");
  const { states } = await api("api/selection", selection);
  if (!sum(states)) throw new Error("None of these is live, or the filter no longer shows them.");
  const isFiltered = selection.sets.length && (selection.state || selection.cluster);
  document.getElementById("question").textContent = `Cancel ${count(sum(states), kind)}?`;
  document.getElementById("touched").textContent = `${inWords(states)}.${isFiltered ? " Those that the filters hide go on." : ""}`;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

// For as long as its notice is shown. A large sweep is costly to count, so it asks less and less often.
async function follow(notice, action, selection) {
  for (let pause = FIRST_PAUSE_MS; notice.isConnected; pause = Math.min(1.2 * pause, LONGEST_PAUSE_MS)) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    if (document.hidden) continue;
    const now = await api("api/selection", { ...selection, state: "" }).catch(() => null);
    if (notice.isConnected && now && !now.requests[action]) {
      tell("", `The ${action} is no longer waiting for the cluster.`, [`Live now: ${inWords(now.states) || "none"}.`]);
    }
  }
}

export async function act(button) {
  const { action, job } = button.dataset;
  const selection = job ? { jobs: [job], sets: [] } : tickedRows();
  try {
    if (action === "cancel" && !(await confirmCancel(selection))) return;
    tell("", `Waiting for the cluster to confirm the ${action}…`);
    const { done, unconfirmed, refused, messages } = await api(`api/actions/${action}`, selection);
    const parts = [
      done && `${count(done, kind)} ${DONE[action]}.`,
      unconfirmed && `The ${action} of ${count(unconfirmed, kind)} is not confirmed yet. It stays requested.`,
      refused && `${count(refused, kind)} could not be ${DONE[action]}.`,
    ];
    const notice = tell(refused ? "bad" : unconfirmed ? "doubtful" : "good", parts.filter(Boolean).join(" "), messages);
    if (unconfirmed) follow(notice, action, selection);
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

export async function resize(form, reset) {
  const { cluster, pilot } = form.dataset;
  const fields = [...form.querySelectorAll("input")];
  // What is left alone goes on following clusters.yaml.
  const changed = fields.filter((field) => field.value !== field.defaultValue);
  const size = Object.fromEntries((changed.length ? changed : fields).map((field) => [field.name, field.valueAsNumber]));
  const path = `api/clusters/${encodeURIComponent(cluster)}/pilots/${encodeURIComponent(pilot)}/resize`;
  tell("", `Resizing the pilot ${pilot}…`);
  try {
    const { min, max, delay } = await api(path, reset ? { reset } : size);
    tell(delay ? "doubtful" : "good", `The pilot ${pilot} now has min ${min}, max ${max}.`, delay ? [delay] : []);
    return true;
  } catch (error) {
    tell("bad", "The resize did not work.", [error.message]);
    return false;
  }
}
