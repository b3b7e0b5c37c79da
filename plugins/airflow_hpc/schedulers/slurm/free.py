"""What is free on a partition's nodes."""

import re
import shlex

from airflow_hpc.model.errors import ClusterError
from airflow_hpc.model.evidence import Reply
from airflow_hpc.model.shape import MEGABYTE, FreeNode

_DEFAULT_PARTITION = r"""${SBATCH_PARTITION:-$(sinfo --all --noheader --format=%P | sed -n 's/\*$//p')}"""
_FORMAT = "NodeList:|,PartitionName:|,Available:|,StateLong:|,CPUsState:|,Memory:|,AllocMem:|,Gres:|,GresUsed:|"
# sinfo says "mixed" of a node that is also reserved, or that another user has with --exclusive=user.
# Nor does it show the memory that a node keeps for itself.
_WITHHELD = r"""scontrol --all --oneliner show nodes | awk -v me="($(id -u))" '/^NodeName=/ {
    name = substr($1, 10)
    for (i = 2; i <= NF; i++)
        if ($i ~ /^State=.*(RESERVED|PLANNED)/ || ($i ~ /^Owner=.*\)$/ && !index($i, me))) print "taken", name
        else if ($i ~ /^MemSpecLimit=[0-9]+$/) print "keeps", name, substr($i, 14)
}'"""

_COUNT = "([0-9]{1,9})"
_FIELD = r"([^|\n]*)\|"
_NODE = re.compile(rf"{_FIELD * 4}[0-9]+/{_COUNT}/[0-9]+/[0-9]+\|{_COUNT}\|{_COUNT}\|{_FIELD * 2}")
_TAKEN = re.compile(r"^taken (\S+)$", re.MULTILINE)
_KEEPS = re.compile(rf"^keeps (\S+) {_COUNT}$", re.MULTILINE)
_GPUS = re.compile(rf"(?:^|,)gpu:(?:[^:,]+:)*{_COUNT}(?=,|$)")
# Slurm starts a node that is powered down (~) or powering up (#) for the job that it is given to.
_OPEN = re.compile(r"(?:idle|mixed)[~#]?")


def command(queue: str | None) -> str:
    return (
        "unset SINFO_ALL SINFO_FEDERATION SINFO_FORMAT SINFO_PARTITION SINFO_SORT\n"
        f"partition={shlex.quote(queue) if queue else _DEFAULT_PARTITION}\n"
        """[ -n "$partition" ] || { echo "no default partition was found" >&2; exit 1; }\n"""
        f"""sinfo --Node --noheader --partition="$partition" --Format='{_FORMAT}' && {_WITHHELD}"""
    )


def read(reply: Reply) -> list[FreeNode]:
    """A job that names several partitions runs in one, so this is the one with the most cpus free."""
    text = reply.stdout.decode(errors="replace")
    lines = [line for line in text.split("\n") if line and not line.startswith(("CLUSTER: ", "taken ", "keeps "))]
    rows = [row for line in lines if (row := _NODE.fullmatch(line))]
    if reply.exit_code != 0 or b"error" in reply.stderr or (lines and not rows):
        raise ClusterError(f"sinfo did not say what is free: {reply.message}")
    taken, kept = set(_TAKEN.findall(text)), dict(_KEEPS.findall(text))
    partitions: dict[str, dict[str, FreeNode]] = {}
    for row in rows:
        name, partition, availability, state, cpus, memory, used_memory, gres, used_gres = row.groups()
        if availability == "up" and _OPEN.fullmatch(state) and int(cpus) and name not in taken:
            free_memory = max(0, int(memory) - int(used_memory) - int(kept.get(name, 0))) * MEGABYTE
            # A node whose memory the site has not configured has 1 MB.
            node = FreeNode(int(cpus), max(0, _gpus(gres) - _gpus(used_gres)), free_memory if int(memory) > 1 else None)
            partitions.setdefault(partition, {})[name] = node
    choices = [list(nodes.values()) for nodes in partitions.values()]
    return max(choices, key=lambda nodes: sum(node.cpus for node in nodes), default=[])


def _gpus(gres: str) -> int:
    """`gpu:a100:2(IDX:0,3),gpu:t4:1(S:0),mps:100` has 3."""
    return sum(map(int, _GPUS.findall(re.sub(r"\([^()]*\)", "", gres))))
