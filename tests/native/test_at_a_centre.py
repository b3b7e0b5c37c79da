"""What a script, a login or a site does that a comparison of outputs cannot show."""

import itertools
from pathlib import Path

import pytest

from tests.native.conftest import lab_at
from tests.support.waiting import wait_until

pytestmark = pytest.mark.xdist_group("centre")

UNTIL_TOLD = "until [ -e {} ]; do sleep 0.2; done"


def job_file(lab, options, body):
    lab.write("job.sh", f"#!/bin/bash\n#SBATCH {options}\n{body}\n")
    return {"script": "job.sh"}


def queue(centre):
    return centre.run("squeue", "-h", "-o", "%j").split()


def test_a_job_that_renames_itself_is_still_cancelled(centre_lab, centre):
    lab = centre_lab
    job_set = lab.submit("scontrol update JobId=$SLURM_JOB_ID JobName=renamed; sleep 600")
    lab.poll_until(lambda: queue(centre) == ["renamed"])
    lab.control("cancel", lab.jobs(job_set))
    assert (lab.job(job_set).state, queue(centre)) == ("cancelled", [])


def test_a_successor_keeps_the_directory_and_what_it_leaves_is_collected(centre_lab, centre):
    lab = centre_lab
    lab.write("next.sh", f"#!/bin/sh\n{UNTIL_TOLD.format('go')}\necho second | tee -a chain\n")
    job_set = lab.submit("echo first >chain; sbatch --parsable next.sh", inputs=["next.sh"], outputs=["chain"])
    [job] = lab.finish(job_set)
    run = lab.collect(job_set)
    successor = Path(run.jobs[0].stdout).read_text().strip()
    assert (run.state, run.jobs[0].offspring) == ("succeeded", [successor])
    lab.clean_up(job_set)
    assert {finding.rule for finding in lab.reap()} == {"offspring", "in use"}
    assert queue(centre) == ["next.sh"]

    (lab.attempt_folder(job) / "work" / "go").touch()
    wait_until(lambda: not queue(centre))
    lab.configure(keep={"succeeded": "1h"})
    assert (lab.reap(), lab.reap(), (Path(run.url).parent / "offspring").exists()) == ([], [], True)
    lab.configure(keep={})
    assert [finding.rule for finding in lab.reap()] == ["expired"]
    assert lab.timeline(job).count("collected what its offspring left") == 1
    left = Path(run.url).parent / "offspring" / "jobs" / "0" / "outputs"
    assert {path.name: path.read_text() for path in left.iterdir()} == {
        "chain": "first\nsecond\n",
        f"slurm-{successor}.out": "second\n",
    }
    assert (Path(run.jobs[0].outputs["chain"]).read_text(), lab.directory(job_set).exists()) == ("first\n", False)


def test_a_successor_that_runs_elsewhere_and_logs_to_the_directory_keeps_it(centre_lab, centre):
    lab, go = centre_lab, centre.home("bashuser") / "elsewhere"
    command = f'here=$PWD; cd; sbatch --parsable -o "$here/next.log" --wrap "{UNTIL_TOLD.format(go)}"'
    [job] = lab.result(command).jobs
    lab.clean_up(lab.sets[-1])
    is_kept = lab.directory(lab.sets[-1]).exists()
    go.touch()
    wait_until(lambda: not queue(centre))
    assert (job.offspring, is_kept) == (Path(job.stdout).read_text().split(), True)


def test_a_successor_that_takes_over_the_logs_name_does_not_pass_the_check_for_its_parent(centre_lab, centre):
    body = '[ "$1" ] && echo CONVERGED || { echo diverged; sbatch -Q -d afterany:$SLURM_JOB_ID job.sh 2 >&2; }'
    job_set = centre_lab.submit(checks=[{"pattern": "CONVERGED"}], **job_file(centre_lab, "-o run.log", body))
    log = centre_lab.attempt_folder(*centre_lab.finish(job_set)) / "work" / "run.log"
    wait_until(lambda: "CONVERGED" in log.read_text() and not queue(centre))
    [job] = centre_lab.collect(job_set).jobs
    assert (job.reason, Path(job.stdout).read_text()) == ("invalid_result", "diverged\n")


