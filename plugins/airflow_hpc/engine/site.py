"""One cluster, as the engine sees it: a dialect's commands, run through a shell there."""

from asyncio import to_thread
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from shlex import quote

from airflow_hpc.engine.batches import Batch, offer_script, submit_script
from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.errors import ClusterError
from airflow_hpc.model.evidence import Answer, Markers, Phase, Receipt, Reply, Status, id_key
from airflow_hpc.model.job import Job, Kind
from airflow_hpc.model.rules.requests import FORCE_CANCEL_AFTER_SENDS
from airflow_hpc.model.states import Action
from airflow_hpc.remote import markers
from airflow_hpc.remote.layout import attempt_folder, shell_path
from airflow_hpc.remote.shell import Shell
from airflow_hpc.schedulers import dialect_for, vsub

_NOT_FOUND = 127
_BATCHES_PER_ROUND_TRIP = 250

Directories = Mapping[str, str]
"""The directory of each set, by its id."""


@dataclass
class Question:
    batch_ids: Sequence[str] = ()
    names: Sequence[str] = ()
    list_all: bool = False
    tokens: markers.Tokens = field(default_factory=dict)
    carriers: markers.Tokens = field(default_factory=dict)


@dataclass
class Observation:
    statuses: list[Status] = field(default_factory=list)
    markers: dict[str, Markers] = field(default_factory=dict)
    receipts: dict[str, Receipt] = field(default_factory=dict)


def by_directory(pairs: Iterable[tuple[str, str | None]], directories: Directories) -> markers.Tokens:
    """From (set id, token) pairs."""
    tokens = defaultdict(list)
    for set_id, token in pairs:
        if token:
            tokens[directories[set_id]].append(token)
    return tokens


