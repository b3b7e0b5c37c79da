"""One fault harms one job. What raises is set aside with its reason, and comes back by itself."""

import asyncio
import json
import shutil
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import pytest
from sqlalchemy import text

from airflow_hpc.backends.shell import submitting
from airflow_hpc.backends.shell.backend import ShellBackend
from airflow_hpc.engine.control import UnconfirmedError
from airflow_hpc.engine.cycle import advance, steps
from airflow_hpc.engine.cycle.poller import Poller
from airflow_hpc.engine.describe import describe_all
from airflow_hpc.engine.pools import steps as pool_steps
from airflow_hpc.engine.reaper.reap import reap
from airflow_hpc.engine.results import collect
from airflow_hpc.ledger import transitions
from airflow_hpc.ledger.unreadable import UnreadableError
from airflow_hpc.model.errors import ClusterError
from tests.support.lab import COUNT_RUN
from tests.support.programs import require
from tests.support.sshd import Sshd
from tests.support.waiting import wait_until

GATED = COUNT_RUN + 'until [ -e "$RUNS.open" ]; do sleep 0.1; done'


def open_gate(lab):
    Path(f"{lab.runs_file}.open").touch()


def reasons(lab, job_set):
    """By position, as `airflow-hpc jobs` has them."""
    return [
        shown["set_aside"] and shown["set_aside"]["reason"] for shown in describe_all(lab.ledger, lab.jobs(job_set))
    ]


def has_no_marks(lab):
    return not lab.ledger.marks.of_sets([job_set.id for job_set in lab.sets])


@contextmanager
def damaged(lab, table, column, value, **where):
    [(key, wanted)] = where.items()
    change = text(f"UPDATE {table} SET {column} = :value WHERE {key} = :wanted")
    with lab.ledger.database.writing() as connection:
        before = connection.scalar(text(f"SELECT {column} FROM {table} WHERE {key} = :wanted"), {"wanted": wanted})
        connection.execute(change, {"value": value, "wanted": wanted})
    lab.ledger.tracked.forget("test")
    yield
    with lab.ledger.database.writing() as connection:
        connection.execute(change, {"value": before, "wanted": wanted})


@contextmanager
def failing(owner, name, when):
    """The function raises, with a secret in its message, for the arguments that `when` picks."""
    real = getattr(owner, name)

    def broken(*arguments, **options):
        if when(*arguments):
            raise RuntimeError("the password is " + "hunter" + "2")
        return real(*arguments, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, name, broken)
        yield


def among(job, jobs):
    return job.id in [other.id for other in jobs]


JOB_FAULTS = {
    "params": lambda lab, job: damaged(lab, "hpc_jobs", "params", "{", id=job.id),
    "a figure": lambda lab, job: damaged(lab, "hpc_attempts", "life_clock", "soon", tracked_id=job.id),
    "observing": lambda _, job: failing(
        ShellBackend, "observe", lambda _, question: job.batch_id in question.batch_ids
    ),
    "evidence": lambda _, job: failing(steps, "evidence_for", lambda _, jobs, __: among(job, jobs)),
    "deciding": lambda _, job: failing(advance, "decide", lambda decided, *_: decided.id == job.id),
    "recording": lambda _, job: failing(transitions, "_own_changes", lambda decision: decision.before.id == job.id),
}
SET_FAULTS = {
    "policy": lambda lab, job: damaged(lab, "hpc_job_sets", "policy", '{"retry": 7}', id=job.set_id),
    "labels": lambda lab, job: damaged(lab, "hpc_job_sets", "labels", "no JSON", id=job.set_id),
    "variants": lambda lab, job: damaged(lab, "hpc_placements", "variants", "[{}]", set_id=job.set_id),
}
FAULTS = JOB_FAULTS | SET_FAULTS


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_following_harms_no_other_and_its_job_comes_back(lab, fault, caplog):
    sweep, other = lab.submit(GATED, sweep={"N": [0, 1, 2]}), lab.submit(GATED)
    job = lab.wait_for(sweep, "running")[1]
    with FAULTS[fault](lab, job):
        open_gate(lab)
        assert [lab.finish(job_set)[0].state for job_set in (other, lab.submit("true"))] == ["succeeded"] * 2
        if fault in JOB_FAULTS:
            lab.poll_until(lambda: [job.state for job in lab.jobs(sweep)] == ["succeeded", "running", "succeeded"])
        lab.poll_until(lambda: reasons(lab, sweep)[1])
        assert [bool(reason) for reason in reasons(lab, sweep)] == [fault in SET_FAULTS, True, fault in SET_FAULTS]
        assert reasons(lab, sweep)[1].startswith("following it failed: ")
        assert lab.ledger.leases.state("test").error is None
    assert [job.state for job in lab.finish(sweep)] == ["succeeded"] * 3
    lab.poll_until(lambda: has_no_marks(lab))
    timeline = lab.timeline(job)
    assert (timeline.count("set aside, and will be tried again"), timeline.count("no longer set aside")) == (1, 1)
    assert len(lab.payload_runs()) == len(set(lab.payload_runs())) == 4
    assert "hunter2" not in timeline + caplog.text


