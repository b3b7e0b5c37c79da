"""PBS Professional and OpenPBS."""

import re
from collections.abc import Mapping, Sequence

from airflow_hpc.model.evidence import Reply, Status
from airflow_hpc.model.resources import Resources
from airflow_hpc.model.shape import FreeNode
from airflow_hpc.schedulers.base import Envelope, Signs
from airflow_hpc.schedulers.pbs import directives as pbs_directives
from airflow_hpc.schedulers.pbs import free as pbs_free
from airflow_hpc.schedulers.pbs import launch as pbs_launch
from airflow_hpc.schedulers.pbs import pbspro_status
from airflow_hpc.schedulers.pbs import warnings as pbs_warnings
from airflow_hpc.schedulers.pbs.commands import ASK, over_ids
from airflow_hpc.schedulers.pbs.dialect import PbsDialect, pbs_signs
from airflow_hpc.schedulers.pbs.options import Option
from airflow_hpc.schedulers.pbs.resources import write_size

_NO_HISTORY = "not configured to maintain job history"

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
            # PBS would give each rank as many threads as the node has cpus.
            "ompthreads": wanted.ranks and max(1, (wanted.cpus or 0) // wanted.ranks),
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
    refused=pbs_directives.REFUSED,
    doubtful=pbs_warnings.DOUBTFUL,
    # Beside `select`, PBS refuses every resource that belongs in a chunk. Sites add their own, such as ngpus.
    layout_settings=frozenset(
        {"select", "nodes", "ncpus", "ngpus", "mem", "vmem", "hbmem", "mpiprocs", "ompthreads", "mppwidth"}
        | {"host", "vnode", "vntype", "arch", "aoe", "eoe", "naccelerators"}
        | {"accelerator", "accelerator_model", "accelerator_memory", "accelerator_group"}
    ),
    layout=_layout,
    first_resource_stands=True,
    conventions=pbs_launch.Conventions(
        array_flag="-J",
        index_variable="PBS_ARRAY_INDEX",
        array_companions={"PBS_ARRAY_ID": '"${PBS_ARRAY_ID:-$PBS_JOBID}"'},
        placeholders=re.compile(r"\^array_index\^"),
        log_in_folder={"-o": '"$PBS_JOBID".OU', "-e": '"$PBS_JOBID".ER'},
        member_suffix="",
    ),
)


class PbsPro(PbsDialect):
    # Only login shells have the commands on their PATH.
    prologue = PbsDialect.prologue + (
        """pbs_exec=$(sed -n 's/^PBS_EXEC=//p' "${PBS_CONF_FILE:-/etc/pbs.conf}" 2>/dev/null) || :\n"""
        'case :$PATH: in *:"$pbs_exec/bin":*) ;; *) PATH=$PATH${pbs_exec:+:$pbs_exec/bin} ;; esac'
    )
    signs: Signs | None = pbs_signs(r"^pbs_version = .*", "job_history_enable = True")
    index_expression: str | None = "${PBS_ARRAY_INDEX}"
    index_variable = "PBS_ARRAY_INDEX"
    even_arrays = True
    max_array_size = 10_000

    grammar = _GRAMMAR
    show = _SHOW
    find_named = _FIND
    list_nodes = "pbsnodes -a -v"
    select_live = 'qselect -T -u "$(id -un)"'
    forced_cancel = "ask qdel -W force"

    def header(self, envelope: Envelope, directives: Sequence[str]) -> list[str]:
        # Relative to where qsub runs, so that no character of the directory's name can be misread.
        log = "batch.^array_index^" if envelope.indices else "batch"
        ours = [["-N", envelope.name], ["-o", f"{log}.out"], ["-e", f"{log}.err"]]
        if indices := envelope.indices:
            step = f":{indices[1] - indices[0]}" if indices[1:] and indices[1] - indices[0] > 1 else ""
            throttle = f"%{envelope.throttle}" if envelope.throttle else ""
            ours.append(["-J", f"{indices[0]}-{indices[-1]}{step}{throttle}"])
        # PBS refuses an array that is not rerunnable.
        return pbs_directives.header(ours, directives, True if indices else envelope.rerunnable)

    def read_status(self, reply: Reply) -> list[Status]:
        return pbspro_status.read_status(reply)

    def history_commands(self, batch_ids: Sequence[str], ended_ids: Sequence[str]) -> list[str]:
        return over_ids(f"{_SHOW}history=-x; show", batch_ids)

    def read_history(self, reply: Reply) -> list[Status]:
        return [] if _NO_HISTORY.encode() in reply.stderr else self.read_status(reply)

    def read_free(self, reply: Reply, queue: str | None) -> list[FreeNode]:
        return pbs_free.read_pbspro(reply, queue)
