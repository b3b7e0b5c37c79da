"""The backend that runs a dialect's commands through a shell on the cluster."""

import time
from asyncio import to_thread
from collections import defaultdict
from collections.abc import Iterable, Sequence
from shlex import quote

from airflow_hpc.backends.base import Directories, Lines, Observation, Question, Submission, Tokens, by_directory
from airflow_hpc.backends.files import Circumstances
from airflow_hpc.backends.shell import circumstances, markers
from airflow_hpc.backends.shell.boards import post_commands
from airflow_hpc.backends.shell.files import ShellFiles
from airflow_hpc.backends.shell.layout import attempt_folder, shell_path
from airflow_hpc.backends.shell.login import Login, read_login
from airflow_hpc.backends.shell.refusals import Refusals
from airflow_hpc.backends.shell.session import Shell
from airflow_hpc.backends.shell.submitting import login_script, offer_script, submit_script
from airflow_hpc.model.board import Board
from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.errors import ClusterError
from airflow_hpc.model.evidence import Answer, History, Markers, Phase, Receipt, Reply, Status
from airflow_hpc.model.job import Tracked
from airflow_hpc.model.rules.effects import Order, TellScheduler, TellWrapper
from airflow_hpc.model.shape import FreeNode
from airflow_hpc.model.states import Action
from airflow_hpc.schedulers.base import HistoryError
from airflow_hpc.schedulers.dialect import Dialect
from airflow_hpc.schedulers.pbs import vsub

_NOT_FOUND = 127
_SUBMISSIONS_PER_ROUND_TRIP = 250
_LOGIN_KEPT_S = 600


