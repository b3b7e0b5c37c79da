"""A secret that is an ordinary word or number changes no verdict, and still reaches no result."""

from pathlib import Path

import pytest

from tests.support.study import Study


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


def test_a_value_is_whole_unless_it_is_the_secret(lab):
    metrics = {"t": {"pattern": r"took ([\d.]+)"}, "id": {"pattern": r"id (\S+)"}}
    keys = {"secrets": {"DB": {"variable": "db"}}, "secret_values": {"DB": "027017"}, "metrics": metrics}
    [job] = lab.result('echo "took 1$DB.5 id $DB"', **keys).jobs
    assert [metric.value for metric in job.metrics.values()] == [1027017.5, None]
    assert job.problems == ["metric 'id' is missing: its value is a secret"]


def test_a_step_does_not_show_it_from_the_log_of_another(lab):
    steps = {
        "a": {"command": 'echo "$DB" >slurm-1.out', "secrets": {"DB": {"variable": "db"}}, "outputs": "slurm-1.out"},
        "b": {"needs": "a", "command": "cat a/*"},
    }
    study = Study(lab, steps)
    study.secret_values = {"DB": "postgres"}
    assert Path(study.run().jobs[1].stdout).read_text() == "********\n"


def test_a_complaint_quotes_no_part_of_it(lab):
    [job] = result_with(lab, "s3cr" * 30, 'echo "Error: $DB"', checks=[{"absent": "Error.*"}]).jobs
    assert job.problems == [f"'Error.*' must not appear in stdout, which has 'Error: {'*' * 73}'"]
