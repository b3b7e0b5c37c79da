"""Who may see and do what. Airflow's auth manager decides, by the DAG that owns the jobs.

A pilot's workers belong to no DAG but to their cluster, so the permissions for pools decide about them.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Annotated, Literal, NamedTuple

from fastapi import Depends, HTTPException, Request

from airflow_hpc.compat.auth import DagAccessEntity, GetUserDep, dag_details, get_auth_manager, teams_of
from airflow_hpc.ledger.browse import Browse, Source
from airflow_hpc.ledger.pilot_figures import PilotFigures
from airflow_hpc.model.job import Tracked
from airflow_hpc.model.job_set import JobSet
from airflow_hpc.web.address import base_url
from airflow_hpc.web.backend import BackendDep

Method = Literal["GET", "PUT"]


class Readable(NamedTuple):
    sources: list[Source]
    dag_ids: set[str]


class Visitor:
    """A user who is logged in. What they may not read is answered as if it did not exist."""

    def __init__(self, user: GetUserDep, backend: BackendDep) -> None:
        self._user, self.name = user, user.get_name()
        self.engine = backend.fresh_engine()
        self.ledger, self.installation = self.engine.ledger, self.engine.settings.installation

    def _may(self, method: Method | Literal["POST"], dag_id: str, entity: DagAccessEntity | None = None) -> bool:
        return get_auth_manager().is_authorized_dag(
            method=method, access_entity=entity, details=dag_details(dag_id), user=self._user
        )

    def may_read(self, dag_id: str) -> bool:
        return self._may("GET", dag_id)

    def may_read_logs(self, dag_id: str) -> bool:
        return self._may("GET", dag_id, DagAccessEntity.TASK_LOGS)

    def may_edit(self, dag_id: str) -> bool:
        return self._may("PUT", dag_id)

    def may_trigger(self, dag_id: str) -> bool:
        return self._may("POST", dag_id, DagAccessEntity.RUN)

    def may_use_pools(self, method: Method) -> bool:
        """A cluster is to jobs what a pool is to tasks, so it takes the same permission."""
        return get_auth_manager().is_authorized_pool(method=method, user=self._user)

    def allowed(self, method: Method, dag_ids: Iterable[str]) -> set[str]:
        """Also of DAGs that Airflow does not know, such as those deleted since."""
        wanted, by_team = set(dag_ids), defaultdict(set)
        teams = teams_of(list(wanted))
        for dag_id in wanted:
            by_team[teams.get(dag_id)].add(dag_id)
        permitted = get_auth_manager().filter_authorized_dag_ids
        return {
            dag_id
            for team, ids in by_team.items()
            for dag_id in permitted(dag_ids=ids, user=self._user, method=method, team_name=team)
        }

    @cached_property
    def _sources(self) -> list[Source]:
        return Browse(self.ledger.database).sources(self.installation)

    @cached_property
    def known_dag_ids(self) -> set[str]:
        """Of all that have jobs. It is not for the visitor's eyes."""
        return {source.dag_id for source in self._sources}

    @cached_property
    def readable(self) -> Readable:
        allowed = self.allowed("GET", self.known_dag_ids)
        return Readable([source for source in self._sources if source.dag_id in allowed], allowed)

    def sees(self, job_set: JobSet) -> bool:
        """This Airflow's permissions say nothing about the DAGs of another that shares its ledger."""
        if job_set.is_of_a_pilot:
            return self.may_use_pools("GET")
        return job_set.owner.installation == self.installation and self.may_read(job_set.owner.dag_id)

    def may_act_on(self, job_set: JobSet) -> bool:
        return self.may_use_pools("PUT") if job_set.is_of_a_pilot else self.may_edit(job_set.owner.dag_id)

    def reads_logs_of(self, job_set: JobSet) -> bool:
        """A worker's errors can name the directory of any run that its pilot has served."""
        if not job_set.is_of_a_pilot:
            return self.may_read_logs(job_set.owner.dag_id)
        [home] = self.ledger.sets.placements([job_set.id])
        return all(
            installation == self.installation and self.may_read(dag_id) and self.may_read_logs(dag_id)
            for installation, dag_id in PilotFigures(self.ledger.database, home.cluster).dags_served_by(job_set)
        )

    def job_set(self, set_id: str) -> JobSet:
        found = self.ledger.sets.with_ids([set_id]).get(set_id)
        if found is None or not self.sees(found):
            raise HTTPException(404, f"There is no set of jobs {set_id!r} that you may see.")
        return found

    def job(self, job_id: str) -> tuple[Tracked, JobSet]:
        for job in self.ledger.tracked.with_ids([job_id]):
            if self.sees(job_set := self.ledger.sets.get(job.set_id)):
                return job, job_set
        raise HTTPException(404, f"There is no job {job_id!r} that you may see.")

    def need_logs(self, job_set: JobSet) -> None:
        if not self.reads_logs_of(job_set):
            whose = job_set.owner.dag_id or "every DAG that this pilot has served"
            raise HTTPException(403, f"You may not read the task logs of {whose}.")


VisitorDep = Annotated[Visitor, Depends()]


async def guard(request: Request, _user: GetUserDep) -> None:
    """Every route depends on this. It needs a login, and turns away what another site has made a browser send."""
    if any("\0" in text for text in (*request.path_params.values(), *request.query_params.values())):
        raise HTTPException(400, "An address cannot hold a NUL.")
    if request.method == "GET":
        return
    if _is_from_another_site(request):
        raise HTTPException(403, "Another site cannot act on jobs or clusters.")
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "Send the request as application/json.")


def _is_from_another_site(request: Request) -> bool:
    if site := request.headers.get("sec-fetch-site"):
        return site != "same-origin"
    # Over plain HTTP a browser sends only this. Other clients send neither.
    origin = request.headers.get("origin")
    ours = {request.headers.get("host"), base_url().netloc} - {""}
    return origin is not None and origin.partition("://")[2] not in ours