@pytest.mark.parametrize("log", ["", "run.log", "{home}/run-%j.log"])
def test_a_script_reads_back_its_log_at_once_and_may_compress_it(centre_lab, centre, log):
    options = f"-o {log.format(home=centre.home('bashuser'))}" if log else "-n1"
    body = """log=$(readlink /proc/$$/fd/1)
        for n in $(seq 50); do echo "$n"; grep -qx "$n" "$log" || exit; done
        gzip "$log" && echo compressed"""
    [job] = centre_lab.result(**job_file(centre_lab, options, body)).jobs
    assert (job.state, Path(job.stdout).read_text().split()[-2:]) == ("succeeded", ["50", "compressed"])


def test_a_singleton_runs_one_at_a_time(centre_lab, centre):
    turns = centre.home("bashuser") / "turns"
    keys = job_file(centre_lab, "-d singleton", f"echo 1 >>{turns}; sleep 2; echo -1 >>{turns}")
    centre_lab.finish(centre_lab.submit(repeat=3, **keys))
    assert list(itertools.accumulate(map(int, turns.read_text().split()))) == [1, 0] * 3


def test_a_log_that_jobs_share_has_them_all_and_each_collects_its_own(centre_lab, centre):
    log = centre.home("bashuser") / "all.log"
    run = centre_lab.result(sweep={"N": [1, 2]}, **job_file(centre_lab, f"-o {log} --open-mode=append", "echo $N"))
    assert [Path(job.stdout).read_text() for job in run.jobs] == ["1\n", "2\n"]
    assert sorted(log.read_text().split()) == ["1", "2"]


def test_an_account_that_may_submit_nothing_fails_at_once_and_a_full_one_waits(centre_lab, centre):
    lab, go = centre_lab, centre.home("bashuser") / "room"
    [refused] = lab.result("true", resources={"account": "expired"}).jobs
    assert (refused.reason, "AssocMaxSubmitJobLimit" in refused.problems[0]) == ("rejected", True)

    job_set = lab.submit(UNTIL_TOLD.format(go), repeat=2, resources={"account": "small"})
    lab.poll_until(lambda: "AssocMaxSubmitJobLimit" in (lab.jobs(job_set)[1].detail or ""))
    lab.wait_for(job_set, "running", "waiting")
    assert [job.state for job in lab.jobs(job_set)] == ["running", "waiting"]
    go.touch()
    assert [job.state for job in lab.finish(job_set)] == ["succeeded"] * 2


def test_a_job_waits_for_accounting_that_is_down_and_then_has_its_steps_memory(centre_lab, centre):
    lab = centre_lab
    lab.configure(reaper={"heartbeat": 60})
    hog = "python3 -c 'import time; held = bytes(range(256)) * 2**18; time.sleep(4)'"
    job_set = lab.submit(f'srun sh -c "{hog}; {UNTIL_TOLD.format("../../../go")}"')
    lab.wait_for(job_set, "running")
    centre.stop_accounting()
    try:
        (lab.directory(job_set) / "go").touch()
        lab.poll_until(lambda: "accounting" in (lab.job(job_set).detail or ""))
        lab.poll_for(5)
        assert lab.job(job_set).state == "finishing"
    finally:
        centre.start_accounting()
    [job] = lab.finish(job_set)
    assert job.state == "succeeded"
    assert 2**26 < job.attempt.memory_bytes < 2**28


def test_a_start_up_file_that_ends_the_shell_is_no_success(centre, tmp_path):
    start_up = centre.home("zshuser") / ".zshenv"
    start_up.write_text('[ -z "$SLURM_JOB_ID" ] || exit 0\n')
    try:
        with lab_at(tmp_path, {"test": centre.cluster("zshuser")}) as lab:
            lab.write("job.sh", "#!/bin/zsh\necho ran\n")
            [job] = lab.result(script="job.sh").jobs
    finally:
        start_up.unlink()
    assert (job.state, job.reason, Path(job.stdout).read_text()) == ("failed", "never_started", "")


def test_a_profile_that_ends_in_another_shell_lets_a_script_with_modules_run(centre, tmp_path):
    with lab_at(tmp_path, {user: centre.cluster(user) for user in ("execsh", "execzsh")}) as lab:
        for user in lab.clusters:
            [job] = lab.result("tool; exit 3", cluster=user, modules=["tool/2"]).jobs
            assert (job.exit_code, Path(job.stdout).read_text().splitlines()[-1]) == (3, "tool 2")
