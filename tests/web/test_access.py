import pytest

from airflow_hpc.model.states import State
from tests.web.routes import every_request, expected_status

METRICS = {"speed": {"pattern": r"speed (\d+)", "better": "higher"}}


@pytest.fixture
def collected(lab):
    lab.configure(pilots={"small": {}})
    job_set = lab.submit("echo speed 5; echo classified", name="classified", metrics=METRICS)
    [job] = lab.finish(job_set)
    lab.collect(job_set)
    return job, job_set


def log_in(client, user):
    client.cookies.clear()
    if user:
        client.cookies["_token"] = user


def test_every_route_as_anonymous_viewer_and_admin(client, collected):
    for user in (None, "viewer", "admin"):
        log_in(client, user)
        for route, method, path, body in every_request(*collected):
            reply = client.request(method, path, json=body)
            assert reply.status_code == expected_status(user, route, method), (user, route, reply.text)
            assert reply.headers["x-content-type-options"] == "nosniff"


def test_no_route_shows_a_dag_that_the_user_may_not_read(client, collected):
    job, _ = collected
    for user, is_shown in (("admin", True), ("outsider", False), ("nobody", False)):
        log_in(client, user)
        shown = set()
        for route, method, path, body in every_request(*collected):
            reply = client.request(method, path, json=body)
            shown |= {route} if "classified" in reply.text else set()
            if not is_shown and ("_id}" in route or "action" in route):
                assert reply.status_code in (403, 404), route
        assert {"/", "/api/jobs", "/benchmarks", "/usage"} <= shown if is_shown else not shown
    assert client.get("/benchmarks", params={"experiment": "classified"}).status_code == 404
    assert client.get("/api/jobs", params={"dag_id": "dag"}).json()["jobs"] == []
    assert client.get(f"/api/jobs/{job.id}").status_code == client.get("/api/jobs/absent-0").status_code


def test_logs_and_files_need_the_permission_for_task_logs(client, collected):
    job, job_set = collected
    log_in(client, "no_logs")
    for path in (f"jobs/{job.id}/logs/stdout", f"sets/{job_set.id}/files", f"sets/{job_set.id}/files/jobs/0/stdout"):
        assert client.get(f"/api/{path}").status_code == 403
    assert client.get(f"/api/jobs/{job.id}").json()["files"] == []
    assert "You may not read the task logs" in client.get(f"/jobs/{job.id}").text


def test_a_selection_with_one_forbidden_job_is_refused_whole(lab, client):
    theirs, ours = lab.stage("true", owner=lab.owner(dag_id="theirs")), lab.stage("true")
    log_in(client, "outsider")
    assert client.post("/api/actions/cancel", json={"sets": [theirs.id, ours.id]}).status_code == 404
    assert lab.job(theirs).state is lab.job(ours).state is State.WAITING
    assert client.post("/api/actions/cancel", json={"sets": [theirs.id]}).status_code == 200
    assert (lab.job(theirs).state, lab.job(ours).state) == (State.CANCELLED, State.WAITING)


def test_jobs_of_another_installation_are_hidden(lab, client):
    other = lab.stage("true", owner=lab.owner(installation="elsewhere", run_id="shared"))
    assert client.get("/api/jobs").json()["jobs"] == []
    assert client.get("/api/runs/dag/shared").json() == {"sets": []}
    assert client.get(f"/api/sets/{other.id}").status_code == 404
    assert client.post("/api/actions/cancel", json={"sets": [other.id]}).status_code == 404


def test_only_our_own_page_or_a_client_can_act(lab, client):
    def drain(**headers):
        headers = {"content-type": "application/json"} | {k.replace("_", "-"): v for k, v in headers.items()}
        return client.post("/api/clusters/test/drain", content='{"drained": true}', headers=headers).status_code

    assert drain(sec_fetch_site="cross-site") == drain(sec_fetch_site="same-site") == 403
    assert drain(origin="http://other.example") == drain(origin="null") == drain(origin="http://testserver:1") == 403
    assert drain(content_type="text/plain") == drain(content_type="application/x-www-form-urlencoded") == 415
    assert client.get("/api/clusters/test/drain").status_code == 405
    assert not lab.ledger.leases.state("test").drained
    assert drain(sec_fetch_site="same-origin") == drain(origin="http://testserver") == drain() == 200
    assert lab.ledger.leases.state("test").drained


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("/api/jobs?state=runing", 422, "Did you mean 'running'"),
        ("/api/jobs?limit=5000", 422, "limit"),
        ("/?offset=-1", 422, "offset"),
        ("/api/jobs?user=%00", 400, "NUL"),
        ("/api/jobs/a-0/logs/start", 422, "stdout"),
        ("/static/app.py", 404, "no file"),
    ],
)
def test_bad_input_is_named(client, path, status, words):
    reply = client.get(path)
    assert reply.status_code == status
    assert words in reply.text
    assert ("json" in reply.headers["content-type"]) == path.startswith("/api/")


def test_a_timeline_names_another_dags_task_only_to_those_who_may_read_it(lab, client):
    job_set, _ = (lab.stage("true", owner=lab.owner(dag_id=dag_id)) for dag_id in ("theirs", "classified"))
    for actor in ("task theirs.wait", "task classified.wait"):
        lab.ledger.events.add(job_set.id, "test", "polled", actor)
    for user, other in (("admin", "task classified.wait"), ("outsider", "another DAG's task")):
        log_in(client, user)
        events = client.get(f"/api/jobs/{job_set.id}-0").json()["events"]
        assert [event["by"] for event in events if event["why"] == "polled"] == ["task theirs.wait", other]
