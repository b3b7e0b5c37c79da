"""Torque."""

import re
import shlex
from collections.abc import Mapping, Sequence

from airflow_hpc.model.evidence import Phase, Receipt, Reply, Status
from airflow_hpc.model.resources import Resources
from airflow_hpc.model.states import Action, Reason
from airflow_hpc.schedulers import pbs_commands, pbs_directives, qstat
from airflow_hpc.schedulers.base import Envelope, Request, in_chunks
from airflow_hpc.schedulers.pbs_commands import ASK, CONTROLS, NAMES_PER_COMMAND, SHOW_SELECTED, over_ids
from airflow_hpc.schedulers.pbs_options import Option
from airflow_hpc.schedulers.pbs_resources import read_resources, write_size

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
_DELETED = (qstat.SIGNALLED + 15, qstat.SIGNALLED + 9)
# A newline inside a value has a backslash before it.
_VARIABLES = re.compile(r"\n    Variable_List = .*(?:(?<=\\)\n.*)*")
_MEMBER = re.compile(r"\d+\[(\d+)\]")
_SLOTS = re.compile(r"[/,](\d{1,9})(?:-(\d{1,9}))?", re.ASCII)
_MEMBERS_MADE_AT_ONCE = 300

# qstat tries a dead server anew for every id, so a long list is led by its first id alone.
# It has nine connections, and leaks one for each id that the server does not know. Once they have run
# out, it is asked again eight ids at a time.
_SHOW = (
    ASK
    + """\
show() {
  if [ $# -gt 50 ]; then
    ask qstat -t -f "$1" || [ $? = 153 ] || return 1
    shift
  fi
  { complaint=$(ask qstat -t -f "$@" 2>&1 >&4); code=$?; } 4>&1
  case $complaint in *"No free connections"*) [ $# -le 8 ] || { show_by_eights "$@"; return; } ;; esac
  [ -z "$complaint" ] || printf '%s\\n' "$complaint" >&2
  return "$code"
}
show_by_eights() {
  set -f
  printf '%s %s %s %s %s %s %s %s\\n' "$@" | while read -r eight; do
    ask qstat -t -f $eight </dev/null || [ $? = 153 ] || exit 1
  done
}
"""
)
# The members of an array NAME are called NAME-0, NAME-1 and so on, and qselect knows only whole names.
# So one member of each of the user's arrays is asked for its name.
_FIND = """\
find_named() {
  set -f
  mine=$(ask qselect -u "$(id -un)") || exit 1
  ids=
  for name; do
    ids="$ids $(ask qselect -u "$(id -un)" -N "$name")" || exit 1
  done
  for array in $(printf '%s\\n' "$mine" | awk -F '[' '/^[0-9]+\\[[0-9]/ && !seen[$1]++ { print $1 }'); do
    members=$(printf '%s\\n' "$mine" | grep "^$array\\\\[[0-9]")
    for member in $members; do
      record=$(ask qstat -f -1 "$member") && break
      [ $? = 153 ] || exit 1
    done
    called=$(printf '%s\\n' "$record" | sed -n '2s/^ *Job_Name = \\(.*\\)-[0-9]*$/\\1/p')
    for name; do
      [ "$name" != "$called" ] || ids="$ids $members"
    done
  done
}
"""


def _layout(wanted: Resources, written: Mapping[str, str]) -> list[Option]:
    options, nodes = [], wanted.nodes or 1
    if _GRAMMAR.layout_settings.isdisjoint(written):
        each = {"ppn": wanted.cpus or wanted.ranks, "gpus": wanted.gpus}
        properties = "".join(f":{name}={value}" for name, value in each.items() if value)
        if properties or wanted.nodes:
            options.append(Option.of("-l", f"nodes={nodes}{properties}"))
    else:
        nodes = read_resources(written).nodes or 1
    # `mem` is for the whole job, and cannot be mixed with `-L`.
    if wanted.memory and "-L" not in written:
        options.append(Option.of("-l", f"mem={write_size(wanted.memory * nodes)}"))
    if wanted.exclusive and "-n" not in written:
        options.append(Option.of("-n"))
    return options


