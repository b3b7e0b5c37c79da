"""A run's sets and their stored files, for a client that shares no disk with Airflow."""

import errno
import io
import posixpath
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import StreamingResponse

from airflow_hpc.benchmarks.reports.items import items_sentence, items_table
from airflow_hpc.engine.results.steps import current_steps, joined_result, report_of
from airflow_hpc.engine.results.store import ResultFolder
from airflow_hpc.ledger.ledger import Ledger
from airflow_hpc.ledger.unreadable import Unreadable
from airflow_hpc.model.job_set import JobSet
from airflow_hpc.model.ranges import coverage_of
from airflow_hpc.model.result import REPORTS
from airflow_hpc.web.access import VisitorDep
from airflow_hpc.web.rows import describe_set

_CHUNK_BYTES = 2**18
_MOST_RANGES = 5000  # More would slow the page, which links to the report.

router = APIRouter(prefix="/api")


@router.get("/runs/{dag_id}/{run_id:path}")
def sets_of_run(dag_id: str, run_id: str, visitor: VisitorDep) -> dict[str, Any]:
    """Lists the sets of a run: `{"sets": […]}`. The list is empty until a submit task has run.

    Each has `id`, `experiment`, `task_id`, `size`, `counts`, `collected` and `state`. `state` is `null` until the set
    has been collected.
    """
    if not visitor.may_read(dag_id):
        raise HTTPException(403, f"You may not read the DAG {dag_id}.")
    sets = [s for s in visitor.ledger.sets.of_run(run_id, dag_id) if s.owner.installation == visitor.installation]
    counts = visitor.ledger.jobs.counts([job_set.id for job_set in sets])
    return {"sets": [describe_set(job_set, counts[job_set.id]) for job_set in reversed(sets)]}


@router.get("/sets/{set_id}/files")
def list_files(set_id: str, visitor: VisitorDep) -> dict[str, list[str]]:
    """Lists the stored files of a set: `{"files": [names]}`. The list is empty until the set has been collected."""
    visitor.need_logs(job_set := visitor.job_set(set_id))
    names = ResultFolder(job_set.result_url).names() if job_set.result_url else []
    if job_set.result_url and not names:
        raise HTTPException(404, f"The results of set {set_id} are gone. Does the API server share the results store?")
    return {"files": names}


@router.get("/sets/{set_id}/files/{name:path}")
def download(set_id: str, name: str, visitor: VisitorDep) -> StreamingResponse:
    """Returns a stored file, such as `result.json`, `junit.xml` or `jobs/0/outputs/a.csv`.

    It always comes as an attachment. A job wrote it, so it must not run as one of Airflow's pages.
    """
    visitor.need_logs(job_set := visitor.job_set(set_id))
    if job_set.result_url is None:
        raise HTTPException(404, f"The jobs of set {set_id} have not been collected.")
    file = _open_inside(ResultFolder(job_set.result_url), name)
    if file is None:
        raise HTTPException(404, f"The results of set {set_id} have no file {name!r}.")
    headers = _as_attachment(name) | {"Content-Length": str(file.seek(0, io.SEEK_END))}
    return StreamingResponse(_chunks(file), media_type="application/octet-stream", headers=headers)


@router.get("/sets/{set_id}/all-steps/{name}")
def download_joined(set_id: str, name: str, visitor: VisitorDep) -> Response:
    """Returns `result.json` or a report for all steps of the set's run, as they stand now.

    For an experiment without steps, that is the set's own file.
    """
    visitor.need_logs(job_set := visitor.job_set(set_id))
    if not job_set.step:
        return download(set_id, name, visitor)
    results_url = visitor.engine.settings.results_url
    result = joined_result(visitor.ledger, job_set.owner, results_url) if name in REPORTS else None
    if result is None:
        raise HTTPException(404, f"The steps of this run have no file {name!r}.")
    text = "".join(report_of(visitor.ledger, result, name))
    return Response(text, media_type="application/octet-stream", headers=_as_attachment(name))


def _as_attachment(name: str) -> dict[str, str]:
    return {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(posixpath.basename(name), safe='')}",
        "Content-Security-Policy": "sandbox; default-src 'none'",
    }


def steps_beside(ledger: Ledger, job_set: JobSet) -> list[dict[str, Any]]:
    """For the page of a step, or of its job."""
    current = current_steps(ledger, job_set.owner) if job_set.step else {}
    return [
        {
            "name": name,
            "needs": needs,
            "set_id": (one := current.get(name)) and one.id,
            "state": (one.result_state or "running") if one else "not run",
        }
        for name, needs in (job_set.step.graph.items() if job_set.step else ())
    ]


def items_of(ledger: Ledger, job_set: JobSet) -> dict[str, Any] | None:
    """For the set's page. Until it is collected, its checks have not been applied."""
    if not (job_set.policy.ranges and job_set.collected_at and job_set.size <= _MOST_RANGES):
        return None
    jobs = ledger.jobs.of_set(job_set.id)
    if any(isinstance(job, Unreadable) for job in jobs):
        return None
    ranges = coverage_of(jobs, job_set.policy.ranges.items)
    titles, rows = items_table(ranges)
    return {"sentence": items_sentence(ranges), "titles": titles, "rows": rows[:20]}


def _open_inside(folder: ResultFolder, name: str) -> BinaryIO | None:
    try:
        if "://" not in folder.url:
            path = Path(folder.url_of(name))
            if not path.is_file() or not path.resolve().is_relative_to(Path(folder.url).resolve()):
                return None
        return folder.open(name)
    except OSError as error:
        if isinstance(error, FileNotFoundError | IsADirectoryError) or error.errno == errno.ENAMETOOLONG:
            return None
        raise


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk
