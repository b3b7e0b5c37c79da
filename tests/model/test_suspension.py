"""A suspension is believed until evidence ends it."""

import pytest

from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.evidence import Claim, Evidence, Heartbeat, Markers, Phase, Status
from airflow_hpc.model.handling import Handling
from airflow_hpc.model.job import Job
from airflow_hpc.model.rules.decide import decide
from airflow_hpc.model.rules.decision import Policy
from airflow_hpc.model.states import Action, State


@pytest.mark.parametrize(
    ("beat", "state", "sent"), [(None, "suspended", "resume"), (Heartbeat(9, 5, 0), "running", None)]
)
def test_only_a_whole_heartbeat_confirms_a_resume(beat, state, sent):
    job = Job("a-0", "a", 0, "c", state=State.SUSPENDED, paused=True, token="t", carrier="t", batch_id="1")
    job.started_at, job.heartbeat, job.request = 1, 5, Action.RESUME
    seen = Evidence(Markers(Claim(False, "1", "t", 1), beat), Status("1", "hpc-t", "running", Phase.RUNNING))
    decision = decide(job, seen, Policy(Cluster(scheduler="local", work_root="/scratch"), Handling(), 100, 0))
    assert (decision.job.state, decision.send) == (state, sent)
