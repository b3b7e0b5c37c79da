"""Reading what `squeue` and `sacct` say about jobs."""

import re
from contextlib import suppress
from functools import lru_cache
from itertools import islice, product

from airflow_hpc.model.errors import ClusterError
from airflow_hpc.model.evidence import Phase, Reply, Status
from airflow_hpc.model.states import Reason
from airflow_hpc.model.units import parse_duration, parse_size
from airflow_hpc.schedulers.base import HistoryError

# The id comes again after each free text, so that the halves of two lines cannot pass for one. The name comes last.
QUEUE_FORMAT = (
    "JobArrayID:|,State:|,exit_code:|,Partition:|,Account:|,NodeList:|,NumCPUs:|,StartTime:|,EndTime:|,"
    "TimeUsed:|,RestartCnt:r|,Reason:|,JobArrayID:|,WorkDir:|,JobArrayID:|,Name:"
)
# A job that a script has submitted may run elsewhere, and still use files of the script's directory.
LISTING_FORMAT = QUEUE_FORMAT.removesuffix("Name:") + "Command:|,STDOUT:|,STDERR:|,JobArrayID:f|,Name:"
HISTORY_FORMAT = (
    "JobID,State,ExitCode,Partition,Account,NodeList,AllocCPUS,Start,End,"
    "Elapsed,TotalCPU,MaxRSS,MaxVMSize,JobID,WorkDir,JobID,JobName"
)
# A step's line can overturn its job's success, so a reply counts only if it is whole.
HISTORY_END = "end-of-history"

_FIELD = r"([^|\n]*)\|"
_FOLDER = r"(?:((?:/.*?)?)\|\1\|)?"
_FILES = r"(?:(.*?)\|\1f\|)?"
_QUEUE_LINE = re.compile(
    rf"^(\d+(?:[_+]\d+)?)\|{_FIELD * 9}(?:(\d{{1,9}})r\|)?(.*?)\|\1\|{_FOLDER}{_FILES}(.*)\n", re.MULTILINE
)
_HISTORY_LINE = re.compile(rf"(\d[^|]*)\|{_FIELD * 12}\1\|{_FOLDER}(.*)")
# A name that ends as the line of a step does: the line break between two records is lost.
_RUN_TOGETHER = re.compile(r"\|\d+\.\w+\|")
_EXIT = re.compile(r"(\d{1,10})(?::(\d{1,3}))?")
_HOST_PATTERN = re.compile(r"(?:[^,\[\]]|\[[^\[\]]*\])+")
_RANGE = re.compile(r"(\d{1,9})(?:-(\d{1,9})(?::([1-9]\d{0,8}))?)?")
_MOST_NAMES = 100_000
_LAST_SIGNAL = 64
# Slurm's error 4021, "could not connect IO", read as if it were a wait status.
_LAUNCH_FAILURE_SIGNAL = 53

_FAILURES = {
    "CANCELLED": Reason.USER,
    "TIMEOUT": Reason.WALLTIME,
    "DEADLINE": Reason.WALLTIME,
    "OUT_OF_MEMORY": Reason.OUT_OF_MEMORY,
    "NODE_FAIL": Reason.NODE_FAILURE,
    "BOOT_FAIL": Reason.NODE_FAILURE,
    "PREEMPTED": Reason.NODE_FAILURE,
}
_PHASES = {
    state: phase
    for phase, states in [
        (Phase.QUEUED, ["PENDING", "CONFIGURING", "REQUEUED", "REQUEUE_FED", "EXPEDITING"]),
        (Phase.HELD, ["REQUEUE_HOLD", "RESV_DEL_HOLD", "SPECIAL_EXIT"]),
        (Phase.RUNNING, ["RUNNING", "RESIZING", "SIGNALING"]),
        (Phase.SUSPENDED, ["SUSPENDED", "STOPPED"]),
        (Phase.FINISHING, ["COMPLETING", "STAGE_OUT"]),
        # REVOKED: another cluster of a federation has taken the job, so only its markers can tell how it does.
        (Phase.ENDED, ["COMPLETED", "FAILED", "REVOKED", *_FAILURES]),
    ]
    for state in states
}
_UNKNOWN_ID = b"slurm_load_jobs error: Invalid job id specified"
_CANNOT_RUN = (126, 127)
_NO_ACCOUNTING = re.compile(rb"accounting storage is disabled|Access/permission denied", re.IGNORECASE)
_NOTHING = frozenset({"", "(null)", "None", "None assigned", "n/a"})