class ShellBackend(ShellFiles):
    def __init__(self, cluster: Cluster, dialect: Dialect, shell: Shell) -> None:
        super().__init__(cluster, dialect, shell)
        self._login, self._login_until, self._refusals = Login(), 0.0, Refusals()
        self._login_node: str | None = None
        self._queues: set[str | None] = set()

    @property
    def prologue(self) -> str:
        """Shell lines that bring the scheduler's commands within reach."""
        cluster = self.cluster
        on_path = f'PATH={shell_path(cluster.bin_dir)}:"$PATH"; export PATH' if cluster.bin_dir else ""
        return "\n".join([cluster.setup or "", on_path, self.dialect.prologue])

    async def login(self) -> Login:
        """Read anew now and then, since a login can take seconds. Some of what it sets holds on its own node alone."""
        if time.monotonic() >= self._login_until or self._login_node != self.shell.node:
            here, is_local = self.cluster.is_this_machine, self.dialect.runs_processes
            login = await read_login(self.shell, own_wins=here, own_path_first=is_local)
            # These choose a server, and a job must be submitted where the polls look for it.
            self._login = login.without(self.dialect.signs.variables if self.dialect.signs else ())
            self._login_until, self._login_node = time.monotonic() + _LOGIN_KEPT_S, self.shell.node
        return self._login

    async def prologue_for_submitting(self) -> str:
        """As if the command were typed after a login. The cluster's own keys come last, and so have the last word."""
        after_login = f"{(await self.login()).as_commands()}\n{self.prologue}"
        if self.cluster.setup:
            return after_login
        # Commands that only a login finds would submit a job, which no poll could then follow.
        is_in_reach = f"command -v {self.dialect.version_command.split()[0]} >/dev/null"
        return f"{self.prologue}\nif {is_in_reach}; then\n{after_login}\nfi"

    async def run(self, commands: Sequence[str], prologue: str | None = None) -> list[Reply]:
        return await self.shell.run_each(commands, prologue or self.prologue, login=bool(self.cluster.setup))

    async def run_logged_in(self, commands: Sequence[str]) -> list[Reply]:
        return await self.run(commands, f"{(await self.login()).as_commands()}\n{self.prologue}")

    async def live_jobs(self, queues: Iterable[str | None] = ()) -> list[Status]:
        commands = self._list_commands(queues)
        listed = await to_thread(self._read_statuses, await self.run(commands)) if commands else []
        return [status for status in listed if status.phase is not Phase.ENDED]

    def _list_commands(self, queues: Iterable[str | None]) -> list[str]:
        return [] if self.dialect.runs_processes else self.dialect.on_servers(self.dialect.list_commands(), queues)

    def _addressed(self, batch_ids: Sequence[str]) -> list[str]:
        """A job is observed before it is controlled, so its queue is known by then."""
        return self.dialect.addressed(batch_ids, self._queues)

    def _read_statuses(self, replies: Iterable[Reply]) -> list[Status]:
        return [status for reply in replies for status in self.dialect.read_status(_found(reply))]

    async def observe(self, question: Question) -> Observation:
        """The status first, then the markers: a job that has vanished has written its exit marker by then."""
        dialect, key = self.dialect, self.dialect.id_key
        self._queues.update(question.queues)
        commands = dialect.status_commands(self._addressed(question.batch_ids)) if question.batch_ids else []
        searches = dialect.find_commands(question.names) if question.names else []
        searches += dialect.list_commands() if question.list_all else []
        read_command = markers.read_command(question.tokens, question.allocations)
        *replies, last = await self.run(
            [*dict.fromkeys(commands + dialect.on_servers(searches, question.queues)), read_command]
        )
        # Reading ten thousand records would hold up every other trigger in the loop.
        statuses = await to_thread(lambda: {key(s.batch_id): s for s in self._read_statuses(replies)})
        readings = await to_thread(markers.read_markers, last)
        observation = Observation([], readings.markers, self._receipts(readings))
        found = [(batch_id, statuses.get(key(batch_id))) for batch_id in question.batch_ids]
        missing = [batch_id for batch_id, status in found if status is None]
        ended = [batch_id for batch_id, status in found if status and status.phase is Phase.ENDED]
        if missing or ended:
            listing = self._list_commands(question.queues) if question.tokens else []
            commands = [*listing, *dialect.history_commands(missing, ended)]
            replies = await self.run(commands) if commands else []
            observation.live = await to_thread(self._read_statuses, replies[: len(listing)])
            observation.histories = self._add_history(replies[len(listing) :], missing, ended, statuses)
        observation.statuses = list(statuses.values())
        return observation

    def _add_history(
        self, replies: Sequence[Reply], missing: Sequence[str], ended: Sequence[str], statuses: dict[str, Status]
    ) -> dict[str, History]:
        try:
            histories = [self.dialect.read_history(reply) for reply in replies]
        except HistoryError:
            return dict.fromkeys([*missing, *ended], History.SILENT)
        recorded, key = set(), self.dialect.id_key
        for status in (status for history in histories for status in history or ()):
            known = statuses.get(key(status.batch_id), status)
            # The history may also hold an earlier job of the same id.
            is_same = known.folders == status.folders if known.folders else known.name == status.name
            if status.phase is Phase.ENDED and is_same:
                status.failure, status.requeues = known.failure or status.failure, known.requeues
                status.preempted |= known.preempted
                statuses[key(status.batch_id)] = status
                recorded.add(key(status.batch_id))
        is_kept = self.dialect.history_lags and any(history is not None for history in histories)
        awaited = [*ended, *missing] if self.dialect.forgets_at_once else ended
        return {batch_id: History.BEHIND for batch_id in awaited if is_kept and key(batch_id) not in recorded}

    def _receipts(self, readings: markers.Readings) -> dict[str, Receipt]:
        return {token: self._receipt(reply) for token, reply in readings.receipts.items()}

    def _receipt(self, reply: Reply | None) -> Receipt:
        if reply is None:
            return Receipt(Answer.PENDING)
        if _is_not_found(reply):
            return Receipt(Answer.REJECTED, message=_not_found_message(reply))
        return self.dialect.read_receipt(reply)

    async def submit(self, submissions: Sequence[Submission]) -> dict[str, Receipt]:
        receipts: dict[str, Receipt] = {}
        blocked = set()
        while untried := [one for one in submissions if one.token not in receipts and one.job_set.id not in blocked]:
            tried = await self.try_submissions(untried[:_SUBMISSIONS_PER_ROUND_TRIP])
            tried = await self._refusals.judge(self, untried, tried)
            receipts |= tried
            for one in untried:
                answer = tried[one.token].answer if one.token in tried else None
                if answer in (Answer.BUSY, Answer.UNWRITTEN):
                    blocked.add(one.job_set.id)
                elif answer is Answer.DOWN:
                    return receipts
        return receipts

    async def try_submissions(self, submissions: Sequence[Submission]) -> dict[str, Receipt]:
        """Tries the first at least."""
        command = vsub.adapted(self.cluster.submit_command or self.dialect.submit_command)
        script = submit_script(submissions, self.dialect, command)
        directories = {one.job_set.id: one.directory for one in submissions}
        allocations = by_directory(((one.job_set.id, one.token) for one in submissions), directories)
        functions = login_script(directories.values(), await self.login(), self.dialect)
        commands = [functions, script, markers.read_command({}, allocations)]
        _, submitted, read = await self.run(commands, await self.prologue_for_submitting())
        receipts = self._receipts(markers.read_markers(read))
        if submitted.exit_code or not receipts:
            stopped_at = next((one for one in submissions if one.token not in receipts), submissions[-1])
            problem = Reply(submitted.exit_code, b"", submitted.stderr).message
            receipts.setdefault(stopped_at.token, Receipt(Answer.UNWRITTEN, message=problem))
        return receipts

    async def offer(self, directory: str, jobs: Sequence[Tracked]) -> None:
        functions = login_script([directory], await self.login(), self.dialect)
        script = f"({functions})\n{offer_script(directory, jobs)}"
        await self.shell.run(script, "queue the packed jobs (is the disk of work_root full?)")

    async def post(self, board: Board) -> dict[str, str]:
        commands = post_commands(board)
        replies = await self.shell.run_each(list(commands.values())) if commands else []
        return {directory: r.message for directory, r in zip(commands, replies, strict=True) if r.exit_code}

    async def stays_connected(self) -> bool:
        return await self.shell.stays_connected()

    async def glance(self, running: Tokens, lines: Lines) -> dict[str, Markers]:
        [reply] = await self.shell.run_each([markers.glance_command(running, lines)])
        return (await to_thread(markers.read_markers, reply)).markers

    async def read_circumstances(
        self, directory: str, tokens: Sequence[str]
    ) -> tuple[str | None, dict[str, Circumstances]]:
        ask = f"{self.dialect.release_command or 'true'} 2>&1"
        version, found = await self.run([ask, circumstances.read_command(directory, tokens)])
        is_told = not version.exit_code and version.stdout.strip()
        return version.message[:200] if is_told else None, await to_thread(
            circumstances.read_circumstances, found, tokens
        )

    async def free_nodes(self, queue: str | None) -> list[FreeNode]:
        commands = self.dialect.free_commands(queue)
        replies = await self.run(commands) if commands else []
        return [node for reply in replies for node in self.dialect.read_free(_found(reply), queue)]

    async def fence(self, tokens: Tokens) -> dict[str, Markers]:
        [reply] = await self.shell.run_each([markers.fence_command(tokens)])
        return markers.read_markers(reply).markers

    async def cancel_batch_jobs(self, batch_ids: Sequence[str], force: bool = False) -> str | None:
        replies = await self.run(self.dialect.control_commands(Action.CANCEL, self._addressed(batch_ids), force))
        return next((reply.message for reply in replies if reply.exit_code), None)

    async def tell(self, orders: Sequence[Order], directories: Directories) -> dict[Order, str]:
        cancels = [order for order in orders if order.action is Action.CANCEL]
        if to_wrappers := [_write_order(order, directories) for order in cancels if isinstance(order, TellWrapper)]:
            await self.shell.run_each(["\n".join(to_wrappers)])
        by_force = defaultdict(list)
        for order in cancels:
            if isinstance(order, TellScheduler):
                by_force[order.force].append(order)
        complaints: dict[Order, str] = {}
        for force, alike in by_force.items():
            if complaint := await self.cancel_batch_jobs([order.batch_id for order in alike], force):
                complaints |= dict.fromkeys(alike, complaint)
        return complaints | await self._tell_each([o for o in orders if o.action is not Action.CANCEL], directories)

    async def _tell_each(self, orders: Sequence[Order], directories: Directories) -> dict[Order, str]:
        """One command each, so that a refusal is known by its job."""
        commands: dict[Order, str] = {}
        refusals: dict[Order, str] = {}
        for order in orders:
            if isinstance(order, TellWrapper):
                commands[order] = _write_order(order, directories)
            elif own := self.dialect.control_commands(order.action, self._addressed([order.batch_id]), False):
                commands[order] = "\n".join(own)
            else:
                refusals[order] = f"{self.cluster.scheduler} cannot {order.action} a job once it is submitted"
        replies = zip(commands, await self.run(list(commands.values())) if commands else [], strict=True)
        return refusals | {order: reply.message for order, reply in replies if reply.exit_code}


def _write_order(order: TellWrapper, directories: Directories) -> str:
    return f"echo {order.action} >{quote(attempt_folder(directories[order.set_id], order.token))}/control"


def _is_not_found(reply: Reply) -> bool:
    return reply.exit_code == _NOT_FOUND and b"not found" in reply.stderr


def _not_found_message(reply: Reply) -> str:
    return f"{reply.message}. Set bin_dir, or a setup command that puts it on PATH, in clusters.yaml."


def _found(reply: Reply) -> Reply:
    if _is_not_found(reply):
        raise ClusterError(_not_found_message(reply))
    return reply
