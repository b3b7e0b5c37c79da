"""One pass of the reaper: the ledger against the schedulers, the directories and the runs."""

import asyncio
from asyncio import to_thread
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from itertools import groupby

from airflow_hpc.backends.base import ForeignDirectoryError, Question
from airflow_hpc.engine.aside import log_fault, marking
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.control import UnconfirmedError, confirm, request
from airflow_hpc.engine.cycle.run import run_cycle
from airflow_hpc.engine.pools import pilots
from airflow_hpc.engine.reaper.owners import RunStates, Survey
from airflow_hpc.engine.reaper.preview import preview_poll
from airflow_hpc.engine.results import offspring
from airflow_hpc.engine.results.cleanup import is_removable, remove_directory
from airflow_hpc.engine.results.collect import collect
from airflow_hpc.engine.results.steps import is_awaited
from airflow_hpc.ledger.database import LedgerError
from airflow_hpc.model.aside import CYCLE_STEPS, Step
from airflow_hpc.model.errors import ClusterError, HpcError, InputError, reason_of
from airflow_hpc.model.identity import Offspring
from airflow_hpc.model.job import Tracked
from airflow_hpc.model.job_set import JobSet, Placement
from airflow_hpc.model.rules import ownership
from airflow_hpc.model.rules.requests import RESEND_CANCEL_AFTER_S
from airflow_hpc.model.states import LIVE_STATES, Action, Reason, State

LONGEST_WAIT_FOR_POLL_S = 240
_LONGEST_WAIT_FOR_KILLS_S = 90
_SWEEP_FOR_STRAYS_S = 7 * 86400
"""How long after its last directory went a cluster is still searched for late copies."""


@dataclass(frozen=True)
class Finding:
    cluster: str
    subject: str
    rule: str
    action: str

    @property
    def needs_attention(self) -> bool:
        return self.rule not in ("expired", "offline", "paused", "cancelling", "in use")


def findings_table(findings: Sequence[Finding]) -> str:
    if not findings:
        return "Nothing to do."
    rows = [("CLUSTER", "JOB OR SET", "FINDING", "ACTION"), *(astuple(finding) for finding in findings)]
    widths = [max(len(row[column]) for row in rows) for column in range(3)]
    return "\n".join("  ".join([*map(str.ljust, row, widths), row[3]]) for row in rows)


async def reap(engine: Engine, run_states: RunStates, dry_run: bool = False) -> list[Finding]:
    """What was done since the last pass, also by the poll cycle. With `dry_run`, what would be done now."""
    ledger, installation = engine.ledger, engine.settings.installation
    names = ledger.sets.clusters_in_use(installation, removed_since=ledger.now() - _SWEEP_FOR_STRAYS_S)
    sharing = [name for name, state in ledger.leases.states().items() if state.shared_used_at]
    names = sorted({*names, *sharing, *pilots.clusters_kept_warm(engine)})
    present = {name: ledger.sets.present_on(name) for name in names}
    every_set = ledger.sets.with_ids([placement.set_id for found in present.values() for placement in found])
    sets = {set_id: s for set_id, s in every_set.items() if s.owner.installation == installation}
    survey = Survey(run_states, sets)
    await survey.take()
    for set_id, job_set in sets.items():
        if not dry_run and (misses := ownership.owner_misses(job_set, survey.owners[set_id])) != job_set.owner_misses:
            ledger.sets.update(set_id, owner_misses=misses)
    passes = [_Pass(engine, name, [p for p in present[name] if p.set_id in sets], survey, dry_run) for name in names]
    return [finding for findings in await asyncio.gather(*(p.run() for p in passes)) for finding in findings]


