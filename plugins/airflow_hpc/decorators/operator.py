"""The one task that submits a call, waits for it without a worker, collects it and cleans up."""

import asyncio
import inspect
import logging
import tempfile
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, TypeVar

from airflow.sdk import Context
from airflow.sdk.exceptions import AirflowException, AirflowFailException, AirflowTaskTimeout, TaskDeferralTimeout

from airflow_hpc.compat.decorators import KNOWN_CONTEXT_KEYS, DecoratedOperator, fetched
from airflow_hpc.config.experiments import Definition
from airflow_hpc.config.topology import topology_warnings
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.functions import following, remote
from airflow_hpc.engine.functions.call import Call
from airflow_hpc.engine.planning import recording
from airflow_hpc.engine.planning.plan import Plan, Point
from airflow_hpc.engine.reaper.owners import ENDED_TASK_STATES
from airflow_hpc.engine.results.cleanup import clean_up
from airflow_hpc.engine.results.collect import collect
from airflow_hpc.hooks.connections import new_engine
from airflow_hpc.hooks.hpc import as_names
from airflow_hpc.hooks.secrets import read_secrets
from airflow_hpc.hooks.source import fetch_source
from airflow_hpc.hooks.tasks import task_key
from airflow_hpc.model.errors import HpcError, InputError, LoginError
from airflow_hpc.model.result import RunResult
from airflow_hpc.model.states import Reason
from airflow_hpc.operators.base import EngineOperator, fail
from airflow_hpc.operators.submit import owner_of
from airflow_hpc.triggers.job import HpcCallTrigger

# What `**kwargs` gets of the context. The rest of it is objects.
_PLAIN_CONTEXT = ("run_id", "ds", "ds_nodash", "ts", "ts_nodash", "params")
T = TypeVar("T")

log = logging.getLogger(__name__)


class JobFailedError(AirflowException):
    """Another try of the task calls the function again."""


class TaskKilledError(AirflowException):
    pass


