"""A later try of a submit task stages what the first try recorded."""

from dataclasses import replace

import pytest

from airflow_hpc.engine.planning.recording import record_set, stage_set
from airflow_hpc.model.errors import InputError


def test_the_requests_are_those_of_the_try_that_stages(lab):
    lab.write("job.sh", "true")
    earlier, plan = lab.plan(script="job.sh"), lab.plan(script="job.sh")
    earlier.clusters[0].variants = [replace(plan.clusters[0].variants[0], furnished=[])]
    job_set = lab.run(record_set(lab.engine, earlier, lab.owner(), {}))
    lab.run(stage_set(lab.engine, job_set, plan))
    assert lab.ledger.sets.placements([job_set.id])[0].variants[0].furnished == ["job.sh"]


@pytest.mark.parametrize("change", [{"repeat": 2}, {"params": {"N": 1}}, {"submit_as": "packed"}])
def test_other_jobs_or_another_way_to_submit_are_refused(lab, change):
    job_set = lab.run(record_set(lab.engine, lab.plan("true"), lab.owner(), {}))
    with pytest.raises(InputError, match="has changed"):
        lab.run(stage_set(lab.engine, lab.ledger.sets.get(job_set.id), lab.plan("true", **change)))
