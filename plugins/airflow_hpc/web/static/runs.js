// What the page asks of Airflow's own API, with the user's own permissions.
import { openInAirflow } from "./frame.js";
import { element, tell } from "./notices.js";
import { airflow, airflowApi } from "./server.js";

const SUBMITTING = ["HpcSubmitOperator", "HpcStepOperator", "@task.hpc"];
const MOST_FAILURES = 5;
const reasons = new Map();

const path = (...parts) => parts.map(encodeURIComponent).join("/");

async function reasonOf(run, { id, task_id, map_index, try_number }) {
  if (!reasons.has(id)) {
    const log = await airflowApi(`${run}/${path("taskInstances", task_id, "logs", try_number)}?map_index=${map_index}`);
    const reason = log.content.findLast((record) => record.error_detail?.length)?.error_detail[0].exc_value;
    // The log may not be whole yet.
    if (!reason) return "Its log has no reason, as when its worker has died.";
    reasons.set(id, reason);
  }
  return reasons.get(id);
}

// A submit task that fails early has recorded nothing, so only its log knows why.
export async function showFailedSubmits() {
  const place = document.getElementById("failures");
  if (!place) return;
  const { dag, run: runId } = place.dataset;
  const run = path("dags", dag, "dagRuns", runId);
  const found = await airflowApi(`${run}/taskInstances?state=failed&state=up_for_retry`).catch(() => null);
  const failed = found?.task_instances.filter((task) => SUBMITTING.includes(task.operator_name)) ?? [];
  const notices = failed.slice(0, MOST_FAILURES).map(async (task) => {
    const mapped = task.map_index < 0 ? "" : `/mapped/${task.map_index}`;
    const href = `${airflow}${path("dags", dag, "runs", runId, "tasks", task.task_id)}${mapped}`;
    const link = element("a", { href, textContent: "Its log" });
    link.dataset.airflow = "";
    const reason = await reasonOf(run, task).catch((error) => error.message);
    const notice = element("div", { className: "notice bad" });
    const headline = `The task ${task.task_id} has failed${task.state === "failed" ? "" : ", and will be tried again"}. `;
    notice.append(element("strong", { textContent: headline }), link, element("pre", { textContent: reason }));
    return notice;
  });
  const fresh = element("div", {});
  fresh.append(...(await Promise.all(notices)));
  if (fresh.innerHTML !== place.innerHTML) place.replaceChildren(...fresh.childNodes);
}

export async function runAgain(button) {
  const { dag, rerun } = button.dataset;
  button.setAttribute("aria-disabled", "true");
  try {
    const { conf } = await airflowApi(path("dags", dag, "dagRuns", rerun));
    const order = { logical_date: null, conf: { ...conf, rerun_failed: rerun } };
    const { dag_run_id } = await airflowApi(path("dags", dag, "dagRuns"), order);
    openInAirflow(`${airflow}${path("dags", dag, "runs", dag_run_id)}/plugin/hpc-run`);
  } catch (error) {
    tell("bad", "No run was started.", [error.message]);
    button.removeAttribute("aria-disabled");
  }
}