class HpcCallOperator(DecoratedOperator, EngineOperator):
    custom_operator_name = "@task.hpc"
    template_fields: Sequence[str] = ("op_args", "op_kwargs", "cluster")
    ui_color = EngineOperator.ui_color
    _set_id: str | None = None
    _is_killed = False
    _interrupt: Callable[[], object] | None = None

    def __init__(
        self, *, hpc_keys: Mapping[str, Any], cluster: str | Sequence[str] | None = None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.hpc_keys, self.cluster, self._names_a_cluster = hpc_keys, cluster, cluster is not None

    def execute(self, context: Context) -> Any:
        return self._owning_the_job(context, lambda: self._see_through(context))

    def resume_execution(self, next_method: str, next_kwargs: dict[str, Any] | None, context: Context) -> Any:
        """Airflow raises in here for a deferral that has failed or timed out."""
        resume = super().resume_execution
        return self._owning_the_job(context, lambda: resume(next_method, next_kwargs, context))

    def execute_complete(self, context: Context, set_id: str | None = None, event: object = None) -> Any:
        """`dag.test()` passes nothing but the event. The set is then found as a retry finds it."""
        self._set_id = set_id
        return self._see_through(context, is_logged=True)

    def try_again(
        self,
        context: Context,
        since: float | None = None,
        event: object = None,
        at_work: bool = False,
        set_id: str | None = None,
    ) -> Any:
        self._set_id, self._failing_since, self._was_at_work = set_id, since, at_work
        return self._see_through(context)

    def on_kill(self) -> None:
        """It is called in a signal handler, perhaps in the middle of a write to the ledger."""
        self._is_killed = True
        if self._interrupt:
            self._interrupt()

    def _to_remember(self) -> dict[str, Any]:
        return {"set_id": self._set_id}

    def _time_left(self) -> timedelta | None:
        """Airflow itself counts only the time in a worker."""
        return self.execution_timeout and max(self._began + self.execution_timeout - datetime.now(UTC), timedelta(0, 1))

    def _waits_out(self, error: HpcError) -> bool:
        """While nothing runs, whoever can mend a login should hear at once."""
        return bool(self._set_id) or not isinstance(error, LoginError)

    def _owning_the_job(self, context: Context, work: Callable[[], T]) -> T:
        """A job lives on only for another try of this task to attach to."""
        ti = context["ti"]
        self._began: datetime = ti.start_date or datetime.now(UTC)
        try:
            return work()
        except JobFailedError:
            raise
        except (Exception, AirflowTaskTimeout) as error:
            if isinstance(error, AirflowTaskTimeout | TaskDeferralTimeout):
                asyncio.run(self._give_up(context, "its task has timed out"))
            elif isinstance(error, AirflowFailException) or ti.try_number > ti.max_tries:
                asyncio.run(self._give_up(context, "its task has failed"))
            elif isinstance(error, TaskKilledError) and self._is_ended_by_hand(context):
                asyncio.run(self._give_up(context, "its task was cleared, or marked as ended"))
            raise

    def _is_ended_by_hand(self, context: Context) -> bool:
        """A task is also killed when its worker goes, or loses touch with Airflow. A retry may have the job by now."""
        ti = context["ti"]
        states = ti.get_task_states(dag_id=ti.dag_id, run_ids=[ti.run_id], task_ids=[ti.task_id]).get(ti.run_id, {})
        return states.get(task_key(ti.task_id, ti.map_index)) in (*ENDED_TASK_STATES, "restarting")

    async def _give_up(self, context: Context, why: str) -> None:
        try:
            async with new_engine(f"task {self.dag_id}.{self.task_id}") as engine:
                await following.give_up(engine, owner_of(engine, context), why)
        except HpcError as error:
            log.warning("%s The reaper sees to the job.", error)

    def _unless_killed(self, work: Callable[[Engine], Awaitable[T]]) -> T:
        async def interruptibly(engine: Engine) -> T:
            loop, task = asyncio.get_running_loop(), asyncio.ensure_future(work(engine))
            self._interrupt = lambda: loop.call_soon_threadsafe(task.cancel)
            try:
                return await task
            finally:
                self._interrupt = None

        with suppress(asyncio.CancelledError):
            outcome = self._with_engine(interruptibly)
            if not self._is_killed:
                return outcome
        raise TaskKilledError("The task was told to stop.")

    def _see_through(self, context: Context, is_logged: bool = False) -> Any:
        call = self._patiently(self._call)

        async def as_far_as_it_goes(engine: Engine) -> tuple[Any] | None:
            if not self._set_id:
                with tempfile.TemporaryDirectory() as scratch:
                    await self._submit(engine, context, call, Path(scratch))
            set_id = self._set_id or ""
            if not await following.ends_soon(engine, set_id):
                return None
            return (await self._conclude(engine, context, call, set_id, is_logged),)

        if not (returned := self._unless_killed(as_far_as_it_goes)):
            trigger, kwargs = HpcCallTrigger([self._set_id or ""]), self._to_remember()
            self.defer(trigger=trigger, method_name="execute_complete", kwargs=kwargs, timeout=self._time_left())
        return returned[0]

    async def _submit(self, engine: Engine, context: Context, call: Call, scratch: Path) -> None:
        owner, plan = replace(owner_of(engine, context), waits=True), None
        earlier = engine.ledger.sets.current(owner)
        job_set = recording.attached_set(engine, owner, first_try=context["ti"].try_number == 1)
        if job_set and following.is_worth_attaching(engine.ledger, job_set, owner):
            log.info("Attached to the job of set %s.", job_set.id)
        else:
            plan = await self._plan(engine, context, call, owner.map_index, scratch)
            job_set = await recording.record_set(engine, plan, owner, {})
            log.info("Recorded the call as set %s.", job_set.id)
        if recording.needs_staging(engine, job_set):
            plan = plan or await self._plan(engine, context, call, owner.map_index, scratch)
            await recording.stage_set(engine, job_set, plan)
        await recording.submit_now(engine, job_set)
        self._set_id = job_set.id
        if earlier and earlier.id != job_set.id and not earlier.collected_at:
            with suppress(HpcError):  # The reaper would do it too.
                await clean_up(engine, earlier.id)

    def _call(self) -> Call:
        name, allowed = f"{self.dag_id}.{self.task_id}", self.hpc_keys.get("clusters")
        if not self._names_a_cluster:
            return Call(name, self.hpc_keys)
        # It may be a template, which whoever starts a run has filled.
        if not self.cluster or (allowed and not set(as_names(self.cluster)) <= set(allowed)):
            raise InputError(
                f"cluster must be {'one of ' + ', '.join(allowed) if allowed else 'a name'}, not {self.cluster!r}."
            )
        return Call(name, {**self.hpc_keys, "cluster": self.cluster})

    def _definition(self, call: Call) -> Definition:
        return call.definition(Path(self.dag.fileloc).parent)

    async def _plan(self, engine: Engine, context: Context, call: Call, map_index: int, scratch: Path) -> Plan:
        definition = self._definition(call)
        clusters = {name: engine.cluster(name) for name in definition.experiment.cluster}
        # Reading what a mapped task has returned asks Airflow, which blocks.
        args, kwargs = await asyncio.to_thread(
            fetched, [self.op_args, self._from_context(context) | dict(self.op_kwargs)]
        )
        files = call.write_files(self.python_callable, args, kwargs, scratch)
        checkout = await fetch_source(definition, [Point({})], scratch)
        plan = call.plan(definition, clusters, {**(checkout.files if checkout else {}), **files}, map_index)
        plan.source = checkout.provenance if checkout else None
        for warning in [*plan.warnings, *topology_warnings(engine.settings, clusters)]:
            log.warning("%s", warning)
        plan.secrets = await asyncio.to_thread(read_secrets, definition) if definition.experiment.secrets else {}
        return plan

    def _from_context(self, context: Mapping[str, Any]) -> dict[str, Any]:
        signature = inspect.signature(self.python_callable)
        names = [name for name in signature.parameters if name in KNOWN_CONTEXT_KEYS]
        if any(parameter.kind is parameter.VAR_KEYWORD for parameter in signature.parameters.values()):
            names += [name for name in _PLAIN_CONTEXT if name in context]
        given = signature.bind_partial(*self.op_args).arguments
        return {name: context.get(name) for name in names if name not in given}

    async def _conclude(self, engine: Engine, context: Context, call: Call, set_id: str, is_logged: bool) -> Any:
        result = await collect(engine, set_id)
        for line in [] if is_logged else await following.log_lines(engine, set_id):
            log.info("%s", line)
        for line in [f"Collected into {result.url}", *result.advice]:
            log.info("%s", line)
        await clean_up(engine, set_id)
        if result.state != "succeeded":
            await self._fail_as(engine, set_id, result)
        [job] = result.jobs
        value = call.returned(job)
        if self.hpc_keys.get("outputs") and self.do_xcom_push:
            outputs = {name: url for name, url in job.outputs.items() if not name.startswith(remote.FOLDER)}
            await asyncio.to_thread(context["ti"].xcom_push, "hpc_outputs", outputs | job.remote_outputs)
        return value

    async def _fail_as(self, engine: Engine, set_id: str, result: RunResult) -> None:
        why = await following.explain(engine, set_id, result)
        # Another try would undo the cancel, or be refused again.
        if result.jobs[0].reason in (Reason.USER, Reason.REJECTED):
            fail(why)
        raise JobFailedError(why)
