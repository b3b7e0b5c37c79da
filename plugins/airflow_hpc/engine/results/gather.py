"""Bringing the logs and outputs of a set's jobs from one cluster into the results store."""

import asyncio
import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, BinaryIO

from airflow_hpc.backends.base import Backend
from airflow_hpc.backends.files import Flaw, Listing
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.results.destination import WORK, StoreDestination, is_a_log
from airflow_hpc.engine.results.masking import Hidden, NoMasksError, masked_copy, masks_of, unmasked_copy
from airflow_hpc.engine.results.names import printable, storable
from airflow_hpc.engine.results.store import ResultFolder, job_folder
from airflow_hpc.model.globs import glob_matches
from airflow_hpc.model.job import Job, Tracked, Worker
from airflow_hpc.model.job_set import JobSet, Placement
from airflow_hpc.model.run_policy import Output
from airflow_hpc.model.secrets import Masks
from airflow_hpc.model.states import State

LONGEST_WAIT_FOR_OUTPUTS_S = 60
SCHEDULERS_LOGS = ("slurm-*.out", "*.[oe][0-9]*")
_MOST_FLAWS_NAMED = 20
_FLAWS = {
    Flaw.BAD_LINK: "was not collected: it is a link to nothing, to a folder or to outside the run",
    Flaw.SPECIAL: "was not collected: it is a pipe, a socket or a device",
    Flaw.UNREADABLE: "was not collected: it is unreadable, or has gone",
    Flaw.CLOSED_FOLDER: "was not collected: the folder is unreadable",
    Flaw.PARTLY_LISTED: "was not collected whole: a part of the folder is unreadable, or changing",
    Flaw.CHANGING: "was still being written to after the job had ended, so its copy may not be whole",
}


@dataclass
class JobFiles:
    """One job's files. Each name maps to the file's name in the store."""

    store: ResultFolder
    logs: dict[str, str] = field(default_factory=dict)
    outputs: dict[str, str] = field(default_factory=dict)
    remote_outputs: dict[str, str] = field(default_factory=dict)
    """To their paths on the cluster."""
    checksums: dict[str, str] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_gone: bool = False
    """The directory was not there."""
    masks: Masks | None = None
    hidden: Mapping[str, Hidden] = field(default_factory=dict, repr=False)
    """For each file that has been masked, by its name in the store."""
    is_unmasked: bool = False
    """Its files then open as the job wrote them. Otherwise outputs are masked too."""

    def open_log(self, name: str) -> BinaryIO | None:
        return self._open(self.logs[name]) if name in self.logs else None

    def open_output(self, name: str) -> BinaryIO:
        file = self._open(self.outputs[name])
        return masked_copy(file, self.masks) if self.masks and not self.is_unmasked else file

    def _open(self, stored: str) -> BinaryIO:
        file = self.store.open(stored)
        return unmasked_copy(file, self.hidden[stored]) if self.is_unmasked and stored in self.hidden else file


@dataclass
class Patience:
    """How long late outputs have been waited for. The parts of one set share it."""

    waited: float = 0


