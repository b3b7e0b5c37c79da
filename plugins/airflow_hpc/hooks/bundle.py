"""A DAG bundle's `clusters.yaml`, for every part of Airflow.

Only the DAG processor has the latest checkout: a task's is as old as its run, and the triggerer and the API server
have none. So the DAG processor publishes the file as an Airflow Variable, and the others keep a copy of that.
"""

import asyncio
import logging
import math
import os
import threading
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from pydantic import BaseModel, ValidationError

from airflow_hpc.compat import parsing, supervisor
from airflow_hpc.config.clusters import read_clusters
from airflow_hpc.config.settings import Settings, bundle_copy, load_settings, local_bundles
from airflow_hpc.config.text_file import read_text
from airflow_hpc.config.yaml_file import MAX_BYTES
from airflow_hpc.model.errors import HpcError, InputError

VARIABLE = "hpc_clusters"
_DESCRIPTION = "Kept by the HPC provider: the clusters.yaml of the DAG bundle. Change the file, not this."
_FRESH_S = 5
_copied_at: dict[Path, float] = {}

log = logging.getLogger(__name__)


class _Published(BaseModel):
    path: Path
    text: str


def _published() -> _Published | None:
    try:
        return _Published.model_validate_json(value) if (value := supervisor.read_variable(VARIABLE)) else None
    except ValidationError:
        log.warning("The Variable %s cannot be read. The DAG processor writes it anew.", VARIABLE)
        return None


def clusters_file_in_bundle(settings: Settings) -> Path | None:
    """The nearest one above the DAG file that is being parsed. Folders around the bundle are not searched."""
    dag_file = parsing.dag_file()
    if not settings.clusters_in_bundle or dag_file is None:
        return None
    checkouts = parsing.checkouts_folder()
    tops = [bundle.parent for bundle in local_bundles() if dag_file.is_relative_to(bundle)]
    inside = (f for f in dag_file.parents if checkouts in f.parents or any(map(f.is_relative_to, tops)))
    return next((file for folder in inside if (file := folder / "include" / "clusters.yaml").exists()), None)


@cache
def publish_clusters() -> None:
    """In the DAG processor, once for each parse. A broken file leaves the last good one in force."""
    if not parsing.is_dag_processor():
        return
    try:
        settings = load_settings()
        if file := clusters_file_in_bundle(settings):
            ours, theirs = _Published(path=file, text=read_text(file, MAX_BYTES)), _published()
            if ours != theirs and (theirs is None or theirs.path == file or not theirs.path.exists()):
                read_clusters(file, settings.home)
                supervisor.write_variable(VARIABLE, ours.model_dump_json(), _DESCRIPTION)
    except HpcError as error:
        log.warning("The bundle's clusters.yaml is not published: %s", error)


def check_is_published(file: Path) -> None:
    with suppress(supervisor.AirflowAwayError):
        theirs = _published() if parsing.is_dag_processor() else None
        if theirs and theirs.path != file and theirs.text != read_text(file, MAX_BYTES):
            raise InputError(
                f"{file} is not used: all DAGs share the clusters of {theirs.path}. Keep the file in one bundle. "
                f"If that one is no longer in use, delete the Variable {VARIABLE}."
            )


def copy_clusters(settings: Settings) -> None:
    """Brings this machine's copy up to date. It blocks, and is cheap to call often."""
    copy = bundle_copy(settings.home)
    if not settings.clusters_in_bundle or time.monotonic() - _copied_at.get(copy, -math.inf) < _FRESH_S:
        return
    try:
        published = _published()
    except supervisor.AirflowAwayError:
        if not copy.exists():
            raise
        published = None
    if published and (not copy.exists() or copy.read_bytes() != published.text.encode()):
        copy.parent.mkdir(parents=True, exist_ok=True)
        partial = copy.with_suffix(f".{os.getpid()}-{threading.get_ident()}")
        partial.write_bytes(published.text.encode())
        partial.replace(copy)
    _copied_at[copy] = time.monotonic()


async def keep_copying_clusters() -> None:
    """For a process that waits for long."""
    settings = await asyncio.to_thread(load_settings)
    while settings.clusters_in_bundle:
        await asyncio.sleep(_FRESH_S)
        try:
            await asyncio.to_thread(copy_clusters, settings)
        except (HpcError, OSError) as error:
            log.warning("The bundle's clusters.yaml cannot be copied now: %s", error)
