"""Reading the text of `qstat -f`, which PBS Pro and Torque lay out alike."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache

from airflow_hpc.model.errors import ClusterError
from airflow_hpc.model.evidence import Phase, Reply, Status
from airflow_hpc.model.units import parse_duration, parse_size

_HEADING = re.compile(r"\nJob Id: (\d+(?:\[\d*\])?(?:\.[\w.:@-]+)?) *(?=\n)", re.ASCII)
_ATTRIBUTE = re.compile(
    r"\n    (Job_Name|job_state|substate|[Ee]xit_status|queue|Account_Name|Hold_Types|comment|exec_host"
    r"|Output_Path|PBS_O_WORKDIR|init_work_dir"
    r"|stime|obittime|history_timestamp|start_time|comp_time"
    r"|resources_used\.(?:walltime|cput|mem|vmem)|Resource_List\.(?:walltime|ncpus)) = (.*)(?=\n)"
)
_SUBMIT_FOLDER = re.compile(r"(?:Variable_List = |(?<!\\),)PBS_O_WORKDIR=((?:\\.|[^,\n\\])*)")
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_DATE = re.compile(r"\w{3} (\w{3}) +(\d\d?) (\d\d):(\d\d):(\d\d) (\d{4})")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")

_UNKNOWN_JOB, _FINISHED_JOB = 153, 35
_COMPLAINT = re.compile(rb"^(?:qstat|qselect): .*", re.MULTILINE)
_ABOUT_A_JOB = re.compile(rb"Unknown Job Id|Job has finished")

SIGNALLED = 256
"""An exit status past this means that the job's top process, the login shell, died of a signal."""


@dataclass(frozen=True, slots=True)
class Record:
    batch_id: str
    attributes: dict[str, str]
    whole: bool
    """Its end was seen, so an attribute that it lacks is really absent."""
    garbled: bool
    """An attribute came twice: two records have run together."""

    def integer(self, name: str) -> int | None:
        text = self.attributes.get(name, "").strip()
        return int(text) if _INTEGER.fullmatch(text) else None

    def time(self, name: str) -> float | None:
        return _epoch(self.attributes.get(name, ""))

    def seconds(self, name: str) -> int | None:
        return _seconds(self.attributes.get(name, ""))

    @property
    def ran_out_of_time(self) -> bool:
        used, limit = self.seconds("resources_used.walltime"), self.seconds("Resource_List.walltime")
        return used is not None and limit is not None and 0 < limit <= used


def read_records(reply: Reply, without_variables: Callable[[str], str]) -> Iterator[Record]:
    """`without_variables` removes each `Variable_List`, whose values can pose as attributes and as jobs."""
    _require_clean(reply)
    # Values wrap at any byte, even inside a character. Spaces stand for the tab in text that was pasted.
    joined = reply.stdout.replace(b"\r\n", b"\n").replace(b"\n\t", b"").replace(b"\n" + b" " * 8, b"")
    joined = joined.replace(b"\0", b"?")  # No database column takes a NUL.
    noise, *parts = _HEADING.split(without_variables("\n" + joined.decode("utf-8-sig", errors="replace")))
    if noise.strip() and not parts:
        raise ClusterError(f"qstat printed something other than job records: {noise.strip()[:200]!r}")
    # A retried command repeats itself, and the later word counts.
    for batch_id, body in dict(zip(parts[::2], parts[1::2], strict=True)).items():
        pairs = _ATTRIBUTE.findall(body)
        if len(dict(pairs)) < len(pairs) and (end := body.find("\n\n")) > 0:
            # The next record has lost its heading.
            pairs = _ATTRIBUTE.findall(body[: end + 1])
        attributes = dict(reversed(pairs))
        whole = body is not parts[-1] or "\n\n" in body
        yield Record(batch_id, attributes, whole, garbled=len(attributes) < len(pairs))


def _require_clean(reply: Reply) -> None:
    # The exit status is that of the last complaint only, and is 0 for some.
    complaints = _COMPLAINT.findall(reply.stderr)
    answered = reply.exit_code == 0 or (reply.exit_code in (_UNKNOWN_JOB, _FINISHED_JOB) and complaints)
    if not answered or not all(_ABOUT_A_JOB.search(complaint) for complaint in complaints):
        raise ClusterError(f"The scheduler gave no status: {reply.message}")


def common_status(record: Record, phases: Mapping[str, Phase], exit_attribute: str) -> Status:
    """What both dialects say in the same way."""
    attribute = record.attributes.get
    state = attribute("job_state", "").strip()
    exit_code = record.integer(exit_attribute)
    phase = phases.get(state, Phase.UNKNOWN)
    exit_is_unclear = exit_code is None and (exit_attribute in record.attributes or not record.whole)
    if record.garbled or (phase is Phase.ENDED and exit_is_unclear):
        phase = Phase.UNKNOWN
    places = attribute("exec_host", "").split("+")
    return Status(
        batch_id=record.batch_id,
        name=attribute("Job_Name", ""),
        state=state,
        phase=phase,
        folders=_folders(record),
        exit_code=None if record.garbled else exit_code,
        held_by_user=phase is Phase.HELD and "u" in attribute("Hold_Types", ""),
        comment=attribute("comment"),
        queue=attribute("queue"),
        account=attribute("Account_Name"),
        hosts=tuple(dict.fromkeys(place.partition("/")[0] for place in places if place)),
        cpus=record.integer("Resource_List.ncpus"),
        walltime_s=record.seconds("resources_used.walltime"),
        cpu_s=record.seconds("resources_used.cput"),
        memory_bytes=_bytes(attribute("resources_used.mem", "")),
        virtual_memory_bytes=_bytes(attribute("resources_used.vmem", "")),
    )


def submit_folder(variables: str) -> str:
    """The one thing that is kept of a `Variable_List`, as an attribute of its own."""
    found = _SUBMIT_FOLDER.search(variables)
    return f"\n    PBS_O_WORKDIR = {found[1]}" if found else ""


def _folders(record: Record) -> tuple[str, ...]:
    """A site may hide the variables, and a script may move its log, so each is enough."""
    attribute = record.attributes.get
    log_folder = attribute("Output_Path", "").partition(":")[2].rpartition("/")[0]
    return tuple(dict.fromkeys(filter(None, [attribute("PBS_O_WORKDIR"), attribute("init_work_dir"), log_folder])))


def script_exit(status: Status) -> int | None:
    """A job that never reached a node can have an exit status all the same, which is not its script's."""
    if status.exit_code is None or status.exit_code < 0 or not status.hosts:
        return None
    return status.exit_code - SIGNALLED + 128 if status.exit_code >= SIGNALLED else status.exit_code


@lru_cache(maxsize=4096)
def _seconds(text: str) -> int | None:
    with suppress(ValueError):
        return int(parse_duration(text))
    return None


@lru_cache(maxsize=4096)
def _bytes(text: str) -> int | None:
    with suppress(ValueError):
        return parse_size(text)
    return None


@lru_cache(maxsize=4096)
def _epoch(text: str) -> float | None:
    if _INTEGER.fullmatch(text):
        return float(text) if 0 < int(text) < 2**33 else None
    if date := _DATE.fullmatch(text):
        day, hour, minute, second, year = map(int, date.groups()[1:])
        with suppress(ValueError):
            month = _MONTHS.index(date[1]) + 1
            return datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp()
    return None
