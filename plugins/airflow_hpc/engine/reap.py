"""One pass of the reaper: the ledger against the schedulers, the directories and the runs."""

import asyncio
from asyncio import to_thread
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass

from airflow_hpc.engine.cleanup import is_removable, remove_directory
from airflow_hpc.engine.collect import collect
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.control import UnconfirmedError, confirm, request
from airflow_hpc.engine.cycle import run_cycle
from airflow_hpc.engine.observe import evidence_for, find_strays, question_about
from airflow_hpc.engine.owners import RunStates, owner_states
from airflow_hpc.engine.scene import Scene
from airflow_hpc.model.errors import ClusterError, HpcError
from airflow_hpc.model.job import JobSet, Placement
from airflow_hpc.model.rules import ownership
from airflow_hpc.model.rules.decide import decide
from airflow_hpc.model.rules.ownership import OwnerState
from airflow_hpc.model.states import LIVE_STATES, Action, Reason
from airflow_hpc.remote.directories import ForeignDirectoryError

LONGEST_WAIT_FOR_POLL_S = 240
_WAIT_FOR_KILLS_S = 15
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
        return self.rule not in ("expired", "offline")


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
    states = await to_thread(owner_states, [s.owner for s in sets.values() if not s.collected_at], run_states)
    owners = {set_id: states.get(s.owner, OwnerState.UNKNOWN) for set_id, s in sets.items()}
    orphans = [set_id for set_id, s in sets.items() if ownership.is_orphaned(s, owners[set_id])]
    for set_id, job_set in sets.items():
        if not dry_run and (misses := ownership.owner_misses(job_set, owners[set_id])) != job_set.owner_misses:
            ledger.sets.update(set_id, owner_misses=misses)
    collecting: set[str] = set()
    passes = [
        _Pass(engine, name, [p for p in present[name] if p.set_id in sets], owners, orphans, collecting, dry_run)
        for name in names
    ]
    return [finding for findings in await asyncio.gather(*(p.run() for p in passes)) for finding in findings]


@dataclass
class _Pass:
    """Over one cluster."""

    engine: Engine
    name: str
    placements: Sequence[Placement]
    owners: Mapping[str, OwnerState]
    orphans: Sequence[str]
    collecting: set[str]
    """Shared by the clusters, so that a set on several is collected once."""
    dry_run: bool

    def __post_init__(self) -> None:
        self._findings: list[Finding] = []

    def _find(self, subject: str, rule: str, action: str) -> None:
        self._findings.append(Finding(self.name, subject, rule, action))

    async def run(self) -> list[Finding]:
        try:
            if self.engine.cluster(self.name).status == "offline":
                self._find(self.name, "offline", "not contacted")
            else:
                await (self._preview_poll() if self.dry_run else self._poll())
                await self._cancel_orphans()
                await self._tidy()
        except HpcError as error:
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
            await asyncio.sleep(0.1)

    async def _preview_poll(self) -> None:
        engine, ledger = self.engine, self.engine.ledger
        jobs = ledger.jobs.watched(self.name)
        scene = Scene.load(engine, self.name, engine.site(self.name))
        jobs = [job for job in jobs if job.set_id in scene.sets]
        observation = await scene.site.observe(question_about(scene, jobs, list_all=True))
        state = ledger.leases.states().get(self.name)
        clock = state.clock_at(ledger.now(), scene.site.cluster.poll_interval) if state else 0
        policies = scene.policies(scene.sets, clock, deadlines_apply=True)
        evidence = evidence_for(scene.site, jobs, observation)
        decisions = [decide(job, seen, policies[job.set_id]) for job, seen in zip(jobs, evidence, strict=True)]
        for decision in decisions:
            if decision.finding:
                self._find(decision.job.id, decision.finding, decision.why or "")
            elif decision.needs_void and not decision.job.request:
                self._find(decision.job.id, "submitting", "give up this try, as it has not started")
        for set_id, status in find_strays(scene, [decision.job for decision in decisions], observation):
            self._find(set_id, "stray", f"cancel batch job {status.batch_id}")

    async def _cancel_orphans(self) -> None:
        engine, ledger = self.engine, self.engine.ledger
        orphaned = [p.set_id for p in self.placements if p.set_id in self.orphans]
        live = [job for set_id in orphaned for job in ledger.jobs.of_set(set_id, LIVE_STATES)]
        jobs = [job for job in live if job.cluster == self.name and not job.paused]
        if self.dry_run:
            for job in jobs:
                self._find(job.id, Reason.ORPHANED, "cancel it, as its run is gone")
            return
        if jobs:
            await to_thread(request, ledger, jobs, Action.CANCEL, engine.actor, Reason.ORPHANED, "its run is gone")
        dying = [job for job in ledger.jobs.with_request(self.name) if job.request is Action.CANCEL]
        try:
            await confirm(engine, [job for job in dying if job.set_id in self.owners], Action.CANCEL, _WAIT_FOR_KILLS_S)
        except UnconfirmedError:
            for job in ledger.jobs.with_request(self.name):
                self._find(job.id, "survivor", f"still {job.state} after {job.request_sent} cancel(s)")
            if error := ledger.leases.state(self.name).error:
                raise ClusterError(error) from None

    async def _tidy(self) -> None:
        ledger = self.engine.ledger
        counts = ledger.jobs.counts([placement.set_id for placement in self.placements])
        for placement in self.placements:
            if not all(state.is_final for _, state in counts[placement.set_id]):
                continue
            try:
                await self._collect(ledger.sets.get(placement.set_id))
                await self._remove(ledger.sets.get(placement.set_id), placement)
            except (HpcError, OSError) as error:
                self._find(placement.set_id, "trouble", f"left as it is: {error}")

    async def _collect(self, job_set: JobSet) -> None:
        engine, ledger = self.engine, self.engine.ledger
        ended_for = ledger.now() - ledger.sets.last_ended_at(job_set.id)
        patience = engine.cluster(self.name).reaper.finishing_after
        if job_set.id in self.collecting or not ownership.is_left_uncollected(
            job_set, self.owners[job_set.id], ended_for, patience
        ):
            return
        self.collecting.add(job_set.id)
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
