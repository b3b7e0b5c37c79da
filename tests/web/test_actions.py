from airflow_hpc.engine.control import request
from airflow_hpc.model.errors import ClusterError
from airflow_hpc.model.states import Action, State
from airflow_hpc.web import actions


def act(client, action, **selection):
    reply = client.post(f"/api/actions/{action}", json=selection)
    return reply.status_code, reply.json()


def done(count):
    return 200, {"done": count, "unconfirmed": 0, "refused": 0, "messages": []}


def test_each_action_is_confirmed_and_names_its_user(lab, client, monkeypatch):
    monkeypatch.setattr(actions, "PATIENCE_S", 60)
    job_set = lab.stage("sleep 600")
    job_id = lab.job(job_set).id
    assert client.get(f"/api/jobs/{job_id}").json()["actions"] == ["hold", "cancel"]
    assert act(client, "hold", jobs=[job_id]) == done(1)
    assert client.get(f"/api/jobs/{job_id}").json()["waiting_for"] == "held by a user"
    assert act(client, "release", sets=[job_set.id]) == done(1)
    lab.wait_for(job_set, State.RUNNING)
    assert client.get(f"/api/jobs/{job_id}").json()["actions"] == ["suspend", "cancel"]
    for action, state in (("suspend", State.SUSPENDED), ("resume", State.RUNNING), ("cancel", State.CANCELLED)):
        assert act(client, action, jobs=[job_id]) == done(1)
        assert lab.job(job_set).state is state
    events = client.get(f"/api/jobs/{job_id}").json()["events"]
    assert [event["by"] for event in events if event["why"] == "cancel requested"] == ["admin (HPC page)"]


def test_a_refusal_is_no_success(lab, client):
    lab.configure(limits={"max_active": 1})
    ended = lab.submit("true")
    lab.finish(ended)
    sweep = lab.submit("sleep 600", sweep={"N": [1, 2, 3]})
    lab.poll_until(lambda: lab.jobs(sweep)[0].state is State.RUNNING)

    status, report = act(client, "hold", sets=[sweep.id])
    assert (status, report["done"], report["refused"]) == (409, 2, 1)
    assert report["messages"] == [f"Cannot hold job {sweep.id}-0: it is running."]
    status, report = act(client, "cancel", jobs=[lab.job(ended).id])
    assert (status, report["done"], report["refused"]) == (409, 0, 1)
    assert act(client, "cancel", sets=[ended.id])[0] == 409
    assert act(client, "cancel")[0] == act(client, "delete", sets=[sweep.id])[0] == 422


def test_what_the_cluster_has_not_confirmed_is_said_so(lab, client, monkeypatch):
    monkeypatch.setattr(actions, "PATIENCE_S", 0.3)
    job_set = lab.submit("sleep 600")
    [job] = lab.wait_for(job_set, State.RUNNING)
    lab.configure(status="offline")
    lab.poll_until(lambda: lab.ledger.leases.state("test").error)

    status, report = act(client, "cancel", jobs=[job.id])
    assert (status, report["done"], report["unconfirmed"]) == (202, 0, 1)
    assert "offline" in report["messages"][0]
    assert "Cancel requested, not confirmed" in client.get("/").text
    [cluster] = [row for row in client.get("/api/clusters").json()["clusters"] if row["name"] == "test"]
    assert (cluster["reachable"], cluster["active"], cluster["queued"]) == (False, 1, 0)
    assert cluster["failing_since"] in client.get("/clusters").text

    lab.configure(status="online")
    lab.wait_for(job_set, State.CANCELLED)


def test_a_drained_cluster_gets_no_job_until_the_switch_is_off(lab, client):
    client.post("/api/clusters/test/drain", json={"drained": True}).raise_for_status()
    job_set = lab.stage("true")
    lab.poll_until(lab.poll)
    [job] = client.get("/api/jobs").json()["jobs"]
    assert (job["state"], job["waiting_for"]) == ("waiting", "test is draining")
    client.post("/api/clusters/test/drain", json={"drained": False}).raise_for_status()
    lab.wait_for(job_set, State.SUCCEEDED)
    assert client.post("/api/clusters/absent/drain", json={"drained": True}).status_code == 404


def test_a_suspend_whose_reply_was_lost_is_undone_by_its_withdrawal(slurm_lab, monkeypatch):
    lab = slurm_lab
    job_set = lab.submit('until [ -e "$RUNS" ]; do sleep 0.1; done')
    # Slurm shows it as running before its node has launched it, and has anything to suspend.
    lab.poll_until(lambda: lab.job(job_set).attempt.started_at)
    backend = lab.engine.backend("test")

    async def tell_and_lose_the_reply(*arguments, tell=backend.tell):
        await tell(*arguments)
        raise ClusterError("The link has dropped.")

    with monkeypatch.context() as patch:
        patch.setattr(backend, "tell", tell_and_lose_the_reply)
        request(lab.ledger, lab.jobs(job_set), Action.SUSPEND, "test")
        lab.poll_until(lambda: lab.ledger.leases.state("test").error)
    request(lab.ledger, lab.jobs(job_set), Action.RESUME, "test")
    lab.runs_file.touch()
    assert lab.finish(job_set, timeout=30)[0].state is State.SUCCEEDED
