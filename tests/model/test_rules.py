"""The rules at their edges. `tests/simulation` puts them together."""

import itertools

import pytest

from airflow_hpc.model.attempt import Attempt
from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.evidence import Claim, Evidence, Exit, Interruption, Markers, Phase, Status
from airflow_hpc.model.job import Job, Worker
from airflow_hpc.model.rules.context import RuleContext
from airflow_hpc.model.rules.decide import decide, waits_as_before
from airflow_hpc.model.rules.effects import CancelStray, Fence, FenceRestart, TellScheduler, TellWrapper
from airflow_hpc.model.rules.ownership import spared
from airflow_hpc.model.rules.packed import waits_its_turn
from airflow_hpc.model.rules.requests import ask_for, orders_for
from airflow_hpc.model.run_policy import RunPolicy
from airflow_hpc.model.states import Action, Reason, State
from airflow_hpc.schedulers.local import Local
from airflow_hpc.schedulers.slurm.dialect import Slurm

CLUSTER, SLURM = Cluster(scheduler="slurm", work_root="/scratch"), Slurm()
CLAIM = Claim(False, "7", "token", 1, "n01")
CANCEL = TellScheduler("7", Action.CANCEL)
MINUTE, HOUR = 60, 3600


def job(state=State.RUNNING, name="job", record=Job, allocation="token", batch_id="7", **fields):
    started_at = None if state in (State.QUEUED, State.HELD) else 1
    attempt = Attempt(token="token", allocation=allocation, batch_id=batch_id, started_at=started_at)
    return record(name, "set", 0, "test", attempt=attempt, state=state, **fields)


def decided(job, phase, marker=None, claim=CLAIM, clock=0, **status):
    seen = Evidence(Markers(claim, exit=marker), phase and Status("7", "test-token", "", phase, **status))
    SLURM.interpret([job.attempt], [seen])
    return decide(job, seen, RuleContext(CLUSTER, SLURM, RunPolicy(), 1000, clock))


@pytest.mark.parametrize(
    ("phase", "status", "marker", "expected"),
    [
        (Phase.ENDED, {}, Exit(0), ("succeeded", None)),
        (None, {}, Exit(0), ("succeeded", None)),
        (Phase.RUNNING, {}, Exit(0), ("finishing", None)),
        (Phase.ENDED, {"failure": Reason.WALLTIME}, Exit(0), ("failed", "walltime")),
        (Phase.ENDED, {"failure": Reason.USER}, Exit(0), ("cancelled", "user")),
        (Phase.ENDED, {}, Exit(0, Interruption.SIGNAL), ("failed", "signal")),
        (Phase.ENDED, {"script_exit": 0}, Exit(3), ("failed", "exit_code")),
        (Phase.ENDED, {"script_exit": 0}, None, ("running", None)),
        (None, {}, None, ("running", None)),
    ],
)
def test_success_takes_a_clean_marker_that_the_scheduler_does_not_contradict(phase, status, marker, expected):
    after = decided(job(), phase, marker, **status).after
    assert (after.state, after.reason) == expected


@pytest.mark.parametrize(("gap", "polls"), [(30, 5), (500, 3)])
def test_lost_takes_three_polls_and_two_heartbeats(gap, polls):
    current = job()
    for poll in range(polls):
        assert current.state == "running"
        current = decided(current, None, clock=poll * gap).after
    assert current.reason == "lost"


@pytest.mark.parametrize(
    ("state", "phase", "claim", "limit", "reason"),
    [
        (State.RUNNING, Phase.RUNNING, CLAIM, 195 * MINUTE, "stalled"),
        (State.QUEUED, Phase.QUEUED, None, 48 * HOUR, "stuck"),
        (State.HELD, Phase.HELD, None, 48 * HOUR, "stuck"),
        (State.FINISHING, Phase.FINISHING, CLAIM, 2 * HOUR, "stuck"),
    ],
)
def test_a_deadline_asks_for_a_kill_and_ends_nothing(state, phase, claim, limit, reason):
    on_time, late = (decided(job(state), phase, claim=claim, clock=clock) for clock in (limit, limit + 1))
    assert on_time.after.request is None
    assert (CANCEL in late.effects, late.after.request_reason, late.ended) == (True, reason, None)


