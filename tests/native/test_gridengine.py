"""What is particular to Grid Engine, on the real one and as an ordinary user."""

import re
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.native.conftest import lab_at
from tests.native.gridengine_cases import MPIRUN
from tests.native.slurm_cases import MPI_PROGRAM
from tests.native.test_pilots import meet, printed
from tests.support.waiting import wait_until

pytestmark = pytest.mark.xdist_group("gridengine")

TWO_NODES = {"nodes": 2, "cpus": 2, "gpus": 2, "walltime": "10m"}
UNTIL_GO = "until [ -e go ]; do sleep 0.2; done"
# It also counts the login, which must be over before the kill.
SHORT = {"walltime": 5}


@pytest.fixture
def lab(gridengine, tmp_path):
    with lab_at(tmp_path, {"test": gridengine.cluster() | {"pilots": {"big": {"resources": TWO_NODES}}}}) as lab:
        yield lab


@contextmanager
def configured(site, **values):
    before = site.run("qconf -sconf").partition("\n")[2]
    site.change("-sconf | sed 1d", "-Mconf", "global", **values)
    try:
        yield
    finally:
        site.load("-Mconf", before, "global")


def left_in_queue(site, jobs):
    return {job.batch_id.partition(".")[0] for job in jobs} & set(site.run("qstat -u '*'").split())


def let_go(lab, job):
    (lab.attempt_folder(job) / "work" / "go").touch()


def test_resources_are_asked_for_by_the_slot(lab):
    resources = {"nodes": 2, "cpus": 4, "gpus": 1, "memory": "2GB", "walltime": "90s", "account": "science"}
    run = lab.result("qstat -j $JOB_ID; cut -d ' ' -f 1,2 $PE_HOSTFILE; qstat -F gpu -q all.q", resources=resources)
    text = " ".join(printed(run)[0])
    assert "hard resource_list: h_rt=90,h_vmem=512M,gpu=0.25 " in text
    assert all(part in text for part in ("mpi range: 8", "project: science", "n1 4", "n2 4"))
    assert text.count("hc:gpu=1 ") + text.endswith("hc:gpu=1") == 2
    assert sorted(run.jobs[0].hosts) == ["n1", "n2"]


@pytest.mark.parametrize("way", ["separate", "array"])
def test_a_job_in_an_error_state_fails_with_the_reason_and_is_removed(lab, gridengine, way):
    job_set = lab.submit("true", sweep={"N": [1, 2]}, submit_as=way, scheduler_args="-S /nowhere/bash")
    jobs = lab.finish(job_set)
    assert [(job.state, job.reason) for job in jobs] == [("failed", "never_started")] * 2
    assert all(re.search(r"could not start it: Eqw: .*/nowhere/bash", job.detail) for job in jobs)
    assert not left_in_queue(gridengine, jobs)


def test_exit_99_and_100_of_a_command_are_failures_like_any_other(lab, gridengine):
    jobs = lab.result('exit "$CODE"', sweep={"CODE": [99, 100]}, submit_as="separate").jobs
    assert [(job.reason, job.exit_code, job.attempts) for job in jobs] == [("exit_code", 99, 1), ("exit_code", 100, 1)]
    assert not left_in_queue(gridengine, jobs)


def test_exit_99_requeues_a_job_that_is_rerunnable_and_a_check_reads_one_stream(lab):
    lab.write("job.sh", "#!/bin/sh\n#$ -cwd -o log -e log\necho out; echo err >&2; exit $((RESTARTED ? 0 : 99))\n")
    [job] = lab.result(script="job.sh", rerunnable=True, checks=[{"pattern": "out"}]).jobs
    assert (job.state, job.attempts) == ("succeeded", 2)
    assert (Path(job.stdout).read_text(), Path(job.stderr).read_text()) == ("out\n", "err\n")


@pytest.mark.parametrize(("user", "rc"), [("tcshuser", "always"), ("execzsh", "interactive")])
def test_a_command_has_the_logins_variables_and_no_other_user_sees_them(lab, gridengine, user, rc):
    lab.configure(**gridengine.cluster(user))
    command = 'echo "$FROM_PROFILE $FROM_RC"; mine; qstat -j "$JOB_ID" | grep -c FROM_PROFILE || true'
    sets = [lab.submit(command), lab.submit(command, pilot="big", resources={"cpus": 2}, repeat=2)]
    for job_set in sets:
        lab.finish(job_set)
        assert {" ".join(words) for words in printed(lab.collect(job_set))} == {f"it's a, b {rc} my own program 0"}


