"""Bringing the logs and outputs of a set's jobs from one cluster into the results store."""

import asyncio
import posixpath
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import IO, BinaryIO

from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.site import Site
from airflow_hpc.engine.store import ResultFolder, job_folder
from airflow_hpc.model.globs import glob_matches
from airflow_hpc.model.handling import Output
from airflow_hpc.model.job import Job, JobSet, Kind, Placement
from airflow_hpc.model.states import State
from airflow_hpc.remote import vtorque
from airflow_hpc.remote.download import download
from airflow_hpc.remote.listing import Listing, link_files, list_files

LONGEST_WAIT_FOR_OUTPUTS_S = 60
_WORK = "work/"


@dataclass
class Harvest:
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

    def open_log(self, name: str) -> BinaryIO | None:
        return self.store.open(self.logs[name]) if name in self.logs else None

    def open_output(self, name: str) -> BinaryIO:
        return self.store.open(self.outputs[name])


@dataclass
class _Destination:
    store: ResultFolder
    names: dict[str, str] = field(default_factory=dict)
    """By path in the set's directory."""

    def create(self, path: str) -> AbstractContextManager[IO[bytes]]:
        return self.store.create(self.names[path])

    def reopen(self, path: str) -> IO[bytes]:
        return self.store.open(self.names[path])


async def harvest(
    engine: Engine, job_set: JobSet, placement: Placement, jobs: Sequence[Job], store: ResultFolder
) -> dict[str, Harvest]:
    """`jobs` are all of the set's, ended. Returns the files of those that ran on this cluster, by job."""
    here = [job for job in jobs if job.cluster == placement.cluster and job.token]
    results = [job for job in here if job.kind is not Kind.WORKER]
    logs_only = _logs_only(engine, placement, jobs, here)
    if not results and not logs_only:
        return {}
    site, directory = engine.site(placement.cluster), placement.directory or ""
    if log_dir := site.cluster.vtorque_log_dir:
        earlier = [a for a in engine.ledger.jobs.earlier_attempts(placement.set_id) if a.cluster == placement.cluster]
        await vtorque.copy_logs(site.shell, log_dir, directory, [*here, *earlier])
    listings = await _list_when_complete(site, directory, job_set, results, list(logs_only))
    if listings is None:
        gone = Harvest(store, missing=[f"{directory} was removed before it was collected"], is_gone=True)
        return {job.id: gone for job in results}

    destination = _Destination(store)
    kept: dict[str, str] = {}
    for token, folder in logs_only.items():
        destination.names |= {f"attempts/{token}/{name}": f"{folder}/{name}" for name in listings[token].files}
    harvests, sources = {}, {}
    for job in results:
        files = harvests[job.id] = Harvest(store)
        sources[job.id] = _sort_files(job, listings[job.token or ""], job_set.handling.outputs, files, directory)
        for path, name in sources[job.id].items():
            (kept if name.startswith("/") else destination.names)[path] = name
    if kept:
        await link_files(site.shell, directory, kept)
    checksums = await download(site.shell, directory, list(destination.names), destination)
    for job in results:
        stored = {name: checksums[path] for path, name in sources[job.id].items() if path in checksums}
        harvests[job.id].checksums = {name.split("/", 2)[2]: checksum for name, checksum in stored.items()}
    return harvests


def _logs_only(engine: Engine, placement: Placement, jobs: Sequence[Job], here: Sequence[Job]) -> dict[str, str]:
    """The store's folder for each worker, array and earlier attempt, by token."""
    by_id = {job.id: job for job in jobs}
    folders = {job.token or "": job_folder(job) for job in here if job.kind is Kind.WORKER}
    folders |= {job.carrier: f"arrays/{job.carrier}" for job in here if job.carrier and job.slot is not None}
    for attempt in engine.ledger.jobs.earlier_attempts(placement.set_id):
        if attempt.cluster == placement.cluster and attempt.token:
            folders[attempt.token] = f"{job_folder(by_id[attempt.job_id])}/attempt-{attempt.attempt}"
    return folders


async def _list_when_complete(
    site: Site, directory: str, job_set: JobSet, jobs: Sequence[Job], logs_only: Sequence[str]
) -> Mapping[str, Listing] | None:
    """What a compute node wrote can take a while to show on a network file system."""
    cluster, outputs = site.cluster, job_set.handling.outputs
    patience = 0 if cluster.scheduler == "local" else min(cluster.reaper.lost_after, LONGEST_WAIT_FOR_OUTPUTS_S)
    tokens, patterns, waited = [job.token or "" for job in jobs], [output.path for output in outputs], 0.0
    while True:
        listings = await list_files(site.shell, directory, tokens, logs_only, patterns)
        succeeded = (job for job in jobs if job.state is State.SUCCEEDED)
        if (
            listings is None
            or waited >= patience
            or not any(_missing(listings[j.token or ""], outputs) for j in succeeded)
        ):
            return listings
        pause = min(max(waited, 0.5), 10, patience - waited)
        await asyncio.sleep(pause)
        waited += pause


def _in_work(paths: Sequence[str]) -> list[str]:
    return [path.removeprefix(_WORK) for path in paths if path.startswith(_WORK)]


def _missing(listing: Listing, outputs: Sequence[Output]) -> list[str]:
    names = _in_work(listing.files)
    absent = [o.path for o in outputs if not o.optional and not any(glob_matches(o.path, name) for name in names)]
    missing = [f"the output '{pattern}' is missing" for pattern in absent]
    return missing if "stdout" in listing.files else [*missing, "its stdout is missing"]


def _sort_files(
    job: Job, listing: Listing, outputs: Sequence[Output], files: Harvest, directory: str
) -> dict[str, str]:
    """Fills in `files`. Returns where each path goes: a name in the store, or an absolute path on the cluster."""
    attempt, folder = f"attempts/{job.token}", job_folder(job)
    files.logs = {name: f"{folder}/{name}" for name in listing.files if not name.startswith(_WORK)}
    targets = {f"{attempt}/{name}": stored for name, stored in files.logs.items()}
    work_root, set_folder = posixpath.split(directory)
    for path in _in_work(listing.files):
        matching = [output for output in outputs if glob_matches(output.path, path)]
        name = _printable(path)
        if any(output.leave_on_cluster for output in matching):
            target = files.remote_outputs[name] = f"{work_root}/kept/{set_folder}/{job.position}/{name}"
        elif matching:
            target = files.outputs[name] = f"{folder}/outputs/{name}"
        else:
            continue
        targets[f"{attempt}/{_WORK}{path}"] = target
    files.missing = _missing(listing, outputs)
    files.notes = [
        f"'{_printable(path)}' was not collected: it is unreadable, or a link to a folder or to outside the run"
        for path in _in_work(listing.unfollowed)
        if any(glob_matches(output.path, path) for output in outputs)
    ]
    return targets


def _printable(name: str) -> str:
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")
