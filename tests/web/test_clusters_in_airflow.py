"""Live logs and actions on each kind of cluster, through a real API server, with the ledger in PostgreSQL."""

import signal
from importlib.util import find_spec

import pytest

from tests.support.fake_pbs import FakePbs
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.xdist_group("airflow"), pytest.mark.timeout(600)]

CLUSTERS = ["local", "page_pbs", "page_ssh_host", *(["page_saga"] if find_spec("radical") else [])]
COMMAND = 'echo "out $HPC_JOB_ID"; echo "err $HPC_JOB_ID" >&2; sleep 900'
DAG_ID = "hpc_each_kind"


class Page:
    def __init__(self, deployment):
        self._airflow = deployment.airflow

    def get(self, path):
        return self._airflow.api.get(f"{self._airflow.url}/hpc/api/{path}").raise_for_status().json()

    def post(self, path, **body):
        return self._airflow.api.post(f"{self._airflow.url}/hpc/api/{path}", json=body)

    def wait_for(self, job, state):
        wait_until(lambda: self.get(f"jobs/{job.id}")["state"] == state, 120, f"{job.id} to be {state}")

    def act(self, action, job, state):
        """On a busy machine, the confirmation may come after the answer."""
        reply = self.post(f"actions/{action}", jobs=[job.id])
        assert (reply.status_code in (200, 202), reply.json()["refused"]) == (True, 0), reply.text
        self.wait_for(job, state)


@pytest.fixture(scope="module")
def page(deployment):
    return Page(deployment)


@pytest.fixture(scope="module")
def pbs(deployment):
    with FakePbs(deployment.root / "page-pbs", "pbspro") as pbs:
        yield pbs


@pytest.fixture(scope="module")
def jobs(deployment, page, pbs):
    """One run on each cluster, and one in a queue of PBS that runs nothing."""
    sshd, common = deployment.sshd, {"work_root": str(deployment.root / "each-kind"), "poll_interval": 1}
    ssh = {"Port": str(sshd.port), "IdentityFile": str(sshd.key_file), "UserKnownHostsFile": str(sshd.known_hosts)}
    deployment.configure("page_pbs", scheduler="pbspro", bin_dir=str(pbs.bin_dir), **common)
    deployment.configure("page_ssh_host", scheduler="local", ssh_host="127.0.0.1", ssh_options=ssh, **common)
    deployment.configure("page_saga", scheduler="saga", saga_url="fork://localhost", **common)
    clusters = {name: {} for name in CLUSTERS} | {"page_pbs": {"resources": {"queue": "{{ QUEUE }}"}}}
    deployment.add_experiment("each_kind", clusters=clusters, params={"QUEUE": "workq"}, command=COMMAND)
    confs = {name: {"cluster": name} for name in CLUSTERS} | {"queued": {"cluster": "page_pbs", "QUEUE": "stopped"}}
    for run_id, conf in confs.items():
        deployment.airflow.trigger(DAG_ID, conf, run_id)
    states = dict.fromkeys(CLUSTERS, "running") | {"queued": "queued"}
    started = {run: deployment.wait_for_jobs(DAG_ID, run, state, timeout=300)[0] for run, state in states.items()}
    yield started
    page.post("actions/cancel", jobs=[job.id for job in started.values()])
    for run_id in started:
        deployment.airflow.wait_for_run(DAG_ID, run_id, timeout=300)


@pytest.mark.parametrize("cluster", CLUSTERS)
def test_live_logs(page, jobs, cluster):
    job = jobs[cluster]
    assert job.cluster == cluster
    for name, word in (("stdout", "out"), ("stderr", "err")):
        wait_until(lambda name=name: page.get(f"jobs/{job.id}/logs/{name}")["text"])
        log = page.get(f"jobs/{job.id}/logs/{name}")
        assert (log["text"], log["stored"]) == (f"{word} {job.id}\n", False)


@pytest.mark.parametrize("cluster", ["local", "page_ssh_host"])
def test_suspend_and_resume(page, jobs, cluster):
    page.act("suspend", jobs[cluster], "suspended")
    page.act("resume", jobs[cluster], "running")


def test_pbs_holds_and_releases_a_queued_job_and_not_a_running_one(page, jobs, pbs):
    page.act("hold", jobs["queued"], "held")
    page.act("release", jobs["queued"], "queued")
    assert [call.split()[0] for call in pbs.calls() if call.startswith(("qhold", "qrls"))] == ["qhold", "qrls"]
    assert page.post("actions/hold", jobs=[jobs["page_pbs"].id]).status_code == 409


def test_the_api_server_cancels_by_itself_and_the_logs_are_then_the_stored_ones(deployment, page, jobs):
    airflow = deployment.airflow
    for run_id in jobs:
        airflow.wait_for_task(DAG_ID, run_id, "wait", "deferred")

    def are_cancelled():
        page.post("actions/cancel", jobs=[job.id for job in jobs.values()])
        return all(page.get(f"jobs/{job.id}")["state"] == "cancelled" for job in jobs.values())

    airflow.stop_component("triggerer", signal.SIGKILL)
    try:
        wait_until(are_cancelled, 180)
    finally:
        airflow.start_component("triggerer")
    for cluster in CLUSTERS:
        job = jobs[cluster]
        events = deployment.ledger.events.of_job(job)
        assert {event.actor for event in events if event.why == "cancel requested"} == {"admin (HPC page)"}
        assert airflow.wait_for_run(DAG_ID, cluster, timeout=300) == "failed"
        log = page.get(f"jobs/{job.id}/logs/stdout")
        assert (log["text"], log["stored"]) == (f"out {job.id}\n", True)
