"""Cutting work into ranges, and saying which items are done."""

import json
from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st

from airflow_hpc.benchmarks.reports import html_report, junit_xml, markdown_summary
from airflow_hpc.cli.summary import print_summary
from airflow_hpc.model.ranges import Ranges, coverage_of
from airflow_hpc.model.result import RunResult
from tests.benchmarks.results import job, run

LISTS = {"succeeded": "done", "failed": "not_done", "cancelled": "not_done", None: "left_out"}


def ranged_run(items, per_job, states, **point):
    """A range whose state is `None` has no job."""
    cuts = zip(Ranges(items=items, per_job=per_job).cut(point), states, strict=True)
    jobs = [job(params=params, state=state, metrics={}) for params, state in cuts if state]
    return run(*jobs, state="failed", ranges=coverage_of(jobs, items))


@given(st.integers(1, 40), st.integers(1, 50), st.data())
def test_each_item_is_in_the_one_list_that_its_job_earns(items, per_job, data):
    count = Ranges(items=items, per_job=per_job).job_count({})
    states = data.draw(st.lists(st.sampled_from(list(LISTS)), min_size=count, max_size=count).filter(any))
    jobs = data.draw(st.permutations(ranged_run(items, per_job, states).jobs))
    [coverage] = coverage_of(jobs, items)
    for name in ("done", "not_done", "left_out"):
        spans = [range(span.first, span.first + span.count) for span in getattr(coverage, name)]
        expected = [item for item in range(items) if LISTS[states[item // per_job]] == name]
        assert [item for span in spans for item in span] == expected
        assert all(span and span.stop not in expected for span in spans)


def test_a_row_that_a_sweep_has_twice_is_counted_twice():
    jobs = [*ranged_run(4, 2, ["succeeded", "failed"], N=1).jobs, *ranged_run(4, 2, ["succeeded"] * 2, N=1).jobs]
    assert [[str(span) for span in each.done] for each in coverage_of(jobs, 4)] == [["0-1"], ["0-3"]]


def test_only_a_run_with_ranges_has_the_key():
    plain, ranged = run(job()), ranged_run(3, 2, ["succeeded", "failed"])
    assert "ranges" not in json.loads(plain.model_dump_json())
    for result in (plain, ranged):
        assert RunResult.model_validate_json(result.model_dump_json()) == result
    assert "items" not in (markdown_summary(plain) + junit_xml(plain) + html_report(plain, [])).lower()


def test_every_report_says_which_items_are_done(capsys):
    result = ranged_run(4001, 1000, [None, "succeeded", "succeeded", "failed", "failed"], MESH="<b>")
    print_summary(result)
    for text in (capsys.readouterr().out, markdown_summary(result), html_report(result, [])):
        assert "items: 2,000 done, 1,001 not done. It says nothing of the items that it left out." in text
        assert text.index("1000-2999") < text.index("3000-4000") < text.index("0-999")
    assert "<b>" not in html_report(result, [])
    properties = {each.get("name"): each.get("value") for each in ElementTree.XML(junit_xml(result)).iter("property")}
    assert (properties["items_done"], properties["items_not_done"]) == ("2000", "1001")


def test_many_spans_are_cut_short():
    summary = markdown_summary(ranged_run(20, 1, ["succeeded", "failed"] * 10))
    assert "| Items done | Not done |\n| --- | --- |\n| 0, 2, 4, 6, 8, 10 and 4 more in result.json | 1, 3," in summary
