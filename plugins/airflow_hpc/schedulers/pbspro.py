"""PBS Professional and OpenPBS."""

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
from airflow_hpc.schedulers.pbs_resources import write_size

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
# JOB_EXEC_* in OpenPBS's job.h. These say more than the substate does.
_KILLS = {
    -14: Reason.NODE_FAILURE,
    -20: Reason.NODE_FAILURE,
    -24: Reason.SIGNAL,
    -25: Reason.SIGNAL,
    -26: Reason.OUT_OF_MEMORY,
    -27: Reason.OUT_OF_MEMORY,
    -28: Reason.WALLTIME,
    -29: Reason.WALLTIME,
}
_FAILED_STARTS = frozenset({-1, -2, -3, -10, -13, -16, -17, -21, -22, -23})
_DELETED_BY_HOOK = -19
_NO_HISTORY = "not configured to maintain job history"
_VARIABLES = "\n    Variable_List = "
_LAST_VARIABLE = re.compile(r",(?<!\\,)PBS_O_HOST=.*")

# -E asks for all ids over one connection, and -w keeps each value on its line. Before version 18, either is
# a usage error, which exits 2.
_SHOW = (
    ASK
    + """\
history=
show() {
  { complaint=$(ask qstat $history -E -w -f "$@" 2>&1 >&4); code=$?; } 4>&1
  case $code:$complaint in 2:*usage*) ask qstat $history -f "$@"; return ;; esac
  [ -z "$complaint" ] || printf '%s\\n' "$complaint" >&2
  return "$code"
}
"""
)
# With history off, -x selects nothing and exits 0.
_FIND = f"""\
history=-x ids=
find_named() {{
  for name; do
    found=$(ask qselect $history -T -u "$(id -un)" -N "$name" 2>&1); code=$?
    case $history:$found in -x:*"{_NO_HISTORY}"*) history=; find_named "$@"; return ;; esac
    case $code:$found in 0:*qselect:*|[!0]*) printf '%s\\n' "$found" >&2; exit 1 ;; esac
    ids="$ids $(printf '%s\\n' "$found" | grep '^[0-9][][0-9]*\\.[^ ]*$')"
  done
}}
"""


def _layout(wanted: Resources, written: Mapping[str, str]) -> list[Option]:
    options, place = [], ["excl"] if wanted.exclusive else []
    if _GRAMMAR.layout_settings.isdisjoint(written):
        # ngpus=0 is left out, since a site without GPUs does not know the resource.
        each = {
            "ncpus": wanted.cpus or wanted.ranks,
            "mpiprocs": wanted.ranks,
            "ngpus": wanted.gpus,
            "mem": wanted.memory and write_size(wanted.memory),
        }
        chunk = "".join(f":{name}={value}" for name, value in each.items() if value)
        if chunk or wanted.nodes or place:
            options.append(Option.of("-l", f"select={wanted.nodes or 1}{chunk}"))
        if (wanted.nodes or 1) > 1:
            place.insert(0, "scatter")
    elif "select" not in written:
        # PBS refuses `place` beside the older ways of asking.
        return []
    if place and "place" not in written:
        options.append(Option.of("-l", f"place={':'.join(place)}"))
    return options


_GRAMMAR = pbs_directives.Grammar(
    valued="aAcCejJklmMNopPqrRSuvW",
    switches="fGhIVXz",
    overridden=pbs_directives.OVERRIDDEN,
    refused={**pbs_directives.REFUSED, "-J": pbs_directives.OWN_ARRAY},
    layout_settings=frozenset(
        {"select", "nodes", "ncpus", "ngpus", "mem", "vmem", "mpiprocs", "ompthreads"}
        | {"host", "vnode", "arch", "mppwidth"}
    ),
    layout=_layout,
)


class PbsPro:
    # Only login shells have the commands on their PATH.
    prologue = """\
pbs_exec=$(sed -n 's/^PBS_EXEC=//p' "${PBS_CONF_FILE:-/etc/pbs.conf}" 2>/dev/null) || :
[ -z "$pbs_exec" ] || PATH=$PATH:$pbs_exec/bin"""
    submit_command = "qsub"
    submit_arguments = ""
    version_command = "qstat --version"
    name_length = 15
    id_expression = "${PBS_JOBID}"
    index_expression: str | None = "${PBS_ARRAY_INDEX}"
    enforces_walltime = True
    max_array_size = 10_000

    def request(
        self, script: str, source: str, resources: Resources, defaults: Resources, arguments: Sequence[str]
    ) -> Request:
        return pbs_directives.merge(_GRAMMAR, script, source, resources, defaults, arguments)

    def header(self, envelope: Envelope, directives: Sequence[str]) -> list[str]:
        # Relative to where qsub runs, so that no character of the directory's name can be misread.
        log = "batch.^array_index^" if envelope.array_size else "batch"
        ours = [["-N", envelope.name], ["-o", f"{log}.out"], ["-e", f"{log}.err"]]
        if envelope.array_size:
            ours.append(["-J", f"0-{envelope.array_size - 1}"])
        # PBS refuses an array that is not rerunnable.
        return pbs_directives.header(ours, directives, envelope.rerunnable or bool(envelope.array_size))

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
        return [f'{_SHOW}{SHOW_SELECTED}ids=$(ask qselect -T -u "$(id -un)") || exit 1\nshow_selected']

    def read_status(self, reply: Reply) -> list[Status]:
        return [_status(record) for record in qstat.read_records(reply, _without_variables)]

    def history_commands(self, batch_ids: Sequence[str], ended_ids: Sequence[str]) -> list[str]:
        return over_ids(_SHOW, "history=-x; show", batch_ids)

    def read_history(self, reply: Reply) -> list[Status]:
        return [] if _NO_HISTORY.encode() in reply.stderr else self.read_status(reply)

    def control_commands(self, action: Action, batch_ids: Sequence[str], force: bool) -> list[str]:
        command = "qdel -W force" if force and action is Action.CANCEL else CONTROLS[action]
        return over_ids(ASK, f"ask {command}", batch_ids)


def _without_variables(text: str) -> str:
    """Newlines in values come as they are. But commas are escaped, and the server adds PBS_O_HOST last."""
    kept, position = [], 0
    while (start := text.find(_VARIABLES, position)) >= 0:
        kept.append(text[position:start])
        if not (last := _LAST_VARIABLE.search(text, start)):
            return "".join(kept) + (text[start:] if text.endswith("\n\n") else "\n")
        position = last.end()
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
