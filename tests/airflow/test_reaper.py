"""The reaper's DAG on a real Airflow. The scenarios are started together, and each test looks at its own."""

import runpy
import signal
import socket
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from tests.support.deployment import REPOSITORY
from tests.support.lab import COUNT_RUN
from tests.support.processes import send_signal
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.xdist_group("airflow"), pytest.mark.timeout(600)]

# Nothing waits for these jobs, so nothing but the reaper can cancel them.
UNWATCHED = """
from datetime import timedelta
from airflow.providers.standard.sensors.time_delta import WaitSensor
from airflow.sdk import DAG
from airflow_hpc import HpcSubmitOperator

for name, timeout in (("reaper_timed_out", timedelta(seconds={timeout})), ("reaper_deleted", None)):
    with DAG(name, dagrun_timeout=timeout):
        experiment = dict(name=name, cluster="slurm", command="echo started; sleep 900")
        HpcSubmitOperator(task_id="submit", experiment=experiment)
        WaitSensor(task_id="other_work", time_to_wait=timedelta(hours=1), deferrable=True)
"""
NOTIFYING = """
from airflow.sdk import BaseNotifier
from airflow_hpc import reaper_dag

class ToFile(BaseNotifier):
    template_fields = ("text",)
    text = "{{{{ run_id }}}}: {{{{ hpc_report }}}}"

    def notify(self, context):
        with open({file!r}, "a") as file:
            print(self.text, file=file)

dag = reaper_dag(schedule=None, notifier=ToFile())
"""


def restart_scheduler(airflow, env=None):
    airflow.stop_component("scheduler", signal.SIGKILL)
    airflow.start_component("scheduler", env=env)


@pytest.fixture(scope="module")
def statsd(deployment):
    """Gives what the tasks have sent to StatsD."""
    with socket.socket(type=socket.SOCK_DGRAM) as server:
        server.bind(("127.0.0.1", 0))
        server.setblocking(False)
        options = {"ON": "True", "HOST": "127.0.0.1", "PORT": str(server.getsockname()[1])}
        env = {f"AIRFLOW__METRICS__STATSD_{name}": value for name, value in options.items()}
        restart_scheduler(deployment.airflow, env | {"AIRFLOW__METRICS__METRICS_ALLOW_LIST": r"^hpc\."})

        def received():
            lines = []
            with suppress(BlockingIOError):
                while True:
                    lines += server.recv(65536).decode().splitlines()
            return lines

        yield received
        restart_scheduler(deployment.airflow)


@pytest.fixture(scope="module")
def notices(deployment):
    file, dag_file = deployment.root / "reaper-notices", deployment.dags / "hpc_reaper.py"
    plain = dag_file.read_text()
    dag_file.write_text(NOTIFYING.format(file=str(file)))
    yield file
    dag_file.write_text(plain)


