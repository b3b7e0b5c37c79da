from xml.etree.ElementTree import fromstring

import pytest

from airflow_hpc.benchmarks.plots import MAX_RUNS, trend_svg
from tests.benchmarks.results import sample


def marks(svg, kind):
    return fromstring(svg).findall(f".//*[@class='{kind}']")


def position(mark):
    return [float(part) for part in mark.get("transform")[len("translate(") : -1].split()]


def test_a_regression_is_marked_later_and_lower():
    svg = trend_svg([sample(1, 80, "regressed", accepted=True), sample(0), sample(2, None, "missing")])
    (good,), (bad,), (band,) = marks(svg, "ok"), marks(svg, "regressed"), marks(svg, "band")
    assert all(after > before for after, before in zip(position(bad), position(good), strict=True))
    assert band.get("d").count("z") == 3
    assert len(marks(svg, "missing")) == len(marks(svg, "accepted")) == 1


def test_each_cluster_has_a_named_line_of_its_own_colour():
    svg = trend_svg([sample(day, cluster=cluster) for day in range(2) for cluster in ("<a>", "b")])
    assert {"<a>", "b"} <= set(fromstring(svg).itertext())
    assert len({mark.get("fill") for mark in marks(svg, "ok")}) == 2


def test_a_large_history_is_cut_and_says_so():
    svg = trend_svg([sample(day, params={"N": n}) for day in range(150) for n in range(8)])
    assert len(marks(svg, "ok")) == 6 * MAX_RUNS
    assert "6 of 8 lines" in svg


@pytest.mark.parametrize(
    "values", [[0], [5, 5], [None], [-3, 4], [1e-12, 2e-12], [1e40, 3e40], [1e9, 1e9 + 1], [1e308, 5e-324]]
)
def test_any_values_stay_inside_the_picture(values):
    svg = trend_svg([sample(day, value, low=None, high=None) for day, value in enumerate(values)])
    places = [position(mark) for mark in marks(svg, "ok") + marks(svg, "missing")]
    assert len(places) == len(values)
    assert all(0 <= x <= 720 and 0 <= y <= 240 for x, y in places)


def test_no_samples_no_plot():
    assert trend_svg([]) == ""
