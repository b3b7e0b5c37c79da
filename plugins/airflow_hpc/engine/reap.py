"""One pass of the reaper: the ledger against the schedulers, the directories and the runs."""

import asyncio
import logging
from asyncio import to_thread
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass

from airflow_hpc.engine.cleanup import is_removable, remove_directory
from airflow_hpc.engine.collect import collect
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.control import UnconfirmedError, confirm, request
from airflow_hpc.engine.cycle import run_cycle
from airflow_hpc.engine.owners import RunStates, Survey
from airflow_hpc.engine.preview import preview_poll
from airflow_hpc.engine.site import Question
from airflow_hpc.model.errors import ClusterError, HpcError, InputError
from airflow_hpc.model.job import Job, JobSet, Placement
from airflow_hpc.model.rules import ownership
from airflow_hpc.model.rules.requests import RESEND_CANCEL_AFTER_S
from airflow_hpc.model.states import LIVE_STATES, Action, Reason
from airflow_hpc.remote.directories import ForeignDirectoryError

LONGEST_WAIT_FOR_POLL_S = 240
_LONGEST_WAIT_FOR_KILLS_S = 90
_SWEEP_FOR_STRAYS_S = 7 * 86400
"""How long after its last directory went a cluster is still searched for late copies."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Finding:
    cluster: str
    subject: str
    rule: str
    action: str

    @property
    def needs_attention(self) -> bool:
        return self.rule not in ("expired", "offline", "paused", "cancelling")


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
            else:
                # Or the poll would submit them.
                await self._cancel_orphans(only_unsubmitted=True)
                await self._poll()
                await self._cancel_orphans()
                await self._confirm_kills()
                await self._tidy()
        except HpcError as error:
            # A cluster that holds nothing of ours may be taken out of clusters.yaml.
            if self.placements or not isinstance(error, InputError):
                self._find(self.name, "unreachable", f"left as it is: {error}")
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
        live = [job for s in self.survey.orphans(self.placements) for job in ledger.jobs.of_set(s, LIVE_STATES)]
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
        if jobs:
            await to_thread(request, ledger, jobs, Action.CANCEL, engine.actor, Reason.ORPHANED, "its run is gone")

    def _dying(self) -> list[Job]:
        jobs = self.engine.ledger.jobs.with_request(self.name)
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
        counts = ledger.jobs.counts([placement.set_id for placement in self.placements])
        for placement in self.placements:
            if not all(state.is_final for _, state in counts[placement.set_id]):
                continue
            try:
                await self._collect(ledger.sets.get(placement.set_id))
                await self._remove(ledger.sets.get(placement.set_id), placement)
            except Exception as error:  # Or one set would keep every later one from being tidied, for ever.
                if not isinstance(error, HpcError | OSError):
                    log.exception("Cannot tidy set %s.", placement.set_id)
                self._find(placement.set_id, "trouble", f"left as it is: {error}")
                if isinstance(error, ClusterError):
                    # Raises if the whole cluster has gone, so that we do not wait for it once for every set.
                    await self.engine.site(self.name).observe(Question())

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
        if not is_removable(self.engine, job_set, placement):
            return
        if self.dry_run:
            self._find(job_set.id, "expired", f"remove {placement.directory}")
            return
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
