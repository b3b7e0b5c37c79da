"""`airflow-hpc run`, and the commands that look at its jobs."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.deployment import REPOSITORY
from tests.support.snares import STAGES, Snares
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.xdist_group("run"), pytest.mark.timeout(600)]

STREAM = REPOSITORY / "include" / "experiments" / "stream" / "experiment.yaml"
JOB_KEYS = {
    *("id", "cluster", "batch_id", "state", "reason", "exit_code", "attempts", "params", "queue", "account", "hosts"),
    *("submitted_at", "started_at", "ended_at", "usage", "stdout", "stderr", "outputs", "metrics"),
}


def experiment(lab, **keys):
    return lab.write("experiment.yaml", json.dumps({"name": "test", "cluster": "test", **keys}))


def test_the_demo_runs_on_slurm_by_naming_another_cluster(slurm_lab):
    done = slurm_lab.cli("run", STREAM, "--cluster", "test", "-p", "N=200000", "--label", "commit=4f2a", "--json")
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert result == json.loads(Path(result["url"]).read_text())
    assert (result["experiment"], result["state"], result["labels"]) == ("stream", "succeeded", {"commit": "4f2a"})
    assert [job["params"] for job in result["jobs"]] == [{"N": 200000, "THREADS": 1}, {"N": 200000, "THREADS": 2}]
    for job in result["jobs"]:
        assert job.keys() >= JOB_KEYS
        assert (job["cluster"], job["queue"], job["account"]) == ("test", "debug", None)
        assert f"{job['metrics']['triad']['value']:.1f}" in Path(job["stdout"]).read_text()
    assert "stdout | Solution Validates" in done.stderr
    assert list(slurm_lab.work_root.iterdir()) == []


def test_a_failed_point_exits_1_is_run_again_alone_and_then_fails_its_check(lab):
    command = (
        'echo "out $N ${AIRFLOW__HPC__LEDGER_URL:-unset}"; [ $N = 1 ] || [ -e "$FIXED" ] || { echo oops >&2; exit 3; }'
    )
    env = {"FIXED": str(lab.root / "fixed")}
    file = experiment(lab, command=command, sweep={"N": [1, 2]}, env=env, checks=[{"pattern": "out 1"}])
    lab.configure("other", scheduler="local")
    done = lab.cli("run", file, "--cluster", "other")
    assert done.returncode == 1
    assert "test failed: 1 succeeded, 1 failed" in done.stdout and "| oops" in done.stderr

    [failed] = json.loads(lab.cli("jobs", "--state", "failed", "--json").stdout)
    assert (failed["params"], failed["reason"], failed["exit_code"]) == ({"N": 2}, "exit_code", 3)
    assert lab.cli("logs", failed["id"]).stdout == "out 2 unset\n"
    assert lab.cli("logs", failed["id"], "--stderr").stdout == "oops\n"
    assert "exit code 3" in lab.cli("logs", failed["id"], "--events").stdout

    (lab.root / "fixed").touch()
    again = lab.cli("run", file, "--rerun-failed", failed["run_id"], "--json")
    [job] = json.loads(again.stdout)["jobs"]
    assert (job["params"], job["exit_code"], job["cluster"]) == ({"N": 2}, 0, "other")
    assert (again.returncode, job["state"], job["reason"]) == (1, "failed", "invalid_result")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["-p", "N=a[$(touch x)]"], "is not a number"),
        (["-p", "WORD=$(touch x)"], "may hold only"),
        (["-p", "WORDS=a"], "Did you mean 'WORD'"),
        (["-p", "N"], "Expected NAME=VALUE"),
        (["--cluster", "tset"], "Did you mean 'test'"),
    ],
)
def test_bad_input_exits_2_and_submits_nothing(lab, arguments, words):
    done = lab.cli("run", experiment(lab, command="true", params={"N": 1, "WORD": "a"}), "--json", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr
    assert lab.ledger.jobs.newest(None, None, None, 1) == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_cancels_the_jobs(lab, number):
    pid_file = lab.root / "pid"
    file = experiment(lab, command=f"echo $$ >{pid_file}; exec sleep 600")
    command = [sys.executable, "-m", "airflow_hpc.cli", "run", file, "--json"]
    with subprocess.Popen(command, env=lab.env, stdout=subprocess.PIPE, start_new_session=True) as run:
        pid = int(wait_until(lambda: pid_file.exists() and pid_file.read_text(), 180, "the job to start"))
        os.killpg(run.pid, number)
        result = json.loads(run.communicate(timeout=120)[0])
    assert (run.returncode, result["state"], result["jobs"][0]["reason"]) == (130, "cancelled", "user")
    assert not Path(f"/proc/{pid}").exists()


@pytest.mark.thorough
def test_after_a_kill_at_each_stage_the_reaper_gives_the_verdict_and_leaves_nothing(lab, slurm):
    snares, temporary, runs = Snares(lab.root / "snares", slurm.bin_dir / "sbatch"), lab.root / "tmp", []
    temporary.mkdir()
    keys = {"scheduler": "slurm", "bin_dir": str(slurm.bin_dir), "submit_command": str(snares.sbatch)}
    for stage in STAGES:
        lab.configure(stage, keep={"failed": 0}, command_timeout=600, **keys)
    try:
        for stage in STAGES:
            experiment = snares.experiment(stage, stage)
            experiment["command"] += "; sleep 600" * (stage == "waiting")
            command = [
                sys.executable,
                "-m",
                "airflow_hpc.cli",
                "run",
                lab.write(f"{stage}.yaml", json.dumps(experiment)),
            ]
            env = lab.env | {"PATH": snares.path, "TMPDIR": str(temporary)}
            runs.append(subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL))
        wait_until(lambda: snares.caught() == set(STAGES), 400, snares.caught)
        wait_until(lambda: len(snares.payload_runs()) == len(STAGES) - 1, 120, "all but the unstaged job to start")
        assert len(list(temporary.glob("airflow-hpc-*/airflow.db"))) == len(STAGES)
    finally:
        for run in runs:
            run.kill()
            run.wait()
        snares.release()

    def is_tidy():
        lab.reap()
        return list(lab.work_root.iterdir()) == []

    wait_until(is_tidy, 240)
    verdicts = {}
    for job in lab.ledger.jobs.newest(None, None, None, 100):
        job_set = lab.ledger.sets.get(job.set_id)
        [result] = json.loads(Path(job_set.result_url, "result.json").read_text())["jobs"]
        outputs = [Path(path).read_text().strip() for path in result["outputs"].values()]
        verdicts[job_set.experiment] = (result["state"], snares.payload_runs().count(job.id), outputs == [job.id])
    assert verdicts == {
        "staging": ("cancelled", 0, False),
        "submitting": ("succeeded", 1, True),
        "waiting": ("cancelled", 1, True),
        "collection": ("succeeded", 1, True),
        "cleanup": ("succeeded", 1, True),
    }
    assert str(lab.work_root) not in slurm.run("squeue", "-h", "-o", "%Z")
    assert list(temporary.glob("airflow-hpc-*")) == []


def test_control_commands_confirm_or_say_why_not(lab):
    job_set = lab.submit("echo started; sleep 600")
    [job] = lab.wait_for(job_set, "running")
    assert lab.cli("logs", job_set.id).stdout == "started\n"
    refused = lab.cli("hold", job.id)
    assert (refused.returncode, refused.stderr) == (1, f"Cannot hold job {job.id}: it is running.\n")
    assert lab.cli("suspend", job.id).stdout == f"{job.id}: suspended\n"
    assert lab.cli("resume", job_set.id).stdout == f"{job.id}: running\n"
    assert lab.cli("cancel", job_set.owner.run_id).stdout.startswith(f"{job.id}: cancelled (user")
    assert lab.cli("cancel", "nothing").returncode == 2