def test_the_tries_thin_out_and_stop_growing(lab):
    job, tries, clock = lab.job(lab.submit(GATED)), [], [lab.ledger.now()]
    with pytest.MonkeyPatch.context() as patch:
        for owner in (lab.ledger, lab.ledger.database):
            patch.setattr(owner, "now", lambda: clock[0])
        with failing(advance, "decide", lambda *_: not tries.append(clock[0])):
            for _ in range(50):
                clock[0] += 100
                lab.poll()
    lab.ledger.leases.set("test", next_poll_at=0)
    lab.ledger.marks.settle([], lab.ledger.marks.of_sets([job.set_id]), "test")
    open_gate(lab)
    pauses = [round(later - earlier, -2) for earlier, later in pairwise(tries)]
    assert (pauses[0], pauses[-1], pauses) == (100, 600, sorted(pauses))


@pytest.mark.parametrize("fault", ["deciding", "params", "policy", "variants", "state"])
def test_what_is_set_aside_keeps_its_batch_job_its_slot_and_its_directory(slurm_lab, slurm, fault):
    lab, queue = slurm_lab, slurm.run("sinfo", "-h", "-o", "%R").split()[0]
    later = {"resources": {"queue": queue}, "scheduler_args": ["--begin=now+1hour"]}
    lab.configure(limits={"queues": {queue: {"max_active": 1}}}, keep={"failed": 0})
    job_set = lab.submit("true", **later)
    [job], behind = lab.wait_for(job_set, "queued"), lab.stage("true", **later)
    faults = FAULTS | {"state": lambda lab, job: damaged(lab, "hpc_jobs", "state", "asleep", id=job.id)}
    with faults[fault](lab, job):
        assert "stray" not in [finding.rule for _ in range(2) for finding in lab.reap()]
        assert all(reasons(lab, job_set))
        assert slurm.run("squeue", "-h", "-j", job.batch_id, "-o", "%T").strip() == "PENDING"
        assert lab.directory(job_set).exists()
        assert fault == "state" or lab.job(behind).state == "waiting"


@pytest.mark.parametrize("fault", ["params", "policy", "variants"])
def test_an_unreadable_job_can_be_cancelled_and_is_collected_only_once_it_is_mended(lab, fault):
    lab.configure(keep={"failed": 0})
    job_set = lab.submit("echo 1 >out; " + GATED, outputs=["out"])
    [job] = lab.wait_for(job_set, "running")
    wait_until(lab.payload_runs)
    over = {job_set.owner.run_id: "success"}
    with FAULTS[fault](lab, job):
        lab.poll_until(lambda: lab.ledger.marks.on("test"))
        assert [job.state for job in lab.control("cancel", lab.jobs(job_set))] == ["cancelled"]
        with pytest.raises(UnreadableError, match=fault):
            lab.clean_up(job_set)
        assert "trouble" in [finding.rule for finding in lab.reap(over)]
        assert reasons(lab, job_set)[0].startswith("collecting it failed: the ledger's hpc_")
        assert lab.directory(job_set).exists()
    wait_until(lambda: lab.reap(over) and not lab.directory(job_set).exists())
    assert Path(lab.collect(job_set).jobs[0].outputs["out"]).read_text() == "1\n"
    assert has_no_marks(lab)


def test_a_job_that_cannot_be_decided_still_gets_its_cancel(slurm_lab, slurm):
    lab = slurm_lab
    job_set = lab.submit("true", scheduler_args=["--begin=now+1hour"])
    [job] = lab.wait_for(job_set, "queued")
    with FAULTS["deciding"](lab, job):
        lab.poll_until(lambda: all(reasons(lab, job_set)))
        with pytest.raises(UnconfirmedError, match="It is set aside, as following it failed: RuntimeError"):
            lab.control("cancel", [job], timeout=1)
        lab.poll_until(lambda: job.batch_id not in slurm.run("squeue", "-h", "-o", "%i").split())
    assert lab.finish(job_set)[0].state == "cancelled"


