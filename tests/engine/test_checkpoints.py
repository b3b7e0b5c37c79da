"""Jobs that go on in segments, really run."""

import os
import shutil
import signal
from pathlib import Path

import pytest

from airflow_hpc.engine.planning.choices import failed_points
from airflow_hpc.engine.results.logs import read_log
from airflow_hpc.ledger.usage import usage_by
from airflow_hpc.model.errors import InputError
from tests.conformance.conftest import target  # noqa: F401
from tests.engine.cycle.test_field_faults import shim
from tests.support.programs import require
from tests.support.slurm import SlurmCluster
from tests.support.waiting import wait_until

# It saves on the signal alone, and is not the script's own process.
PROGRAM = """\
import os, signal, sys, time
segment = int(os.environ["HPC_SEGMENT"])
def save(*_):
    if os.path.exists("listening"):
        os.remove("listening")
    print("saved", segment, flush=True)
    open("state", "a").write(str(segment))
    sys.exit(int(os.environ.get("CODE", 85)))
if segment < int(sys.argv[1]):
    signal.signal(signal.SIGUSR1, save)
    open("listening", "w").close()
    time.sleep(100)
print("done in", os.getcwd() == open("place").read().strip())
"""
RUN = "[ -e place ] || pwd -P >place; python3 solver.py {}; exit $?"
# Slurm counts whole minutes.
SOON = {"resources": {"walltime": "1m"}, "inputs": ["solver.py"]}
EARLY = {"segments": 3, "warn_before": "59s"}
AGAIN = 'echo "$HPC_SEGMENT" >>"$RUNS"; echo "$HPC_SEGMENT" >>state; '


def printed(job):
    return Path(job.stdout).read_text().splitlines()


def test_a_program_is_warned_and_goes_on_as_one_job(target):  # noqa: F811
    target.write("solver.py", PROGRAM)
    [job] = target.result(RUN.format(2), checkpoint=EARLY, outputs=["state"], **SOON).jobs
    assert (job.state, job.segments, job.attempts) == ("succeeded", 3, 3), job.problems
    assert printed(job) == ["saved 0", "saved 1", "done in True"]
    assert Path(job.outputs["state"]).read_text() == "01"
    earlier = target.ledger.jobs.earlier_attempts(target.sets[0].id)
    assert job.usage.walltime_s >= sum(one.walltime_s for one in earlier) > 0
    assert [row["wasted_hours"] for row in usage_by(target.ledger.database, ["cluster"])] == [0]


@pytest.mark.parametrize("way", [{"submit_as": "array"}, {"submit_as": "packed"}, {"pilot": "warm"}], ids=str)
def test_each_way_to_submit_and_a_step_of_srun(slurm_lab, way):
    slurm_lab.configure(pilots={"warm": {"resources": {"cpus": 2}}})
    slurm_lab.write("solver.py", PROGRAM)
    # srun takes the signal before its program can, so the wrapper gets to see it only once the program listens.
    shim(slurm_lab, "pgrep", f'[ -e "/proc/$2/cwd/listening" ] && exec {shutil.which("pgrep")} "$@"')
    command = "[ -e place ] || pwd -P >place; srun -n1 python3 solver.py $N; exit $?"
    jobs = slurm_lab.result(command, sweep={"N": [0, 1]}, checkpoint=EARLY, **SOON, **way).jobs
    assert [printed(job) for job in jobs] == [["done in True"], ["saved 0", "done in True"]]


@pytest.mark.parametrize(
    ("script", "lines"),
    [
        ("python3 solver.py 1 | cat", ["saved 0", "done in True"]),
        ("trap 'echo left' EXIT; python3 solver.py 1; true", ["saved 0", "left", "done in True", "left"]),
        ("trap 'echo trap' USR1; python3 solver.py 1; true", ["saved 0", "trap", "done in True"]),
        (
            "trap 'echo left' EXIT; trap 'sleep 0.5; echo trap; kill -USR1 $!; wait' USR1; python3 solver.py 1 & wait",
            ["trap", "saved 0", "left", "done in True", "left"],
        ),
        ("sleep 2 && echo slept; python3 solver.py 1; true", ["slept", "saved 0", "slept", "done in True"]),
    ],
)
def test_the_signal_reaches_whoever_expects_it_and_then_exit_0_is_no_success(lab, monkeypatch, script, lines):
    lab.write("solver.py", PROGRAM)
    if "USR1" in script:
        # A trap takes the signal at any time, so the wrapper's seconds pass only while the program listens.
        sleep, listening = shutil.which("sleep"), f'"{lab.work_root}"/*/attempts/job0/work/listening'
        gated = f'#!/bin/sh\nwhile [ "$1" = 1 ] && [ ! -e {listening} ]; do {sleep} 0.1; done\nexec {sleep} "$@"\n'
        monkeypatch.setenv("PATH", f"{lab.write('bin/sleep', gated, executable=True).parent}:{os.environ['PATH']}")
    command, checkpoint = f"pwd -P >place; {script}", EARLY | {"segments": 2}
    [job] = lab.result(command, checkpoint=checkpoint, env={"CODE": "0"}, **SOON).jobs
    assert (job.state, job.segments, printed(job)) == ("succeeded", 2, lines)