class Site:
    def __init__(self, cluster: Cluster, shell: Shell) -> None:
        self.cluster, self.shell = cluster, shell
        self.dialect = dialect_for(cluster)

    @property
    def prologue(self) -> str:
        """Shell lines that bring the scheduler's commands within reach."""
        cluster = self.cluster
        on_path = f'PATH={shell_path(cluster.bin_dir)}:"$PATH"; export PATH' if cluster.bin_dir else ""
        return "\n".join([cluster.setup or "", on_path, self.dialect.prologue])

    async def run(self, commands: Sequence[str]) -> list[Reply]:
        return await self.shell.run_each(commands, self.prologue, login=bool(self.cluster.setup))

    async def observe(self, question: Question) -> Observation:
        """The status first, then the markers: a job that has vanished has written its exit marker by then."""
        dialect = self.dialect
        commands = dialect.status_commands(question.batch_ids) if question.batch_ids else []
        commands += dialect.find_commands(question.names) if question.names else []
        commands += dialect.list_commands() if question.list_all else []
        read_markers = markers.read_command(question.tokens, question.carriers)
        *replies, last = await self.run([*dict.fromkeys(commands), read_markers])
        # Reading ten thousand records would hold up every other trigger in the loop.
        statuses = await to_thread(
            lambda: {id_key(s.batch_id): s for reply in replies for s in dialect.read_status(_found(reply))}
        )
        findings = await to_thread(markers.read_findings, last)
        await self._add_history(question.batch_ids, statuses)
        return Observation(list(statuses.values()), findings.markers, self._receipts(findings))

    async def _add_history(self, batch_ids: Sequence[str], statuses: dict[str, Status]) -> None:
        found = [(batch_id, statuses.get(id_key(batch_id))) for batch_id in batch_ids]
        missing = [batch_id for batch_id, status in found if status is None]
        ended = [batch_id for batch_id, status in found if status and status.phase is Phase.ENDED]
        commands = self.dialect.history_commands(missing, ended) if missing or ended else []
        for reply in await self.run(commands) if commands else []:
            for status in self.dialect.read_history(reply):
                known = statuses.get(id_key(status.batch_id), status)
                # The history may also hold an earlier job of the same id.
                if status.phase is Phase.ENDED and known.name == status.name:
                    status.failure, status.requeues = status.failure or known.failure, known.requeues
                    statuses[id_key(status.batch_id)] = status

    def _receipts(self, findings: markers.Findings) -> dict[str, Receipt]:
        return {carrier: self._receipt(reply) for carrier, reply in findings.receipts.items()}

    def _receipt(self, reply: Reply | None) -> Receipt:
        if reply is None:
            return Receipt(Answer.PENDING)
        if _is_not_found(reply):
            return Receipt(Answer.REJECTED, message=_not_found_message(reply))
        return self.dialect.read_receipt(reply)

    async def submit(self, batches: Sequence[Batch]) -> dict[str, Receipt]:
        """A receipt for each carrier that was tried. A bad request stops nothing, a full queue its set."""
        receipts: dict[str, Receipt] = {}
        blocked_sets = set()
        while untried := [b for b in batches if b.carrier not in receipts and b.job_set.id not in blocked_sets]:
            tried = await self.try_batches(untried[:_BATCHES_PER_ROUND_TRIP])
            receipts |= tried
            for batch in untried:
                answer = tried[batch.carrier].answer if batch.carrier in tried else None
                if answer is Answer.BUSY:
                    blocked_sets.add(batch.job_set.id)
                elif answer is Answer.DOWN:
                    return receipts
        return receipts

    async def try_batches(self, batches: Sequence[Batch]) -> dict[str, Receipt]:
        """Tries the first at least."""
        command = vsub.adapted(self.cluster.submit_command or self.dialect.submit_command)
        script = submit_script(batches, self.dialect, command)
        directories = {batch.job_set.id: batch.directory for batch in batches}
        carriers = by_directory(((batch.job_set.id, batch.carrier) for batch in batches), directories)
        submitted, read = await self.run([script, markers.read_command({}, carriers)])
        receipts = self._receipts(markers.read_findings(read))
        if submitted.exit_code or not receipts:
            stopped_at = next((batch for batch in batches if batch.carrier not in receipts), batches[-1])
            problem = f"cannot write the job's files: {Reply(submitted.exit_code, b'', submitted.stderr).message}"
            receipts.setdefault(stopped_at.carrier, Receipt(Answer.DOUBTFUL, message=problem))
        return receipts

    async def offer(self, directory: str, jobs: Sequence[Job]) -> None:
        await self.shell.run(offer_script(directory, jobs), "queue the packed jobs")

    async def void(self, tokens: markers.Tokens) -> dict[str, Markers]:
        [reply] = await self.shell.run_each([markers.void_command(tokens)])
        return markers.read_findings(reply).markers

    async def cancel_batch_jobs(self, batch_ids: Sequence[str], force: bool = False) -> str | None:
        """The scheduler's complaint, if any. Only a later poll tells whether it worked."""
        replies = await self.run(self.dialect.control_commands(Action.CANCEL, batch_ids, force))
        return next((reply.message for reply in replies if reply.exit_code), None)

    async def cancel(self, jobs: Sequence[Job], verified: set[str], directories: Directories) -> str | None:
        """`verified` are the ids of the jobs whose batch job has just shown their token."""
        if policed := [job for job in jobs if self.is_policed(job)]:
            await self.shell.run_each(["\n".join(_order(job, Action.CANCEL, directories) for job in policed)])
        batch_ids = defaultdict(list)
        for job in jobs:
            if job.id in verified and job.batch_id and job.kind is not Kind.PACKED:
                batch_ids[job.request_sent >= FORCE_CANCEL_AFTER_SENDS].append(job.batch_id)
        complaints = [await self.cancel_batch_jobs(ids, force) for force, ids in batch_ids.items()]
        return next(filter(None, complaints), None)

    async def control(self, jobs: Sequence[Job], directories: Directories) -> dict[str, str]:
        """Sends each job's hold, release, suspend or resume. Returns the refusals, by job."""
        commands, refusals = {}, {}
        for job in jobs:
            assert job.request
            if job.request in (Action.SUSPEND, Action.RESUME) and self.is_policed(job):
                commands[job.id] = _order(job, job.request, directories)
            elif own := self.dialect.control_commands(job.request, [job.batch_id or ""], False):
                commands[job.id] = "\n".join(own)
            else:
                refusals[job.id] = f"{self.cluster.scheduler} cannot {job.request} a job once it is submitted"
        replies = await self.run(list(commands.values())) if commands else []
        return refusals | {job: reply.message for job, reply in zip(commands, replies, strict=True) if reply.exit_code}

    def is_policed(self, job: Job) -> bool:
        """Whether its wrapper does what a scheduler would."""
        return job.kind is Kind.PACKED or not self.dialect.enforces_walltime


def _order(job: Job, action: Action, directories: Directories) -> str:
    return f"echo {action} >{quote(attempt_folder(directories[job.set_id], job.token))}/control"


def _is_not_found(reply: Reply) -> bool:
    return reply.exit_code == _NOT_FOUND and b"not found" in reply.stderr


def _not_found_message(reply: Reply) -> str:
    return f"{reply.message}. Set bin_dir, or a setup command that puts it on PATH, in clusters.yaml."


def _found(reply: Reply) -> Reply:
    if _is_not_found(reply):
        raise ClusterError(_not_found_message(reply))
    return reply
