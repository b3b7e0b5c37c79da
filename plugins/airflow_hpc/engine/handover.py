"""Making one set's collected outputs the inputs of the next."""

import shutil
from pathlib import Path

from airflow_hpc.engine.store import ResultFolder, stored_result
from airflow_hpc.model.job import JobSet
from airflow_hpc.model.states import State


def fetch_outputs(job_set: JobSet, scratch: Path) -> dict[str, Path]:
    """By their path in the next job's working directory. A sweep's go under each job's number."""
    result, store = stored_result(job_set), ResultFolder(job_set.result_url or "")
    files: dict[str, Path] = {}
    for position, job in enumerate(result.jobs):
        for name, url in job.outputs.items() if job.state is State.SUCCEEDED else ():
            path = Path(url)
            if "://" in url:
                path = scratch / f"{job_set.id}-{len(files)}"
                with store.open(store.name_of(url)) as source, path.open("wb") as target:
                    shutil.copyfileobj(source, target)
            files[name if len(result.jobs) == 1 else f"{position}/{name}"] = path
    return files
