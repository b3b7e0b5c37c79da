"""`@task.hpc`. Airflow finds it through the provider's info."""

from collections.abc import Callable
from typing import Any

from airflow_hpc.compat.decorators import GatheringDecorator
from airflow_hpc.decorators.operator import HpcCallOperator
from airflow_hpc.engine.functions.call import KEYS, Call
from airflow_hpc.hooks.bundle import publish_clusters


class _Decorator(GatheringDecorator):
    # The cluster is the operator's own argument, so that it can be a template or one of the default_args.
    gathered = KEYS - {"cluster"}

    def check(self, task_id: str, keys: dict[str, Any]) -> None:
        Call(task_id, keys)


def hpc_task(
    python_callable: Callable[..., Any] | None = None, *, multiple_outputs: bool | None = None, **kwargs: Any
) -> Any:
    """Runs a function as a job on a cluster.

    It takes the arguments of any Airflow task, the keys of an experiment that apply to one job, and these four:

    :param python: the interpreter on the cluster, version 3.8 or later. It is a path, or a name that is looked up
        after `modules` and inside the container. By default, `python3`.
    :param requirements: what pip installs into an environment on the cluster. Each entry is a line of a requirements
        file, or the name of a `.txt` file of such lines.
    :param system_site_packages: whether that environment also sees the interpreter's own packages and `PYTHONPATH`,
        such as a module's `mpi4py`. The requirements come first. By default, `True`.
    :param serializer: `json` by default, or `pickle`, `cloudpickle` or `dill`, which both sides must then have.
        These three let the cluster run code in Airflow's worker.
    """
    if python_callable is not None and not callable(python_callable):
        raise TypeError("@task.hpc takes its arguments by name.")
    inferred_unless_given: dict[str, Any] = {} if multiple_outputs is None else {"multiple_outputs": multiple_outputs}

    def decorate(function: Callable[..., Any]) -> _Decorator:
        publish_clusters()
        return _Decorator(function, HpcCallOperator, kwargs=dict(kwargs), **inferred_unless_given)

    return decorate(python_callable) if python_callable else decorate