@pytest.mark.parametrize("target", ["local", "pbspro", "pbspro-no-history", "torque", "gridengine"], indirect=True)
def test_one_that_takes_no_signal_goes_on_after_its_walltime(target):  # noqa: F811
    command = AGAIN + '[ "$HPC_SEGMENT" = 1 ] || sleep 100'
    [job] = target.result(command, checkpoint={"segments": 2}, resources={"walltime": "4s"}).jobs
    assert (job.state, target.payload_runs()) == ("succeeded", ["0", "1"])


def test_when_the_segments_run_out_the_checkpoint_is_kept_and_one_later_run_resumes_it(lab):
    lab.configure(keep={"failed": 0})
    keys = {"checkpoint": {"segments": 2}, "outputs": ["state"], "sweep": {"LAST": [0, 2]}}
    command = AGAIN + 'echo "in $HPC_SEGMENT"; [ "$HPC_SEGMENT" = "$LAST" ] || exit 85'
    first = lab.result(command, **keys)
    assert [(job.state, job.reason) for job in first.jobs] == [("succeeded", None), ("failed", "out_of_segments")]
    assert "--rerun-failed" in first.jobs[1].problems[0]
    lab.clean_up(lab.sets[0])
    lab.reap({first.run_id: "failed"})

    points = failed_points(lab.ledger, lab.owner(), lab.plan(command, **keys).experiment, first.run_id)
    [job] = lab.result(command, points=points, **keys).jobs
    assert (job.state, job.segments, printed(job)) == ("succeeded", 3, ["in 0", "in 1", "in 2"])
    assert Path(job.outputs["state"]).read_text().split() == ["0", "1", "2"]
    with pytest.raises(InputError, match="is no longer in"):
        lab.stage(command, points=points, **keys)

    lab.configure(keep={"failed": 0, "checkpoints": 0})
    lab.reap({first.run_id: "failed"})
    assert not lab.directory(lab.sets[0]).exists()


def test_another_failure_follows_retry_in_the_same_folder_and_inputs_are_copied_once(lab):
    lab.write("deck", "first\n")
    command = AGAIN + "echo more >>deck; case $(wc -l <state) in 1 | 3) exit 3 ;; 2) exit 85 ;; esac; cat deck"
    retry = {"attempts": 2, "on": ["exit_code"]}
    [job] = lab.result(command, checkpoint={"segments": 2}, retry=retry, inputs=["deck"]).jobs
    assert (lab.payload_runs(), printed(job)) == (["0", "0", "1", "1"], ["first", *["more"] * 4])
    [job] = lab.result("exit 3", checkpoint={"segments": 2}).jobs
    assert (job.reason, job.attempts) == ("exit_code", 1)


def test_a_cancel_ends_the_chain_also_between_segments_and_the_log_is_there(lab):
    running = lab.submit("trap 'exit 85' TERM; sleep 100 & echo >up; wait", checkpoint={"segments": 5})
    lab.poll_until((lab.directory(running) / "attempts/job0/work/up").exists)
    [job] = lab.control("cancel", lab.wait_for(running, "running"))
    assert (job.state, job.attempt.number) == ("cancelled", 1)

    between = lab.submit("echo saved | tee state; exit 85", checkpoint={"segments": 5}, outputs=["state"])
    lab.ledger.leases.set("test", drained=True)
    lab.poll_until(lambda: lab.job(between).segment == 1)
    assert lab.run(read_log(lab.engine, lab.job(between), "stdout")).content == b"saved\n"
    lab.control("cancel", lab.jobs(between))
    [job] = lab.collect(between).jobs
    assert (job.state, printed(job), list(job.outputs)) == ("cancelled", ["saved"], ["state"])


