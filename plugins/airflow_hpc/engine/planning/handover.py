"""Making one set's collected outputs the inputs of the next."""

import shutil
from collections.abc import Collection, Sequence
from pathlib import Path

from airflow_hpc.engine.results.store import open_stored, stored_result
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.job_set import JobSet
from airflow_hpc.model.states import State


def inputs_from(
    earlier: Sequence[JobSet], clusters: Collection[str], scratch: Path
) -> tuple[dict[str, Path], dict[str, str]]:
    """The files to copy and the paths on the cluster to link to, each by its path in the working directory."""
    files: dict[str, Path] = {}
    links: dict[str, str] = {}
    for job_set in earlier:
        left, stored = _left_on_cluster(job_set, clusters), _fetch_outputs(job_set, scratch)
        if clash := sorted({*left, *stored} & {*links, *files}):
            raise InputError(f"inputs_from: two of the tasks have an output '{clash[0]}'.")
        files |= stored
        links |= left
    return files, links


def _left_on_cluster(job_set: JobSet, clusters: Collection[str]) -> dict[str, str]:
    jobs, links = stored_result(job_set).jobs, {}
    for position, job in enumerate(jobs):
        for name, path in job.remote_outputs.items() if job.state is State.SUCCEEDED else ():
            if others := [cluster for cluster in clusters if cluster != job.cluster]:
                raise InputError(
                    f"inputs_from: the output '{name}' of {job_set.experiment} was left on {job.cluster}, so a job on "
                    f"{others[0]} cannot have it. Run both on {job.cluster}, or take out leave_on_cluster."
                )
            links[_path_of(name, position, len(jobs))] = path
    return links


def _path_of(output: str, position: int, jobs: int) -> str:
    """In the next job's working directory. A sweep's go under each job's number."""
    return output if jobs == 1 else f"{position}/{output}"


def _fetch_outputs(job_set: JobSet, scratch: Path) -> dict[str, Path]:
    result = stored_result(job_set)
    files: dict[str, Path] = {}
    for position, job in enumerate(result.jobs):
        for name, url in job.outputs.items() if job.state is State.SUCCEEDED else ():
            path = Path(url)
            if "://" in url:
                path = scratch / f"{job_set.id}-{len(files)}"
                with open_stored(url) as source, path.open("wb") as target:
                    shutil.copyfileobj(source, target)
            files[_path_of(name, position, len(result.jobs))] = path
    return files
