"""Steps and secrets on a real Airflow, over SSH to Slurm."""

import json
from pathlib import Path

import pytest

from tests.client.test_trigger_airflow import Pipelines

pytestmark = [pytest.mark.xdist_group("airflow"), pytest.mark.timeout(600)]

MEET = 'touch "$RUNS.{}"; until [ -e "$RUNS.{}" ]; do sleep 0.2; done'
STEPS = {
    "left": {
        "command": f'echo left >>"$RUNS"; {MEET.format("left", "right")}; printf "N\\n1\\n" >points.csv; echo 7 >mesh',
        "outputs": ["points.csv", "mesh"],
    },
    "right": {
        "cluster": "local",
        "command": f'echo right >>"$RUNS"; {MEET.format("right", "left")}; echo "$TOKEN $PASSWORD $REGION"',
        "secrets": {
            "TOKEN": {"variable": "plain_name"},
            "PASSWORD": {"connection": "db"},
            "REGION": {"connection": "db", "field": "extra.region"},
        },
    },
    "solve": {
        "sweep": {"from": "left", "file": "points.csv"},
        "command": 'echo solve >>"$RUNS"; [ -e "$RUNS.mended" ] && cp left/mesh out',
        "outputs": ["out"],
    },
    "reduce": {"needs": ["solve", "right"], "command": 'echo reduce >>"$RUNS"; cat solve/0/out'},
}


def test_a_study_fails_in_one_step_and_is_finished_by_clearing_it(deployment, tmp_path):
    airflow, run = deployment.airflow, (deployment.add_experiment("study", cluster="slurm", steps=STEPS), "first")
    pipelines = Pipelines(airflow, tmp_path)
    pipelines.start("no_secret", experiment="study").ends_with(2)
    assert "Airflow has no variable 'plain_name'" in pipelines["no_secret"].log
    assert deployment.jobs(run[0], "no_secret") == []

    airflow.api.post("/variables", json={"key": "plain_name", "value": "s3cret-variable"}).raise_for_status()
    connection = {"connection_id": "db", "conn_type": "generic", "password": "s3cret-password"}
    airflow.api.post("/connections", json=connection | {"extra": '{"region": "s3cret-north"}'}).raise_for_status()
    pipelines.start("first", experiment="study").ends_with(1)
    assert ["exit code 1" in message for message in pipelines["first"].failures()] == [True]
    assert "Steps: left succeeded, right succeeded, solve failed, reduce not run." in pipelines["first"].log
    assert airflow.task_state(*run, "reduce.submit") == "upstream_failed"
    assert airflow.task_state(*run, "all_steps.cleanup") == "success"

    (deployment.root / "study.runs.mended").touch()
    airflow.clear(*run, ["solve.submit"])
    (again := pipelines.start("again", "--run-id first --download out", experiment="study")).ends_with(0)
    assert sorted(deployment.payload_runs("study")) == ["left", "reduce", "right", "solve", "solve"]
    result = json.loads((again.folder / "out/result.json").read_text())
    assert (result["state"], [job["step"] for job in result["jobs"]]) == ("succeeded", list(STEPS))
    assert json.loads(Path(result["url"]).read_text()) == result
    assert (again.folder / "out/reduce/jobs/0/stdout").read_text() == "7\n"
    assert (again.folder / "out/right/jobs/0/stdout").read_text() == f"{'*' * 15} {'*' * 15} {'*' * 12}\n"

    path = f"/dags/{run[0]}/dagRuns/first/taskInstances"
    seen = [airflow.api.get(path).text, airflow.api.get(f"{path}/right.submit/xcomEntries/return_value").text]
    seen += [airflow.task_log(*run, f"right.{task}") for task in ("submit", "wait", "collect")]
    page = airflow.client("admin").get(f"{airflow.url}/hpc/jobs/{result['jobs'][1]['id']}").text
    assert "study / right" in page and "needs solve, right" in page and "*" * 15 in seen[3]
    assert not any("s3cret" in text for text in [*seen, page, json.dumps(result)])
    current = deployment.ledger.sets.of_run("first", run[0])
    assert all(place.removed_at for place in deployment.ledger.sets.placements([one.id for one in current]))