def test_a_log_that_the_script_names_gets_each_line_once(slurm_lab):
    slurm_lab.write("job.sh", "#!/bin/sh\n#SBATCH -o run.log --open-mode=append\necho $HPC_SEGMENT\nexit 85\n")
    [job] = slurm_lab.result(script="job.sh", checkpoint={"segments": 2}, outputs=["run.log"]).jobs
    assert printed(job) == Path(job.outputs["run.log"]).read_text().split() == ["0", "1"]


def test_a_requeue_is_a_segment_and_none_runs_past_the_last(slurm_lab, slurm):
    job_set = slurm_lab.submit(AGAIN + "sleep 100", checkpoint={"segments": 2}, rerunnable=True)
    for segment in (0, 1):
        slurm_lab.poll_until(lambda segment=segment: len(slurm_lab.payload_runs()) > segment)
        batch_id = slurm_lab.job(job_set).batch_id
        slurm.run("scontrol", "requeue", batch_id)
        wait_until(lambda batch_id=batch_id: slurm.run("squeue", "-h", "-j", batch_id, "-o", "%T").strip() == "PENDING")
        slurm_lab.poll_for(2)  # Slurm refuses a start in the second in which it has revoked the last one.
        slurm.run("scontrol", "update", f"job={batch_id}", "starttime=now")
    [job] = slurm_lab.finish(job_set)
    assert (job.reason, slurm_lab.payload_runs()) == ("out_of_segments", ["0", "1"])


@pytest.mark.parametrize("is_frozen", [False, True])
def test_a_segment_that_the_scheduler_has_lost_never_runs_beside_the_next(lab, is_frozen):
    """The first leaves the session by which `local` knows it, with its watcher, as on a node that is cut off."""
    command = 'if mkdir first; then echo $$ >pid; while :; do echo old >>"$RUNS"; sleep 0.05; done; fi; '
    command += 'echo new >>"$RUNS"; sleep 1.5'
    job_set = lab.submit(command, checkpoint={"segments": 2}, retry={"attempts": 2, "on": ["lost"]})
    [job] = lab.wait_for(job_set, "running")
    wait_until(lab.payload_runs)
    script = int((lab.directory(job_set) / "attempts/job0/work/pid").read_text())
    dialect = lab.engine.backend("test").dialect
    seen = dialect.read_status
    dialect.read_status = lambda reply: [status for status in seen(reply) if status.batch_id != job.batch_id]
    # In one step, or the watcher could write it anew in between.
    (unwritable := lab.attempt_folder(job) / "unwritable").symlink_to(".")
    unwritable.replace(unwritable.with_name("heartbeat"))
    try:
        if is_frozen:
            os.killpg(os.getpgid(script), signal.SIGSTOP)
        [job] = lab.finish(job_set)
    finally:
        if is_frozen:
            os.killpg(os.getpgid(script), signal.SIGKILL)
    runs = lab.payload_runs()
    if is_frozen:
        assert (job.state, "new" in runs) == ("failed", False)
        assert "still at work" in job.detail
    else:
        assert (job.state, runs[-1], runs.count("new")) == ("succeeded", "new", 1)


def test_a_job_stays_on_the_cluster_of_its_checkpoint(lab):
    lab.configure("other", scheduler="local", work_root=str(lab.root / "other"))
    command = 'until [ -e "$RUNS" ]; do sleep 0.1; done; exit 85'
    job_set = lab.submit(command, checkpoint={"segments": 2}, cluster=["test", "other"])
    [job] = lab.wait_for(job_set, "running")
    lab.ledger.leases.set(job.cluster, drained=True)
    lab.runs_file.touch()
    lab.poll_until(lambda: lab.job(job_set).segment == 1)
    lab.poll_for(1)
    assert lab.job(job_set).state == "waiting"
    lab.ledger.leases.set(job.cluster, drained=False)
    assert lab.finish(job_set)[0].cluster == job.cluster


@pytest.mark.fast
def test_what_cannot_work_is_said_before_anything_is_submitted(lab):
    with pytest.raises(InputError, match="shorter than the walltime, which is 1m"):
        lab.plan("true", checkpoint={"segments": 2, "warn_before": "1m"}, resources={"walltime": "1m"})
    assert "gets no signal" in lab.plan("true", checkpoint={"segments": 2, "signal": "sigusr2"}).warnings[0]
    lab.configure(scheduler="slurm", pilots={"brief": {"resources": {"walltime": "5m"}}})
    with pytest.raises(InputError, match="take out the script's --signal"):
        lab.plan("#SBATCH --signal=USR1@600\ntrue", checkpoint={"segments": 2})
    with pytest.raises(InputError, match="shorter than a worker's walltime"):
        lab.plan("true", checkpoint={"segments": 2, "warn_before": "5m"}, pilot="brief")