def read_queue(reply: Reply) -> list[Status]:
    # One unknown id is an error, though several are not. Each cluster in SLURM_CLUSTERS answers for itself.
    complaints = reply.stderr.replace(_UNKNOWN_ID, b"")
    is_unknown = reply.exit_code == 1 and complaints != reply.stderr and b"error" not in complaints
    if reply.exit_code != 0 and not is_unknown:
        raise ClusterError(f"squeue failed: {reply.message}")
    text = reply.stdout.decode(errors="replace")
    rows = _QUEUE_LINE.findall(text)
    # With SLURM_CLUSTERS set, a line names the cluster even where it has no jobs.
    if text and (not text.endswith("\n") or not (rows or re.fullmatch(r"(CLUSTER: \S+\s)*\s*", text))):
        raise ClusterError(f"squeue's reply is cut or unreadable: {reply.message}")
    if not rows and b"error" in complaints:
        raise ClusterError(f"squeue failed: {reply.message}")
    return _with_components_joined([_status(*row) for row in rows])


def read_history(reply: Reply) -> list[Status] | None:
    lines = reply.stdout.decode(errors="replace").split("\n")
    if reply.exit_code in _CANNOT_RUN or _NO_ACCOUNTING.search(reply.stderr):
        return None
    if reply.exit_code != 0 or lines[-2:] != [HISTORY_END, ""]:
        raise HistoryError(f"sacct gave no answer: {reply.message}")
    # A job's steps follow it. What is not the line of another job is taken for a step, readable or not.
    jobs: list[tuple[re.Match[str], list[re.Match[str] | None]]] = []
    for row in map(_HISTORY_LINE.fullmatch, lines[:-2]):
        if row and _RUN_TOGETHER.search(row[15]):
            row = None
        if row and "." not in row[1]:
            jobs.append((row, []))
        elif jobs:
            jobs[-1][1].append(row)
    return _with_components_joined([status for job, steps in jobs for status in _ended(job, steps)])


def _with_components_joined(statuses: list[Status]) -> list[Status]:
    """A heterogeneous job is `12+0`, `12+1` and so on. Its id is 12, and its script runs in the first."""
    leaders = {status.batch_id[:-2]: status for status in statuses if status.batch_id.endswith("+0")}
    for status in statuses if leaders else ():
        whole, _, offset = status.batch_id.partition("+")
        if (leader := leaders.get(whole)) and offset not in ("", "0"):
            leader.hosts += status.hosts
            leader.cpus = (leader.cpus or 0) + (status.cpus or 0) or None
            leader.cpu_s = (leader.cpu_s or 0) + (status.cpu_s or 0) or None
            leader.memory_bytes = max(leader.memory_bytes or 0, status.memory_bytes or 0) or None
            if status.failure in (Reason.OUT_OF_MEMORY, Reason.NODE_FAILURE, Reason.WALLTIME):
                leader.failure = leader.failure or status.failure
    for whole, leader in leaders.items():
        leader.batch_id = whole
    return [status for status in statuses if "+" not in status.batch_id]


def _ended(job: re.Match[str], rows: list[re.Match[str] | None]) -> list[Status]:
    steps = [row for row in rows if row and _state(row) in _PHASES]
    if len(steps) < len(rows) or _PHASES.get(_state(job)) is not Phase.ENDED:
        return []
    steps = [step for step in steps if step[1].startswith(f"{job[1]}.")]
    _, _, code, queue, account, nodes, cpus, start, end, used, cpu_time, _, _, folder, name = job.groups("")
    if end == "Unknown":  # While slurmdbd catches up after an outage, the final state comes before the steps do.
        return []
    statuses = []
    # Members of an array that never started share one record: `12_[3-9%2]`.
    for batch_id in _expand(re.sub(r"%\d+", "", job[1])):
        status = _status(
            batch_id, _state(job), code, queue, account, nodes, cpus, start, end, used, "", "", folder, "", name
        )
        if status.failure is None and any(_state(step) == "OUT_OF_MEMORY" for step in steps):
            status.failure = Reason.OUT_OF_MEMORY
        status.memory_bytes = max((_bytes(step[12]) for step in steps), default=0) or None
        status.virtual_memory_bytes = max((_bytes(step[13]) for step in steps), default=0) or None
        # A site that gathers no usage reports a plain zero.
        status.cpu_s = None if cpu_time == "00:00:00" else _seconds(cpu_time)
        statuses.append(status)
    return statuses


