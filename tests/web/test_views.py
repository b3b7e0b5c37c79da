import html

import pytest

from airflow_hpc.ledger import browse
from airflow_hpc.model.errors import ClusterError
from airflow_hpc.model.states import Action, State
from tests.engine.cycle.test_containment import FAULTS
from tests.support.waiting import free_port

MARKUP = "<img src=x onerror=alert(1)>\"'"


def ids(client, kind, **query):
    return [row["id"] for row in client.get(f"/api/{kind}", params=query).raise_for_status().json()[kind]]


@pytest.mark.parametrize("few_jobs", [1, 2000], ids=["by walking", "by lookup"])
def test_filters_and_pages(lab, client, monkeypatch, few_jobs):
    monkeypatch.setattr(browse, "_FEW_JOBS", few_jobs)
    lab.configure("other", scheduler="local")
    single = lab.stage("true", name="one", cluster="other", owner=lab.owner(user="operator"))
    sweep = lab.stage("true", name="many", sweep={"N": [0, 1, 2]})
    lab.ledger.leases.set("test", drained=True)
    lab.control(Action.CANCEL, lab.jobs(sweep)[1:2])
    only, (first, cancelled, last) = lab.job(single).id, [job.id for job in lab.jobs(sweep)]

    assert ids(client, "jobs") == ids(client, "jobs", state="", user="") == [first, cancelled, last, only]
    assert ids(client, "sets") == [sweep.id, single.id]
    assert ids(client, "jobs", state="Live") == [first, last, only]
    assert (ids(client, "jobs", state="cancelled"), ids(client, "sets", state="cancelled")) == ([cancelled], [sweep.id])
    for query in ({"cluster": "other"}, {"experiment": "one"}, {"user": "operator"}, {"run_id": single.owner.run_id}):
        assert (ids(client, "jobs", **query), ids(client, "sets", **query)) == ([only], [single.id])
    assert ids(client, "sets", cluster="other", state="cancelled") == []
    assert ids(client, "jobs", limit=2, offset=2) == [last, only]
    assert [client.get(f"/api/jobs?limit={limit}").json()["next_offset"] for limit in (3, 4)] == [3, None]
    assert client.get("/").text.count('<tr id="row-') == 2
    assert client.get(f"/sets/{sweep.id}?state=waiting").text.count('<tr id="row-') == 2


def test_a_task_leads_to_the_jobs_of_its_group(lab, client):
    def stage(task_id, map_index=-1):
        return lab.stage("true", owner=lab.owner(run_id="run", task_id=task_id, map_index=map_index)).id

    def of(task_id, map_index=-1):
        return set(ids(client, "sets", dag_id="dag", run_id="run", task_id=task_id, map_index=map_index))

    mesh, solve_0, solve_1 = stage("mesh.submit"), stage("solve.submit", 0), stage("solve.submit", 1)
    assert of("mesh.submit") == of("mesh.wait") == {mesh}
    assert of("solve.wait", 1) == {solve_1}
    assert of("solve.wait") == of("solve.wait", "{MAP_INDEX}") == {solve_0, solve_1}
    assert of("report") == {mesh, solve_0, solve_1}


def test_a_job_shows_its_attempts_and_the_script_that_was_submitted_but_no_secret(lab, client):
    retry = {"attempts": 2, "on": ["exit_code"]}
    job_set = lab.submit("exit 3", retry=retry, env={"TOKEN": "hunter2"}, resources={"walltime": "10m", "cpus": 2})
    [job] = lab.finish(job_set)
    shown = client.get(f"/api/jobs/{job.id}").json()
    assert shown["script"] == (lab.attempt_folder(job) / "job.sh").read_text()
    assert [(a["attempt"], a["exit_code"]) for a in shown["earlier_attempts"]] == [(1, 3)]
    assert (shown["events"][-1]["to"], shown["events"][-1]["attempt"]) == (State.FAILED, 2)
    assert (shown["requested"]["walltime_s"], shown["requested"]["cpus"]) == (600, 2)
    page = client.get(f"/jobs/{job.id}").text
    assert f'href="/dags/dag/runs/{job_set.owner.run_id}"' in page
    assert "hunter2" not in page + str(shown)


