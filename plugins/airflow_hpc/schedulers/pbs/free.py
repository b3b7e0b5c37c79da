"""What is free on a queue's nodes, from the records of the server, its queues and its nodes."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress

from airflow_hpc.model.errors import ClusterError
from airflow_hpc.model.evidence import Reply
from airflow_hpc.model.shape import FreeNode
from airflow_hpc.model.units import parse_size
from airflow_hpc.schedulers.base import Queue
from airflow_hpc.schedulers.pbs.commands import ASK

Record = Mapping[str, str]

QUEUES_COMMAND = f"{ASK}ask qstat -B -f && ask qstat -Q -f"
_RECORD = re.compile(r"^(?:(Server|Queue): )?(\S+) *\n((?: +.*\n)+)", re.MULTILINE)
_ATTRIBUTE = re.compile(r"^ +(\S+) = (.*?) *$", re.MULTILINE)
_COUNT = re.compile(r"[0-9]{1,9}")
_SLOTS = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9}))?(?:/.*)?")


def command(list_nodes: str) -> str:
    return f"{QUEUES_COMMAND} && ask {list_nodes}"


def read_queues(text: str) -> list[Queue]:
    servers, queues, _ = _records(text)
    defaults = {server.get("default_queue") for server in servers.values()}
    return [Queue(name, name in defaults, _is_open(queue)) for name, queue in queues.items()]


def read_pbspro(reply: Reply, queue: str | None) -> list[FreeNode]:
    """A host may be several vnodes, such as one for each socket."""
    hosts: dict[str, list[Record]] = {}
    for name, vnode in _open_nodes(reply, queue, _pbspro_nodes).items():
        hosts.setdefault(vnode.get("resources_available.host", name), []).append(vnode)
    free = []
    for vnodes in hosts.values():
        cpus, gpus = (sum(_left(vnode, name, _count) for vnode in vnodes) for name in ("ncpus", "ngpus"))
        counts_memory = any("resources_available.mem" in vnode for vnode in vnodes)
        memory = sum(_left(vnode, "mem", _size) for vnode in vnodes) if counts_memory else None
        free.append(FreeNode(cpus, gpus, memory))
    return [node for node in free if node.cpus]


def read_torque(reply: Reply, queue: str | None) -> list[FreeNode]:
    """Torque does not count memory. Unless it was built for GPUs, it does not show which of them jobs have."""
    free = []
    for node in _open_nodes(reply, queue, _torque_nodes).values():
        cpus, gpus = _count(node.get("np", "")), _count(node.get("gpus", ""))
        if jobs := node.get("jobs"):
            cpus -= _slots(jobs)
            gpus = min(gpus, node.get("gpu_status", "").count("gpu_state=Unallocated"))
        free.append(FreeNode(cpus, gpus, None))
    return [node for node in free if node.cpus > 0]


def _records(text: str) -> list[dict[str, Record]]:
    """Those of servers, of queues and of nodes, by name."""
    records: dict[str, dict[str, Record]] = {"Server": {}, "Queue": {}, "": {}}
    for kind, name, body in _RECORD.findall(text.replace("\r\n", "\n").replace("\n\t", "")):
        records[kind][name] = dict(_ATTRIBUTE.findall(body))
    return list(records.values())


def _is_open(queue: Record) -> bool:
    return queue.get("enabled") == queue.get("started") == "True"


def _open_nodes(
    reply: Reply, queue: str | None, nodes_of: Callable[[str, Record, Mapping[str, Record]], list[str]]
) -> dict[str, Record]:
    servers, queues, nodes = _records(reply.stdout.decode(errors="replace"))
    if reply.exit_code != 0 or not (servers and nodes):
        raise ClusterError(f"The scheduler did not say what is free: {reply.stderr.decode(errors='replace').strip()}")
    wanted = (queue or "").partition("@")[0] or next(iter(servers.values())).get("default_queue", "")
    names = {node for name in _destinations(wanted, queues) for node in nodes_of(name, queues[name], nodes)}
    return {name: node for name, node in nodes.items() if name in names and node.get("state") == "free"}


def _destinations(name: str, queues: Mapping[str, Record]) -> Iterator[str]:
    """The execution queues of this server in which a job that is sent to `name` could start."""
    reached = [name]
    for each in reached:
        queue = queues.get(each, {})
        if _is_open(queue):
            if routes := _words(queue.get("route_destinations", "")):
                reached += sorted(routes.difference(reached))
            else:
                yield each


def _pbspro_nodes(name: str, queue: Record, nodes: Mapping[str, Record]) -> list[str]:
    """A queue that has nodes of its own uses no others. Sites also tie them by a resource, such as `Qlist`."""
    owner = name if any(node.get("queue") == name for node in nodes.values()) else None
    chunk = {key.replace("default_chunk.", "resources_available."): queue[key] for key in queue if "_chunk." in key}
    # PBS ignores a resource that its scheduler has not been told of. One that no node has is taken for such.
    labels = {key: value for key, value in chunk.items() if value[:1].isalpha() and value != "False"}
    labels = {key: value for key, value in labels.items() if any(key in node for node in nodes.values())}
    return [
        node_name
        for node_name, node in nodes.items()
        if (node.get("queue"), node.get("partition")) == (owner, queue.get("partition"))
        and all(value in _words(node.get(key, "")) for key, value in labels.items())
    ]


def _torque_nodes(name: str, queue: Record, nodes: Mapping[str, Record]) -> list[str]:
    """Only managers are shown which property a queue needs. For others, one with the queue's name is taken for it."""
    properties = {host: {host, *_words(node.get("properties", ""))} for host, node in nodes.items()}
    known = set().union(*properties.values())
    needed = _words(queue.get("resources_default.neednodes", name)) & known
    return [host for host in nodes if needed <= properties[host]]


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^,:\s]+", text))


def _left(vnode: Record, resource: str, read: Callable[[str], int]) -> int:
    available, assigned = (read(vnode.get(f"resources_{side}.{resource}", "")) for side in ("available", "assigned"))
    return max(0, available - assigned)


def _slots(jobs: str) -> int:
    """`0-2,5/7.head,3/8.head` has 5."""
    spans = filter(None, (_SLOTS.fullmatch(part.strip()) for part in jobs.split(",")))
    return sum(abs(int(span[2] or span[1]) - int(span[1])) + 1 for span in spans)


def _count(text: str) -> int:
    """A vnode that shares another's resource has `@` and that one's name, which counts for nothing."""
    return int(text) if _COUNT.fullmatch(text) else 0


def _size(text: str) -> int:
    with suppress(ValueError):
        return parse_size(text)
    return 0
