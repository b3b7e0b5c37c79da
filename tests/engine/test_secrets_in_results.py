"""A secret that is an ordinary word or number changes no verdict, and still reaches no result."""

from pathlib import Path

import pytest


def result_with(lab, secret, command, **keys):
    result = lab.result(command, secrets={"DB": {"variable": "db"}}, secret_values={"DB": secret}, **keys)
    assert secret not in Path(result.url).read_text()
    return result


@pytest.mark.parametrize("source", ["stdout", "copy", "link"])
def test_a_check_sees_what_the_job_wrote(lab, source):
    command = 'seq 100000; echo "$DB: FATAL" | tee copy; ln ../stdout link'
    keys = {"outputs": ["copy", "link"], "checks": [{"absent": r"^p[a-z]+: FATAL$", "source": source}]}
    [job] = result_with(lab, "postgres", command, **keys).jobs
    assert (job.reason, job.problems) == ("invalid_result", ["a check fails on text that holds a secret"])
    assert Path(job.stdout).read_text().endswith("\n********: FATAL\n")


def test_a_metric_is_found_beside_it(lab):
    command = """echo "{\\"$DB\\": 9}" >r.json; echo "$DB took 7" """
    metrics = {"a": {"pattern": r'"\w+": (\d)', "source": "r.json"}, "b": {"pattern": r"\w took (\d)"}}
    result = result_with(lab, "postgres", command, outputs=["r.json"], metrics=metrics)
    assert (result.state, [metric.value for metric in result.jobs[0].metrics.values()]) == ("succeeded", [9, 7])


def test_a_value_with_its_digits_is_missing_and_not_cut_short(lab):
    [job] = result_with(lab, "2701799", 'echo "took 1$DB.5"', metrics={"t": {"pattern": r"took ([\d.]+)"}}).jobs
    assert (job.metrics["t"].verdict, job.problems) == (
        "missing",
        ["metric 't' is missing: its value has the digits of a secret"],
    )


def test_a_complaint_quotes_no_part_of_it(lab):
    [job] = result_with(lab, "s3cr" * 30, 'echo "Error: $DB"', checks=[{"absent": "Error.*"}]).jobs
    assert job.problems == [f"'Error.*' must not appear in stdout, which has 'Error: {'*' * 73}'"]
