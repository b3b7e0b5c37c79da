"""A suspension is believed until evidence ends it."""

import pytest

from airflow_hpc.model.attempt import Attempt
from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.evidence import Claim, Evidence, Heartbeat, Markers, Phase, Status
from airflow_hpc.model.job import Job
from airflow_hpc.model.rules.context import RuleContext
from airflow_hpc.model.rules.decide import decide
from airflow_hpc.model.run_policy import RunPolicy
from airflow_hpc.model.states import Action, State
from airflow_hpc.schedulers.local import Local


@pytest.mark.parametrize(
    ("beat", "state", "sent"), [(None, "suspended", "resume"), (Heartbeat(9, 5, 0), "running", None)]
)
def test_only_a_whole_heartbeat_confirms_a_resume(beat, state, sent):
    attempt = Attempt(token="t", allocation="t", batch_id="1", started_at=1, heartbeat=5)
    job = Job("a-0", "a", 0, "c", attempt=attempt, state=State.SUSPENDED, paused=True, request=Action.RESUME)
    seen = Evidence(Markers(Claim(False, "1", "t", 1), beat), Status("1", "hpc-t", "running", Phase.RUNNING))
    context = RuleContext(Cluster(scheduler="local", work_root="/scratch"), Local(), RunPolicy(), 100, 0)
    decision = decide(job, seen, context)
    assert (decision.after.state, [order.action for order in decision.effects]) == (state, [sent] if sent else [])
