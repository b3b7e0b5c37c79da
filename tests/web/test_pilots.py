"""Pilots on the page. `test_in_airflow.py` works the form in a browser."""

import pytest

from airflow_hpc.model.aside import Mark, Step
from airflow_hpc.web import actions
from tests.engine.pools.test_pilots import GATED, pilot, submit
from tests.web.routes import every_request
from tests.web.test_access import log_in

RESIZE = "/api/clusters/test/pilots/small/resize"


@pytest.fixture
def busy(lab):
    """A worker, and a run of which one job runs in it and one waits."""
    pilot(lab, cpus=1)
    job_set = submit(lab, GATED, 2, name="classified")
    lab.poll_until(lambda: lab.jobs(job_set)[0].state == lab.workers()[0].state == "running")
    return lab.workers()[0], job_set


def test_a_waiting_job_names_its_pilot_and_what_holds_that_up(lab, client, busy):
    worker, job_set = busy

    def why():
        return client.get(f"/api/jobs/{job_set.id}-1").json()["waiting_for"]

    assert why() == "waiting for a worker of the pilot small"
    for path in (f"/sets/{job_set.id}", f"/jobs/{job_set.id}-0", f"/jobs/{worker.id}", f"/sets/{worker.set_id}"):
        assert 'clusters#pilot/test/small"' in client.get(path).text
    assert 'id="pilot/test/small"' in client.get("/clusters").text

    lab.ledger.marks.settle([Mark(worker.set_id, worker.set_id, "test", Step.SCALING, "no room", 1, 1)], [], "test")
    assert why() == "the pilot small is set aside, as scaling it failed: no room"
    for path in ("/clusters", f"/sets/{worker.set_id}", f"/jobs/{worker.id}"):
        assert "scaling it failed: no room" in client.get(path).text
    lab.ledger.pilots.set("test", "small", failing_since=1, pause_reason="<b>no account</b>", failed_worker=worker.id)
    assert why() == "the pilot small is paused: <b>no account</b>"
    assert "&lt;b&gt;no account" in client.get("/clusters").text

    answer = client.post(RESIZE, json={"max": 0}).json()
    assert answer == {"cluster": "test", "name": "small", "min": 0, "max": 0, "delay": None}
    assert why() == "the pilot small has max 0 since it was resized"
    events = client.get(f"/api/jobs/{worker.id}").json()["events"]
    assert [event["by"] for event in events if "resized" in event["why"]] == ["admin (HPC page)"]


def test_a_worker_goes_by_the_permissions_for_pools_and_gives_no_dag_away(lab, client, busy, monkeypatch):
    monkeypatch.setattr(actions, "PATIENCE_S", 60)
    worker, _ = busy
    home = lab.ledger.sets.get(worker.set_id)
    (lab.attempt_folder(worker) / "stderr").write_text("cannot write to classified-123/attempts")
    lab.ledger.events.add(home.id, "test", "polled", "task classified.wait")
    paths = [path for route, method, path, _ in every_request(worker, home) if method == "GET"]
    for user, logs in (("viewer", 200), ("outsider", 403), ("no_logs", 403), ("nobody", 404)):
        log_in(client, user)
        for path in paths:
            reply = client.get(path)
            assert reply.status_code < 500 and (user != "outsider" or "classified" not in reply.text), path
        assert client.get(f"/api/jobs/{worker.id}/logs/stderr").status_code == logs
        assert client.get(f"/jobs/{worker.id}").status_code == (404 if user == "nobody" else 200)
        refusal = client.post("/api/actions/cancel", json={"jobs": [worker.id]})
        assert refusal.status_code == (404 if user == "nobody" else 403)
        assert client.post(RESIZE, json={"max": 0}).status_code == 403

    log_in(client, "admin")
    shown = client.get(f"/api/jobs/{worker.id}").json()
    assert (shown["dag_id"], shown["run_id"], shown["pilot"], shown["kind"]) == (None, None, "small", "worker")
    assert "wrapper.sh" in shown["script"] and "cancel" in shown["actions"]
    assert client.post("/api/actions/cancel", json={"sets": [home.id]}).json()["done"] == 1
    assert "pilot small" in client.get("/usage").text
    log_in(client, "nobody")
    assert "pilot small" not in client.get("/usage").text


def test_a_bad_resize_is_refused_and_changes_nothing(lab, client):
    pilot(lab)
    for body in ({}, {"max": -1}, {"min": 2}, {"max": "2"}, {"max": 1.5}, {"most": 1}, {"max": 1, "reset": True}):
        assert client.post(RESIZE, json=body).status_code == 422, body
    assert client.post(RESIZE.replace("small", "absent"), json={"max": 1}).status_code == 404
    assert client.post(RESIZE, json={"max": 0}, headers={"sec-fetch-site": "cross-site"}).status_code == 403
    assert client.post(RESIZE, data={"max": 0}).status_code == 415
    assert lab.ledger.pilots.on("test") == {}
