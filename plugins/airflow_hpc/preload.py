"""What every task would do for itself. LocalExecutor's workers are forks of the scheduler, so it does that once."""

from contextlib import suppress
from importlib import import_module

_IMPORTED_BY_TASKS = (
    "airflow_hpc.factory.folder",
    "airflow_hpc.factory.experiment",
    "airflow_hpc.factory.reaper",
    "airflow_hpc.decorators.hpc",
    "airflow_hpc.operators.control",
    "airflow_hpc.backends.shell.ssh",
    "airflow_hpc.hooks.login",
)


def preload() -> None:
    for module in _IMPORTED_BY_TASKS:
        import_module(module)
    from airflow_hpc.config.clusters import clusters_adapter, load_clusters
    from airflow_hpc.config.settings import load_settings
    from airflow_hpc.engine.functions.call import Call
    from airflow_hpc.model.errors import InputError
    from airflow_hpc.model.run_policy import RunPolicy

    # A model's validator is built at its first use.
    Call("preload", {"resources": {"cpus": 1}})
    RunPolicy.from_stored({})
    clusters_adapter().validate_python({"preload": {"scheduler": "local", "work_root": "/preload"}})
    # A task reads it again if it has changed, and then reports any mistake in it.
    with suppress(InputError):
        load_clusters(load_settings())
