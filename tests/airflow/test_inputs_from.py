"""Outputs that were left on a cluster, as the inputs of the next job."""

import pytest

from airflow_hpc.engine.planning.handover import inputs_from
from airflow_hpc.model.errors import InputError

OUTPUTS = ["small", {"path": "big/", "leave_on_cluster": True}]
COMMAND = 'mkdir big; echo "big $N" >"big/a b"; echo "small $N" >small'
DAG = f"""
from airflow.sdk import DAG
from airflow_hpc import experiment_group

with DAG("left_behind"):
    first = experiment_group(dict(name="first", params=dict(N=1), command={COMMAND!r}, outputs={OUTPUTS!r}))
    second = dict(name="second", command='[ "$(cat big/* small | xargs)" = "big 1 small 1" ]')
    experiment_group(second, inputs_from=first)
"""


@pytest.mark.xdist_group("airflow")
@pytest.mark.timeout(600)
def test_the_next_job_finds_them_beside_the_collected_ones(deployment):
    dag_id = deployment.add_dag("left_behind", DAG)
    assert deployment.airflow.wait_for_run(dag_id, deployment.airflow.trigger(dag_id), timeout=300) == "success"


def test_a_sweeps_go_by_number_and_another_cluster_or_a_clash_is_an_error(lab):
    lab.result(COMMAND, sweep={"N": [1, 2]}, outputs=OUTPUTS)
    lab.result(COMMAND, sweep={"N": [1, 2]}, outputs=["big/"])
    left, stored = (lab.ledger.sets.get(job_set.id) for job_set in lab.sets)
    files, links = inputs_from(lab.ledger, [left], ["test"], lab.root)
    assert (sorted(files), sorted(links)) == (["0/small", "1/small"], ["0/big/a b", "1/big/a b"])
    with pytest.raises(InputError, match="'big/a b' of test was left on test, so a job on other cannot have it"):
        inputs_from(lab.ledger, [left], ["test", "other"], lab.root)
    with pytest.raises(InputError, match="two of the tasks have an output '0/big/a b'"):
        inputs_from(lab.ledger, [left, stored], ["test"], lab.root)
