"""Bringing the outputs of the steps that a step needs into its directory.

On the same cluster a file gets a second name there, so it does not travel, and lives for as long as a reader has it.
"""

import asyncio
import logging
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.results.steps import jobs_of_step
from airflow_hpc.engine.results.store import open_stored
from airflow_hpc.ledger.ledger import Ledger
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.job_set import Placement
from airflow_hpc.model.states import State

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class _Output:
    name: str
    """Its path in the reader's working directory."""
    cluster: str
    path: str | None
    """Where it may still be on that cluster."""
    url: str | None
    """In the results store, unless it was left on the cluster."""


def _outputs(ledger: Ledger, step: str, set_id: str) -> Iterator[_Output]:
    job_set = ledger.sets.get(set_id)
    results = jobs_of_step(ledger, job_set)
    jobs = {job.id: job for job in ledger.jobs.with_ids([result.id for result in results])}
    placements = ledger.sets.placements(list({job.set_id for job in jobs.values()}))
    directories = {(place.set_id, place.cluster): place.directory for place in placements if not place.removed_at}
    for number, result in enumerate(results):
        if result.state is State.SUCCEEDED:
            job, folder = jobs[result.id], f"{step}/{number}" if job_set.is_numbered else step
            directory = directories.get((job.set_id, job.cluster))
            for name, url in result.outputs.items():
                path = directory and f"{directory}/attempts/{job.folder}/work/{name}"
                yield _Output(f"{folder}/{name}", job.cluster, path, url)
            for name, path in result.remote_outputs.items():
                yield _Output(f"{folder}/{name}", job.cluster, path, None)


async def bring_needs(engine: Engine, placement: Placement, needs: Mapping[str, str]) -> None:
    """`needs` are sets, by their step's name."""
    backend, directory = engine.backend(placement.cluster), placement.directory or ""
    outputs = await asyncio.to_thread(lambda: [one for need in needs.items() for one in _outputs(engine.ledger, *need)])
    here = {one.path: one for one in outputs if one.path and one.cluster == placement.cluster}
    targets = {path: f"{directory}/needs/{one.name}" for path, one in here.items()}
    unlinked = await backend.keep_files(directory, targets)
    far = [one for one in outputs if here.get(one.path or "") is not one or one.path in unlinked]
    with tempfile.TemporaryDirectory() as scratch:
        await backend.complete_needs(directory, list(needs), await _fetch(engine, far, Path(scratch)))
    log.info(
        "Of the %d output(s) of %s, %d had to be sent to %s.",
        len(outputs),
        ", ".join(needs),
        len(far),
        placement.cluster,
    )


@dataclass
class _Scratch:
    files: dict[str, Path]

    def create(self, path: str) -> AbstractContextManager[IO[bytes]]:
        return self.files[path].open("wb")

    def reopen(self, path: str) -> IO[bytes]:
        return self.files[path].open("rb")


async def _fetch(engine: Engine, outputs: Sequence[_Output], scratch: Path) -> dict[str, Path]:
    """Each as a file of this machine, by its name."""
    files = {one.name: scratch / str(number) for number, one in enumerate(outputs)}
    left: dict[str, dict[str, Path]] = defaultdict(dict)
    for one in outputs:
        if one.url is None:
            left[one.cluster][(one.path or "").lstrip("/")] = files[one.name]
        elif "://" in one.url:
            await asyncio.to_thread(_copy, one.url, files[one.name])
        else:
            files[one.name] = Path(one.url)
    for cluster, paths in left.items():
        downloaded = await engine.backend(cluster).download("/", list(paths), _Scratch(paths), ())
        for path in downloaded.flaws:
            raise InputError(f"The output /{path} on {cluster} is gone, or changing. Clear the step that wrote it.")
    return files


def _copy(url: str, target: Path) -> None:
    with open_stored(url) as source, target.open("wb") as file:
        shutil.copyfileobj(source, file)
