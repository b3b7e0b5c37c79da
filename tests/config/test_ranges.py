import pytest

from airflow_hpc.model.errors import InputError
from airflow_hpc.model.params import choose_values

HEAD = "name: a\ncommand: 'true'\n"


@pytest.mark.parametrize("items", ["2500", "2_500", "2.5e3", "'2500'", "2500.0"])
def test_the_last_job_gets_the_rest(load, items):
    points = load(f"{HEAD}ranges: {{items: {items}, per_job: 1000}}").experiment.points()
    assert repr([tuple(point.values()) for point in points]) == "[(0, 1000), (1000, 1000), (2000, 500)]"


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("ranges: {items: 10}", "per_job"),
        ("ranges: {items: 0, per_job: 1}", "ranges.items"),
        ("ranges: {items: 10, per_job: -1}", "ranges.per_job"),
        ("ranges: {items: 1e16, per_job: 1e15}", "ranges.items"),
        ("ranges: {items: 10, per_job: 5.000}", "5.000 is ambiguous"),
        ("ranges: {items: 10, per_job: 5,000}", "unknown key '000'"),
        *((f"ranges: {{items: {bad}, per_job: 1}}", "whole number") for bad in ("true", "1.5", "1M", "'{{ N }}'")),
        ("ranges: {items: 1e15, per_job: 1}", "1,000,000,000,000,000 jobs. The limit is 100,000"),
        ("ranges: {items: 1e6, per_job: 60}\nsweep: {N: [1, 2]}\nrepeat: 3", "per_job must be at least 61."),
        ("env: {HPC_COUNT: 1}\nranges: {items: 2, per_job: 1}", "'HPC_COUNT' is already set by ranges"),
        ("params: {HPC_FIRST: 1}\nranges: {items: 2, per_job: 1}", "cannot be a param"),
        ("sweep: {HPC_FIRST: [1]}\nranges: {items: 2, per_job: 1}", "cannot be a param"),
    ],
)
def test_bad_ranges_are_refused_at_their_line(refusal, keys, words):
    message = refusal(HEAD + keys)
    assert message.startswith("experiment.yaml:3:") and words in message


def test_a_run_cannot_choose_its_range(load):
    experiment = load(HEAD + "ranges: {items: 2, per_job: 1}").experiment
    with pytest.raises(InputError, match="no param 'HPC_FIRST'"):
        choose_values(experiment.params, {"HPC_FIRST": 1})
