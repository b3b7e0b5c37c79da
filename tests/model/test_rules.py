"""The rules at their edges. `tests/simulation` puts them together."""

import pytest

from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.evidence import Claim, Evidence, Exit, Interruption, Markers, Phase, Status
from airflow_hpc.model.handling import Handling
from airflow_hpc.model.job import Job, Kind
from airflow_hpc.model.rules.decide import decide
from airflow_hpc.model.rules.decision import Policy
from airflow_hpc.model.rules.ownership import spared
from airflow_hpc.model.rules.pool import waits_its_turn
from airflow_hpc.model.states import Action, Reason, State

CLUSTER = Cluster(scheduler="slurm", work_root="/scratch")
CLAIM = Claim(False, "7", "token", 1, "n01")
MINUTE, HOUR = 60, 3600


def job(state=State.RUNNING, name="job", **fields):
    started_at = None if state in (State.QUEUED, State.HELD) else 1
    fields = {"token": "token", "carrier": "token", "batch_id": "7", "started_at": started_at} | fields
    return Job(name, "set", 0, "test", state=state, **fields)


def decided(job, phase, marker=None, claim=CLAIM, clock=0, **status):
    seen = Evidence(Markers(claim, exit=marker), phase and Status("7", "test-token", "", phase, **status))
    return decide(job, seen, Policy(CLUSTER, Handling(), 1000, clock))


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
    after = decided(job(), phase, marker, **status).job
    assert (after.state, after.reason) == expected


@pytest.mark.parametrize(("gap", "polls"), [(30, 5), (500, 3)])
def test_lost_takes_three_polls_and_two_heartbeats(gap, polls):
    current = job()
    for poll in range(polls):
        assert current.state == "running"
        current = decided(current, None, clock=poll * gap).job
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
    assert on_time.job.request is None
    assert (late.send, late.job.request_reason, late.ended) == (Action.CANCEL, reason, None)


def test_the_exit_marker_decides_for_a_job_that_looked_stalled():
    assert decided(job(State.STALLED), Phase.ENDED, Exit(0)).job.state == "succeeded"


@pytest.mark.parametrize("phase", [None, Phase.ENDED])
@pytest.mark.parametrize("marker", [Exit(0), Exit(143, Interruption.SIGNAL)])
def test_a_job_ends_only_with_its_restart_barred(phase, marker):
    decision = decided(job(), phase, marker)
    assert (decision.ended is not None, decision.bars_restart) == (True, True)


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
    after = decided(job(), Phase.ENDED, marker, failure=Reason.USER, **record).job
    assert after.state == expected
    assert expected != "succeeded" or after.walltime_s == 60


def test_a_queued_job_whose_claim_we_took_gets_a_new_token_in_the_same_attempt():
    decision = decided(job(State.QUEUED), Phase.QUEUED, claim=Claim(void=True))
    assert (decision.job.state, decision.job.token, decision.job.attempt, decision.stray) == ("waiting", None, 1, "7")


def test_a_stuck_job_is_still_killed_once_we_have_taken_its_claim():
    decision = decided(job(State.QUEUED), Phase.QUEUED, claim=Claim(void=True), clock=49 * HOUR)
    assert (decision.send, decision.job.request_reason) == (Action.CANCEL, "stuck")


def test_a_job_whose_end_the_scheduler_missed_keeps_the_verdict_of_its_marker():
    overdue = decided(job(State.FINISHING), Phase.RUNNING, Exit(0), clock=3 * HOUR)
    assert (overdue.send, overdue.ended) == (Action.CANCEL, None)
    assert decided(overdue.job, Phase.ENDED, Exit(0), failure=Reason.USER).job.state == "succeeded"
    assert decided(overdue.job, Phase.ENDED, Exit(0), failure=Reason.WALLTIME).job.reason == "walltime"


def test_a_packed_job_that_waits_its_turn_can_be_passed_over():
    waiting = job(State.QUEUED, kind=Kind.PACKED, carrier=None, batch_id=None)
    assert waits_its_turn(waiting)
    assert not decided(waiting, None, claim=None, clock=1000 * HOUR).matters


def test_orphans_are_spared_while_paused_and_so_is_the_worker_under_one():
    live = [
        job(State.SUSPENDED, "suspended", kind=Kind.PACKED, paused=True, carrier="a"),
        job(name="its worker", kind=Kind.WORKER, carrier="a"),
        job(name="its neighbour", kind=Kind.PACKED, carrier="a"),
        job(name="another worker", kind=Kind.WORKER, carrier="b"),
        job(State.QUEUED, "being held", request=Action.HOLD),
        job(State.HELD, "held by the system"),
    ]
    assert spared(live) == {"suspended", "its worker", "being held"}
