"""A run's sets and their stored files, for a client that shares no disk with Airflow."""

import errno
import io
import posixpath
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import quote

from fastapi import APIRouter, HTTPException
from fastapi.responses import StreamingResponse

from airflow_hpc.engine.store import ResultFolder
from airflow_hpc.web.access import VisitorDep
from airflow_hpc.web.rows import describe_set

_CHUNK_BYTES = 2**18

router = APIRouter(prefix="/api")


@router.get("/runs/{dag_id}/{run_id:path}")
def sets_of_run(dag_id: str, run_id: str, visitor: VisitorDep) -> dict[str, Any]:
    if not visitor.may_read(dag_id):
        raise HTTPException(403, f"You may not read the DAG {dag_id}.")
    sets = [s for s in visitor.ledger.sets.of_run(run_id, dag_id) if s.owner.installation == visitor.installation]
    counts = visitor.ledger.jobs.counts([job_set.id for job_set in sets])
    return {"sets": [describe_set(job_set, counts[job_set.id]) for job_set in reversed(sets)]}


@router.get("/sets/{set_id}/files")
def list_files(set_id: str, visitor: VisitorDep) -> dict[str, list[str]]:
    visitor.need_logs(job_set := visitor.job_set(set_id))
    names = ResultFolder(job_set.result_url).names() if job_set.result_url else []
    if job_set.result_url and not names:
        raise HTTPException(404, f"The results of set {set_id} are gone. Does the API server share the results store?")
    return {"files": names}


@router.get("/sets/{set_id}/files/{name:path}")
def download(set_id: str, name: str, visitor: VisitorDep) -> StreamingResponse:
    """Always as an attachment: a job wrote it, so it must not run as a page of Airflow's."""
    visitor.need_logs(job_set := visitor.job_set(set_id))
    if job_set.result_url is None:
        raise HTTPException(404, f"The jobs of set {set_id} have not been collected.")
    file = _open_inside(ResultFolder(job_set.result_url), name)
    if file is None:
        raise HTTPException(404, f"The results of set {set_id} have no file {name!r}.")
    headers = {
        "Content-Length": str(file.seek(0, io.SEEK_END)),
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(posixpath.basename(name), safe='')}",
        "Content-Security-Policy": "sandbox; default-src 'none'",
    }
    return StreamingResponse(_chunks(file), media_type="application/octet-stream", headers=headers)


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
