"""What Airflow makes of an experiment's schedule, form and errors."""

import pendulum
import pytest
from airflow.dag_processing.dagbag import DagBag
from airflow.serialization.serialized_objects import DagSerialization
from airflow.timetables.base import TimeRestriction

from airflow_hpc import build_dag
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.params import check_labels

pytestmark = pytest.mark.fast


def runs_from(day, schedule, zone):
    dag = build_dag({"name": "nightly", "command": "true", "schedule": schedule, "timezone": zone}, auto_register=False)
    timetable, last = DagSerialization.from_dict(DagSerialization.to_dict(dag)).timetable, None
    for _ in range(3):
        limits = TimeRestriction(pendulum.parse(day), None, catchup=True)
        info = timetable.next_dagrun_info(last_automated_data_interval=last, restriction=limits)
        last = info.data_interval
        yield info.run_after.in_timezone("UTC").format("DD HH:mm")


@pytest.mark.parametrize(
    ("day", "schedule", "in_utc"),
    [
        ("2027-03-27", "0 4 * * *", ["27 03:00", "28 02:00", "29 02:00"]),
        ("2027-10-29", "@daily", ["29 22:00", "30 22:00", "31 23:00"]),
        ("2027-03-27", "30 2 * * *", ["27 01:30", "28 01:30", "29 00:30"]),
        ("2027-10-30", "30 2 * * *", ["30 00:30", "31 01:30", "01 01:30"]),
    ],
    ids=["spring", "autumn", "an hour that is skipped", "an hour that comes twice"],
)
def test_a_nightly_run_keeps_its_local_hour_and_comes_once_a_night(day, schedule, in_utc):
    assert list(runs_from(day, schedule, "europe/berlin")) == in_utc


@pytest.mark.parametrize(
    ("zone", "words"), [("Europe/Berlni", "Did you mean 'Europe/Berlin'"), ("EST", "a place such as")]
)
def test_a_zone_is_a_place(zone, words):
    with pytest.raises(InputError, match=words):
        list(runs_from("2027-01-01", "@daily", zone))


def test_labels_come_from_the_form_as_lines():
    assert check_labels("commit = 4f2a\r\n\r\nnote=a=b") == {"commit": "4f2a", "note": "a=b"}
    with pytest.raises(InputError, match="NAME=VALUE, not '4f2a'"):
        check_labels("4f2a")


@pytest.mark.parametrize(
    "use", ["raise_experiment_errors(FOLDER)", "build_dag(FOLDER + '/a')", "with DAG('a'): experiment_group('a')"]
)
def test_an_import_error_begins_with_the_file_the_line_and_the_message(tmp_path, use):
    (tmp_path / "a").mkdir()
    (tmp_path / "a" / "experiment.yaml").write_text("name: a\ncommand: 'true'\nwaltime: 1h\n")
    head = f"from airflow.sdk import DAG\nfrom airflow_hpc import *\nFOLDER = {str(tmp_path)!r}\n"
    (tmp_path / "dag.py").write_text(head + use)
    [error] = DagBag(tmp_path).import_errors.values()
    assert error.startswith(f"Error: {tmp_path}/a/experiment.yaml:3: ")
