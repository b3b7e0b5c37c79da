"""A cluster whose jobs SAGA submits, follows and cancels. Files, markers and receipts go through the usual shell."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from functools import partial
from importlib.util import find_spec
from shlex import quote
from typing import Any
from urllib.parse import urlsplit

from airflow_hpc.backends.base import Directories, Observation, Question, Submission
from airflow_hpc.backends.saga.dialect import BAD_REQUEST, LAUNCHER, LAUNCHER_TEXT, Saga
from airflow_hpc.backends.saga.process import Calls, Message, run_calls
from airflow_hpc.backends.shell import markers
from airflow_hpc.backends.shell.backend import ShellBackend
from airflow_hpc.backends.shell.layout import attempt_folder, shell_path, write_command
from airflow_hpc.backends.shell.session import Channel, Shell
from airflow_hpc.backends.shell.submitting import envelope, login_script, prepare_command
from airflow_hpc.model.cluster import SAGA_PATH_RULE, Cluster, is_safe_for_saga
from airflow_hpc.model.errors import ClusterError, InputError
from airflow_hpc.model.evidence import Answer, Interruption, Phase, Receipt, Reply, Status
from airflow_hpc.model.rules.effects import Order, TellScheduler
from airflow_hpc.model.states import Action, Reason
from airflow_hpc.schedulers.dialect import Dialect

_PHASES = {
    "New": Phase.QUEUED,
    "Pending": Phase.QUEUED,
    "Running": Phase.RUNNING,
    "Suspended": Phase.SUSPENDED,
    "Done": Phase.ENDED,
    "Failed": Phase.ENDED,
    "Canceled": Phase.ENDED,
}
_MISSING_COMMAND = re.compile(r"Error finding|Couldn't find LSF tools|command not found")
# SAGA leaves files for every job and every shell, and removes none.
_TIDY = """cd {work_root}/.saga/adaptors/shell_job 2>/dev/null || exit 0
grep -lsE 'DONE|FAILED|CANCELED' ./*/state | while read -r state; do rm -rf "${{state%/state}}"; done
for script in monitor.*.sh; do
    shell=${{script#monitor.}}; shell=${{shell%.sh}}
    [ -p "fifo.$shell" ] && kill -0 "$shell" || rm -f "$script" "quit.$shell" "fifo.$shell" "bulk.$shell"
done
: >notifications"""


class SagaBackend(ShellBackend):
    dialect: Saga

    def __init__(self, cluster: Cluster, dialect: Dialect, shell: Shell) -> None:
        if not (find_spec("radical") and find_spec("radical.saga")):
            raise InputError("`scheduler: saga` needs radical.saga: pip install 'radical.saga~=1.103.0'.")
        super().__init__(cluster, dialect, shell)
        self._work_root: str | None = None

    async def ask_saga(self, overruled: Collection[str] = (), **wanted: Any) -> list[Message]:
        # SAGA's own deadline would pass before that of a node that hangs, so a node is found first.
        if self.cluster.fails_over or not self._work_root:
            self._work_root = await self._check_place()
        calls = Calls(self.cluster.saga_url or "", f"{self._work_root}/.saga/", **wanted)
        prologue = await self.prologue_for_submitting() if calls.submit else self.prologue
        if overruled:
            prologue += f"\nunset {' '.join(overruled)}"
        return await run_calls(calls, partial(self._open_session, prologue), self.cluster.command_timeout)

    async def _check_place(self) -> str:
        folder = shell_path(self.cluster.work_root)
        work_root = (await self.shell.run(f"cd {folder} && pwd", "reach work_root")).decode().removesuffix("\n")
        url = urlsplit(self.cluster.saga_url or "")
        host = None if self.cluster.fails_over else await self.shell.transport.host()
        if host and url.hostname != host.lower():
            raise InputError(f"saga_url names {url.hostname}, but the cluster's login goes to {host}. They must agree.")
        if not is_safe_for_saga(work_root):
            raise InputError(f"work_root is {work_root}, but {SAGA_PATH_RULE}")
        return work_root

    def _open_session(self, prologue: str, command: str) -> AbstractAsyncContextManager[Channel]:
        return self.shell.open(f"{{ :\n{prologue}\n}} </dev/null >&2\n{command}", login=bool(self.cluster.setup))

    async def observe(self, question: Question) -> Observation:
        # SAGA asks about one job at a time, and takes a dead server or a purged job for an answer.
        if self.dialect.native:
            return await super().observe(question)
        statuses = await (self._processes(question) if self.dialect.runs_processes else self._batch_jobs(question))
        tidy = _TIDY.format(work_root=shell_path(self.cluster.work_root))
        read, _ = await self.shell.run_each([markers.read_command(question.tokens, question.allocations), tidy])
        readings = markers.read_markers(read)
        for status in statuses:
            found = readings.markers.get(status.name.rpartition("-")[2])
            ended = found.exit if found else None
            # SAGA's word can spoil a success. It never makes one.
            if status.state in ("Failed", "Canceled") and ended and not ended.code:
                status.failure = Reason.SIGNAL if ended.interruption is Interruption.NONE else None
        return Observation(statuses, readings.markers, self._receipts(readings))

    async def _processes(self, question: Question) -> list[Status]:
        """SAGA knows no names for these, and after a reboot has them running for ever. So `ps` is asked first."""
        [reply] = await self.run(self.dialect.list_commands())
        live = {self.dialect.saga_id(status.batch_id): status for status in self.dialect.read_status(reply)}
        asked = [job_id for job_id in map(self.dialect.saga_id, question.batch_ids) if job_id in live]
        for answer in _complete(await self.ask_saga(look=asked)) if asked else ():
            if answer.get("state") == "Suspended":
                live[answer["seen"]].state, live[answer["seen"]].phase = answer["state"], Phase.SUSPENDED
        return list(live.values())

    async def _batch_jobs(self, question: Question) -> list[Status]:
        if not (question.batch_ids or question.names or question.list_all):
            return []
        answers = _complete(await self.ask_saga(look=question.batch_ids, list=True))
        for answer in answers:
            if answer.get("listed") and answer["unseen"] in question.batch_ids:
                raise ClusterError(f"SAGA lists job {answer['unseen']}, and cannot read it: {answer['error']}")
        seen = [answer for answer in answers if "seen" in answer]
        names = {} if all(answer["name"] for answer in seen) else await self._names_by_receipt(question)
        return [
            Status(job["seen"], name, job["state"], _PHASES.get(job["state"], Phase.UNKNOWN))
            for job in seen
            if (name := job["name"] or names.get(job["seen"]))
        ]

    async def _names_by_receipt(self, question: Question) -> dict[str, str]:
        """For an adaptor that forgets names: the id that it gave for a token, until that job's script has ended."""
        [reply] = await self.shell.run_each([markers.read_command(question.tokens, question.tokens)])
        readings = markers.read_markers(reply)
        ended = {token for token, found in readings.markers.items() if found.exit}
        receipts = self._receipts(readings).items()
        return {
            receipt.batch_id: f"hpc-{token}" for token, receipt in receipts if receipt.batch_id and token not in ended
        }

    async def try_submissions(self, submissions: Sequence[Submission]) -> dict[str, Receipt]:
        functions = login_script({one.directory for one in submissions}, await self.login(), self.dialect)
        _, *prepared = await self.shell.run_each([functions, *map(self._prepare_command, submissions)])
        receipts = {
            one.token: Receipt(Answer.UNWRITTEN, message=reply.message)
            for one, reply in zip(submissions, prepared, strict=True)
            if reply.exit_code
        }
        if ready := {one.token: one for one in submissions if one.token not in receipts}:
            replies = await self._submit(ready)
            # What was not tried is prepared again by a later round.
            await self.shell.run_each([_record(one, replies.get(token)) for token, one in ready.items()])
            receipts |= {token: self.dialect.read_receipt(reply) for token, reply in replies.items()}
        return receipts

    def _prepare_command(self, one: Submission) -> str:
        launcher = [write_command(LAUNCHER, LAUNCHER_TEXT)] if self.dialect.runs_processes else []
        return " &&\n".join([prepare_command(one, self.dialect), *launcher, "echo started >receipt"])

    async def _submit(self, submissions: Mapping[str, Submission]) -> dict[str, Reply]:
        """A reply for the first at least. The first failure ends the round."""
        dialect = self.dialect
        jobs = {
            key: dialect.description(envelope(one, dialect), one.variant.directives) for key, one in submissions.items()
        }
        overruled = {name for one in submissions.values() for name in one.variant.overruled}
        try:
            answers = await self.ask_saga(overruled, submit=jobs)
        except InputError as error:
            answers = [{"failed": str(error), "bad": True}]
        replies = {answer["submitted"]: _reply(answer) for answer in answers if "submitted" in answer}
        if "failed" in (last := answers[-1]):
            # If SAGA got to no job, the cause is the same for all of them.
            tried = [answer["trying"] for answer in answers if "trying" in answer] or list(submissions)
            replies = dict.fromkeys(tried, _reply(last | {"error": last["failed"]})) | replies
        return replies

    async def tell(self, orders: Sequence[Order], directories: Directories) -> dict[Order, str]:
        if self.dialect.runs_processes:
            # SAGA kills a process at once, so the wrapper first gets its chance to end it in good order.
            early = {o for o in orders if isinstance(o, TellScheduler) and o.action is Action.CANCEL and not o.force}
            orders = [order for order in orders if order not in early]
        return await super().tell(orders, directories)

    async def cancel_batch_jobs(self, batch_ids: Sequence[str], force: bool = False) -> str | None:
        answers = await self.ask_saga(cancel=[self.dialect.saga_id(batch_id) for batch_id in batch_ids])
        return next(filter(None, (answer.get("error") or answer.get("failed") for answer in answers)), None)


def _complete(answers: list[Message]) -> list[Message]:
    if "failed" in answers[-1]:
        raise ClusterError(explain(answers[-1]["failed"]))
    return answers


def explain(words: str) -> str:
    hint = " Set bin_dir, or a setup command that puts it on PATH, in clusters.yaml."
    return f"SAGA: {words}{hint if _MISSING_COMMAND.search(words) else ''}"


def _reply(answer: Message) -> Reply:
    if "error" not in answer:
        return Reply(0, f"{answer['id']}\n".encode())
    is_bad = answer.get("bad") or _MISSING_COMMAND.search(answer["error"])
    return Reply(BAD_REQUEST if is_bad else 1, b"", f"{explain(answer['error'])}\n".encode())


def _record(one: Submission, reply: Reply | None) -> str:
    folder = quote(attempt_folder(one.directory, one.token))
    if reply is None:
        return f"[ -e {folder}/claim ] || rm -r {folder}"
    out, err = write_command("receipt.out", reply.stdout.decode()), write_command("receipt.err", reply.stderr.decode())
    return f'cd {folder} && {out} && {err} && echo "{reply.exit_code} ." >>receipt'
