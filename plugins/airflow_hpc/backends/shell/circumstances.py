"""Reading what the wrapper has noted of each attempt's node and modules.

node.<host>@<boot id>        lines of `name value`, from describe.sh
attempts/<token>/started     a line of loaded modules each time that they were noted, if there were any
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from shlex import quote

from airflow_hpc.backends.files import Circumstances, Node
from airflow_hpc.model.evidence import Reply

_LONGEST_VALUE, _MOST_MODULES = 200, 500
_OF_A_NODE = re.compile(r"^node\.([^@\n]+)@([^:\n]*):(\w+) (.+)$", re.MULTILINE)
_MODULES = re.compile(r"^attempts/(\w+)/started:(.*)$", re.MULTILINE)
_CLAIM = re.compile(r"^attempts/(\w+)/claim:\S+ \w+ (\d{1,10}) ([^\s,]*)\S* \.$", re.MULTILINE)


def read_command(directory: str, tokens: Sequence[str]) -> str:
    """The claims tell which node ran what. They are read only where that makes a difference."""
    return f"""cd {quote(directory)} || exit 0
        export LC_ALL=C
        grep -as '' /dev/null node.*
        unlike=$(for file in node.*; do echo $(sed 1d "$file"); done | sort -u | sed 1d)
        for t in {" ".join(tokens)}; do
            [ ! -s attempts/$t/started ] || echo attempts/$t/started
            [ -z "$unlike" ] || echo attempts/$t/claim
        done | xargs grep -as '' /dev/null
        true"""


def _node(lines: dict[str, list[str]]) -> Node:
    first = {name: lines[name][0] if lines[name] else None for name in ("cpu", "kernel", "gpu_driver")}
    return Node(gpu=", ".join(f"{count} x {model}" for model, count in Counter(lines["gpu"]).items()) or None, **first)


@cache
def _modules(line: str) -> list[str]:
    return [name[:_LONGEST_VALUE] for name in line.split(":") if name and name.isprintable()][:_MOST_MODULES]


def read_circumstances(reply: Reply, tokens: Sequence[str]) -> dict[str, Circumstances]:
    text = reply.stdout.decode(errors="replace")
    described: dict[tuple[str, str], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for host, boot, name, value in _OF_A_NODE.findall(text):
        described[host, boot][name].append("".join(filter(str.isprintable, " ".join(value.split())))[:_LONGEST_VALUE])
    boots: dict[str, list[tuple[int, Node]]] = defaultdict(list)
    for (host, _), lines in described.items():
        at = next((int(at) for at in lines["at"] if re.fullmatch("[0-9]{1,10}", at)), 0)
        boots[host] = sorted([*boots[host], (at, _node(lines))], key=lambda boot: boot[0])
    alike = {node for own in boots.values() for _, node in own}
    nodes = dict.fromkeys(tokens, alike.pop() if len(alike) == 1 else Node())
    for token, at, host in _CLAIM.findall(text):
        if own := boots.get(host):
            nodes[token] = next((node for since, node in reversed(own) if since <= int(at) + 2), own[0][1])
    modules = dict(_MODULES.findall(text))
    return {token: Circumstances(nodes[token], _modules(modules.get(token, ""))) for token in tokens}
