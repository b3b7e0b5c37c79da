"""Torque."""

import re
from collections.abc import Iterable, Mapping, Sequence

from airflow_hpc.model.evidence import Reply, Status
from airflow_hpc.model.resources import Resources
from airflow_hpc.model.shape import FreeNode
from airflow_hpc.model.states import Action
from airflow_hpc.schedulers.arrays import write_array
from airflow_hpc.schedulers.base import Envelope, Signs
from airflow_hpc.schedulers.pbs import directives as pbs_directives
from airflow_hpc.schedulers.pbs import free as pbs_free
from airflow_hpc.schedulers.pbs import launch as pbs_launch
from airflow_hpc.schedulers.pbs import torque_status
from airflow_hpc.schedulers.pbs import warnings as pbs_warnings
from airflow_hpc.schedulers.pbs.commands import ASK, over_ids
from airflow_hpc.schedulers.pbs.dialect import PbsDialect, pbs_signs
from airflow_hpc.schedulers.pbs.options import Option
from airflow_hpc.schedulers.pbs.resources import read_resources, write_size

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
# A member that is deleted while the throttle holds it is still given a turn, and the rest wait for ever.
# So a hold of the user's first takes the place of the throttle's.
_CANCEL_MEMBERS = """\
cancel_members() {
  waiting=$(qstat -t -f "$@" 2>/dev/null | awk '/^Job Id: / { id = $3 } /^    Hold_Types = u*l/ { printf " %s ", id }')
  set -f
  held=
  for id; do
    case $waiting in *" ${id%@*} "*) held="$held $id" ;; esac
  done
  [ -z "$held" ] || qalter -h u $held 2>/dev/null
  ask qdel "$@"
}
cancel_members"""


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


def _short_name(server: str) -> str:
    return server.partition(":")[0].partition(".")[0].lower()


_GRAMMAR = pbs_directives.Grammar(
    valued="aAbcCdDeFijJkKlLmMNopPqrStTuvwW",
    switches="EfhInVxXz",
    overridden={
        **pbs_directives.OVERRIDDEN,
        **dict.fromkeys(("-d", "-w"), "the job starts in its own directory, beside its inputs"),
        "-i": "Torque denies the ids of the members that it holds back, so they would seem lost",
    },
    refused={
        **pbs_directives.REFUSED,
        "-F": "gives arguments that would not reach the script. Use params or env.",
    },
    doubtful={**pbs_warnings.DOUBTFUL, "-P": pbs_warnings.DOUBTFUL["-u"]},
    layout_settings=frozenset({"nodes", "select", "procs", "ncpus", "size", "mppwidth", "-L"}),
    layout=_layout,
    first_resource_stands=False,
    conventions=pbs_launch.Conventions(
        array_flag="-t",
        index_variable="PBS_ARRAYID",
        array_companions={},
        placeholders=re.compile(r"\$([A-Za-z_]\w*)|\$\{([A-Za-z_]\w*)\}", re.ASCII),
        log_in_folder={
            f"-{log}": f'"${{PBS_JOBNAME%-"$PBS_ARRAYID"}}.{log}${{PBS_JOBID%%[![:digit:]]*}}"' for log in "oe"
        },
        member_suffix='-"$PBS_ARRAYID"',
    ),
)


class Torque(PbsDialect):
    prologue = PbsDialect.prologue + "command -v qstat >/dev/null 2>&1 || PATH=$PATH:/usr/local/bin:/opt/torque/bin"
    signs: Signs | None = pbs_signs(r"^[Vv]ersion: \d.*", "keep_completed = 600")
    index_expression: str | None = "${PBS_ARRAYID}"
    index_variable = "PBS_ARRAYID"
    max_array_size = _MEMBERS_MADE_AT_ONCE
    """Older versions, and sites that set `idle_slot_limit`, refuse the `-i` that a larger array needs."""

    grammar = _GRAMMAR
    show = _SHOW
    find_named = _FIND
    list_nodes = "pbsnodes -a"
    # qselect does not take the letter S, so the live states cannot be named.
    select_live = 'qselect -u "$(id -un)" -s .ne.C'
    # Only operators may purge a job.
    forced_cancel = 'kill_jobs() { ask qdel "$@"; code=$?; qsig -s SIGKILL "$@" 2>/dev/null; return $code; }\nkill_jobs'

    def header(self, envelope: Envelope, directives: Sequence[str]) -> list[str]:
        # Relative to where qsub runs. Torque adds `-INDEX` for an array's members.
        ours = [["-N", envelope.name], ["-o", "batch.out"], ["-e", "batch.err"]]
        if envelope.indices:
            ours.append(["-t", write_array(envelope.indices, envelope.throttle)])
            # Torque 6.1 makes later members as earlier ones start, and until then denies their ids.
            if len(envelope.indices) > _MEMBERS_MADE_AT_ONCE:
                ours.append(["-i", str(len(envelope.indices))])
        return pbs_directives.header(ours, directives, envelope.rerunnable)

    def control_commands(self, action: Action, batch_ids: Sequence[str], force: bool) -> list[str]:
        if action is Action.CANCEL and not force and any("[" in batch_id for batch_id in batch_ids):
            return over_ids(ASK + _CANCEL_MEMBERS, batch_ids)
        return super().control_commands(action, batch_ids, force)

    def addressed(self, batch_ids: Sequence[str], queues: Iterable[str | None]) -> list[str]:
        """Torque asks its default server about any id without an `@`. The name in an id may be one that is no host."""
        at = {_short_name(server): f"@{server}" for server in self.servers(queues)}
        return [batch_id + at.get(_short_name(batch_id.partition(".")[2]), "") for batch_id in batch_ids]

    def read_status(self, reply: Reply) -> list[Status]:
        return torque_status.read_status(reply)

    def history_commands(self, batch_ids: Sequence[str], ended_ids: Sequence[str]) -> list[str]:
        """Ended jobs stay in the status for `keep_completed` seconds, and are then gone."""
        return []

    def read_history(self, reply: Reply) -> list[Status]:
        return self.read_status(reply)

    def read_free(self, reply: Reply, queue: str | None) -> list[FreeNode]:
        return pbs_free.read_torque(reply, queue)
