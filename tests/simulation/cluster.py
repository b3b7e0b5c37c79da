"""A scheduler, its file system and our wrapper, in memory. It knows what really happened."""

from dataclasses import dataclass, field

from airflow_hpc.model.board import EVERY_WORKER
from airflow_hpc.model.evidence import Claim, Exit, Heartbeat, Interruption, Markers, Phase, Status
from airflow_hpc.model.states import Action, Reason
from airflow_hpc.model.tokens import restart_token

TICK_S = 2
LANES = 2


@dataclass
class Payload:
    directory: str
    token: str
    ticks_left: int
    code: int
    beats: int = 0
    paused: bool = False


@dataclass
class BatchJob:
    id: str
    name: str
    directory: str
    allocation: str
    token: str
    is_worker: bool
    phase: Phase = Phase.QUEUED
    failure: Reason | None = None
    script_exit: int | None = None
    held_by_user: bool = False
    frozen_until: float = 0
    unschedulable: bool = False
    wedged: bool = False
    """It stays in the scheduler after its script has ended."""
    unaccounted: bool = False
    """A fault has hidden it from us, or made it behind our back."""
    own: Payload | None = None
    busy_at: float = 0
    packed: list[Payload] = field(default_factory=list)

    @property
    def payloads(self):
        return [*self.packed, self.own] if self.own else []

    def status(self):
        figures = {"script_exit": self.script_exit, "failure": self.failure, "held_by_user": self.held_by_user}
        return Status(self.id, self.name, self.phase, self.phase, **figures)


