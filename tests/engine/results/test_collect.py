import csv
import io
import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import fsspec
import pytest

from airflow_hpc.backends.shell import download
from airflow_hpc.engine.planning import recording
from airflow_hpc.model.errors import ClusterError

SPEED = {"speed": {"pattern": r"speed (\S+)", "better": "higher", "unit": "MB/s"}}


def ended(lab, command, **keys):
    job_set = lab.submit(command, **keys)
    lab.finish(job_set)
    return job_set


def contents(job):
    return {name: Path(path).read_text() for name, path in job.outputs.items()}


def test_globs_folders_and_checksums(lab):
    wanted = ["a.csv", "out/deep/b", "out/.hidden", "x/y/c.log", "c.log", "é.one", "ü1", "a b[1]"]
    for name in [*wanted, "other", ".d.csv", "x/d.csv", "ab.one"]:
        lab.write(name, name)
    outputs = ["*.csv", "./out/", "**/*.log", "?.one", "[üö][0-9]", "a b[[]1]"]
    [job] = lab.result("echo hello", inputs=["."], outputs=outputs).jobs
    assert (job.state, contents(job)) == ("succeeded", {name: name for name in wanted})
    files = {"stdout": job.stdout, "stderr": job.stderr} | {f"outputs/{n}": path for n, path in job.outputs.items()}
    sums = {n: subprocess.check_output(["cksum", path], text=True).split()[:2] for n, path in files.items()}
    assert {name: checksum.split() for name, checksum in job.checksums.items()} == sums


def test_hard_links_read_only_folders_and_names_that_are_not_utf8(lab):
    job_set = ended(lab, "mkdir d; echo 1 >d/a; ln d/a d/b; echo 2 >d/$'\\xff'; chmod 555 d", outputs=["d"])
    assert contents(lab.collect(job_set).jobs[0]) == {"d/a": "1\n", "d/b": "1\n", "d/\\xff": "2\n"}
    lab.clean_up(job_set)
    assert list(lab.work_root.iterdir()) == []


def test_what_cannot_be_read_does_not_hold_up_the_rest(lab):
    command = "mkdir -p d/shut; touch d/{a,b,shut/c}; chmod 0 d/b d/shut; mkfifo d/pipe"
    [job] = lab.result(command, outputs=[{"path": "d", "optional": True}]).jobs
    assert list(job.outputs) == ["d/a"]
    assert sorted(problem.split("'")[1] for problem in job.problems) == ["d/b", "d/pipe", "d/shut"]


def test_a_failed_job_keeps_its_logs_its_outputs_and_its_directory(lab):
    job_set = ended(lab, "echo part >a; echo why >&2; exit 3", outputs=["a", "b"])
    lab.clean_up(job_set)
    [job] = lab.collect(job_set).jobs
    assert (job.reason, contents(job), Path(job.stderr).read_text()) == ("exit_code", {"a": "part\n"}, "why\n")
    assert lab.directory(job_set).exists()


def test_the_logs_of_an_earlier_attempt_are_kept(lab):
    command = '[ -e "$RUNS" ] && echo second && exit; touch "$RUNS"; echo first; exit 1'
    [job] = lab.result(command, retry={"on": "exit_code"}).jobs
    stdout = Path(job.stdout)
    assert [stdout.read_text(), (stdout.parent / "attempt-1" / "stdout").read_text()] == ["second\n", "first\n"]


@pytest.mark.parametrize("damage", ["head -c 2000", "tr x y"])
def test_a_damaged_transfer_deletes_nothing(lab, monkeypatch, damage):
    monkeypatch.setattr(download, "SETTLING_S", 0)
    job_set = ended(lab, "yes x | head -c 9000 >a", outputs=["a"])
    shim = lab.write("bin/tar", f'#!/bin/sh\n{shutil.which("tar")} "$@" | {damage}\n', executable=True)
    monkeypatch.setenv("PATH", f"{shim.parent}:{os.environ['PATH']}")
    with pytest.raises(ClusterError):
        lab.clean_up(job_set)
    assert not list(lab.root.rglob("result.json"))
    shim.unlink()
    lab.clean_up(job_set)
    assert contents(lab.collect(job_set).jobs[0]) == {"a": "x\n" * 4500}


def test_collecting_after_cleanup_gives_what_is_stored(lab):
    job_set = ended(lab, "echo 1 >a", outputs=["a"])
    first = lab.collect(job_set)
    lab.clean_up(job_set)
    assert not lab.directory(job_set).exists()
    assert lab.collect(job_set) == first