_GRAMMAR = pbs_directives.Grammar(
    valued="aAbcCdDeFijJkKlLmMNopPqrStTuvwW",
    switches="EfhInVxXz",
    overridden={
        **pbs_directives.OVERRIDDEN,
        **dict.fromkeys(("-d", "-w"), "the job starts in its own directory, beside its inputs"),
    },
    refused={
        **pbs_directives.REFUSED,
        "-t": pbs_directives.OWN_ARRAY,
        "-F": "gives arguments that would not reach the script. Use params or env.",
    },
    layout_settings=frozenset({"nodes", "select", "procs", "ncpus", "size", "mppwidth", "-L"}),
    layout=_layout,
)


class Torque:
    prologue = "command -v qstat >/dev/null 2>&1 || PATH=$PATH:/usr/local/bin:/opt/torque/bin"
    submit_command = "qsub"
    submit_arguments = ""
    version_command = "qstat --version"
    name_length = 15
    id_expression = "${PBS_JOBID}"
    index_expression: str | None = "${PBS_ARRAYID}"
    enforces_walltime = True
    max_array_size = _MEMBERS_MADE_AT_ONCE
    """Older versions, and sites that set `idle_slot_limit`, refuse the `-i` that a larger array needs."""

    def request(
        self, script: str, source: str, resources: Resources, defaults: Resources, arguments: Sequence[str]
    ) -> Request:
        return pbs_directives.merge(_GRAMMAR, script, source, resources, defaults, arguments)

    def header(self, envelope: Envelope, directives: Sequence[str]) -> list[str]:
        # Relative to where qsub runs. Torque adds `-INDEX` for an array's members.
        ours = [["-N", envelope.name], ["-o", "batch.out"], ["-e", "batch.err"]]
        if envelope.array_size:
            ours.append(["-t", f"0-{envelope.array_size - 1}"])
            # Torque 6.1 makes later members as earlier ones start, and until then denies their ids.
            if envelope.array_size > _MEMBERS_MADE_AT_ONCE:
                ours.append(["-i", str(envelope.array_size)])
        return pbs_directives.header(ours, directives, envelope.rerunnable)

    def read_receipt(self, reply: Reply) -> Receipt:
        return pbs_commands.read_receipt(reply)

    def member_id(self, array_id: str, index: int) -> str:
        return pbs_commands.member_id(array_id, index)

    def status_commands(self, batch_ids: Sequence[str]) -> list[str]:
        return over_ids(_SHOW, "show", batch_ids)

    def find_commands(self, names: Sequence[str]) -> list[str]:
        return [
            f"{_SHOW}{SHOW_SELECTED}{_FIND}find_named {shlex.join(chunk)}\nshow_selected"
            for chunk in in_chunks(names, NAMES_PER_COMMAND)
        ]

    def list_commands(self) -> list[str]:
        # qselect does not take the letter S, so the live states cannot be named.
        select = 'ids=$(ask qselect -u "$(id -un)" -s .ne.C) || exit 1'
        return [f"{_SHOW}{SHOW_SELECTED}{select}\nshow_selected"]

    def read_status(self, reply: Reply) -> list[Status]:
        return [_status(record) for record in qstat.read_records(reply, _without_variables)]

    def history_commands(self, batch_ids: Sequence[str], ended_ids: Sequence[str]) -> list[str]:
        """Ended jobs stay in the status for `keep_completed` seconds, and are then gone."""
        return []

    def read_history(self, reply: Reply) -> list[Status]:
        return self.read_status(reply)

    def control_commands(self, action: Action, batch_ids: Sequence[str], force: bool) -> list[str]:
        if force and action is Action.CANCEL:
            # Only operators may purge a job.
            kill = 'kill_jobs() { ask qdel "$@"; code=$?; qsig -s SIGKILL "$@" 2>/dev/null; return $code; }\n'
            return over_ids(ASK + kill, "kill_jobs", batch_ids)
        return over_ids(ASK, f"ask {CONTROLS[action]}", batch_ids)


def _without_variables(text: str) -> str:
    return _VARIABLES.sub("", text)


def _status(record: qstat.Record) -> Status:
    status = qstat.common_status(record, _PHASES, "exit_status")
    if member := _MEMBER.match(status.batch_id):
        status.name = status.name.removesuffix(f"-{member[1]}")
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