def test_a_resumed_run_that_is_cleared_still_has_the_checkpoint_and_hides_the_old_secret(lab):
    command, keys = AGAIN + 'echo "[$T]"; [ "$HPC_SEGMENT" = 2 ] || exit 85', {"checkpoint": {"segments": 1}}
    first = lab.result(command, secrets={"T": {"variable": "t"}}, secret_values={"T": "s3cret"}, **keys)
    experiment = lab.plan(command, **keys).experiment
    for generation in (0, 1):
        owner = lab.owner(run_id="resumed", generation=generation)
        points = failed_points(lab.ledger, owner, experiment, first.run_id)
        [job] = lab.result(command, owner=owner, points=points, **keys).jobs
    assert (job.state, printed(job), lab.payload_runs()) == ("succeeded", ["[******]", "[]", "[]"], ["0", "1", "2"])


def test_a_resumed_job_is_recorded_with_the_inputs_that_it_really_has(lab, caplog):
    keys = {"checkpoint": {"segments": 1}, "inputs": ["copied", {"path": "mesh", "shared": True}]}
    command = 'cat copied mesh; [ "$HPC_SEGMENT" = 1 ] || exit 85'
    lab.write("copied", "old\n"), lab.write("mesh", "old\n")
    first = lab.result(command, **keys)
    lab.write("copied", "new\n"), lab.write("mesh", "new\n")
    points = failed_points(lab.ledger, lab.owner(), lab.plan(command, **keys).experiment, first.run_id)
    [job] = lab.result(command, points=points, **keys).jobs
    before, after = first.jobs[0].provenance["inputs"], job.provenance["inputs"]
    assert printed(job)[2:] == ["old", "new"]
    assert (after["copied"] == before["copied"], after["mesh"] == before["mesh"]) == (True, False)
    assert "The input mesh has changed. A job that goes on from a checkpoint gets the new one" in caplog.text
    assert "The input copied has changed. A job that goes on from a checkpoint does not get" in caplog.text


def test_a_worker_near_its_end_takes_one_segment_and_leaves_the_next_to_another(lab):
    lab.configure(pilots={"brief": {"resources": {"walltime": "30s"}, "idle_timeout": 1}})
    command = """[ "$HPC_SEGMENT" = 1 ] || { trap 'exit 85' USR1; sleep 100 & wait; }"""
    job_set = lab.submit(command, checkpoint={"segments": 2, "warn_before": "25s"}, pilot="brief")
    [job] = lab.finish(job_set)
    [first] = lab.ledger.jobs.earlier_attempts(job_set.id)
    assert (job.state, job.batch_id != first.batch_id) == ("succeeded", True)


@pytest.mark.parametrize("target", ["pbspro", "pbspro-no-history"], indirect=True)
def test_a_deletion_at_the_scheduler_ends_the_chain(target):  # noqa: F811
    job_set = target.submit(f"trap 'exit 85' TERM; {AGAIN}sleep 100 & wait", checkpoint={"segments": 3})
    target.poll_until(target.payload_runs)
    target.run(target.engine.backend("test").cancel_batch_jobs([target.job(job_set).batch_id]))
    assert (target.finish(job_set)[0].attempt.number, target.payload_runs()) == (1, ["0"])


def test_a_list_of_turns_that_cannot_be_read_kills_nothing(lab):
    assert lab.result("rm ../turns; sleep 2.5", checkpoint={"segments": 2}).state == "succeeded"


def test_a_job_that_slurm_preempts_goes_on(lab, tmp_path):
    require("slurmctld")
    urgent = {"PartitionName": "urgent Nodes=ALL PriorityTier=9", "PreemptType": "preempt/partition_prio"}
    with SlurmCluster(tmp_path / "slurm", cpus=1, PreemptMode="CANCEL", **urgent) as slurm:
        lab.configure(scheduler="slurm", bin_dir=str(slurm.bin_dir))
        job_set = lab.submit(AGAIN + '[ "$HPC_SEGMENT" = 1 ] || sleep 100', checkpoint={"segments": 2})
        lab.poll_until(lab.payload_runs)
        slurm.run("sbatch", "--partition=urgent", "--output=/dev/null", "--wrap=true")
        [job] = lab.finish(job_set)
    assert (job.state, lab.payload_runs(), "it was preempted" in lab.timeline(job)) == ("succeeded", ["0", "1"], True)