def test_collecting_again_finds_a_file_that_was_late(lab):
    job_set = ended(lab, "true", outputs=["a"])
    assert lab.collect(job_set).jobs[0].reason == "invalid_result"
    (lab.attempt_folder(lab.job(job_set)) / "work" / "a").touch()
    run = lab.collect(job_set)
    assert (run.state, run.jobs[0].problems, lab.job(job_set).state) == ("succeeded", [], "succeeded")


def test_a_purge_spoils_no_stored_result(lab):
    job_set = ended(lab, "touch a", outputs=["a", "b"])
    first = lab.collect(job_set)
    shutil.rmtree(lab.directory(job_set))
    assert lab.collect(job_set) == first


def test_a_purge_before_collecting_is_no_success(lab):
    job_set = ended(lab, "true")
    shutil.rmtree(lab.directory(job_set))
    [job] = lab.collect(job_set).jobs
    assert job.reason == "invalid_result"
    assert "removed before it was collected" in job.problems[0]


def test_the_store_can_be_a_url(lab):
    lab.engine.settings = replace(lab.settings, results_url=f"memory://{lab.root.name}")
    job_set = ended(lab, "echo speed 5 >a; ln a b", outputs=["a", "b"], metrics={"v": SPEED["speed"] | {"source": "b"}})
    run = lab.collect(job_set)
    assert run.url.startswith("memory://")
    with fsspec.open(run.jobs[0].outputs["b"]) as file:
        assert (file.read(), run.jobs[0].metrics["v"].value) == (b"speed 5\n", 5)
    assert lab.collect(job_set) == run


def test_a_failed_check_fails_only_its_job(lab):
    job_set = ended(lab, "echo $WORD", sweep={"WORD": ["Valid", "Wrong"]}, checks=[{"pattern": "Valid"}])
    run = lab.collect(job_set)
    assert [(job.reason, job.exit_code) for job in run.jobs] == [(None, 0), ("invalid_result", 0)]
    assert (run.state, [job.state for job in lab.jobs(job_set)]) == ("failed", ["succeeded", "failed"])


def test_repeats_share_the_verdict_on_their_median(lab):
    metrics = {"speed": SPEED["speed"] | {"reference": 100}}
    run = lab.result("v=(10 100 101); echo speed ${v[HPC_REPEAT]}", repeat=3, metrics=metrics)
    outcomes = [(job.metrics["speed"].value, job.metrics["speed"].verdict) for job in run.jobs]
    assert outcomes == [(10, "ok"), (100, "ok"), (101, "ok")]
    assert [sample.value for sample in lab.ledger.samples.history("test")] == [100]


def test_accepting_does_not_move_a_reference_and_says_so(lab):
    metrics = {"speed": SPEED["speed"] | {"reference": 100}}
    good, _ = (lab.result(f"echo speed {speed}", metrics=metrics) for speed in (100, 50))
    assert "speed will still be judged against `reference`" in lab.cli("accept", "test").stderr
    regression = lab.result("echo speed 50", metrics=metrics).jobs[0].metrics["speed"].regression
    assert (regression.runs, regression.last_good_run) == (2, good.run_id)


def test_a_regression_against_the_history_fails_until_it_is_accepted(lab):
    def measure(speed):
        plan = lab.plan(f"echo speed {speed}", metrics=SPEED)
        job_set = lab.run(recording.record_set(lab.engine, plan, lab.owner(), {"commit": f"c{speed}"}))
        lab.run(recording.stage_set(lab.engine, job_set, plan))
        lab.finish(job_set)
        run = lab.collect(job_set)
        assert run.labels == {"commit": f"c{speed}"}
        return run.jobs[0].metrics["speed"].verdict, run.state

    assert [measure(speed) for speed in (100, 101, 99)] == [("no_baseline", "succeeded")] * 3
    assert [measure(speed) for speed in (100, 50, 50)] == [("ok", "succeeded"), *[("regressed", "failed")] * 2]
    assert "Accepted 1 " in lab.cli("accept", "test").stdout
    assert [measure(speed)[0] for speed in (5, 51)] == ["regressed", "ok"]
    history = lab.cli("history", "test").stdout
    assert [float(row["value"]) for row in csv.DictReader(io.StringIO(history))] == [100, 101, 99, 100, 50, 50, 5, 51]
    assert "c51" in history
