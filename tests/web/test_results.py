import dataclasses
import shutil
from pathlib import Path
from urllib.parse import quote

import pytest

WRITE = "mkdir d; echo 1,2 >a.csv; echo '<script>1</script>' >'d/é #?%.html'"


def test_a_run_is_followed_from_before_submit_to_collected(lab, client):
    run_id = "manual__2026-01-01T00:00:00+00:00/a"
    address = f"/api/runs/dag/{quote(run_id, safe='')}"
    assert client.get(address).json() == {"sets": []}

    job_set = lab.stage("exit $N", owner=lab.owner(run_id=run_id), sweep={"N": [0, 1]}, submit_as="packed")
    expected = {"id": job_set.id, "experiment": "test", "step": None, "task_id": "submit", "size": 2}
    before = {"counts": {"waiting": 2}, "collected": False, "state": None}
    assert client.get(address).json() == {"sets": [expected | before]}
    assert client.get(f"/api/sets/{job_set.id}/files").json() == {"files": []}
    assert client.get(f"/api/sets/{job_set.id}/files/result.json").status_code == 404

    lab.finish(job_set)
    lab.collect(job_set)
    after = {"counts": {"succeeded": 1, "failed": 1}, "collected": True, "state": "failed"}
    assert client.get(address, headers={"Authorization": "Bearer viewer"}).json() == {"sets": [expected | after]}
    assert len(client.get("/api/jobs").json()["jobs"]) == 2
    assert "Workers" in client.get(f"/sets/{job_set.id}").text
    assert "wrapper.sh' worker" in client.get(f"/api/jobs/{job_set.id}-0").json()["script"]


@pytest.mark.parametrize("store", ["disk", "memory"])
def test_every_listed_file_downloads_and_none_runs_as_a_page(lab, client, store):
    if store == "memory":
        lab.engine.settings = dataclasses.replace(lab.settings, results_url=f"memory://{lab.root.name}")
    lab.result(WRITE, outputs=["a.csv", "d/*"])
    address = f"/api/sets/{lab.sets[0].id}/files"
    replies = {name: client.get(f"{address}/{quote(name)}") for name in client.get(address).json()["files"]}
    assert {"result.json", "junit.xml", "report.html", "jobs/0/stdout"} < set(replies)
    assert replies["jobs/0/outputs/a.csv"].text == "1,2\n"
    assert replies["jobs/0/outputs/d/é #?%.html"].text == "<script>1</script>\n"
    for reply in replies.values():
        assert reply.status_code == 200
        assert int(reply.headers["content-length"]) == len(reply.content)
        assert reply.headers["content-type"] == "application/octet-stream"
        assert reply.headers["content-disposition"].startswith("attachment;")
        assert reply.headers["content-security-policy"].startswith("sandbox")
    assert client.get(f"{address}/jobs").status_code == 404


def test_a_download_stays_inside_the_results(lab, client):
    folder = Path(lab.result("true").url).parent
    outside = folder.parent / "outside"
    outside.write_text("not a result")
    (folder / "link").symlink_to(outside)
    (folder / "up").symlink_to(folder.parent)
    (folder / ".0123abcd.part").write_text("half")
    address = f"/api/sets/{lab.sets[0].id}/files"
    assert not {"link", "up/outside", ".0123abcd.part"} & set(client.get(address).json()["files"])
    for name in ("..%2Foutside", "%2E%2E/outside", str(outside), "link", "up/outside", "result.json/x", "x" * 5000):
        assert client.get(f"{address}/{name}").status_code == 404, name

    shutil.rmtree(folder)
    assert "share the results store" in client.get(address).json()["detail"]


def test_a_sets_page_shows_its_items_once_they_are_checked(lab, client):
    job_set = lab.submit("echo from $HPC_FIRST", ranges={"items": 7, "per_job": 3}, checks=[{"absent": "from 0"}])
    lab.finish(job_set)
    assert "not done" not in client.get(f"/sets/{job_set.id}").raise_for_status().text
    lab.collect(job_set)
    page = client.get(f"/sets/{job_set.id}").text
    assert "4 done, 3 not done" in page and "<td>3-6</td><td>0-2</td>" in page