@pytest.mark.parametrize("submit_as", ["separate", "array", "packed"])
def test_a_job_that_cannot_be_submitted_holds_up_none_behind_it(lab, submit_as):
    lab.configure(limits={"max_active": 1})
    sweep = lab.stage(COUNT_RUN, sweep={"N": [0, 1, 2]}, submit_as=submit_as)
    with damaged(lab, "hpc_jobs", "variant", 9, id=lab.jobs(sweep)[0].id):
        lab.poll_until(lambda: [job.state for job in lab.jobs(sweep)] == ["waiting", "succeeded", "succeeded"])
        assert reasons(lab, sweep) == ["submitting it failed: the ledger has no variant 9 of its script", None, None]
        lab.poll_until(lambda: all(worker.state.is_final for worker in lab.ledger.workers.of_set(sweep.id)))
        hired = len(lab.ledger.workers.of_set(sweep.id))
        lab.poll_until(lab.poll)
        assert len(lab.ledger.workers.of_set(sweep.id)) == hired
    assert [job.state for job in lab.finish(sweep)] == ["succeeded"] * 3
    assert sorted(lab.payload_runs()) == [job.id for job in lab.jobs(sweep)]


def test_a_set_whose_submit_raises_stops_spoiling_the_others(lab):
    bad, good = lab.stage(COUNT_RUN), lab.stage(COUNT_RUN)
    with failing(submitting, "batch_script", lambda one, *_: one.job_set.id == bad.id):
        assert lab.finish(good)[0].state == "succeeded"
        assert [mark.subject for mark in lab.ledger.marks.on("test")] == [bad.id]
        assert reasons(lab, bad)[0].startswith("submitting it failed: RuntimeError in backends/")
    [job] = lab.finish(bad)
    assert (job.state, lab.timeline(job).count("set aside, and"), has_no_marks(lab)) == ("succeeded", 1, True)
    assert sorted(lab.payload_runs()) == sorted([job.id, lab.job(good).id])


def test_a_packed_run_whose_directory_is_gone_is_not_the_clusters_failure(lab):
    packed, good = lab.stage(COUNT_RUN, submit_as="packed"), lab.stage("true")
    away = shutil.move(lab.directory(packed), lab.root / "away")
    assert lab.finish(good)[0].state == "succeeded"
    assert "Cannot queue the packed jobs" in reasons(lab, packed)[0]
    assert lab.ledger.leases.state("test").error is None
    shutil.rmtree(lab.directory(packed), ignore_errors=True)
    shutil.move(away, lab.directory(packed))
    assert (lab.finish(packed)[0].state, len(lab.payload_runs())) == ("succeeded", 1)


def test_a_set_that_cannot_be_scaled_holds_up_no_other(lab):
    bad, good = (lab.stage("true", submit_as="packed") for _ in range(2))
    with failing(pool_steps, "scale_own", lambda _, pool, __: pool.set_ids == [bad.id]):
        assert lab.finish(good)[0].state == "succeeded"
        assert reasons(lab, bad)[0].startswith("scaling it failed: RuntimeError")
    assert (lab.finish(bad)[0].state, has_no_marks(lab)) == ("succeeded", True)


def test_a_cluster_that_raises_is_paused_and_blames_no_job(lab):
    lab.configure("other", scheduler="local")
    here, there = lab.submit("true"), lab.submit("true", cluster="other")
    with failing(ShellBackend, "observe", lambda site, _: site is lab.engine.backend("test")):
        lab.poll_until(lambda: lab.ledger.leases.state("test").error)
        assert lab.finish(there)[0].state == "succeeded"
        [shown] = describe_all(lab.ledger, lab.jobs(here))
        assert (shown["cluster_error"].split()[0], shown["set_aside"]) == ("RuntimeError", None)
        found = {finding.cluster: finding.rule for finding in lab.reap({there.owner.run_id: "success"})}
        assert found == {"test": "unreachable", "other": "expired"}
    assert (lab.finish(here)[0].state, lab.ledger.leases.state("test").error) == ("succeeded", None)


def test_an_unreadable_pace_stops_no_cluster(lab):
    job_set = lab.submit("true")
    with damaged(lab, "hpc_clusters", "pace", "[", name="test"):
        assert lab.finish(job_set)[0].state == "succeeded"


@pytest.mark.parametrize(
    ("step", "owner", "name"), [("collecting", collect, "_conclude"), ("tidying", ShellBackend, "remove")]
)
def test_the_reaper_sets_aside_what_it_cannot_tidy_and_tries_again(lab, step, owner, name):
    bad, good = sets = [lab.submit("true") for _ in range(2)]
    over = {job_set.owner.run_id: "success" for job_set in sets if lab.finish(job_set)}
    with failing(owner, name, lambda *given: bad.id in [getattr(each, "id", each) for each in given]):
        [trouble] = [finding for finding in lab.reap(over) if finding.rule == "trouble"]
        assert (trouble.subject, "hunter2" in trouble.action) == (bad.id, False)
        assert [lab.directory(job_set).exists() for job_set in sets] == [True, False]
        assert (reasons(lab, bad)[0].split(":")[0], reasons(lab, good)) == (f"{step} it failed", [None])
    assert "expired" in [finding.rule for finding in lab.reap(over)]
    assert (lab.directory(bad).exists(), has_no_marks(lab)) == (False, True)


