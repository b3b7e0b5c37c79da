"""What each site decides for itself: the names under which cores, memory and GPUs are asked for."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass

from airflow_hpc.schedulers import InputError, Resources
from airflow_hpc.schedulers.gridengine.amounts import MEMORIES, read_size, read_time, write_size, write_time
from airflow_hpc.schedulers.gridengine.options import Option

_CHOICES = {
    "memory_per": ("slot", "job"),
    "gpus_per": ("slot", "job"),
    "account_as": ("project", "account"),
    "shell_start_mode": ("posix_compliant", "unix_behavior", "unknown"),
}


@dataclass(frozen=True)
class Site:
    """A cluster's `scheduler_options`."""

    one_node_pe: str = "smp"
    many_nodes_pe: str = "mpi"
    """`{cpus}` in it stands for the cores on each node."""
    memory: str = "h_vmem"
    memory_per: str = "slot"
    gpus: str = "gpu"
    gpus_per: str = "slot"
    exclusive: str = "exclusive"
    account_as: str = "project"
    shell_start_mode: str = "unknown"
    """As in the site's queues. It decides between a script's -S and its shebang."""

    @property
    def account_flag(self) -> str:
        return "-P" if self.account_as.lower() == "project" else "-A"

    def options_for(self, wanted: Resources, slots: int, pe: str | None) -> Iterator[Option]:
        """`slots` and `pe` are what the job has unless `wanted` says how large it is."""
        nodes = wanted.nodes or 1
        if wanted.nodes or wanted.cpus or wanted.ranks:
            cpus = wanted.cpus or wanted.ranks or math.ceil(slots / nodes)
            slots = nodes * cpus
            if nodes > 1 and pe in (None, self.one_node_pe):
                pe = self.many_nodes_pe.replace("{cpus}", str(cpus))
            if slots > 1 or pe:
                yield Option("-pe", (pe or self.one_node_pe, str(slots)))
        on_a_node = max(1, slots // nodes)
        # A consumable may be a fraction, so that eight slots can share a GPU.
        gpus = math.floor((wanted.gpus or 0) / self._times(self.gpus_per, on_a_node) * 1e6) / 1e6
        asked = {
            "h_rt": wanted.walltime and write_time(wanted.walltime),
            self.memory: wanted.memory and write_size(wanted.memory / self._times(self.memory_per, on_a_node)),
            self.gpus: gpus and f"{gpus:g}",
            self.exclusive: wanted.exclusive and "true",
        }
        yield from (Option("-l", (f"{name}={amount}",)) for name, amount in asked.items() if amount)
        for flag, value in (("-q", wanted.queue), (self.account_flag, wanted.account)):
            if value:
                yield Option(flag, (value,))

    def resources_in(self, options: Sequence[Option], nodes: int | None) -> Resources:
        """No option says how many nodes a job gets, so they are those that the experiment has asked for, or one."""
        last = {option.resource or option.flag: option for option in options if not option.is_soft}
        slots = slots_in(last)
        cpus = max(1, slots // (nodes or 1))
        amounts = {name: option.amount for name, option in last.items() if option.resource}
        memory = next(filter(None, (read_size(amounts.get(name, "")) for name in (self.memory, *MEMORIES))), None)
        gpus = re.fullmatch(r"[0-9]{1,4}(\.[0-9]*)?", amounts.get(self.gpus, ""))
        queue, account = (last.get(flag, Option("")).value for flag in ("-q", self.account_flag))
        exclusive = amounts.get(self.exclusive, amounts.get("excl"))
        return Resources.model_construct(
            nodes=nodes,
            cpus=cpus if "-pe" in last else None,
            gpus=math.ceil(round(float(gpus[0]) * self._times(self.gpus_per, cpus), 2)) if gpus else None,
            memory=memory and memory * self._times(self.memory_per, cpus),
            walltime=read_time(amounts.get("h_rt", "")) or None,
            exclusive=None if exclusive is None else exclusive.lower() in ("", "true", "1"),
            queue=queue if re.fullmatch(r"\w[\w.@+-]*", queue, re.ASCII) else None,
            account=account if re.fullmatch(r"\w[\w.@+-]*", account, re.ASCII) else None,
        )

    def _times(self, per: str, slots: int) -> int:
        return slots if per.lower() == "slot" else 1


DEFAULTS = asdict(Site())


def slots_in(last: Mapping[str, Option]) -> int:
    """The fewest of a range."""
    fewest = re.match(r"[0-9]{1,6}(?![0-9])", last["-pe"].values[1]) if "-pe" in last else None
    return max(1, int(fewest[0])) if fewest else 1


def check_option(name: str, value: str) -> None:
    if name in _CHOICES:
        if value.lower() not in _CHOICES[name]:
            raise InputError(f"it is {' or '.join(_CHOICES[name])}, not {value!r}.")
    elif not re.fullmatch(r"[\w.*][\w.*+-]*", value.replace("{cpus}", "1") if name == "many_nodes_pe" else value, re.A):
        raise InputError(f"{value!r} is not a name that Grid Engine takes. Use letters, digits and _.*+- only.")
