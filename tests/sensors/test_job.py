"""The sensor in a worker, on the real engine."""

import pytest
from airflow.sdk.exceptions import AirflowFailException, AirflowSensorTimeout, AirflowSkipException

from airflow_hpc.engine.context import Engine
from airflow_hpc.sensors.job import HpcJobSensor
from tests.support.waiting import wait_until


@pytest.fixture(autouse=True)
def in_the_lab(lab, monkeypatch):
    for module in ("sensors", "triggers"):
        monkeypatch.setattr(
            f"airflow_hpc.{module}.job.new_engine", lambda actor: Engine(actor, None, lab.settings, lab.ledger)
        )


@pytest.mark.parametrize(
    ("options", "outcome"),
    [
        ({}, AirflowFailException),
        ({"soft_fail": True}, AirflowSkipException),
        ({"never_fail": True}, AirflowSkipException),
    ],
)
def test_a_job_that_fails_before_the_sensor_defers(lab, options, outcome):
    job_set = lab.submit("exit 3")
    lab.finish(job_set)
    with pytest.raises(outcome):
        HpcJobSensor(task_id="wait", jobs=job_set.id, **options).execute({})


@pytest.mark.parametrize(("soft_fail", "outcome"), [(False, AirflowSensorTimeout), (True, AirflowSkipException)])
def test_a_timeout_in_the_worker(lab, soft_fail, outcome):
    job_set = lab.stage("sleep 300")
    lab.configure(status="draining")
    with pytest.raises(outcome, match="have not ended"):
        HpcJobSensor(task_id="wait", jobs=job_set.id, deferrable=False, timeout=0.05, soft_fail=soft_fail).execute({})


def test_pokes_alone_see_a_job_through(lab):
    job_set = lab.stage("true")
    sensor = HpcJobSensor(task_id="wait", jobs=job_set.id, mode="reschedule")
    assert not sensor.poke({})
    wait_until(lambda: sensor.poke({}))
    assert lab.job(job_set).state == "succeeded"
