"""The repository's own DAG folder."""

from tests.support.deployment import REPOSITORY


def test_its_dags_load_and_only_the_scheduled_experiment_starts_paused():
    from airflow.dag_processing.dagbag import DagBag

    bag = DagBag(REPOSITORY / "dags")
    assert (len(bag.dags), bag.import_errors) == (5, {})
    paused = {name: bag.dags[f"hpc_{name}"].is_paused_upon_creation for name in ("stream", "reaper", "nightly")}
    assert paused == {"stream": False, "reaper": False, "nightly": None}
