"""The results of a run's steps, taken together."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from airflow_hpc.benchmarks import reports
from airflow_hpc.benchmarks.judging import HISTORY_LENGTH
from airflow_hpc.engine.results.store import RESULT_FILE, ResultFolder, stored_result
from airflow_hpc.ledger.ledger import Ledger
from airflow_hpc.model.errors import HpcError
from airflow_hpc.model.job_set import JobSet, Owner
from airflow_hpc.model.provenance import Facts, facts_of
from airflow_hpc.model.ranges import coverage_of
from airflow_hpc.model.result import REPORTS, JobResult, RunResult, StepResult
from airflow_hpc.model.steps import ALL_STEPS

_HANDED_ON = ("script", "inputs", "modules", "container")
_MOST_VALUES = 20


def _place(owner: Owner) -> tuple[str, str, int]:
    """One DAG may hold several experiments with steps, each in a task group."""
    return owner.installation, owner.task_id.rpartition(".")[0].rpartition(".")[0], owner.map_index


def current_steps(ledger: Ledger, owner: Owner, run_id: str | None = None) -> dict[str, JobSet]:
    """The sets of the steps beside `owner`, in order. One is left out if a step that it needs has run again since."""
    sets = ledger.sets.of_run(run_id or owner.run_id, owner.dag_id)
    found = {one.step.name: one for one in sets if one.step and _place(one.owner) == _place(owner)}
    current: dict[str, JobSet] = {}
    for name in next((one.step.graph for one in found.values() if one.step), ()):
        if (step := name in found and found[name].step) and all(
            need in current and current[need].id == set_id for need, set_id in step.needs.items()
        ):
            current[name] = found[name]
    return current


def is_awaited(ledger: Ledger, job_set: JobSet) -> bool:
    """Whether a step that needs it has yet to end."""
    if not (job_set.step and job_set.step.readers) or job_set.superseded:
        return False
    current = current_steps(ledger, job_set.owner)
    readers = [current[name].id for name in job_set.step.readers if name in current]
    return len(ledger.tracked.ended_sets(readers)) < len(job_set.step.readers)


def continued_sets(ledger: Ledger, job_set: JobSet) -> list[str]:
    """The latest first."""
    earlier, step = [], job_set.step
    while step and step.continues:
        earlier.append(step.continues)
        step = ledger.sets.get(step.continues).step
    return earlier


def kept_jobs(ledger: Ledger, job_set: JobSet) -> list[JobResult]:
    """Those that passed in the runs which it continues."""
    if not (job_set.step and job_set.step.continues):
        return []
    earlier, replaced = jobs_of_step(ledger, ledger.sets.get(job_set.step.continues)), set(job_set.step.replaces)
    return [job for number, job in enumerate(earlier) if number not in replaced]


def jobs_of_step(ledger: Ledger, job_set: JobSet) -> list[JobResult]:
    """For a collected set. It includes those that passed in the runs which it continues."""
    own = stored_result(job_set).jobs
    if not (job_set.step and job_set.step.continues):
        return own
    again, before = dict(zip(job_set.step.replaces, own, strict=True)), ledger.sets.get(job_set.step.continues)
    return [again.get(number, job) for number, job in enumerate(jobs_of_step(ledger, before))]


def facts_behind(ledger: Ledger, job_set: JobSet) -> Facts:
    """What the steps before it were made with, such as `build.modules`."""
    facts: dict[str, Any] = {}
    waiting, seen = dict(job_set.step.needs if job_set.step else {}), set[str]()
    while waiting:
        name, set_id = waiting.popitem()
        seen.add(name)
        earlier = ledger.sets.get(set_id)
        waiting |= {need: one for need, one in (earlier.step.needs if earlier.step else {}).items() if need not in seen}
        with suppress(HpcError, OSError):  # They only explain a verdict.
            for key, value in facts_of(jobs_of_step(ledger, earlier)).items():
                is_long = isinstance(value, list) and key != "modules" and len(value) > _MOST_VALUES
                if key.partition(".")[0] in _HANDED_ON and not is_long:
                    facts[f"{name}.{key}"] = value
    return facts


def joined_result(ledger: Ledger, owner: Owner, results_url: str) -> RunResult | None:
    """As the steps stand now. `None` if none has begun."""
    current = current_steps(ledger, owner)
    if not (first := next(iter(current.values()), None)):
        return None
    newest = max(current.values(), key=lambda one: one.created_at).step
    steps = {name: _step_result(ledger, current.get(name)) for name in (newest.graph if newest else ())}
    collected = {name: one for name, one in current.items() if one.result_url}
    jobs = {name: jobs_of_step(ledger, one) for name, one in collected.items()}
    ranges = {name: one.policy.ranges for name, one in collected.items()}
    advice = [f"{name}: {line}" for name, one in collected.items() for line in one.advice or ()]
    advice += [line for one in collected.values() for line in _edits_since(ledger, one)]
    states = {step.state for step in steps.values()}
    is_cancelled = "cancelled" in states and "failed" not in states
    return RunResult(
        experiment=first.experiment,
        run_id=first.owner.run_id,
        state="succeeded" if states == {"succeeded"} else "cancelled" if is_cancelled else "failed",
        jobs=[job for own in jobs.values() for job in own],
        labels=first.labels,
        url=f"{ResultFolder.of(first, results_url).url}-{ALL_STEPS}/{RESULT_FILE}",
        ranges=[each for name, own in ranges.items() if own for each in coverage_of(jobs[name], own.items, name)],
        advice=[*_mixed_commits(job for own in jobs.values() for job in own), *advice],
        steps=steps,
    )


def _edits_since(ledger: Ledger, job_set: JobSet) -> list[str]:
    """Mending a script is what a rerun is for, but the jobs that had passed did not get the edit."""
    step = job_set.step
    if not (step and step.continues) or len(step.replaces) == job_set.whole_size:
        return []
    before = ledger.sets.get(step.continues)
    then, now = jobs_of_step(ledger, before), stored_result(job_set).jobs
    pairs = [(then[number].provenance, job.provenance) for number, job in zip(step.replaces, now, strict=True)]
    edited = [key for key in ("script", "inputs") if any(a and b and a.get(key) != b.get(key) for a, b in pairs)]
    if not edited:
        return _edits_since(ledger, before)
    return [
        f"{step.name}: its {' and '.join(edited)} changed after some of its jobs had passed. Those did not run again."
    ]


def _mixed_commits(jobs: Iterable[JobResult]) -> list[str]:
    """Steps that start together each look their ref up, and the branch may move in between."""
    commits: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for job in jobs:
        if source := job.provenance.get("source"):
            commits[source["git"], source["ref"]].setdefault(source["commit"], f"{job.step} {source['commit'][:10]}")
    return [
        f"The steps have different commits of {ref}: {', '.join(own.values())}."
        for (_, ref), own in commits.items()
        if len(own) > 1
    ]


def _step_result(ledger: Ledger, job_set: JobSet | None) -> StepResult:
    if job_set is None:
        return StepResult(state="not_run")
    url = job_set.result_url and f"{job_set.result_url}/{RESULT_FILE}"
    earlier = continued_sets(ledger, job_set)
    return StepResult.model_validate(
        {"state": job_set.result_state or "not_collected", "set_id": job_set.id, "url": url, "earlier_set_ids": earlier}
    )


def report_of(ledger: Ledger, result: RunResult, name: str) -> Iterable[str]:
    """The text of one of `REPORTS`."""
    if name == "report.html":
        return [reports.html_report(result, ledger.samples.history(result.experiment, HISTORY_LENGTH))]
    if name == "junit.xml":
        return reports.junit_parts(result)
    if name == RESULT_FILE:
        return result.json_parts()
    return [reports.points_csv(result) if name == "points.csv" else reports.markdown_summary(result)]


def store_joined(ledger: Ledger, set_ids: Sequence[str], results_url: str) -> RunResult | None:
    result = joined_result(ledger, ledger.sets.get(set_ids[0]).owner, results_url)
    if result and result.url:
        store = ResultFolder(result.url.rpartition("/")[0])
        for name in reversed(REPORTS):
            store.write_parts(name, report_of(ledger, result, name))
    return result