def test_a_stalled_job_stays_so_while_the_scheduler_clears_it_away():
    assert decided(job(State.STALLED), Phase.FINISHING).after.state == "stalled"
    assert decided(job(State.STALLED), Phase.FINISHING, Exit(0)).after.state == "finishing"


def test_the_exit_marker_decides_for_a_job_that_looked_stalled():
    assert decided(job(State.STALLED), Phase.ENDED, Exit(0)).after.state == "succeeded"


@pytest.mark.parametrize("phase", [None, Phase.ENDED])
@pytest.mark.parametrize("marker", [Exit(0), Exit(143, Interruption.SIGNAL)])
def test_a_job_ends_only_with_its_restart_barred(phase, marker):
    decision = decided(job(), phase, marker)
    assert (decision.ended is not None, decision.effects) == (True, [FenceRestart("tokenr")])


@pytest.mark.parametrize(
    ("record", "interruption", "expected"),
    [
        pytest.param({"requeues": 0}, "none", "succeeded", id="its start was forgotten"),
        pytest.param({"requeues": 0, "started_at": 62, "walltime_s": 0}, "none", "succeeded", id="launched again"),
        pytest.param({"requeues": 0, "started_at": 1, "walltime_s": 60}, "none", "cancelled", id="swallowed"),
        pytest.param({"requeues": 0, "started_at": 99, "walltime_s": 59}, "none", "cancelled", id="a slow clock"),
        pytest.param({"requeues": 0, "started_at": 50, "walltime_s": 11}, "none", "cancelled", id="launched over it"),
        pytest.param({"requeues": 1}, "none", "cancelled", id="requeued, then deleted"),
        pytest.param({}, "none", "cancelled", id="a scheduler that does not count requeues"),
        pytest.param({"requeues": 0}, "signal", "failed", id="signalled"),
    ],
)
def test_a_deletion_beats_exit_0_unless_it_is_of_another_launch(record, interruption, expected):
    marker = Exit(0, Interruption(interruption), at=61)
    after = decided(job(), Phase.ENDED, marker, failure=Reason.USER, **record).after
    assert after.state == expected
    assert expected != "succeeded" or after.attempt.walltime_s == 60


def test_a_queued_job_whose_claim_we_took_gets_a_new_token_in_the_same_attempt():
    decision = decided(job(State.QUEUED), Phase.QUEUED, claim=Claim(fenced=True))
    assert (decision.after.state, decision.after.token, decision.attempt.number) == ("waiting", None, 1)
    assert decision.effects == [CancelStray("7")]


def test_a_stuck_job_is_still_killed_once_we_have_taken_its_claim():
    decision = decided(job(State.QUEUED), Phase.QUEUED, claim=Claim(fenced=True), clock=49 * HOUR)
    assert (CANCEL in decision.effects, decision.after.request_reason) == (True, "stuck")


def test_a_job_whose_end_the_scheduler_missed_keeps_the_verdict_of_its_marker():
    overdue = decided(job(State.FINISHING), Phase.RUNNING, Exit(0), clock=3 * HOUR)
    assert (CANCEL in overdue.effects, overdue.ended) == (True, None)
    assert decided(overdue.after, Phase.ENDED, Exit(0), failure=Reason.USER).after.state == "succeeded"
    assert decided(overdue.after, Phase.ENDED, Exit(0), failure=Reason.WALLTIME).after.reason == "walltime"


def test_a_packed_job_that_waits_its_turn_can_be_passed_over():
    waiting = job(State.QUEUED, packed=True, allocation=None, batch_id=None)
    assert waits_its_turn(waiting)
    assert not decided(waiting, None, claim=None, clock=1000 * HOUR).matters


def test_orphans_are_spared_while_paused_and_so_is_the_worker_under_one():
    live = [
        job(State.SUSPENDED, "suspended", packed=True, paused=True, allocation="a"),
        job(name="its worker", record=Worker, allocation="a"),
        job(name="its neighbour", packed=True, allocation="a"),
        job(name="another worker", record=Worker, allocation="b"),
        job(State.QUEUED, "being held", request=Action.HOLD),
        job(State.HELD, "held by the system"),
    ]
    assert spared(live) == {"suspended", "its worker", "being held"}


def test_a_queued_job_is_fenced_before_it_is_cancelled():
    dying = job(State.QUEUED, request=Action.CANCEL, request_reason=Reason.USER)
    assert decided(dying, Phase.QUEUED, claim=None).effects == [Fence("token"), CANCEL]