def _state(row: re.Match[str]) -> str:
    return row[2].partition(" by ")[0]


def _status(
    batch_id: str,
    state: str,
    code: str,
    queue: str,
    account: str,
    nodes: str,
    cpus: str,
    start: str,
    end: str,
    used: str,
    requeues: str,
    reason: str,
    folder: str,
    files: str,
    name: str,
) -> Status:
    status = Status(batch_id, name, state, _PHASES.get(state, Phase.UNKNOWN), (folder,) if folder else ())
    status.files = tuple(files.split("|")) if files else ()
    status.queue = queue or None
    status.account = None if account in _NOTHING else account
    status.cpus = _number(cpus) or None
    status.requeues = _number(requeues)
    status.comment = None if reason in _NOTHING else reason
    if status.phase in (Phase.QUEUED, Phase.HELD):
        # A reason can name nodes, so no word in the middle of it counts.
        if reason.startswith(("JobHeld", "JobHold")) or reason.endswith((" held", " held state")):
            status.phase = Phase.HELD
        status.held_by_user = reason == "JobHeldUser"
        return status
    # A job without nodes has a start time too: a forecast, or the moment it was cancelled.
    started = nodes not in _NOTHING
    if started:
        status.hosts, status.started_at, status.walltime_s = _expand(nodes), _epoch(start), _seconds(used)
    if status.phase is Phase.ENDED:
        status.ended_at = _epoch(end)
        _add_outcome(status, code, started)
    return status


def _add_outcome(status: Status, code: str, started: bool) -> None:
    status.failure, status.preempted = _FAILURES.get(status.state), status.state == "PREEMPTED"
    exit_status, signal = _exit_and_signal(code)
    if not started or signal == _LAUNCH_FAILURE_SIGNAL:
        if status.state in ("FAILED", "DEADLINE"):
            status.failure = Reason.NEVER_STARTED
    elif exit_status is not None and signal <= _LAST_SIGNAL:
        status.exit_code = 128 + signal if signal else exit_status
        # Slurm also shows 0 where it has no exit status, as for a job whose node died.
        if status.exit_code or status.state == "COMPLETED":
            status.script_exit = status.exit_code


def _exit_and_signal(code: str) -> tuple[int | None, int]:
    """From `3:0`, or from the raw wait status (768) that older versions of squeue print."""
    if not (parts := _EXIT.fullmatch(code)):
        return None, 0
    number = int(parts[1])
    exit_status, signal = (number, int(parts[2])) if parts[2] else (number >> 8, number & 0x7F)
    return (exit_status, signal) if exit_status < 256 else (None, 0)


def _number(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 19 else None


def _epoch(text: str) -> int | None:
    """A longer number is no date that could be shown."""
    return _number(text) if len(text) <= 10 else None


@lru_cache(maxsize=4096)
def _seconds(text: str) -> int | None:
    with suppress(ValueError):
        return round(parse_duration(text))
    return None


def _bytes(text: str) -> int:
    with suppress(ValueError):
        return parse_size(text) if text else 0
    return 0


@lru_cache(maxsize=1024)
def _expand(text: str) -> tuple[str, ...]:
    """`n[01-02,7],gpu1` is n01, n02, n7 and gpu1. Empty for a list that is broken or absurdly long."""
    patterns = _HOST_PATTERN.findall(text)
    names: list[str] = []
    if ",".join(patterns) != text:
        return ()
    for pattern in patterns:
        parts = re.split(r"[\[\]]", pattern)
        choices = [_numbers(part) if position % 2 else [part] for position, part in enumerate(parts)]
        names += map("".join, islice(product(*choices), _MOST_NAMES + 1))
        if len(names) > _MOST_NAMES or not all(choices):
            return ()
    return tuple(names)


def _numbers(ranges: str) -> list[str]:
    numbers: list[str] = []
    for part in map(_RANGE.fullmatch, ranges.split(",")):
        if not part:
            return []
        span = range(int(part[1]), int(part[2] or part[1]) + 1, int(part[3] or 1))
        if len(numbers) + len(span) > _MOST_NAMES:
            return []
        numbers += (str(number).zfill(len(part[1])) for number in span)
    return numbers