class Cluster:
    def __init__(self, random, chance, now):
        self._random, self._chance, self._now = random, chance, now
        self.batch_jobs, self.foreign, self.on_the_way = {}, {}, []
        self.directories, self.folders, self.receipts, self.orders = set(), {}, {}, {}
        self.boards, self.of_checkpoints = {}, set()
        self.started, self.exited_well = {}, set()
        self.down_until, self._last_id = 0, 0

    @property
    def live(self):
        return [job for job in self.batch_jobs.values() if job.phase is not Phase.ENDED]

    def accept(self, name, directory, allocation, members, is_worker, unaccounted=False):
        """`members` are tokens, by their index in the array or by `None`."""
        self._last_id += 1
        for slot, token in members.items():
            batch_id = f"{self._last_id}" if slot is None else f"{self._last_id}_{slot}"
            job = self.batch_jobs[batch_id] = BatchJob(batch_id, name, directory, allocation, token, is_worker)
            job.unaccounted, job.unschedulable = unaccounted, self._chance("unschedulable")
        return str(self._last_id)

    def command(self, action, batch_id):
        job = self.batch_jobs.get(batch_id)
        if job is None or job.phase is Phase.ENDED or self._chance("ignored command"):
            return
        if action is Action.CANCEL:
            self._stop(job, gently=job.frozen_until <= self._now())
            job.phase, job.failure = Phase.ENDED, Reason.USER
        for asked, before, after in (
            (Action.HOLD, Phase.QUEUED, Phase.HELD),
            (Action.RELEASE, Phase.HELD, Phase.QUEUED),
            (Action.SUSPEND, Phase.RUNNING, Phase.SUSPENDED),
            (Action.RESUME, Phase.SUSPENDED, Phase.RUNNING),
        ):
            if (action, job.phase) == (asked, before):
                job.phase, job.held_by_user = after, after is Phase.HELD

    def tick(self):
        if self._chance("outage"):
            self.down_until = self._now() + self._random.choice([5, 30, 150])
        due = [arrive for at, arrive in self.on_the_way if at <= self._now()]
        self.on_the_way = [(at, arrive) for at, arrive in self.on_the_way if at > self._now()]
        for arrive in due:
            arrive()
        for job in list(self.batch_jobs.values()):
            if job.phase is Phase.QUEUED and not job.unschedulable and self._random.random() < 0.3:
                self._start(job)
            elif job.phase is Phase.RUNNING and not self._suffers(job) and job.frozen_until <= self._now():
                self._work(job)
            elif job.phase is Phase.FINISHING and not job.wedged:
                job.phase = Phase.ENDED
            elif job.phase is Phase.ENDED and self._chance("forgotten end"):
                job.phase, job.failure, job.script_exit = Phase.QUEUED, None, None
                job.frozen_until, job.unaccounted = 0, True
            elif job.phase is Phase.ENDED and self._random.random() < 0.2:
                del self.batch_jobs[job.id]
                if self._chance("recycled id"):
                    phase = self._random.choice([Phase.RUNNING, Phase.ENDED])
                    self.foreign[job.id] = Status(job.id, "other-abcdefghij", phase, phase, script_exit=0)

    def _suffers(self, job):
        if self._chance("hang"):
            job.frozen_until = self._now() + self._random.choice([40, 10**9])
        elif self._chance("requeue"):
            self._stop(job, gently=self._random.random() < 0.5)
            job.phase, job.frozen_until = Phase.QUEUED, 0
        elif self._chance("killed"):
            # A scheduler may also end a job without a word, or with exit status 0.
            job.failure = self._random.choice([Reason.WALLTIME, Reason.NODE_FAILURE, None])
            self._stop(job, gently=bool(job.failure) and self._random.random() < 0.5)
            job.phase, job.script_exit = Phase.ENDED, self._random.choice([0, 137, None])
        return job.phase is not Phase.RUNNING

    def _stop(self, job, gently):
        for payload in job.payloads if gently else ():
            # Some payloads catch the signal and exit 0.
            self._exit(payload, self._random.choice([0, 143]), Interruption.SIGNAL)
        job.own, job.packed = None, []

    def _start(self, job):
        token = job.token
        job.phase, job.script_exit = Phase.ENDED, 75
        while job.directory in self.directories and job.own is None:
            markers = self.folders.setdefault(token, Markers())
            if markers.claim is None:
                job.own, job.phase, job.script_exit = self._claim(job, token), Phase.RUNNING, None
            elif markers.claim.batch_id == job.id:
                markers.restarted, token = True, restart_token(token)
            else:
                return

    def _claim(self, job, token, directory=None):
        self.folders[token].claim = Claim(False, job.id, job.allocation, self._now(), "node")
        self.started[token] = directory = directory or job.directory
        code = 3 if self._chance("bad exit") else 0
        if token[:10] in self.of_checkpoints and not code:
            code = self._random.choice([0, 85, 85])
        return Payload(directory, token, self._random.choice([1, 3, 10]), code)

    def _work(self, job):
        job.packed = [payload for payload in job.packed if self._goes_on(payload)]
        if job.is_worker:
            job.own.ticks_left, job.own.code = 2 if self._follow_board(job) else 1, 0
        if not self._goes_on(job.own):
            job.phase, job.script_exit, job.own = Phase.FINISHING, job.own.code, None
            job.wedged = self._chance("wedged")

    def _follow_board(self, worker):
        """Returns whether it stays."""
        if worker.directory not in self.directories or worker.directory not in self.boards:
            return bool(worker.packed)
        (board, posted_at), now = self.boards[worker.directory], self._now()
        if worker.allocation in board.drain:
            return bool(worker.packed)
        offered = [(q.directory, job.token) for q in board.queues if q.directory in self.directories for job in q.jobs]
        free = [(directory, token) for directory, token in offered if self.folders[token].claim is None]
        worker.packed += [
            self._claim(worker, token, directory) for directory, token in free[: LANES - len(worker.packed)]
        ]
        if worker.packed:
            worker.busy_at = now
        is_wanted = {worker.allocation, EVERY_WORKER} & {*board.keep} or now - worker.busy_at < board.idle_timeout
        return bool(worker.packed) or (is_wanted and now - posted_at < board.abandoned_after)

    def _goes_on(self, payload):
        order = self.orders.get(payload.token)
        payload.paused = order is Action.SUSPEND
        payload.ticks_left -= not payload.paused
        if order is Action.CANCEL:
            self._exit(payload, 143, Interruption.CANCEL)
        elif payload.ticks_left <= 0:
            self._exit(payload, payload.code, Interruption.NONE)
        else:
            payload.beats += 1
            beat = Heartbeat(payload.beats, payload.beats * TICK_S, payload.beats, payload.paused)
            self.folders[payload.token].heartbeat = beat
            return True
        return False

    def _exit(self, payload, code, interruption):
        self.folders[payload.token].exit = Exit(code, interruption, self._now())
        if (code, interruption) == (0, Interruption.NONE):
            self.exited_well.add(payload.token)
