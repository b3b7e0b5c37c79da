"""Why a metric may have regressed, and whether that lasts."""

from collections.abc import Sequence
from itertools import groupby, takewhile

from airflow_hpc.benchmarks.judging import HISTORY_LENGTH
from airflow_hpc.benchmarks.wording import changes_text
from airflow_hpc.model.provenance import Facts, changes, has_provenance, with_labels
from airflow_hpc.model.result import Regression, Verdict
from airflow_hpc.model.samples import Sample

LASTING_RUNS = 2


def _is_bad(sample: Sample) -> bool:
    return sample.verdict is Verdict.REGRESSED and not sample.accepted


def facts_of_sample(sample: Sample) -> Facts:
    return with_labels(sample.facts, sample.labels)


def explain(facts: Facts, earlier: Sequence[Sample], baseline: str) -> Regression:
    """`earlier` are the samples of its series, oldest first."""
    measured = [sample for sample in reversed(earlier) if sample.value is not None]
    streak = len(list(takewhile(_is_bad, measured)))
    regression = Regression(baseline=baseline, runs=streak + 1)
    for good in measured[streak : streak + 1]:
        regression.last_good_run, regression.last_good_set = good.run_id, good.set_id
        found = changes(facts_of_sample(good), facts) if good.facts else []
        regression.changed = found if has_provenance(good.facts) and has_provenance(facts) else None
    return regression


def sentences(regression: Regression) -> str:
    # No more of them are read.
    count = f"over {HISTORY_LENGTH}" if regression.runs > HISTORY_LENGTH else regression.runs
    lasts = "This is its first bad run." if regression.runs == 1 else f"It has lasted {count} runs."
    if not regression.last_good_run:
        return f"{lasts} Its DAG has no good run with these params on this cluster."
    since = f"the last good run, {regression.last_good_run}"
    if regression.changed is None:
        return f"{lasts} There is no provenance to compare with {since}."
    if not regression.changed:
        return f"{lasts} Nothing that is recorded has changed since {since}."
    return f"{lasts} Changed since {since}: {changes_text(regression.changed)}."


def streaks(runs: Sequence[Sample]) -> list[list[Sample]]:
    """Each is regressed runs in a row. A run without a value ends none."""
    measured = (run for run in runs if run.value is not None)
    return [list(group) for is_bad, group in groupby(measured, lambda run: run.verdict is Verdict.REGRESSED) if is_bad]
