from tests.support.study import Study


def test_steps_link_to_each_other_and_an_empty_one_has_a_page(lab, client):
    steps = {
        "first": {"command": "echo N >points.csv", "outputs": "points.csv"},
        "second": {"command": "true", "sweep": {"from": "first", "file": "points.csv"}},
        "third": {"command": "true", "needs": "second"},
    }
    (study := Study(lab, steps)).run("first", "second")
    first, second = (study.sets[name].id for name in ("first", "second"))
    assert "study / first" in client.get("/").text
    page = client.get(f"/sets/{second}").text
    assert all(words in page for words in ("This step has no jobs", f"sets/{first}", "not run"))
    joined = client.get(f"/api/sets/{first}/all-steps/result.json").json()
    assert [step["state"] for step in joined["steps"].values()] == ["succeeded", "succeeded", "not_run"]
    assert "third not run" in client.get(f"/api/sets/{first}/all-steps/report.html").text
    assert client.get(f"/api/sets/{first}/all-steps/other").status_code == 404


def test_a_job_shows_its_segments_what_each_used_and_no_secret(lab, client):
    keys = {"secrets": {"T": {"variable": "t"}}, "secret_values": {"T": "s3cret"}, "resources": {"walltime": "1h"}}
    job_set = lab.submit('echo $T; [ "$HPC_SEGMENT" = 1 ] || exit 85', checkpoint={"segments": 2}, **keys)
    [job] = lab.finish(job_set)
    assert client.get(f"/api/jobs/{job.id}/logs/stdout").json()["text"] == "******\n" * 2
    page = client.get(f"/jobs/{job.id}").text
    assert all(words in page for words in ("ended a segment", "of 1h", "going on with segment 1"))


def test_advice_is_on_the_page(lab, client):
    [job] = lab.result("true", resources={"walltime": "1h"}).jobs
    for address in (f"/jobs/{job.id}", f"/sets/{lab.sets[0].id}"):
        assert "asked for 1h of walltime" in client.get(address).text


def test_a_job_shows_its_container(lab, client, images):
    [job] = lab.result("true", container=str(images.file), env=images.env).jobs
    page = client.get(f"/jobs/{job.id}").text
    assert all(text in page for text in job.provenance["container"].values())
