"""What each DAG was last built from, so that its runs can end when an experiment no longer loads.

Airflow stops the runs of a DAG that its file no longer defines. The notes are Airflow Variables, since the DAG
processor and the workers may share no disk, and the DAG processor need not reach the ledger. Files are parsed side by
side, so each has a Variable of its own.
"""

import hashlib
import logging
import os
import re
import time
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from airflow.sdk import get_parsing_context
from pydantic import BaseModel, TypeAdapter, ValidationError

from airflow_hpc.compat import parsing, supervisor
from airflow_hpc.model.experiment import Experiment

_PREFIX = "hpc_experiments."
_DESCRIPTION = "Kept by the HPC provider, so that runs can end when their experiment file no longer loads."
# Airflow goes on starting runs of a DAG for some minutes after its file has dropped it.
_FORGET_AFTER_S = 600

log = logging.getLogger(__name__)


class Built(BaseModel):
    since: float
    source: str | None = None
    name: str = ""
    """Of the experiment that the whole DAG was built from."""
    timeout: float | None = None
    graph: dict[str, list[str]] = {}
    groups: dict[str, str] = {}
    """The name of each task group's experiment, by its source."""
    graphs: dict[str, dict[str, list[str]]] = {}
    """Likewise its steps, if it has any."""
    missed_since: float | None = None


_BY_DAG_ID = TypeAdapter(dict[str, Built])


def source_of(path: str | os.PathLike[str]) -> str:
    """The same on every machine, and in every version of a bundle."""
    path, dag_file = Path(os.path.abspath(path)), parsing.dag_file()  # noqa: PTH100 - it also removes `..`.
    in_project = dag_file and path.is_relative_to(dag_file.parent.parent)
    return os.path.relpath(path, dag_file.parent) if dag_file and in_project else str(path)


def remember_dags(source: str, dags: Mapping[str, Experiment]) -> None:
    if parsing.is_dag_processor():
        _change(
            {
                key: _present(key, source=source, name=spec.name, timeout=spec.timeout, graph=spec.graph)
                for key, spec in dags.items()
            }
        )


def remember_group(source: str, dag_id: str, experiment: Experiment) -> None:
    if parsing.is_dag_processor():
        known = _present(dag_id)
        graphs = {key: graph for key, graph in (known.graphs | {source: experiment.graph}).items() if graph}
        _change({dag_id: _present(dag_id, groups=known.groups | {source: experiment.name}, graphs=graphs)})


def _present(dag_id: str, **fields: object) -> Built:
    known = built_here().get(dag_id)
    return (known if known and not known.missed_since else Built(since=time.time())).model_copy(update=fields)


def built_here() -> dict[str, Built]:
    """By the DAG file that is being parsed, for the DAG processor or for a task."""
    try:
        if parsing.is_dag_processor():
            return _read(_own_variable())
        if not (own := get_parsing_context().dag_id):
            return {}
        # A worker has the file under another path, so it goes by the file's name.
        alike = map(_read, supervisor.variable_keys(_named_prefix()))
        return max(alike, key=lambda notes: notes[own].since if own in notes else 0, default={})
    except supervisor.AirflowAwayError as error:
        log.warning("%s", error)
        return {}


def must_import() -> bool:
    """An import error stops every DAG of its file, so it has to wait until none has a run in flight."""
    try:
        return not parsing.is_dag_processor() or any(map(supervisor.has_unfinished_tasks, built_here()))
    except supervisor.AirflowAwayError:
        return True


def needs_stand_in(dag_id: str, last_tasks: list[str]) -> bool:
    """For a DAG of `built_here` that is now missing. In doubt it does."""
    if not parsing.is_dag_processor():
        return dag_id == get_parsing_context().dag_id
    built, now = built_here()[dag_id], time.time()
    try:
        others = (_read(key).get(dag_id) for key in supervisor.variable_keys(_PREFIX))
        has_moved = any(other and other.since > built.since for other in others)
        is_needed = not has_moved and supervisor.has_unfinished_tasks(dag_id, last_tasks)
    except supervisor.AirflowAwayError:
        return True
    missed_since = built.missed_since or now
    is_kept = is_needed or now - missed_since < _FORGET_AFTER_S
    _change({dag_id: built.model_copy(update={"missed_since": missed_since}) if is_kept else None})
    return is_needed


def _named_prefix() -> str:
    file = parsing.dag_file()
    return f"{_PREFIX}{re.sub(r'[^A-Za-z0-9_-]', '_', file.stem if file else '')[:100]}."


def _own_variable() -> str:
    return _named_prefix() + hashlib.sha256(os.fsencode(parsing.dag_file() or "")).hexdigest()[:8]


@cache
def _read(key: str) -> dict[str, Built]:
    """Each parse is a process of its own, so the cache lasts for one."""
    try:
        return _BY_DAG_ID.validate_json(supervisor.read_variable(key) or "{}")
    except ValidationError:
        log.warning("The Variable %s cannot be read. The DAG processor writes it anew.", key)
        return {}


def _change(changes: Mapping[str, Built | None]) -> None:
    try:
        notes = _read(key := _own_variable())
        if any(notes.get(dag_id) != built for dag_id, built in changes.items()):
            latest = {dag_id: built for dag_id, built in {**notes, **changes}.items() if built}
            supervisor.write_variable(key, _BY_DAG_ID.dump_json(latest, exclude_defaults=True).decode(), _DESCRIPTION)
            _read.cache_clear()
    except supervisor.AirflowAwayError as error:
        log.warning("%s", error)
