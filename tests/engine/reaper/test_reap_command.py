"""`airflow-hpc reap`, and owners that are processes."""

import json
import subprocess
import sys

from airflow_hpc.engine.reaper.owners import owner_states, this_process
from airflow_hpc.model.rules.ownership import OwnerState
from tests.support.lab import COUNT_RUN
from tests.support.waiting import wait_until


def test_the_job_of_a_killed_run_command_is_an_orphan(lab):
    keys = {"name": "test", "cluster": "test", "command": f"{COUNT_RUN}sleep 300", "env": {"RUNS": str(lab.runs_file)}}
    command = [sys.executable, "-m", "airflow_hpc.cli", "run", lab.write("experiment.yaml", json.dumps(keys))]
    with subprocess.Popen(command, env=lab.env, cwd=lab.root) as run:
        try:
            wait_until(lab.payload_runs, 200)
            [job] = lab.ledger.jobs.with_ids(lab.payload_runs())
            lab.sets.append(job_set := lab.ledger.sets.get(job.set_id))
            assert "the reaper has not run on test yet" in lab.cli("jobs").stderr
            assert lab.reap() + lab.reap() == []
        finally:
            run.kill()
    assert lab.cli("reap").stdout == "Nothing to do.\n"
    assert "cancel it, as its run is gone" in lab.cli("reap", "--dry-run").stdout
    assert lab.job(job_set).state == "running"
    header, *rows = (line.split() for line in lab.cli("reap").stdout.splitlines())
    assert header[0] == "CLUSTER"
    assert ["test", job.id, "orphaned"] in [row[:3] for row in rows]
    assert (lab.job(job_set).state, lab.job(job_set).reason) == ("cancelled", "orphaned")

    assert "reaper" not in lab.cli("jobs").stderr
    lab.ledger.leases.set("test", reaped_at=lab.ledger.now() - 3600)
    assert "the reaper has not run on test for 1h" in lab.cli("jobs").stderr


def test_without_airflows_database_no_run_is_judged(lab):
    job_set = lab.submit("sleep 300")
    lab.ledger.sets.update(job_set.id, owner_misses=1)
    done = lab.cli("reap")
    assert (done.returncode, done.stdout) == (0, "Nothing to do.\n")
    assert "Airflow's database cannot be read" in done.stderr
    assert lab.job(job_set).request is None


def test_a_process_is_known_by_its_host_its_id_and_its_start(lab):
    host, pid, started = this_process().rsplit(":", 2)
    expected = {
        this_process(): OwnerState.ACTIVE,
        f"{host}:{pid}:{int(started) - 60}": OwnerState.GONE,
        f"not-{host}:{pid}:{int(started) - 60}": OwnerState.UNKNOWN,
    }
    states = owner_states([lab.owner(process=process) for process in expected], lambda _: {})
    assert {owner.process: state for owner, state in states.items()} == expected


def test_an_offline_cluster_is_not_contacted_and_an_emptied_one_may_be_dropped(lab):
    lab.configure("old", scheduler="local")
    job_set = lab.submit("true", cluster="old")
    lab.finish(job_set)
    ended = {job_set.owner.run_id: "success"}
    lab.configure("old", status="offline")
    assert [(finding.rule, finding.needs_attention) for finding in lab.reap(ended)] == [("offline", False)]
    lab.configure("old", status="online")
    assert [finding.rule for finding in lab.reap(ended)] == ["uncollected", "expired"]
    del lab.clusters["old"]
    lab.configure()
    assert lab.reap() == []