def test_an_owner_that_cannot_be_judged_stops_no_pass(lab):
    odd, good = lab.submit("true", owner=lab.owner(process="?")), lab.submit("true")
    lab.finish(odd), lab.finish(good), lab.collect(good)
    lab.stage("true")
    assert [finding.subject for finding in lab.run(reap(lab.engine, lambda _: 1 / 0))] == [good.id]


def timelines(lab, sets, meanwhile):
    """What each set's waiting task logs. `meanwhile` gets those lists, and runs in a thread."""
    poller, told = Poller(lambda: lab.engine), [[] for _ in sets]

    async def follow(job_set, lines):
        async for line in poller.wait(job_set.id):
            lines.append(line.text)

    async def wait():
        try:
            async with asyncio.timeout(90):
                await asyncio.gather(*map(follow, sets, told), asyncio.to_thread(meanwhile, *told))
        finally:
            await poller.close()

    lab.run(wait())
    return ["\n".join(lines) for lines in told]


@pytest.mark.parametrize("size", [1, 9])
def test_the_waiting_task_is_told_once_and_the_others_not_at_all(lab, size):
    bad, good = lab.submit(GATED, repeat=size), lab.submit("true")
    fault = FAULTS["policy"](lab, lab.jobs(bad)[0])
    fault.__enter__()

    def mend(*_):
        epoch = lab.ledger.leases.state("test").epoch
        wait_until(lambda: lab.job(good).state == "succeeded" and lab.ledger.leases.state("test").epoch > epoch + 4)
        fault.__exit__(None, None, None)
        wait_until(lambda: has_no_marks(lab))
        open_gate(lab)

    of_bad, of_good = timelines(lab, [bad, good], mend)
    assert (of_bad.count(f"Set {bad.id}: set aside, and"), of_bad.count("unreadable policy")) == (1, 1)
    assert of_bad.count("no longer set aside") == 1
    assert "aside" not in of_good


def test_a_cluster_that_is_gone_from_the_file_troubles_only_its_own_tasks(lab):
    lab.configure("other", scheduler="local")
    here, there = lab.submit("true"), lab.submit("true", cluster="other")
    lab.settings.clusters_file.write_text(json.dumps({"other": lab.clusters["other"]}))

    def mend(of_here, _):
        wait_until(lambda: lab.job(there).state == "succeeded" and "paused" in "".join(of_here))
        assert "There is no cluster 'test'" in lab.ledger.leases.state("test").error
        lab.configure()

    of_here, of_there = timelines(lab, [here, there], mend)
    assert (of_here.count("There is no cluster 'test'"), "cluster" in of_there) == (1, False)
    assert lab.job(here).state == "succeeded"


def test_a_submit_that_cannot_connect_shows_the_cluster_as_unreachable_until_it_answers(lab, tmp_path, monkeypatch):
    require("sshd")
    with Sshd(tmp_path / "sshd") as sshd:
        monkeypatch.setenv("AIRFLOW_CONN_OWN", sshd.connection())
        lab.configure(ssh_conn_id="own")
        sshd.stop()
        assert lab.poll()
        assert lab.ledger.leases.state("test").reachable_since is None
        with pytest.raises(ClusterError) as raised:
            lab.stage("true")
        listed = lab.cli("jobs", "--json")
        assert json.loads(listed.stdout)[0]["cluster_error"] == str(raised.value)
        assert "test is unreachable" in listed.stderr
        assert str(raised.value) in listed.stderr
        lab.poll_until(lab.poll)
        assert lab.ledger.leases.state("test").error
        sshd.start()
        lab.reap()
        state = lab.ledger.leases.state("test")
        assert (state.error, bool(state.reachable_since)) == (None, True)


def test_jobs_lists_every_job_whatever_a_row_holds(lab):
    bad, odd, good = (lab.stage("true", name=name) for name in ("bad", "odd", "good"))
    with FAULTS["policy"](lab, lab.job(bad)), damaged(lab, "hpc_attempts", "walltime_s", "long", set_id=odd.id):
        table, listed = lab.cli("jobs").stdout, json.loads(lab.cli("jobs", "--json").stdout)
    assert {job["experiment"]: job["set_aside"] and job["set_aside"]["reason"].split()[-1] for job in listed} == {
        "bad": "policy",
        "odd": "walltime_s",
        "good": None,
    }
    assert (table.count("set aside: "), lab.job(good).id in table) == (2, True)
