import pytest

from airflow_hpc.cli.summary import print_summary
from tests.benchmarks.results import job, judged, run


@pytest.mark.parametrize(
    ("metric", "state", "line"),
    [
        (judged(), "succeeded", "stream succeeded: 1 succeeded."),
        (judged(50, "regressed"), "failed", "stream failed: 1 succeeded, and 1 metric(s) regressed."),
        (judged(None, "missing"), "failed", "stream failed: 1 succeeded, and 1 value(s) are missing."),
    ],
)
def test_the_verdict_says_why_a_run_of_good_jobs_failed(capsys, metric, state, line):
    print_summary(run(job(metrics={"triad": metric}), state=state))
    assert line in capsys.readouterr().out.splitlines()
