import pytest

from airflow_hpc.benchmarks.judging import HISTORY_LENGTH, judge
from airflow_hpc.benchmarks.measurement import Measurement
from airflow_hpc.model.measures import Metric
from benchmarks.detection import rates


def verdicts(values, history=(), **metric):
    spec = Metric(**{"key": "x", "better": "higher"} | metric)
    return [each.verdict for each in judge(spec, [Measurement(v) for v in values], "local", {}, history)]


@pytest.mark.parametrize(
    ("value", "better", "verdict"),
    [
        (90, "higher", "ok"),
        (89.9, "higher", "regressed"),
        (110.1, "higher", "improved"),
        (110, "lower", "ok"),
        (110.1, "lower", "regressed"),
        (89.9, "lower", "improved"),
        (110.1, None, "regressed"),
        (89.9, None, "regressed"),
        (None, "higher", "missing"),
        (float("inf"), "higher", "missing"),
    ],
)
def test_a_reference_overrules_the_history(value, better, verdict):
    assert verdicts([value], [5] * 9, reference=100, tolerance="10%", better=better) == [verdict]


def test_negative_zero_and_inexact_edges():
    assert verdicts([-104], reference=-100) == ["ok"]
    assert verdicts([-106], reference=-100) == ["regressed"]
    assert verdicts([0], [0, 0, 0], better="lower") == ["ok"]
    assert verdicts([1], [0, 0, 0], better="lower") == ["regressed"]
    assert verdicts([0.99], reference=1.1, tolerance="10%") == ["ok"]


def test_repeats_share_the_verdict_on_their_median():
    assert verdicts([50, 100, 101, None], reference=100) == ["ok", "ok", "ok", "missing"]
    repeats = [Measurement(value, "s", "lower") for value in (100, 120, 130)]
    results = judge(Metric(parser="hpl", reference=100), repeats, "local", {}, [])
    assert [(r.value, r.verdict, r.unit, r.low, r.high) for r in results] == [
        (value, "regressed", "s", 95, 105) for value in (100, 120, 130)
    ]


@pytest.mark.parametrize(
    ("history", "value", "verdict"),
    [
        ([100, 100], 50, "no_baseline"),
        ([100, 100, 100], 90, "regressed"),
        ([100, 100, 100], 97, "ok"),
        ([100, 101, 300, 99, 100, 101, 100], 90, "regressed"),
        ([100, 101] * 7 + [130, 131] * 8, 117, "regressed"),
        ([90, 110, 95, 108, 88, 104, 112, 100], 85, "ok"),
        ([50] * 99 + [100] * HISTORY_LENGTH, 90, "regressed"),
    ],
    ids=["too short", "shortest", "constant", "one outlier", "two levels", "noisy", "old runs"],
)
def test_history(history, value, verdict):
    assert verdicts([value], history) == [verdict]


@pytest.mark.parametrize("history", [[100, 70, 100], [70, 100, 101], [100, 88, 101, 99], [100, 103, 98, 120, 101]])
def test_one_freak_run_in_a_short_history_hides_no_regression(history):
    assert verdicts([88], history) == ["regressed"]


def test_three_noisy_runs_have_no_freak():
    assert verdicts([100], [108, 90, 111]) == ["ok"]


def test_a_tolerance_replaces_the_default_band():
    assert verdicts([97], [100] * 5, tolerance="1%") == ["regressed"]
    assert verdicts([85], [100] * 5, tolerance="20%") == ["ok"]


def test_another_clusters_reference_leaves_the_history_in_charge():
    assert verdicts([10], [10] * 5, reference={"value": 100, "cluster": "big"}) == ["ok"]


@pytest.mark.parametrize("better", ["higher", "lower"])
@pytest.mark.parametrize(("runs", "trials"), [(4, 20_000), (5, 20_000), (10, 5000), (HISTORY_LENGTH, 3000)])
def test_a_tenth_slower_is_caught_through_two_percent_noise(better, runs, trials):
    caught, false_alarms = rates(better, runs, 0.02, trials)
    assert caught >= 0.95
    assert false_alarms < 0.01


@pytest.mark.parametrize("better", ["higher", "lower"])
def test_the_shortest_history_raises_no_more_false_alarms(better):
    caught, false_alarms = rates(better, 3, 0.02, 10_000)
    assert caught >= 0.92
    assert false_alarms < 0.01
