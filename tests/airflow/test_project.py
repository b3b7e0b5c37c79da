"""The repository's own DAG folder."""

import shutil

from tests.support.deployment import REPOSITORY


def test_its_dags_load_and_only_the_scheduled_experiment_starts_paused():
    from airflow.dag_processing.dagbag import DagBag

    bag = DagBag(REPOSITORY / "dags")
    assert (len(bag.dags), bag.import_errors) == (12, {})
    paused = {name: bag.dags[f"hpc_{name}"].is_paused_upon_creation for name in ("stream", "reaper", "nightly")}
    assert paused == {"stream": False, "reaper": False, "nightly": None}


def test_an_experiment_that_airflow_refuses_stops_no_other_dag(tmp_path):
    from airflow.dag_processing.dagbag import DagBag

    shutil.copytree(REPOSITORY / "plugins" / "airflow_hpc" / "cli" / "template", tmp_path, dirs_exist_ok=True)
    (tmp_path / "include" / "experiments" / "endless").mkdir()
    endless = "name: endless\ncommand: 'true'\ntimeout: 9999999999d\n"
    (tmp_path / "include" / "experiments" / "endless" / "experiment.yaml").write_text(endless)
    bag = DagBag(tmp_path / "dags")
    assert sorted(bag.dags) == ["hpc_hello", "hpc_reaper"]
    [(file, error)] = bag.import_errors.items()
    assert file.endswith("experiment_errors.py") and "endless/experiment.yaml" in error