def test_a_job_that_hears_of_its_deletion_and_exits_0_has_not_succeeded(lab, gridengine):
    job_set = lab.submit(f"trap 'echo heard; exit 0' USR2; touch ready; {UNTIL_GO}", scheduler_args="-notify")
    [job] = lab.wait_for(job_set, "running")
    wait_until((lab.attempt_folder(job) / "work" / "ready").exists)
    gridengine.run(f"qdel {job.batch_id}")
    [job] = lab.finish(job_set)
    assert (job.state, job.reason) == ("failed", "signal")
    assert (lab.attempt_folder(job) / "stdout").read_text() == "heard\n"


def test_a_job_that_runs_out_of_memory_is_tried_again_with_more(lab, gridengine):
    hog = """python3 -c 'import os, time; a = bytearray(70 * 10**6)\nwhile not os.path.exists("go"): time.sleep(0.2)'"""
    retry = {"attempts": 2, "on": ["out_of_memory"], "grow": 4}
    job_set = lab.submit(f"{hog} & {hog}; wait", resources={"memory": "120MB"}, retry=retry)

    def has_measured_both_again():
        job = lab.job(job_set)
        assert not job.state.is_final, lab.timeline(job)
        usage = gridengine.run(f"qstat -j {job.batch_id}") if job.attempt.number == 2 and job.batch_id else ""
        return any(int(megabytes) >= 140 for megabytes in re.findall(r"maxvmem=(\d+)[.\d]*M", usage))

    lab.poll_until(has_measured_both_again)
    let_go(lab, lab.job(job_set))
    [job] = lab.finish(job_set)
    assert (job.state, job.attempt.number) == ("succeeded", 2), lab.timeline(job)
    assert "ran out of memory" in lab.timeline(job) and job.attempt.memory_bytes > 140e6


def test_a_dependency_is_a_wait_and_a_hold_is_a_hold(lab):
    first = lab.submit("true", scheduler_args="-h")
    [held] = lab.wait_for(first, "held")
    second = lab.submit("true", scheduler_args=f"-hold_jid {held.batch_id}")
    lab.poll_until(lambda: lab.job(second).detail)
    assert (lab.job(second).state, lab.job(second).detail) == ("queued", f"waiting for job {held.batch_id}")
    assert held.paused
    lab.control("release", [held])
    assert [lab.finish(one)[0].state for one in (first, second)] == ["succeeded"] * 2


def test_without_accounting_the_markers_decide(lab, gridengine):
    lab.configure(reaper={"heartbeat": 1})
    with configured(gridengine, reporting_params="accounting=false"):
        cancelled = lab.submit("sleep 600")
        killed = lab.submit("sleep 600", resources=SHORT)
        assert lab.result("true").state == "succeeded"
        lab.configure(reaper={"heartbeat": 600})
        assert [job.state for job in lab.control("cancel", lab.wait_for(cancelled, "running"))] == ["cancelled"]
        lab.configure(reaper={"heartbeat": 1})
        assert [(job.state, job.reason) for job in lab.finish(killed)] == [("failed", "lost")]


def test_accounting_that_is_late_still_gives_the_reason(lab, gridengine):
    # As where the login node has a copy of the file, which is renewed now and then.
    copy = gridengine.home("bashuser") / "behind" / "qacct"
    copy.parent.mkdir()
    copy.write_text("#!/bin/sh\nexec /usr/bin/qacct -f /dev/null -j\n")
    copy.chmod(0o755)
    lab.configure(bin_dir=str(copy.parent), reaper={"heartbeat": 60})
    job_set = lab.submit("sleep 600", resources=SHORT)
    lab.poll_until(lambda: lab.job(job_set).attempt.missing_polls >= 3)
    assert lab.job(job_set).state == "running"
    copy.unlink()
    assert [(job.state, job.reason) for job in lab.finish(job_set)] == [("failed", "walltime")]


def test_a_users_limit_makes_jobs_wait(lab, gridengine):
    with configured(gridengine, max_u_jobs=1):
        job_set = lab.submit(f"cd ../../..; {UNTIL_GO}", sweep={"N": [1, 2]}, submit_as="separate")
        lab.poll_until(lambda: "allowed per user" in lab.timeline(lab.jobs(job_set)[1]))
        (lab.directory(job_set) / "go").touch()
        assert [job.state for job in lab.finish(job_set)] == ["succeeded"] * 2


def test_a_crash_of_the_master_changes_nothing(lab, gridengine):
    running = lab.submit(f"echo once; {UNTIL_GO}")
    [job] = lab.wait_for(running, "running")
    gridengine.stop_master()
    try:
        later = lab.submit("echo once")
        let_go(lab, job)
        lab.poll_for(3)
        assert "qmaster" in lab.ledger.leases.state("test").error
        assert lab.job(running).state == "running" and not lab.job(later).batch_id
    finally:
        gridengine.start_master()
    for one in (running, later):
        lab.finish(one, 200)
        assert printed(lab.collect(one)) == [["once"]]


