"""The list of jobs: flat, or with a row for each set."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query

from airflow_hpc.ledger.browse import Browse, Filter
from airflow_hpc.model.errors import did_you_mean
from airflow_hpc.model.job import JobSet, job_id
from airflow_hpc.model.states import LIVE_STATES, State
from airflow_hpc.web.access import VisitorDep
from airflow_hpc.web.rows import job_rows, set_row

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
        counts, clusters = ledger.jobs.counts(ids), self.browse.clusters_of(ids)
        singles = ledger.jobs.with_ids([job_id(job_set.id, 0) for job_set in sets if job_set.size == 1])
        only_job = {row["set_id"]: row for row in job_rows(self.visitor.engine, singles)}
        rows = [set_row(s, counts[s.id], clusters[s.id]) | {"job": only_job.get(s.id)} for s in sets]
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
    return listing.jobs()


@router.get("/sets")
def list_sets(listing: ListingDep) -> dict[str, Any]:
    return listing.sets()


@router.get("/sets/{set_id}")
def one_set(set_id: str, listing: ListingDep) -> dict[str, Any]:
    job_set = listing.visitor.job_set(set_id)
    counts = listing.visitor.ledger.jobs.counts([set_id])[set_id]
    workers = job_rows(listing.visitor.engine, listing.visitor.ledger.jobs.workers(set_id)[-listing.limit :])
    clusters = listing.browse.clusters_of([set_id])[set_id]
    return set_row(job_set, counts, clusters) | listing.jobs(set_id) | {"workers": workers}