@pytest.mark.parametrize(
    ("scheduler", "packed", "action", "phase", "told"),
    [
        (SLURM, False, "cancel", Phase.RUNNING, [TellScheduler]),
        (SLURM, False, "cancel", Phase.ENDED, []),
        (SLURM, False, "suspend", None, []),
        (SLURM, True, "cancel", Phase.RUNNING, [TellWrapper]),
        (Local(), False, "cancel", Phase.RUNNING, [TellWrapper, TellScheduler]),
        (Local(), False, "cancel", None, [TellWrapper]),
        (Local(), False, "suspend", Phase.RUNNING, [TellWrapper]),
    ],
)
def test_who_is_told_of_a_request(scheduler, packed, action, phase, told):
    status = phase and Status("7", "test-token", "", phase)
    assert list(map(type, orders_for(job(packed=packed, request=Action(action)), status, scheduler))) == told


@pytest.mark.parametrize(
    ("relaunch", "marker", "expected"),
    [
        pytest.param({"started_at": 60, "walltime_s": 0}, None, ["node_failure"] * 2, id="by Slurm"),
        pytest.param({"started_at": 1, "walltime_s": 59}, None, ["user"] * 2, id="by a person"),
        pytest.param({"started_at": 60, "walltime_s": 0}, Exit(1, Interruption.SIGNAL), ["user"] * 2, id="slow clock"),
    ],
)
def test_an_array_that_is_cancelled_for_a_failed_relaunch_has_had_a_node_failure(relaunch, marker, expected):
    deleted = {"failure": Reason.USER, "requeues": 0, "ended_at": 60}
    members = [job(), job(State.QUEUED)]
    evidence = [
        Evidence(Markers(CLAIM, exit=marker), Status("7", "", "", Phase.ENDED, **deleted, **relaunch)),
        Evidence(Markers(Claim(fenced=True)), Status("7", "", "", Phase.ENDED, **deleted)),
    ]
    SLURM.interpret([member.attempt for member in members], evidence)
    context = RuleContext(CLUSTER, SLURM, RunPolicy(), 1000, 0)
    assert [decide(*each, context).after.reason for each in zip(members, evidence, strict=True)] == expected


@pytest.mark.parametrize("marker", [None, Exit(0, at=2)])
def test_a_slow_clock_does_not_turn_an_early_deletion_into_a_relaunch(marker):
    deleted = job()
    deleted.attempt.submitted_at = 300
    status = {"failure": Reason.USER, "requeues": 0, "started_at": 301, "walltime_s": 1, "ended_at": 302}
    assert decided(deleted, Phase.ENDED, marker, **status).after.state == "cancelled"


def test_a_running_job_that_has_lost_its_token_is_not_cancelled_in_the_ledger_alone():
    damaged = Job("job", "set", 0, "test", state=State.RUNNING)
    assert ask_for(damaged, Action.CANCEL, Reason.USER, 0, 0).after.state == "running"


def test_a_job_that_waits_as_before_needs_no_decision():
    choices = {
        "state": [State.QUEUED, State.HELD, State.RUNNING],
        "phase": [Phase.QUEUED, Phase.HELD, Phase.RUNNING],
        "claim": [None, CLAIM, Claim(fenced=True)],
        "job": [{}, {"paused": True}, {"request": Action.HOLD}, {"detail": "Priority"}],
        "attempt": [{}, {"started_at": 1}, {"missing_clock": 0}, {"queue": "a"}],
        "status": [{}, {"held_by_user": True}, {"comment": "Priority"}, {"queue": "a"}, {"hosts": ("n1",)}],
        "clock": [0, 25 * HOUR, 49 * HOUR],
        "seen": [{}, {"throttled": True}, {"forgotten": True}],
    }
    passed_over, policy = 0, RunPolicy()
    for state, phase, claim, fields, attempt, status, clock, facts in itertools.product(*choices.values()):
        waiting = job(state, **fields)
        waiting.attempt = waiting.attempt.copy(**attempt)
        seen = Evidence(Markers(claim), Status("7", "test-token", "", phase, **status), **facts)
        if waits_as_before(waiting, seen, context := RuleContext(CLUSTER, SLURM, policy, 1000, clock)):
            passed_over += 1
            assert not decide(waiting, seen, context).matters
    assert passed_over > 20