def test_a_requeue_by_an_operator_is_a_new_attempt(lab, gridengine):
    job_set = lab.submit(f'[ "$RESTARTED" = 1 ] || {UNTIL_GO}', rerunnable=True)
    # Grid Engine shows it as running before it has claimed the first attempt.
    lab.poll_until(lambda: lab.job(job_set).attempt.started_at)
    gridengine.run(f"qmod -rj {lab.job(job_set).batch_id}")
    [job] = lab.finish(job_set)
    assert (job.state, job.attempt.number) == ("succeeded", 2)


@pytest.mark.parametrize("way", [{"pilot": "big"}, {"submit_as": "packed", "workers": {"resources": TWO_NODES}}])
def test_every_node_of_a_worker_works_and_each_job_has_its_own_gpu_and_its_nodes_tmpdir(lab, way):
    script = f'touch "$TMPDIR/$(hostname)"\n{meet(4)}echo "$(hostname):$CUDA_VISIBLE_DEVICES" $NSLOTS'
    script += ' $(cut -d " " -f 1,2 $PE_HOSTFILE) $(cd "$TMPDIR" && echo n[12])'
    lines = printed(lab.result(script, sweep={"N": [1, 2, 3, 4]}, resources={"gpus": 1}, **way))
    assert sorted(lines) == [[f"{node}:{gpu}", "1", node, "1", node] for node in ("n1", "n2") for gpu in "01"]


def test_an_mpi_job_spans_the_nodes_of_a_pilot_and_a_cancel_spares_the_neighbour(lab, gridengine):
    lab.write("sum.c", MPI_PROGRAM)
    keys = {"inputs": ["sum.c"], "resources": {"nodes": 2, "ranks": 2}, "pilot": "big"}
    run = lab.result(f"{MPIRUN} hostname | sort; mpicc sum.c -o sum && {MPIRUN} ./sum", **keys)
    assert printed(run) == [["n1", "n1", "n2", "n2", *["4", "ranks", "add", "up", "to", "6"]]]

    def sleepers():
        return gridengine.run("pgrep -u bashuser -xf 'sleep 4321' || true").split()

    job_set = lab.submit("sleep 4321", sweep={"N": [1, 2]}, resources={"cpus": 2}, pilot="big")
    lab.poll_until(lambda: len(sleepers()) == 2)
    for left, job in enumerate(reversed(lab.wait_for(job_set, "running"))):
        lab.control("cancel", [job])
        wait_until(lambda left=left: len(sleepers()) == 1 - left)


def test_a_worker_is_made_as_small_as_what_is_free(lab, gridengine):
    wait_until(lambda: not gridengine.run("qstat -u '*'"))
    blocker = gridengine.run("qsub -terse -b y -o /dev/null -j y -pe mpi 58 sleep 600").strip()
    try:
        wait_until(lambda: gridengine.run("qstat -s r"))
        lab.configure(pilots={"big": {"resources": {"nodes": 2, "cpus": 8, "queue": "all.q"}, "at_least": {"cpus": 2}}})
        assert lab.result("true", pilot="big").state == "succeeded"
        assert [(worker.attempt.nodes, worker.attempt.cpus) for worker in lab.workers()] == [(2, 6)]
    finally:
        gridengine.run(f"qdel {blocker}")


def test_init_reads_the_sites_own_names_and_doctor_holds_a_cluster_to_them(lab, gridengine, tmp_path):
    keys = gridengine.cluster()
    script = lab.write("job.sh", "#!/bin/bash\n#$ -cwd -S /bin/bash -l h_rt=60\necho hello\n")
    login = [word for item in keys["ssh_options"].items() for word in ("--ssh-option", "=".join(item))]
    before = gridengine.run("qconf -sc")
    gridengine.load("-Mc", re.sub(r"(?m)^(mem_free .*YES +)NO", r"\1JOB", before))
    try:
        made = lab.cli("init", tmp_path / "study", "--host", keys["ssh_host"], "--script", script, "--no-job", *login)
        checked = lab.cli("doctor", "test", "--no-job")
    finally:
        gridengine.load("-Mc", before)
    assert made.returncode == 0, made.stdout + made.stderr
    assert "gridengine (SGE 8.1.9)" in made.stdout and "all.q, unix.q" in made.stdout
    assert "memory: mem_free" in Path(tmp_path, "study/include/clusters.yaml").read_text()
    assert "memory: mem_free, memory_per: job" in " ".join(checked.stdout.split())
