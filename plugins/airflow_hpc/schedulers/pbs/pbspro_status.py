"""What PBS Pro's `qstat -f` records mean."""

import re

from airflow_hpc.model.evidence import Phase, Reply, Status
from airflow_hpc.model.states import Reason
from airflow_hpc.schedulers.pbs import qstat

_PHASES = {
    **dict.fromkeys("QTW", Phase.QUEUED),
    "H": Phase.HELD,
    **dict.fromkeys("RB", Phase.RUNNING),
    **dict.fromkeys("SU", Phase.SUSPENDED),
    "E": Phase.FINISHING,
    **dict.fromkeys("FX", Phase.ENDED),
    # Moved to another server: this one cannot say how the job is doing.
    "M": Phase.UNKNOWN,
}
_TERMINATED, _FINISHED = 91, 92
# JOB_EXEC_* in OpenPBS's job.h. A kill for a limit says more than the substate does. Any other code
# stays on a job that is requeued, and so says nothing about one that was deleted.
_KILLS = {
    -24: Reason.SIGNAL,
    -25: Reason.SIGNAL,
    -26: Reason.OUT_OF_MEMORY,
    -27: Reason.OUT_OF_MEMORY,
    -28: Reason.WALLTIME,
    -29: Reason.WALLTIME,
}
_FAILED_STARTS = frozenset({-1, -2, -3, -10, -13, -16, -17, -21, -22, -23})
_DELETED_BY_HOOK = -19
_VARIABLES = "\n    Variable_List = "
_LAST_VARIABLE = re.compile(r",(?<!\\,)PBS_O_(?:HOST|QUEUE)=.*")


def read_status(reply: Reply) -> list[Status]:
    return [_status(record) for record in qstat.read_records(reply, _without_variables)]


def _without_variables(text: str) -> str:
    """Newlines in values come as they are. But commas are escaped, and PBS adds PBS_O_HOST and PBS_O_QUEUE last.

    They come in either order, and the first seems escaped if the value before it ends in a backslash.
    """
    kept, position = [], 0
    while (start := text.find(_VARIABLES, position)) >= 0:
        kept.append(text[position:start])
        if not (last := _LAST_VARIABLE.search(text, start)):
            return "".join(kept) + (text[start:] if text.endswith("\n\n") else "\n")
        position = last.end()
        kept.append(qstat.submit_folder(text[start:position]))
    return "".join(kept) + text[position:]


def _status(record: qstat.Record) -> Status:
    status = qstat.common_status(record, _PHASES, "Exit_status")
    substate = record.integer("substate")
    status.started_at = record.time("stime") if status.hosts else None
    if "[" in status.batch_id and "[]" not in status.batch_id and not status.hosts:
        return _from_parent(status, record)
    if status.state == "M" and substate == _FINISHED and not record.garbled:
        status.phase = Phase.ENDED
    elif status.phase is Phase.ENDED:
        status.ended_at = record.time("obittime") or record.time("history_timestamp")
        status.failure = _failure(status, record, substate)
        contradicted = status.exit_code == 0 and substate not in (None, _FINISHED)
        status.script_exit = None if contradicted else qstat.script_exit(status)
    return status


def _from_parent(status: Status, record: qstat.Record) -> Status:
    """For a member that has not started, or that it has forgotten, PBS shows a copy of the array's record."""
    if status.phase is Phase.QUEUED and (holds := record.attributes.get("Hold_Types", "n")) != "n":
        status.phase, status.held_by_user = Phase.HELD, "u" in holds
    if (status.comment or "").startswith(("Subjob ", "Job Array ")):
        status.comment = None
    return status


def _failure(status: Status, record: qstat.Record, substate: int | None) -> Reason | None:
    code = status.exit_code
    if code is not None and code in _KILLS:
        return _KILLS[code]
    if substate == _TERMINATED:
        return Reason.USER
    if code is None:
        return None if status.hosts else Reason.NEVER_STARTED
    if code in _FAILED_STARTS:
        return Reason.NEVER_STARTED
    if code < 0:
        return Reason.SIGNAL if code == _DELETED_BY_HOOK else Reason.NODE_FAILURE
    # Older versions report the signal, and not the limit.
    return Reason.WALLTIME if code > qstat.SIGNALLED and record.ran_out_of_time else None
