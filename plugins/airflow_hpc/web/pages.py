"""The views. Each is rendered here, and `static/page.js` keeps it fresh."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import FileResponse

from airflow_hpc.web.access import VisitorDep
from airflow_hpc.web.clusters import list_clusters
from airflow_hpc.web.job import one_job
from airflow_hpc.web.listing import STATE_CHOICES, ListingDep, one_set
from airflow_hpc.web.render import render
from airflow_hpc.web.rows import known_clusters
from airflow_hpc.web.trends import trends
from airflow_hpc.web.usage import usage

_STATIC = {path.name: path for path in Path(__file__).with_name("static").iterdir()}

router = APIRouter()


@router.get("/")
def jobs_page(request: Request, listing: ListingDep) -> Response:
    visitor, found = listing.visitor, listing.sets()
    sources = visitor.readable.sources
    configured = known_clusters(visitor.engine) if visitor.may_use_pools("GET") else {}
    choices = {
        "cluster": sorted({*configured, *(name for row in found["sets"] for name in row["clusters"])}),
        "state": list(STATE_CHOICES),
        "experiment": sorted({source.experiment for source in sources}),
        "user": sorted({source.user for source in sources if source.user}),
    }
    editable = visitor.allowed("PUT", (row["dag_id"] for row in found["sets"]))
    return render(request, "jobs.html", listing=listing, choices=choices, editable=editable, **found)


@router.get("/sets/{set_id}")
def set_page(request: Request, set_id: str, listing: ListingDep) -> Response:
    found, visitor = one_set(set_id, listing), listing.visitor
    return render(
        request,
        "set.html",
        set=found,
        listing=listing,
        states=list(STATE_CHOICES),
        in_airflow=visitor.job_set(set_id).owner.process is None,
        may_edit=visitor.may_edit(found["dag_id"]),
        may_read_logs=visitor.may_read_logs(found["dag_id"]),
    )


@router.get("/jobs/{job_id}")
def job_page(request: Request, job_id: str, visitor: VisitorDep) -> Response:
    return render(request, "job.html", job=one_job(job_id, visitor))


@router.get("/clusters")
def clusters_page(request: Request, visitor: VisitorDep) -> Response:
    return render(request, "clusters.html", **list_clusters(visitor))


@router.get("/benchmarks")
def benchmarks_page(request: Request, visitor: VisitorDep, experiment: str = "", metric: str = "") -> Response:
    return render(request, "benchmarks.html", trends=trends(visitor, experiment, metric), metric=metric)


@router.get("/usage")
def usage_page(request: Request, visitor: VisitorDep, days: Annotated[int, Query(ge=0, le=36500)] = 30) -> Response:
    return render(request, "usage.html", rows=usage(visitor, days), days=days)


@router.get("/static/{name}")
def static_file(name: str) -> Response:
    if name not in _STATIC:
        raise HTTPException(404, f"There is no file {name!r}.")
    return FileResponse(_STATIC[name], headers={"Cache-Control": "private, max-age=300"})