@dataclass
class _Pass:
    """Over one cluster."""

    engine: Engine
    name: str
    placements: Sequence[Placement]
    survey: Survey
    dry_run: bool

    def __post_init__(self) -> None:
        self._findings: list[Finding] = []
        self._offspring: dict[str, list[Offspring]] | None = None

    def _find(self, subject: str, rule: str, action: str) -> None:
        self._findings.append(Finding(self.name, subject, rule, action))

    async def run(self) -> list[Finding]:
        try:
            if self.engine.cluster(self.name).status == "offline":
                self._find(self.name, "offline", "not contacted")
            elif self.dry_run:
                for subject, rule, action in await preview_poll(self.engine, self.name):
                    self._find(subject, rule, action)
                await self._cancel_orphans()
                await self._tidy()
                await self._expire_shared_inputs()
            else:
                # Or the poll would submit them.
                await self._cancel_orphans(only_unsubmitted=True)
                await self._poll()
                await self._cancel_orphans()
                await self._confirm_kills()
                await self._tidy()
                await self._expire_shared_inputs()
        except HpcError as error:
            # A cluster that holds nothing of ours may be taken out of clusters.yaml.
            if self.placements or not isinstance(error, InputError):
                self._find(self.name, "unreachable", f"left as it is: {error}")
        except Exception as error:  # Or it would end the passes over the other clusters.
            log_fault(self.name, error)
            self._find(self.name, "trouble", f"left as it is: {reason_of(error)}")
        return self._findings if self.dry_run else await to_thread(self._report)

    async def _poll(self) -> None:
        """Waits for a regular poll, by whichever process, that also looks for strays."""
        ledger = self.engine.ledger
        before = ledger.leases.state(self.name)
        ledger.leases.set(self.name, sweep_wanted=True)
        deadline = ledger.now() + LONGEST_WAIT_FOR_POLL_S
        while True:
            await run_cycle(self.engine, self.name)
            state = await to_thread(ledger.leases.state, self.name)
            between_cycles = state.lease_until <= ledger.now()
            if state.error and between_cycles and (state.epoch > before.epoch or state.next_poll_at > deadline):
                raise ClusterError(state.error)
            if (not state.sweep_wanted and between_cycles) or max(ledger.now(), state.next_poll_at) > deadline:
                return
            await asyncio.sleep(min(max(state.next_poll_at - ledger.now(), 0.1), 5))

    async def _cancel_orphans(self, only_unsubmitted: bool = False) -> None:
        engine, ledger = self.engine, self.engine.ledger
        if not only_unsubmitted:
            # The poll can take minutes, and a run that is cleared meanwhile owns its jobs again.
            await self.survey.take(self.survey.orphans(self.placements))
        live = [job for s in self.survey.orphans(self.placements) for job in ledger.tracked.of_set(s, LIVE_STATES)]
        spared, jobs = ownership.spared(live), []
        for job in live:
            if job.cluster != self.name or (only_unsubmitted and (job.token or job.id in spared)):
                continue
            if job.id in spared:
                self._find(job.id, "paused", f"left {job.state}, although its run is gone")
            elif self.dry_run:
                self._find(job.id, Reason.ORPHANED, "cancel it, as its run is gone")
            else:
                jobs.append(job)
        for set_id, own in groupby(jobs, lambda job: job.set_id):
            try:
                why = "its run is gone"
                await to_thread(request, ledger, list(own), Action.CANCEL, engine.actor, Reason.ORPHANED, why)
            except LedgerError:
                raise
            except Exception as error:
                log_fault(set_id, error)
                self._find(set_id, "trouble", f"not cancelled, although its run is gone: {reason_of(error)}")

    def _dying(self) -> list[Tracked]:
        jobs = self.engine.ledger.tracked.with_request(self.name)
        return [job for job in jobs if job.request is Action.CANCEL and job.set_id in self.survey.owners]

    async def _confirm_kills(self) -> None:
        """A cancel is sent a second time only to a job that a poll has seen outlive the first."""
        engine = self.engine
        patience = min(
            RESEND_CANCEL_AFTER_S + 5 + 2 * engine.cluster(self.name).poll_interval, _LONGEST_WAIT_FOR_KILLS_S
        )
        with suppress(UnconfirmedError):
            await confirm(engine, [job for job in self._dying() if job.request_sent < 2], Action.CANCEL, patience)
        for job in self._dying():
            said = f": {job.refusal}" if job.refusal else ""
            rule = "cancelling" if job.request_sent < 2 else "survivor"
            self._find(job.id, rule, f"still {job.state} after {job.request_sent} cancel(s){said}")
        if error := engine.ledger.leases.state(self.name).error:
            raise ClusterError(error)

    async def _tidy(self) -> None:
        ledger = self.engine.ledger
        ended = ledger.tracked.ended_sets([placement.set_id for placement in self.placements])
        resting = {
            mark.set_id: mark
            for mark in ledger.marks.of_sets(list(ended))
            if mark.step not in CYCLE_STEPS and mark.cluster in ("", self.name) and mark.retry_at > ledger.now()
        }
        in_use = {state.set_id for state in ledger.pilots.on(self.name).values()}
        for placement in self.placements:
            if placement.set_id not in ended or placement.set_id in in_use:
                continue
            if mark := resting.get(placement.set_id):
                self._find(mark.set_id, "trouble", f"left as it is: {mark.reason}")
                continue
            try:
                if (job_set := ledger.sets.get(placement.set_id)).is_of_a_pilot:
                    await self._remove(self._closed(job_set), placement)
                else:
                    await self._collect(job_set)
                    await self._remove(ledger.sets.get(placement.set_id), placement)
            except Exception as error:  # Or one set would keep every later one from being tidied, for ever.
                log_fault(placement.set_id, error)
                self._find(placement.set_id, "trouble", f"left as it is: {reason_of(error)}")
                if isinstance(error, ClusterError):
                    # Raises if the whole cluster has gone, so that we do not wait for it once for every set.
                    await self.engine.backend(self.name).observe(Question())

    async def _expire_shared_inputs(self) -> None:
        ledger = self.engine.ledger
        if not (state := ledger.leases.states().get(self.name)) or not state.shared_used_at:
            return
        found = await self.engine.backend(self.name).expire_shared_inputs(self.dry_run)
        for path in filter(found.get, found):
            self._find("shared input", "expired", f"{'remove' if self.dry_run else 'removed'} {path}")
        # A run that is staging may be about to send one.
        if all(found.values()) and not (self.dry_run or ledger.sets.present_on(self.name)):
            ledger.leases.set(self.name, shared_used_at=None)

    def _closed(self, home: JobSet) -> JobSet:
        """A pilot's workers have no results. Their logs are read where they lie, for as long as that is kept."""
        if home.collected_at:
            return home
        ledger = self.engine.ledger
        has_failed = ledger.workers.counts([home.id])[home.id][State.FAILED]
        closed = replace(home, collected_at=ledger.now(), result_state="failed" if has_failed else "succeeded")
        if not self.dry_run:
            ledger.sets.update(home.id, collected_at=closed.collected_at, result_state=closed.result_state)
        return closed

    async def _collect(self, job_set: JobSet) -> None:
        engine, ledger = self.engine, self.engine.ledger
        ended_for = ledger.now() - ledger.sets.last_ended_at(job_set.id)
        patience = engine.cluster(self.name).reaper.finishing_after
        if job_set.id in self.survey.collecting or not ownership.is_left_uncollected(
            job_set, self.survey.owners[job_set.id], ended_for, patience
        ):
            return
        self.survey.collecting.add(job_set.id)
        if self.dry_run:
            self._find(job_set.id, "uncollected", "collect it")
        else:
            await collect(engine, job_set.id)
            ledger.events.add(job_set.id, self.name, "collected it, as its run had not", engine.actor, "uncollected")

    async def _remove(self, job_set: JobSet, placement: Placement) -> None:
        is_over = self.survey.owners[job_set.id] in (ownership.OwnerState.GONE, ownership.OwnerState.SUCCEEDED)
        if not is_over and is_awaited(self.engine.ledger, job_set):
            return
        if placement.used_at is None and not is_removable(self.engine, job_set, placement):
            return
        if self._offspring is None:
            self._offspring = await offspring.list_users(
                self.engine, self.name, self.placements, record=not self.dry_run
            )
        if users := self._offspring.get(job_set.id):
            self._find(job_set.id, "in use", offspring.describe(users))
        elif placement.used_at and job_set.collected_at and not self.dry_run:
            # Now, since the directory may be kept for longer than the file system keeps it.
            async with marking(self.engine, job_set.id, Step.TIDYING, self.name):
                await offspring.collect_leavings(self.engine, job_set, placement)
        if users or not is_removable(self.engine, job_set, placement):
            return
        if self.dry_run:
            self._find(job_set.id, "expired", f"remove {placement.directory}")
            return
        async with marking(self.engine, job_set.id, Step.TIDYING, self.name):
            try:
                await remove_directory(self.engine, placement, "expired")
            except ForeignDirectoryError as error:
                # It is no longer ours to remove, so it is reported once.
                self.engine.ledger.sets.mark_removed(placement)
                self.engine.ledger.events.add(job_set.id, self.name, str(error), self.engine.actor, "trouble")

    def _report(self) -> list[Finding]:
        ledger = self.engine.ledger
        until = ledger.events.last_id()
        events = ledger.events.findings(self.name, ledger.leases.state(self.name).reaped_event, until)
        findings = [Finding(self.name, e.job_id or e.set_id, e.finding or "", e.why) for e in events] + self._findings
        summary = ", ".join(f"{count} {rule}" for rule, count in Counter(f.rule for f in findings).items())
        ledger.leases.set(
            self.name, reaped_at=ledger.now(), reaped_event=until, reap_summary=summary or "nothing to do"
        )
        return findings