async def gather_files(
    engine: Engine, job_set: JobSet, placement: Placement, jobs: Sequence[Job], store: ResultFolder, patience: Patience
) -> dict[str, JobFiles]:
    """`jobs` are a part of the set's, in order and ended. The first part brings the workers' logs.

    Returns the files of those that ran on this cluster, by job.
    """
    ledger, set_id = engine.ledger, placement.set_id
    results = [job for job in jobs if job.cluster == placement.cluster and job.folder]
    workers = [worker for worker in ledger.workers.of_set(set_id) if worker.token and jobs[0].position == 0]
    ids = {one.id for one in (*jobs, *workers)}
    earlier = [one for one in ledger.tracked.earlier_attempts(set_id) if one.tracked_id in ids]
    earlier = [one for one in earlier if one.cluster == placement.cluster and one.token]
    logs_only = _logs_only(jobs, results, workers, earlier)
    if not results and not logs_only:
        return {}
    backend, directory = engine.backend(placement.cluster), placement.directory or ""
    await backend.gather_site_logs(directory, [*results, *workers, *earlier])
    listings = await _list_when_complete(backend, placement, job_set, results, list(logs_only), patience)
    if listings is None:
        gone = JobFiles(store, missing=[f"{directory} was removed before it was collected"], is_gone=True)
        return {job.id: gone for job in results}

    log_names = {*SCHEDULERS_LOGS, *(pattern for variant in placement.variants for pattern in variant.logs)}
    try:
        masks = await masks_of(engine, placement)
    except NoMasksError:
        masks = None
        for listing in listings.values():
            listing.files = [path for path in listing.files if not is_a_log(path, log_names)]
    destination, outputs = StoreDestination(store, masks, log_names), job_set.policy.outputs
    kept: dict[str, str] = {}
    for token, folder in logs_only.items():
        destination.names |= {f"attempts/{token}/{name}": f"{folder}/{name}" for name in listings[token].files}
    sources = {job.id: _targets(job, listings[job.folder or ""], outputs, directory) for job in results}
    for targets in sources.values():
        for path, name in targets.items():
            (kept if name.startswith("/") else destination.names)[path] = name
    flaws = await backend.keep_files(directory, kept) if kept else {}
    late = {f"attempts/{job.folder}/{path}" for job in results for path in listings[job.folder or ""].late}
    downloaded = await backend.download(directory, list(destination.names), destination, late)
    for path, flaw in (flaws | downloaded.flaws).items():
        _, token, name = path.split("/", 2)
        listings[token].flaws[name] = flaw
    destination.note_copies(downloaded.checksums)
    checksums = {path: own for path, own in downloaded.checksums.items() if not destination.is_masked(path)}
    return {
        job.id: _describe(listings[job.folder or ""], sources[job.id], checksums, outputs, destination)
        for job in results
    }


def _logs_only(
    jobs: Sequence[Job], here: Sequence[Job], workers: Sequence[Worker], earlier: Sequence[Any]
) -> dict[str, str]:
    """The store's folder for each worker, array, earlier attempt and last segment, by token."""
    by_id: dict[str, Tracked] = {one.id: one for one in (*jobs, *workers)}
    arrays = {job.attempt.allocation or "" for job in here if job.attempt.array_index is not None}
    return {
        **{worker.token or "": job_folder(worker) for worker in workers},
        **{job.token: job_folder(job) for job in here if job.token and job.token != job.folder},
        **{token: f"arrays/{token}" for token in sorted(arrays)},
        **{one.token: f"{job_folder(by_id[one.tracked_id])}/attempt-{one.number}" for one in earlier},
    }


async def _list_when_complete(
    backend: Backend,
    placement: Placement,
    job_set: JobSet,
    jobs: Sequence[Job],
    logs_only: Sequence[str],
    patience: Patience,
) -> Mapping[str, Listing] | None:
    """What a compute node wrote can take a while to show on a network file system."""
    cluster, outputs = backend.cluster, job_set.policy.outputs
    longest = 0 if cluster.scheduler == "local" else min(cluster.reaper.lost_after, LONGEST_WAIT_FOR_OUTPUTS_S)
    tokens, patterns = [job.folder or "" for job in jobs], [output.path for output in outputs]
    while True:
        listings = await backend.list_files(placement.directory or "", tokens, logs_only, patterns)
        for job in jobs if listings and outputs else ():
            _leave_out_furnished(
                (listings or {})[job.folder or ""], placement.variants[job.variant].furnished, patterns
            )
        succeeded = (job for job in jobs if job.state is State.SUCCEEDED)
        if (
            listings is None
            or patience.waited >= longest
            or not any(_missing(listings[j.folder or ""].files, outputs) for j in succeeded)
        ):
            return listings
        pause = min(max(patience.waited, 0.5), 10, longest - patience.waited)
        await asyncio.sleep(pause)
        patience.waited += pause


