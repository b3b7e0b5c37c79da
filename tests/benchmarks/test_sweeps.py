import pytest

from airflow_hpc.benchmarks import sweeps
from airflow_hpc.model.result import JobResult, MetricResult


def points(values, better="lower", unit=None):
    """`values` are by the values of N and KIND."""
    return sweeps.points_of(
        [
            JobResult(
                id="a",
                cluster="a",
                state="succeeded",
                params={"N": n, "KIND": kind, "FIXED": 1},
                metrics={"m": MetricResult(value=value, unit=unit, verdict="no_baseline", better=better)},
            )
            for (n, kind), value in values.items()
        ]
    )


@pytest.mark.parametrize(("better", "values"), [("lower", (80, 50, 20)), ("higher", (10, 16, 40))])
def test_speed_up_and_efficiency_are_against_the_smallest_size_of_each_line(better, values):
    found = points({(n, "a"): value for n, value in zip((2, 4, 16), values, strict=True)} | {(4, "b"): 7}, better)
    figures = sweeps.scaling(found, "N", "m")
    assert [(figures[id(one)]["speed-up"], figures[id(one)]["efficiency"]) for one in found[:3]] == [
        (1, 100),
        (1.6, 80),
        (4, 50),
    ]
    assert id(found[3]) not in figures


def test_a_param_that_goes_with_the_size_makes_no_line_of_its_own_and_a_cluster_does():
    found = points({(1, "32"): 100, (2, "64"): 100})
    assert sweeps.scaling(found, "N", "m")[id(found[1])]["efficiency"] == 50
    jobs = [point.jobs[0].model_copy(update={"cluster": name}) for point, name in zip(found, "ab", strict=True)]
    assert "differ in N alone" in sweeps.why_no_scaling(sweeps.points_of(jobs), "N", "m")


def test_there_is_no_speed_up_over_words_or_of_a_figure_that_may_go_either_way():
    values = {(1, "a"): 1, (2, "b"): 2}
    assert "numbers above 0" in sweeps.why_no_scaling(points(values), "KIND", "m")
    assert "Give the metric `better`" in sweeps.why_no_scaling(points(values, None), "N", "m")
    assert sweeps.why_no_scaling(points(values, None, "s"), "N", "m") is None


@pytest.mark.parametrize("view", ["value", "speed-up", "efficiency"])
@pytest.mark.parametrize("values", [(0, 0), (1e-200, 1e200), (-1, 1), (None, 5), (3, 3)])
def test_any_values_give_a_plot_or_none_and_text_stays_text(view, values):
    found = points({(1, "<b>"): values[0], (64, "<b>"): values[1], (1, "c"): 1})
    assert "<b>" not in sweeps.sweep_svg(found, "N", "m", view)
    assert "&lt;b&gt;" in sweeps.sweep_svg(found, "KIND", "m", "value")


def test_a_param_that_changes_along_the_way_starts_another_line():
    found = points({(1, "coarse"): 8, (2, "coarse"): 4, (4, "fine"): 32, (8, "fine"): 16})
    assert [sweeps.scaling(found, "N", "m")[id(one)]["efficiency"] for one in found] == [100] * 4


def test_nodes_that_follow_the_ranks_start_no_other_line():
    found = points({(16, 1): 8, (32, 1): 4, (64, 2): 2})
    for one in found:
        one.jobs[0].provenance = {"resources": {"nodes": one.params["KIND"]}}
    assert [sweeps.scaling(found, "N", "m")[id(one)]["speed-up"] for one in found] == [1, 2, 4]
