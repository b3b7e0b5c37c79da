"""What Torque's `qstat -f` records mean."""

import re

from airflow_hpc.model.evidence import Phase, Reply, Status
from airflow_hpc.model.states import Reason
from airflow_hpc.schedulers.pbs import qstat

_PHASES = {
    **dict.fromkeys("QTW", Phase.QUEUED),
    "H": Phase.HELD,
    "R": Phase.RUNNING,
    "S": Phase.SUSPENDED,
    "E": Phase.FINISHING,
    "C": Phase.ENDED,
}
# JOB_EXEC_* in Torque's pbs_job.h. The other negative ones are faults of the node.
_FAILURES = {
    **dict.fromkeys((-1, -2, -3, -8, -9, -13, -14), Reason.NEVER_STARTED),
    -10: Reason.OUT_OF_MEMORY,
    -11: Reason.WALLTIME,
    -12: Reason.WALLTIME,
}
# The hold with which Torque keeps an array's throttle.
_FOR_ITS_TURN = "l"
_DELETED = (qstat.SIGNALLED + 15, qstat.SIGNALLED + 9)
# A newline inside a value has a backslash before it.
_VARIABLES = re.compile(r"\n    Variable_List = .*(?:(?<=\\)\n.*)*")
_MEMBER = re.compile(r"\d+\[(\d+)\]")
_SLOTS = re.compile(r"[/,](\d{1,9})(?:-(\d{1,9}))?", re.ASCII)


def read_status(reply: Reply) -> list[Status]:
    return [_status(record) for record in qstat.read_records(reply, _without_variables)]


def _without_variables(text: str) -> str:
    return _VARIABLES.sub(lambda variables: qstat.submit_folder(variables[0]), text)


def _status(record: qstat.Record) -> Status:
    status = qstat.common_status(record, _PHASES, "exit_status")
    if member := _MEMBER.match(status.batch_id):
        status.name = status.name.removesuffix(f"-{member[1]}")
    if status.phase is Phase.HELD and record.attributes.get("Hold_Types") == _FOR_ITS_TURN:
        status.phase = Phase.QUEUED
    slots = _SLOTS.findall(record.attributes.get("exec_host", ""))
    status.cpus = sum(abs(int(last or first) - int(first)) + 1 for first, last in slots) or status.cpus
    status.started_at = record.time("start_time") if status.hosts else None
    if status.phase is Phase.ENDED:
        status.ended_at = record.time("comp_time")
        status.failure = _failure(status, record)
        status.script_exit = qstat.script_exit(status)
    return status


def _failure(status: Status, record: qstat.Record) -> Reason | None:
    code = status.exit_code
    if code is not None and code < 0:
        return _FAILURES.get(code, Reason.NODE_FAILURE)
    if not status.hosts:
        return Reason.NEVER_STARTED if "dependency" in (status.comment or "") else Reason.USER
    if code in _DELETED:
        # Moab and Maui enforce the walltime by deleting the job.
        return Reason.WALLTIME if record.ran_out_of_time else Reason.USER
    return None