def _leave_out_furnished(listing: Listing, furnished: Sequence[str], patterns: Sequence[str]) -> None:
    """What the job did not write must not pass for its output, so a leading wildcard does not match it."""

    def is_left_out(name: str) -> bool:
        return any(
            glob_matches(own, name) and not any(_names(one, own) and glob_matches(one, name) for one in patterns)
            for own in furnished
        )

    left_out = {WORK + name for name in _in_work(listing.files) if is_left_out(name)}
    listing.files = [path for path in listing.files if path not in left_out]


def _names(pattern: str, furnished: str) -> bool:
    if furnished.endswith("/"):
        return f"{posixpath.normpath(pattern)}/".startswith(furnished)
    return pattern.rpartition("/")[2][:1] not in "*?["


def _in_work(paths: Sequence[str]) -> list[str]:
    return [path.removeprefix(WORK) for path in paths if path.startswith(WORK)]


def _missing(paths: Sequence[str], outputs: Sequence[Output]) -> list[str]:
    names = _in_work(paths)
    absent = [o.path for o in outputs if not o.optional and not any(glob_matches(o.path, name) for name in names)]
    missing = [f"the output '{pattern}' is missing" for pattern in absent]
    return missing if "stdout" in paths else [*missing, "its stdout is missing"]


def _targets(job: Job, listing: Listing, outputs: Sequence[Output], directory: str) -> dict[str, str]:
    """Where each path goes: a name in the store, or an absolute path on the cluster."""
    attempt, folder = f"attempts/{job.folder}", job_folder(job)
    targets = {f"{attempt}/{name}": f"{folder}/{name}" for name in listing.files if not name.startswith(WORK)}
    work_root, set_folder = posixpath.split(directory)
    for path in _in_work(listing.files):
        if matching := [output for output in outputs if glob_matches(output.path, path)]:
            stays = any(output.leave_on_cluster for output in matching)
            home = f"{work_root}/kept/{set_folder}/{job.position}" if stays else f"{folder}/outputs"
            targets[f"{attempt}/{WORK}{path}"] = f"{home}/{storable(printable(path))}"
    return targets


def _describe(
    listing: Listing,
    targets: Mapping[str, str],
    checksums: Mapping[str, str],
    outputs: Sequence[Output],
    destination: StoreDestination,
) -> JobFiles:
    files, arrived = JobFiles(destination.store, masks=destination.masks, hidden=destination.hidden), []
    for source, target in targets.items():
        path = source.split("/", 2)[2]
        if listing.flaws.get(path) is Flaw.UNREADABLE:
            continue
        arrived.append(path)
        if path.startswith(WORK):
            names = files.remote_outputs if target.startswith("/") else files.outputs
            names[printable(path.removeprefix(WORK))] = target
        else:
            files.logs[path] = target
        if source in checksums:
            files.checksums[target.split("/", 2)[2]] = checksums[source]
    losses, notes = _name_flaws(listing.flaws, outputs)
    files.missing, files.notes = [*_missing(arrived, outputs), *_first_few(losses)], _first_few(notes)
    return files


def _name_flaws(flaws: Mapping[str, Flaw], outputs: Sequence[Output]) -> tuple[list[str], list[str]]:
    """Those that fail the job, so that its directory is kept with the data that we lack, and the others."""
    losses, notes = [], []
    for path, flaw in flaws.items():
        is_log = path.partition("/")[0] != WORK[:-1]
        name = path if is_log else path[len(WORK) :] or "."
        matching = [] if is_log else [output for output in outputs if glob_matches(output.path, name)]
        is_folder = flaw in (Flaw.CLOSED_FOLDER, Flaw.PARTLY_LISTED)
        words = f"'{printable(name)}' {_FLAWS[flaw]}"
        if flaw not in (Flaw.BAD_LINK, Flaw.SPECIAL) and not all(output.optional for output in matching):
            losses.append(words)
        elif matching or is_log or is_folder:  # A `**` may have had matches in that folder.
            notes.append(words)
    return losses, notes


def _first_few(lines: list[str]) -> list[str]:
    more = len(lines) - _MOST_FLAWS_NAMED
    return [*lines[:_MOST_FLAWS_NAMED], f"{more:,} more files were not collected whole"] if more > 0 else lines
