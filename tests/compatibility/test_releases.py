"""What each release stored must stay usable. See record.py."""

import json
import sqlite3
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

import pytest

from airflow_hpc.engine.results.store import stored_result
from tests.compatibility.record import EMPTY, RELEASES, ROOT, configure
from tests.support.lab import Lab
from tests.support.programs import require
from tests.support.slurm import SlurmCluster
from tests.support.waiting import wait_until


@pytest.fixture(params=sorted(path.name for path in RELEASES.iterdir()))
def lab(request, tmp_path):
    release, root = RELEASES / request.param, tmp_path / "project"
    for path in filter(Path.is_file, release.rglob("*")):
        copy = root / path.relative_to(release)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if path.name != EMPTY:
            copy.write_text(path.read_text().replace(ROOT, str(root)))
    with closing(sqlite3.connect(root / "hpc-ledger.db")) as ledger:
        ledger.executescript((root / "ledger.sql").read_text())
    with Lab(root) as lab:
        yield lab


def set_named(lab, experiment):
    return lab.ledger.sets.get(lab.ledger.jobs.newest(None, experiment, None, 1)[0].set_id)


def holds(whole, part):
    """Keys may be added, never changed."""
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


def test_this_release_is_recorded():
    assert (RELEASES / version("airflow-provider-hpc")).is_dir(), "Run: python -m tests.compatibility.record"


def test_the_ledger_opens_whole(lab):
    listed = json.loads(lab.cli("jobs", "--json").stdout)
    assert sorted((job["experiment"], job["params"]["N"], job["state"], job["exit_code"]) for job in listed) == [
        ("ended", 1, "succeeded", 0),
        ("ended", 2, "failed", 3),
        ("in_flight", 3, "running", None),
        ("in_flight", 4, "waiting", None),
    ]
    ended = set_named(lab, "ended")
    job = lab.jobs(ended)[0]
    assert {"submitting", "succeeded"} <= {event.to_state for event in lab.ledger.events.of_job(job)}
    assert ended.policy.metrics["speed"].unit == "MB/s"
    assert lab.cli("logs", job.id).stdout == "speed 100\n"
    assert "100" in lab.cli("history", "ended").stdout


def test_the_result_opens_whole(lab):
    ended = set_named(lab, "ended")
    result = stored_result(ended)
    assert holds(result.model_dump(mode="json"), json.loads(Path(ended.result_url, "result.json").read_text()))
    assert result.jobs[0].metrics["speed"].value == 100
    assert Path(result.jobs[0].outputs["n.txt"]).read_text() == "1\n"


def test_jobs_in_flight_are_carried_through_to_cleanup(lab, tmp_path):
    require("slurmctld")
    in_flight = set_named(lab, "in_flight")
    lab.sets.append(in_flight)
    running = lab.jobs(in_flight)[0]
    attempt, directory = lab.attempt_folder(running), lab.directory(in_flight)
    with SlurmCluster(tmp_path / "slurm", FirstJobId=running.batch_id) as slurm:
        # A process cannot be recorded, so the recorded scripts start it again under the same id.
        (attempt / "claim").unlink()
        assert slurm.run("sbatch", "--parsable", attempt / "job.sh").strip() == running.batch_id
        wait_until((attempt / "claim").exists, what="the job to run again")
        configure(lab, slurm)
        lab.poll_until(lambda: lab.jobs(in_flight)[0].attempt.heartbeat > running.attempt.heartbeat)
        assert [job.state for job in lab.jobs(in_flight)] == ["running", "waiting"]

        Path(f"{lab.runs_file}.go").touch()
        jobs = lab.finish(in_flight)
        result = lab.collect(in_flight)
        lab.clean_up(in_flight)
        assert len(slurm.calls("sbatch")) == 1
    assert lab.payload_runs() == [job.id for job in jobs]
    assert [(job.state, job.attempts, job.metrics["speed"].value) for job in result.jobs] == [
        ("succeeded", 1, 300),
        ("succeeded", 1, 400),
    ]
    assert [Path(job.outputs["n.txt"]).read_text() for job in result.jobs] == ["3\n", "4\n"]
    assert not directory.exists()
