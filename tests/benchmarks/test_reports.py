import csv
import io
from html.parser import HTMLParser
from xml.etree.ElementTree import fromstring

from markdown_it import MarkdownIt

from airflow_hpc.benchmarks.reports import history_csv, html_report, junit_xml, markdown_summary, points_csv
from tests.benchmarks.results import failed_job, job, judged, run, sample

MARKUP = '<script>"a" & [b](c) | *d* _e_ `f`</script>'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


def totals(result):
    suite = fromstring(junit_xml(result)).find("testsuite")
    return [int(suite.get(name)) for name in ("tests", "failures", "errors", "skipped")]


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_junit_has_a_case_for_each_job_and_each_metric_of_a_point():
    repeats = [job(repeat=n, metrics={"triad": judged(v, "regressed")}) for n, v in enumerate((70, 80, 99))]
    result = run(*repeats, failed_job(problems=["no \x1b[31mmesh"]), state="failed")
    assert totals(result) == [5, 2, 0, 0]
    root = fromstring(junit_xml(result))
    assert len({case.get("name") for case in root.iter("testcase")}) == 5
    assert [failure.get("message") for failure in root.iter("failure")] == [
        "failed: exit code 3; no \ufffd[31mmesh",
        "triad regressed: 80 MB/s (-20.0%), baseline 100, ok from 95 to 105",
    ]


def test_junit_fails_exactly_when_the_run_does():
    assert totals(run(job(), failed_job(metrics={"triad": judged(None, "missing")}))) == [4, 0, 0, 2]
    assert totals(run(job(), state="cancelled")) == [3, 0, 1, 0]
    assert totals(run(state="failed")) == [1, 0, 1, 0]


def test_one_missing_repeat_shows():
    result = run(job(), job(repeat=1, metrics={"triad": judged(None, "missing")}), state="failed")
    assert "triad is missing in some repeats" in junit_xml(result)


def test_users_text_stays_text():
    odd = job(params={"P": MARKUP}, metrics={MARKUP: judged()}, problems=[MARKUP])
    result = run(odd, experiment=MARKUP, run_id=MARKUP, labels={"commit": MARKUP}, url="javascript:f()")
    history = [sample(params={"P": MARKUP}, metric=MARKUP, unit=MARKUP, labels={"commit": MARKUP})]
    html = Page(html_report(result, history))
    markdown = Page(MarkdownIt().enable("table").render(markdown_summary(result)))
    for page in (html, markdown):
        assert not {"script", "a", "em", "code"} & set(page.tags)
        assert page.text.count(MARKUP) >= 7
    assert "svg" in html.tags
    assert not {"src", "href"} & html.attributes
    assert fromstring(junit_xml(result)).get("name") == MARKUP


def test_large_runs_give_small_reports_that_show_the_worst():
    slow = job(9998, metrics={"triad": judged(50, "regressed")})
    result = run(*map(job, range(9998)), slow, failed_job(9999), state="failed")
    html = html_report(result, [sample(params={"THREADS": threads}) for threads in range(10_000)])
    for report, limit in [(html, 500_000), (markdown_summary(result), 10_000)]:
        assert len(report) < limit
        assert all(part in report for part in ("THREADS=9998", "-50.0%", "THREADS=9999", "more are in"))


def test_points_csv():
    first, second = rows(points_csv(run(job(params={"state": "=A1", "N": -2}), failed_job())))
    assert (first["state"], first["param.state"], first["N"]) == ("succeeded", "'=A1", "-2")
    assert (first["triad"], first["triad.unit"], first["triad.verdict"]) == ("100.0", "MB/s", "ok")
    assert (second["reason"], second["exit_code"], second["triad"]) == ("exit_code", "3", "")


def test_history_csv():
    first, second = rows(history_csv([sample(at=0, labels={"commit": "abc"}), sample(1, None, "missing")]))
    assert (first["at"], first["THREADS"], first["commit"]) == ("1970-01-01T00:00:00+00:00", "1", "abc")
    assert (second["value"], second["verdict"], second["commit"]) == ("", "missing", "")