@pytest.fixture(scope="module")
def timeline(deployment, statsd, notices):
    airflow = deployment.airflow
    deployment.configure("reaper_quick", like="slurm")
    unwatched = deployment.dags / "reaper_unwatched.py"
    unwatched.write_text(UNWATCHED.format(timeout=3600))
    command = f'[ ! -e "$RUNS" ] || {{ {COUNT_RUN} exit 0; }}\necho $PPID >"$RUNS.wrapper"\n{COUNT_RUN}sleep 900'
    frozen = deployment.add_experiment("reaper_frozen", cluster="reaper_quick", command=command)
    runs = {dag_id: airflow.trigger(dag_id) for dag_id in ("reaper_timed_out", "reaper_deleted", frozen)}
    jobs = {run[0]: wait_until(lambda run=run: deployment.jobs(*run), 200)[0] for run in runs.items()}

    # Shortened only now, so that on a busy machine it cannot fire before the job is there.
    for dag_id in ("reaper_timed_out", "reaper_deleted"):
        airflow.wait_for_task(dag_id, runs[dag_id], "submit", "success")
    unwatched.write_text(UNWATCHED.format(timeout=1))

    airflow.wait_for_task(frozen, runs[frozen], "wait", "deferred")
    wait_until(lambda: deployment.payload_runs("reaper_frozen"))
    wrapper = psutil.Process(int((deployment.root / "reaper_frozen.runs.wrapper").read_text()))
    send_signal([wrapper, *wrapper.children(recursive=True)], signal.SIGSTOP)
    # Likewise, or a slow start would pass for a stall.
    deadlines = {"heartbeat": 1, "stalled_after": 5, "failed_after": 6, "on_stalled": "reschedule"}
    deployment.configure("reaper_quick", reaper=deadlines)

    airflow.mark_run("reaper_deleted", runs["reaper_deleted"], "failed")
    airflow.delete_run("reaper_deleted", runs["reaper_deleted"])
    assert airflow.wait_for_run("reaper_timed_out", runs["reaper_timed_out"]) == "failed"

    passes = []
    for conf in ({}, {"dry_run": True}, {}):
        run_id = airflow.trigger("hpc_reaper", conf)
        assert airflow.wait_for_run("hpc_reaper", run_id, 300) == "success"
        now = {dag_id: deployment.ledger.jobs.with_ids([job.id])[0] for dag_id, job in jobs.items()}
        log = airflow.task_log("hpc_reaper", run_id, "reap")
        passes.append(SimpleNamespace(run_id=run_id, jobs=now, log=log, metrics=statsd()))
    return SimpleNamespace(runs=runs, first=passes[0], dry=passes[1], second=passes[2])


@pytest.mark.parametrize("dag_id", ["reaper_timed_out", "reaper_deleted"])
def test_the_second_pass_cancels_and_collects_an_orphan(deployment, timeline, dag_id):
    job = timeline.second.jobs[dag_id]
    assert timeline.first.jobs[dag_id].request is None
    assert (job.state, job.reason) == ("cancelled", "orphaned")
    assert job.batch_id not in deployment.slurm.run("squeue", "-h", "-t", "PD,R", "-o", "%i").split()
    assert Path(deployment.ledger.sets.get(job.set_id).result_url, "jobs/0/stdout").read_text() == "started\n"
    assert f"{job.id} orphaned" in " ".join(timeline.second.log.split())


def test_a_dry_run_only_lists(timeline, notices):
    job = timeline.dry.jobs["reaper_deleted"]
    assert f"{job.id} orphaned cancel it" in " ".join(timeline.dry.log.split())
    assert (job.state.is_final, job.request, timeline.dry.metrics) == (False, None, [])
    assert timeline.dry.run_id not in notices.read_text()


def test_the_notifier_gets_the_table(timeline, notices):
    assert (
        timeline.second.jobs["reaper_deleted"].id
        in notices.read_text().partition(f"{timeline.second.run_id}: CLUSTER")[2]
    )


def test_findings_are_counted_in_airflows_metrics(timeline):
    assert any(
        line.startswith("airflow.hpc.reaper.orphaned:") and line.endswith("|c") for line in timeline.second.metrics
    )


def test_the_sensor_follows_a_rescheduled_attempt(deployment, timeline):
    run = ("hpc_reaper_frozen", timeline.runs["hpc_reaper_frozen"])
    assert deployment.airflow.wait_for_run(*run) == "success"
    [job] = deployment.jobs(*run)
    assert (job.attempt.number, len(deployment.payload_runs("reaper_frozen"))) == (2, 2)
    assert deployment.airflow.task(*run, "wait")["try_number"] == 1


def test_the_projects_reaper_runs_unpaused_every_five_minutes_and_one_at_a_time():
    dag = runpy.run_path(str(REPOSITORY / "dags" / "hpc_reaper.py"))["dag"]
    assert (dag.dag_id, dag.schedule, dag.max_active_runs) == ("hpc_reaper", "*/5 * * * *", 1)
    assert (dag.is_paused_upon_creation, dag.catchup, dag.params["dry_run"]) == (False, False, False)