def test_users_text_stays_text_in_every_view(lab, client):
    job_set = lab.submit(
        'echo speed 5; echo >"$P"',
        owner=lab.owner(user=MARKUP, run_id=MARKUP),
        params={"P": {"default": MARKUP, "pattern": ".*"}},
        outputs=["*"],
        metrics={"speed": {"pattern": r"speed (\d+)", "unit": MARKUP, "better": "higher"}},
    )
    [job] = lab.finish(job_set)
    lab.collect(job_set)
    lab.ledger.leases.set("test", error=MARKUP, failing_since=1)
    for path in ("", f"jobs/{job.id}", f"sets/{job_set.id}", "clusters", "benchmarks", f"jobs/{MARKUP}"):
        page = client.get(f"/{path}").text
        assert "<img src=x" in html.unescape(page), path
        assert "<img" not in page, path


def test_benchmarks_mark_a_regression_and_set_clusters_side_by_side(lab, client):
    lab.configure("other", scheduler="local")
    metrics = {"speed": {"pattern": r"speed (\d+)", "better": "higher", "reference": 100, "tolerance": "10%"}}
    lab.result("echo speed 101", metrics=metrics)
    lab.result("echo speed 50", metrics=metrics, cluster="other")
    page = client.get("/benchmarks").text
    assert "<th>other</th><th>test</th>" in page
    assert page.count('<path class="regressed"') == page.count("badge regressed") == page.count("badge ok") == 1
    assert '<td class="number">2</td>' in client.get("/usage").text


@pytest.mark.parametrize("fault", ["params", "a figure", "policy", "labels", "variants"])
def test_an_unreadable_row_is_shown_as_set_aside_and_breaks_no_view(lab, client, fault):
    measured = lab.result("echo speed 5", metrics={"speed": {"pattern": r"speed (\d+)"}})
    single, sweep = lab.stage("true"), lab.stage("true", repeat=2)
    job, member = lab.job(single), lab.jobs(sweep)[0]
    with FAULTS[fault](lab, job), FAULTS[fault](lab, member), FAULTS[fault](lab, lab.job(lab.sets[0])):
        lab.poll_until(lambda: {mark.set_id for mark in lab.ledger.marks.on("test")} == {single.id, sweep.id})
        for path in ("/", f"/jobs/{job.id}", f"/sets/{sweep.id}"):
            assert "has a row with unreadable" in client.get(path).raise_for_status().text, path
        assert client.get("/").text.count(" it failed: the ledger") == 2
        assert "unreadable" in client.get(f"/api/jobs/{job.id}").json()["set_aside"]["reason"]
        for path in ("/clusters", "/benchmarks", "/usage", "/api/jobs"):
            client.get(path).raise_for_status()
    lab.finish(single), lab.finish(sweep)
    assert (measured.state, "et aside" in client.get("/").text) == ("succeeded", False)


def test_a_cluster_that_a_submit_cannot_reach_is_shown_so_until_it_answers(lab, client, sshd, monkeypatch):
    def shown():
        [cluster] = [row for row in client.get("/api/clusters").json()["clusters"] if row["name"] == "test"]
        return cluster["reachable"], cluster["error"]

    lab.configure(ssh_conn_id="own")
    monkeypatch.setenv("AIRFLOW_CONN_OWN", sshd.connection().replace(str(sshd.port), str(free_port())))
    assert lab.poll()
    assert shown() == (None, None)
    with pytest.raises(ClusterError) as raised:
        lab.stage("true")
    assert shown() == (False, str(raised.value))
    assert "test is unreachable" in client.get("/").text
    monkeypatch.setenv("AIRFLOW_CONN_OWN", sshd.connection())
    lab.finish(lab.submit("true"))
    assert shown() == (True, None)


def test_empty_views_say_what_to_do(client):
    for path, words in {
        "/": "Trigger one of the",
        "/?state=failed": "Clear the filters",
        "/?dag_id=dag&run_id=run": "This run has no HPC jobs",
        "/clusters": "not polled yet",
        "/benchmarks": "to an experiment",
        "/usage": "when it has ended",
    }.items():
        assert words in client.get(path).text


def test_a_broken_clusters_file_is_reported_and_hides_no_job(lab, client):
    job = lab.job(lab.stage("true"))
    lab.settings.clusters_file.write_text("test: {scheduler: slurn, work_root: /scratch}\n")
    assert ids(client, "jobs") == [job.id]
    assert client.get(f"/jobs/{job.id}").status_code == 200
    reply = client.get("/clusters")
    assert reply.status_code == 503
    assert "clusters.yaml:1" in reply.text
