"""A script's own array, as jobs of a sweep."""

from collections.abc import Sequence

from airflow_hpc.model.errors import InputError
from airflow_hpc.model.experiment import Experiment
from airflow_hpc.schedulers.arrays import ScriptArray
from airflow_hpc.schedulers.registry import usable_dialects


def index_variables(experiment: Experiment) -> set[str]:
    """Among a job's params, one of these is its index, on whichever scheduler it has run."""
    names = {dialect.index_variable for dialect in usable_dialects().values() if dialect.index_variable}
    return names - {*experiment.params, *experiment.swept_names}


def common_array(arrays: Sequence[ScriptArray | None]) -> ScriptArray | None:
    """Of one script, on each cluster that its jobs may go to."""
    array = next(filter(None, arrays), None)
    if array and any(other != array for other in arrays):
        raise InputError(f"{array.place}: the run's clusters do not all read this array alike. Choose one cluster.")
    return array


def notice(array: ScriptArray) -> str:
    return (
        f"{array.place}: the array runs as a sweep of {len(array.indices):,} job(s), each in a directory of its own. "
        "Where the limits split it, each part has an array id of its own."
    )
