"""The list of jobs: flat, or with a row for each set."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query

from airflow_hpc.ledger.browse import Browse, Filter
from airflow_hpc.model.errors import did_you_mean
from airflow_hpc.model.job import job_id
from airflow_hpc.model.job_set import JobSet
from airflow_hpc.model.states import LIVE_STATES, State
from airflow_hpc.web.access import VisitorDep
from airflow_hpc.web.rows import cluster_troubles, job_rows, set_row

STATE_CHOICES = {"live": LIVE_STATES, **{state.value: frozenset({state}) for state in State}}

router = APIRouter(prefix="/api")


@dataclass
class Listing:
    """What a visitor asks for, within what they may read. A form sends an empty text for "any"."""

    visitor: VisitorDep
    cluster: str = ""
    state: str = ""
    experiment: str = ""
    user: str = ""
    dag_id: str = ""
    run_id: str = ""
    task_id: str = ""
    map_index: str = ""
    rows: str = ""
    """`jobs` for a row for each job."""
    limit: Annotated[int, Query(ge=1, le=1000)] = 50
    offset: Annotated[int, Query(ge=0, le=10**7)] = 0

    def __post_init__(self) -> None:
        self.state = self.state.lower()
        if self.state and self.state not in STATE_CHOICES:
            raise HTTPException(422, f"There is no state {self.state!r}.{did_you_mean(self.state, STATE_CHOICES)}")
        self.browse = Browse(self.visitor.ledger.database)

    def _filter(self, set_id: str | None) -> Filter:
        dag_ids = self.visitor.readable.dag_ids
        if self.dag_id:
            dag_ids = {self.dag_id} & dag_ids
        return Filter(
            self.visitor.installation,
            dag_ids,
            self.run_id or None,
            [set_id] if set_id else self._sets_of_task(),
            self.experiment or None,
            self.user or None,
            self.cluster or None,
            STATE_CHOICES.get(self.state),
        )

    def _sets_of_task(self) -> list[str] | None:
        if not (self.task_id and self.dag_id and self.run_id):
            return None
        of_run = self.visitor.ledger.sets.of_run(self.run_id, self.dag_id)
        return [job_set.id for job_set in sets_of_task(of_run, self.task_id, self.map_index)]

    def _page(self, name: str, rows: list[dict[str, Any]], found: int) -> dict[str, Any]:
        return {name: rows, "next_offset": self.offset + self.limit if found > self.limit else None}

    def jobs(self, set_id: str | None = None) -> dict[str, Any]:
        found = self.browse.jobs(self._filter(set_id), self.limit + 1, self.offset)
        return self._page("jobs", job_rows(self.visitor.engine, found[: self.limit]), len(found))

    def sets(self) -> dict[str, Any]:
        found = self.browse.sets(self._filter(None), self.limit + 1, self.offset)
        sets, ledger = found[: self.limit], self.visitor.ledger
        ids = [job_set.id for job_set in sets]
        counts = self.browse.counts(ids, self.cluster) if self.cluster else ledger.jobs.counts(ids)
        clusters, marks = self.browse.clusters_of(ids), ledger.marks.of_sets(ids)
        troubles, states = cluster_troubles(self.visitor.engine), STATE_CHOICES.get(self.state, set(State))
        singles = ledger.jobs.with_ids([job_id(job_set.id, 0) for job_set in sets if job_set.size == 1])
        only_job = {row["set_id"]: row for row in job_rows(self.visitor.engine, singles)}
        marked = list({mark.set_id for mark in marks})
        live = set(marked) - ledger.tracked.ended_sets(marked)
        rows = []
        for one in sets:
            row = set_row(
                one,
                counts[one.id],
                [self.cluster] if self.cluster else clusters[one.id],
                marks,
                one.id in live,
                troubles,
            )
            matching = {state: count for state, count in row["counts"].items() if state in states}
            rows.append(row | {"job": only_job.get(one.id), "matching": matching})
        return self._page("sets", rows, len(found))


ListingDep = Annotated[Listing, Depends()]


def sets_of_task(of_run: Sequence[JobSet], task_id: str, map_index: str) -> Sequence[JobSet]:
    """A submit task's own. For another task, those submitted in its task group, or else all of the run's."""
    group = task_id.rpartition(".")[0]
    own = [job_set for job_set in of_run if job_set.owner.task_id == task_id]
    near = own or [job_set for job_set in of_run if job_set.owner.task_id.rpartition(".")[0] == group] or of_run
    return [job_set for job_set in near if str(job_set.owner.map_index) == map_index != "-1"] or near


@router.get("/jobs")
def list_jobs(listing: ListingDep) -> dict[str, Any]:
    """Lists jobs, the newest set first: `{"jobs": […], "next_offset"}`."""
    return listing.jobs()


@router.get("/sets")
def list_sets(listing: ListingDep) -> dict[str, Any]:
    """Lists sets, the newest first: `{"sets": […], "next_offset"}`.

    With `cluster`, each set's `counts` are those on that cluster. Its `matching` also takes `state` into account.
    """
    return listing.sets()


@router.get("/sets/{set_id}")
def one_set(set_id: str, listing: ListingDep) -> dict[str, Any]:
    """Returns one set, with a page of its `jobs`, its `workers`, and the name of its `pilot` or `null`."""
    job_set = listing.visitor.job_set(set_id)
    counts = listing.visitor.ledger.jobs.counts([set_id])[set_id]
    every_worker = listing.visitor.ledger.workers.of_set(set_id)
    workers = job_rows(listing.visitor.engine, every_worker[0 if job_set.is_of_a_pilot else -listing.limit :])
    clusters, pilot = listing.browse.clusters_of([set_id])[set_id], listing.browse.pilots_of([set_id]).get(set_id)
    marks = listing.visitor.ledger.marks.of_sets([set_id])
    # A pilot tries its set again although no worker lives in it.
    is_tried = job_set.is_of_a_pilot and not job_set.collected_at
    is_live = bool(marks) and (is_tried or not listing.visitor.ledger.tracked.ended_sets([set_id]))
    row = set_row(job_set, counts, clusters, marks, is_live, cluster_troubles(listing.visitor.engine))
    return row | listing.jobs(set_id) | {"workers": workers, "pilot": pilot}
