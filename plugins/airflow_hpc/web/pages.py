"""The views. Each is rendered here, and `static/page.js` keeps it fresh."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import FileResponse

from airflow_hpc.benchmarks.reports.summary import PointMetric
from airflow_hpc.ledger.usage import total_of
from airflow_hpc.model.job_set import JobSet
from airflow_hpc.web.access import Visitor, VisitorDep
from airflow_hpc.web.clusters import list_clusters
from airflow_hpc.web.comparing import compare_sets, earlier_run, runs_beside
from airflow_hpc.web.job import one_job
from airflow_hpc.web.listing import STATE_CHOICES, ListingDep, one_set
from airflow_hpc.web.points import PointsViewDep, worst_regressions
from airflow_hpc.web.render import render
from airflow_hpc.web.results import items_of, steps_beside
from airflow_hpc.web.rows import known_clusters
from airflow_hpc.web.stored import result_or_why
from airflow_hpc.web.trends import trends
from airflow_hpc.web.usage import usage

_STATIC = {path.name: path for path in Path(__file__).with_name("static").iterdir()}

router = APIRouter()


@router.get("/")
def jobs_page(request: Request, listing: ListingDep) -> Response:
    visitor, is_flat = listing.visitor, listing.rows == "jobs"
    found = listing.jobs() if is_flat else listing.sets()
    rows = found["jobs" if is_flat else "sets"]
    sources = visitor.readable.sources
    configured = known_clusters(visitor.engine) if visitor.may_use_pools("GET") else {}
    choices = {
        "cluster": sorted({*configured, *(name for row in rows for name in row.get("clusters") or [row["cluster"]])}),
        "state": list(STATE_CHOICES),
        "experiment": sorted({source.experiment for source in sources}),
        "user": sorted({source.user for source in sources if source.user}),
    }
    editable = visitor.allowed("PUT", (row["dag_id"] for row in rows))
    return render(
        request, "jobs.html", listing=listing, choices=choices, editable=editable, **{"sets": [], "jobs": [], **found}
    )


@router.get("/sets/{set_id}")
def set_page(request: Request, set_id: str, listing: ListingDep, view: PointsViewDep) -> Response:
    found, visitor = one_set(set_id, listing), listing.visitor
    job_set = visitor.job_set(set_id)
    if job_set.is_of_a_pilot:
        return render(request, "workers.html", set=found, may_edit=visitor.may_act_on(job_set))
    result, result_problem = result_or_why(job_set)
    regressions = worst_regressions(result) if result else []
    return render(
        request,
        "set.html",
        points=view.of(result) if result else None,
        result_problem=result_problem,
        regressions=regressions,
        trend=_trend_of(job_set, [one.metric for one in regressions]),
        may_run_again=found["counts"].keys() - {"succeeded"} and _may_run_again(visitor, job_set),
        set=found,
        items=items_of(visitor.ledger, job_set),
        steps=steps_beside(visitor.ledger, job_set),
        listing=listing,
        states=list(STATE_CHOICES),
        in_airflow=job_set.owner.process is None,
        may_edit=visitor.may_act_on(job_set),
        may_read_logs=visitor.reads_logs_of(job_set),
        sees_pilots=visitor.may_use_pools("GET"),
    )


@router.get("/jobs/{job_id}")
def job_page(request: Request, job_id: str, visitor: VisitorDep) -> Response:
    job = one_job(job_id, visitor)
    job_set = visitor.job_set(job["set_id"])
    prefix = f"{job['step']}." if job["step"] else ""
    metrics = [PointMetric("", prefix + name, judged) for name, judged in job["metrics"].items()]
    return render(
        request,
        "job.html",
        job=job,
        metrics=metrics,
        may_run_again=_may_run_again(visitor, job_set),
        trend=_trend_of(job_set, [one.metric for one in metrics if one.judged.verdict.fails]),
        steps=steps_beside(visitor.ledger, job_set),
        sees_pilots=visitor.may_use_pools("GET"),
    )


def _may_run_again(visitor: Visitor, job_set: JobSet) -> bool:
    """Only an experiment's own DAG is sure to do nothing else."""
    owner = job_set.owner
    is_its_own = owner.dag_id == f"hpc_{job_set.experiment}" and not (owner.process or job_set.superseded)
    return is_its_own and job_set.collected_at is not None and visitor.may_trigger(owner.dag_id)


def _trend_of(job_set: JobSet, failing: Sequence[str]) -> str:
    """What the link to Benchmarks opens from here."""
    wanted = {"experiment": job_set.experiment, "metric": failing[0] if failing else ""}
    return (
        f"?{urlencode(wanted)}" if failing or (job_set.policy.metrics and job_set.result_state == "succeeded") else ""
    )


@router.get("/sets/{set_id}/compare")
def compare_page(request: Request, set_id: str, visitor: VisitorDep, a: str = "") -> Response:
    later = visitor.job_set(set_id)
    earlier = earlier_run(visitor, later, a)
    found, choices = compare_sets(set_id, visitor, earlier.id), runs_beside(visitor, later)
    choices += [earlier] if all(one.id != earlier.id for one in choices) else []
    worse = [one.metric for one in found.metrics if one.verdict == "worse"]
    trend = _trend_of(later, worse)
    return render(request, "compare.html", found=found, choices=choices, a=earlier.id, b=set_id, trend=trend)


@router.get("/clusters")
def clusters_page(request: Request, visitor: VisitorDep) -> Response:
    return render(request, "clusters.html", **list_clusters(visitor))


@router.get("/benchmarks")
def benchmarks_page(request: Request, visitor: VisitorDep, experiment: str = "", metric: str = "") -> Response:
    return render(request, "benchmarks.html", trends=trends(visitor, experiment, metric), metric=metric)


@router.get("/usage")
def usage_page(request: Request, visitor: VisitorDep, days: Annotated[int, Query(ge=0, le=36500)] = 30) -> Response:
    rows = usage(visitor, days)
    return render(request, "usage.html", rows=rows, total=total_of(rows), days=days)


@router.get("/static/{name}")
def static_file(name: str) -> Response:
    if name not in _STATIC:
        raise HTTPException(404, f"There is no file {name!r}.")
    return FileResponse(_STATIC[name], headers={"Cache-Control": "private, max-age=300"})
