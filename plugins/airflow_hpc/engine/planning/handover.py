"""Making one set's collected outputs the inputs of the next."""

import shutil
from collections.abc import Collection, Sequence
from pathlib import Path

from airflow_hpc.engine.planning.choices import sets_of_the_task
from airflow_hpc.engine.results.steps import jobs_of_step
from airflow_hpc.engine.results.store import open_stored
from airflow_hpc.ledger.ledger import Ledger
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.job_set import JobSet
from airflow_hpc.model.result import JobResult
from airflow_hpc.model.states import State


def inputs_from(
    ledger: Ledger, earlier: Sequence[JobSet], clusters: Collection[str], scratch: Path
) -> tuple[dict[str, Path], dict[str, str]]:
    """The files to copy and the paths on the cluster to link to, each by its path in the working directory."""
    files: dict[str, Path] = {}
    links: dict[str, str] = {}
    for job_set in earlier:
        jobs = jobs_of_step(ledger, job_set)
        left, stored = _left_on_cluster(job_set, jobs, clusters), _fetch_outputs(job_set, jobs, scratch)
        if clash := sorted({*left, *stored} & {*links, *files}):
            raise InputError(f"inputs_from: two of the tasks have an output '{clash[0]}'.")
        files |= stored
        links |= left
    return files, links


def refuse_parts(ledger: Ledger, earlier: Sequence[JobSet], repeated: object) -> None:
    """Without steps, a rerun's result has only the points that it ran, and numbers them anew."""
    for job_set in (one for one in earlier if repeated and not one.step):
        for before in sets_of_the_task(ledger, job_set.owner, str(repeated)):
            if ledger.jobs.counts([before.id])[before.id][State.SUCCEEDED]:
                raise InputError(
                    f"inputs_from: {job_set.experiment} has run only the points that had failed, so the others' "
                    "outputs would be missing. Start a run without rerun_failed, or use an experiment with steps."
                )


def _left_on_cluster(job_set: JobSet, jobs: Sequence[JobResult], clusters: Collection[str]) -> dict[str, str]:
    links = {}
    for position, job in enumerate(jobs):
        for name, path in job.remote_outputs.items() if job.state is State.SUCCEEDED else ():
            if others := [cluster for cluster in clusters if cluster != job.cluster]:
                raise InputError(
                    f"inputs_from: the output '{name}' of {job_set.experiment} was left on {job.cluster}, so a job on "
                    f"{others[0]} cannot have it. Run both on {job.cluster}, or take out leave_on_cluster."
                )
            links[_path_of(name, position, job_set)] = path
    return links


def _path_of(output: str, position: int, job_set: JobSet) -> str:
    """In the next job's working directory. A sweep's go under each job's number."""
    return f"{position}/{output}" if job_set.is_numbered else output


def _fetch_outputs(job_set: JobSet, jobs: Sequence[JobResult], scratch: Path) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for position, job in enumerate(jobs):
        for name, url in job.outputs.items() if job.state is State.SUCCEEDED else ():
            path = Path(url)
            if "://" in url:
                path = scratch / f"{job_set.id}-{len(files)}"
                with open_stored(url) as source, path.open("wb") as target:
                    shutil.copyfileobj(source, target)
            files[_path_of(name, position, job_set)] = path
    return files
