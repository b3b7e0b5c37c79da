"""One entry of `clusters.yaml`."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Discriminator,
    NonNegativeInt,
    PositiveInt,
    StringConstraints,
    Tag,
    model_validator,
)

from airflow_hpc.model.base import AnyCase, Spec, Text, error_at
from airflow_hpc.model.pilot import Pilot
from airflow_hpc.model.resources import Resources
from airflow_hpc.model.units import Duration, PositiveDuration

Name = Annotated[Text, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,99}$")]
Availability = Literal["online", "draining", "offline"]
SAGA_PATH_RULE = "SAGA quotes nothing, so it takes only letters, digits and _./+- in a path."
SAGA_PLAIN_PROCESSES = ("fork", "local", "ssh", "gsissh")
ONE_HOST_RULE = "its jobs are plain processes on one host, which no other can see. Give one host."


def _remote_folder(path: str) -> str:
    if not path.startswith(("/", "~/")) or not path.isprintable() or ".." in path.split("/"):
        raise ValueError(f"{path!r} must be an absolute path, or start with ~/, and have no '..' in it.")
    if path.strip("~/") == "":
        raise ValueError("name a folder of its own, such as /scratch/me/airflow.")
    return path.rstrip("/")


RemoteFolder = Annotated[Text, AfterValidator(_remote_folder)]


def _one_node(node: object) -> object:
    if isinstance(node, str) and "," in node:
        raise ValueError(f"{node!r} is not one login node. Write several as a list, such as [login1, login2].")
    return node


def _distinct(nodes: list[str]) -> list[str]:
    if not nodes or not all(nodes):
        raise ValueError("name each login node, as in [login1, login2].")
    if twice := next((node for position, node in enumerate(nodes) if node in nodes[:position]), None):
        raise ValueError(f"{twice!r} is given twice.")
    return nodes


def as_destination(host: str) -> str:
    """ssh takes a port only in a URL."""
    return f"ssh://{host}" if re.fullmatch(r"[^:]+:\d+", host) else host


_ByForm = Discriminator(lambda value: "list" if isinstance(value, list) else "one")
_Host = Annotated[
    Text, StringConstraints(pattern=r"^[^\s-]\S*$"), BeforeValidator(_one_node), AfterValidator(as_destination)
]
_ConnId = Annotated[Text, BeforeValidator(_one_node)]
_ConnIds = Annotated[
    Annotated[_ConnId, Tag("one")] | Annotated[list[_ConnId], AfterValidator(_distinct), Tag("list")], _ByForm
]
_Hosts = Annotated[
    Annotated[_Host, Tag("one")] | Annotated[list[_Host], AfterValidator(_distinct), Tag("list")], _ByForm
]


def is_safe_for_saga(path: str) -> bool:
    return bool(re.fullmatch(r"~?[\w./+-]+", path, re.ASCII))


class QueueLimits(Spec):
    max_queued: PositiveInt | None = None
    """The most batch jobs that may be queued in this queue."""
    max_active: PositiveInt | None = None
    """The most batch jobs that may be queued or running in this queue."""
    submits_per_cycle: PositiveInt | None = None
    """The most submit commands for this queue between two polls."""
    submit_interval: Duration = 0
    """The least time between two rounds of submissions to this queue."""


class Limits(Spec):
    max_queued: PositiveInt = 50
    """The most batch jobs that may be submitted and not yet started. Each member of an array counts as one."""
    max_active: PositiveInt = 200
    """The most batch jobs that may be submitted and not yet ended."""
    submits_per_cycle: PositiveInt = 100
    """The most submit commands between two polls. An array takes one command."""
    submit_interval: Duration = 0
    """The least time between two rounds of submissions."""
    submit_attempts: PositiveInt = 3
    """How often a submission is tried when it meets a temporary fault, such as a timeout that queued nothing."""
    max_array_size: PositiveInt | None = None
    """The most members in one array. By default, 1,000 on Slurm, 10,000 on PBS Pro, 300 on Torque and 75,000 on Grid
    Engine."""
    queues: dict[Text, QueueLimits] = {}
    """Further limits for the jobs that name a queue, by the queue's name. The cluster's limits still apply."""


class Deadlines(Spec):
    heartbeat: PositiveDuration = 60
    """How often a running job shows that it is alive. `local` on this machine uses `2s`."""
    stalled_after: PositiveDuration = 75 * 60
    """A running job is marked `stalled` this long after its last sign of life."""
    failed_after: PositiveDuration = 195 * 60
    """A stalled job is killed this long after its last sign of life."""
    on_stalled: Annotated[Literal["fail", "reschedule"], AnyCase] = "fail"
    """What follows when a stalled or stuck job has been killed: `fail`, or `reschedule` for a new attempt."""
    max_reschedules: NonNegativeInt = 3
    """How often one job may be rescheduled, or started again because its worker ended."""
    submitting_after: PositiveDuration = 5 * 60
    """How long to wait for a submit command's reply before looking for the job on the cluster."""
    queued_after: PositiveDuration = 48 * 3600
    """A job that has been queued for this long is stuck."""
    finishing_after: PositiveDuration = 2 * 3600
    """A job that the scheduler has not finished this long after its script ended is stuck."""

    @property
    def lost_after(self) -> float:
        """Two missed heartbeats. It is also how long a file may take to show on a network file system."""
        return 2 * max(self.heartbeat, 1)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.stalled_after <= self.heartbeat:
            raise error_at(("stalled_after",), "it must be longer than heartbeat, or healthy jobs stall.")
        if self.failed_after < self.stalled_after:
            raise error_at(("failed_after",), "it cannot be shorter than stalled_after.")
        return self


class Keep(Spec):
    succeeded: Duration = 0
    """How long the directory of a successful run stays after its last job has ended."""
    failed: Duration = 72 * 3600
    """The same for a run in which anything has failed or was cancelled."""
    checkpoints: Duration = 30 * 86400
    """How long a run's directory stays if it holds the checkpoint of an unfinished job."""
    shared_inputs: Duration = 7 * 86400
    """How long a shared input, a pulled image or a Python environment stays after its last use."""


class Cluster(Spec):
    scheduler: Annotated[Text, AnyCase]
    """`slurm`, `pbspro` (also for OpenPBS), `torque`, `gridengine`, `saga`, `local` for plain processes, or one that
    another package adds."""
    scheduler_options: dict[Text, Text] = {}
    """What differs between the sites of one scheduler. On Grid Engine, these are the names of its parallel
    environments and resources."""
    work_root: RemoteFolder
    """The folder in which runs get their directories. The compute nodes must see it too. `local` on this machine
    needs none, and uses `hpc-work/` in `AIRFLOW_HOME`."""
    ssh_conn_id: _ConnIds | None = None
    """The Airflow SSH connection to log in with, or a list of them, one for each login node that shares `work_root`.
    Without this key or `ssh_host`, commands run on this machine."""
    ssh_host: _Hosts | None = None
    """A destination for the `ssh` program, such as `me@login.example.org`, `login.example.org:2222` or a name in
    `~/.ssh/config`. It may be a list of login nodes that share `work_root`."""
    ssh_options: dict[Text, Text] = {}
    """`-o` options for the `ssh` program, such as `{ProxyJump: gate}`."""
    bin_dir: RemoteFolder | None = None
    """The folder of the scheduler's commands, if they are not on `PATH`."""
    setup: Text | None = None
    """Shell text that runs in `bash -l` before the scheduler's commands, such as `module load pbs`."""
    submit_command: Text | None = None
    """A site's own replacement for `sbatch` or `qsub`."""
    vtorque_log_dir: RemoteFolder | None = None
    """The folder of vTorque's debug logs. With this key, a job's log is collected and removed with the job."""
    saga_url: Text | None = None
    """SAGA's adaptor and host, such as `slurm+ssh://login.example.org`. It goes with `scheduler: saga`."""
    defaults: Resources = Resources()
    """Resources for the jobs whose script and experiment leave them open."""
    poll_interval: PositiveDuration = 30
    """The least time between two status queries, from all processes together. `local` on this machine uses `0.5s`."""
    command_timeout: PositiveDuration = 120
    """How long a command on the cluster may be silent before it is given up."""
    status: Annotated[Availability, AnyCase] = "online"
    """`online`, `draining` or `offline`. A draining cluster gets no new jobs. An offline one is not contacted at
    all."""
    limits: Limits = Limits()
    """How many jobs are submitted, and how fast."""
    reaper: Deadlines = Deadlines()
    """The heartbeat, and the deadlines for stalled and stuck jobs."""
    keep: Keep = Keep()
    """How long files stay on the cluster."""
    pilots: dict[Name, Pilot] = {}
    """Pools of workers that runs share, by name."""

    @property
    def login_nodes(self) -> list[str]:
        """The ids of connections, or destinations for `ssh`."""
        given = self.ssh_conn_id or self.ssh_host or []
        return [given] if isinstance(given, str) else given

    @property
    def conn_ids(self) -> list[str]:
        return self.login_nodes if self.ssh_conn_id else []

    @property
    def is_this_machine(self) -> bool:
        return not self.login_nodes

    @property
    def fails_over(self) -> bool:
        return len(self.login_nodes) > 1

    @model_validator(mode="before")
    @classmethod
    def _local_is_quick(cls, data: Any) -> Any:
        """Asking this machine costs nothing, so it is asked more often than a shared login node."""
        if not isinstance(data, Mapping) or str(data.get("scheduler")).lower() != "local":
            return data
        reaper = data.get("reaper") or {}
        if data.get("ssh_conn_id") or data.get("ssh_host") or not isinstance(reaper, Mapping):
            return data
        return {"poll_interval": 0.5, **data, "reaper": {"heartbeat": 2, **reaper}}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.ssh_conn_id and self.ssh_host:
            raise error_at(("ssh_host",), "give either ssh_conn_id or ssh_host, not both.")
        if self.ssh_options and not self.ssh_host:
            raise error_at(("ssh_options",), "these are options of the ssh program, so they need ssh_host.")
        if (self.scheduler == "saga") != bool(self.saga_url):
            raise error_at(("saga_url",), "saga_url and `scheduler: saga` go together.")
        if self.saga_url:
            self._check_saga(self.saga_url)
        adaptor = urlsplit(self.saga_url or "").scheme.partition("+")[0]
        if self.fails_over and (self.scheduler == "local" or adaptor in SAGA_PLAIN_PROCESSES):
            key = "ssh_conn_id" if self.ssh_conn_id else "ssh_host"
            raise error_at((key,), f"this cluster cannot have several login nodes: {ONE_HOST_RULE}")
        return self

    def _check_saga(self, text: str) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9+]*://([\w.-]+@)?[\w.-]+(:\d{1,5})?/?(\?[\w=&:.,~-]*)?", text, re.ASCII):
            raise error_at(
                ("saga_url",), "write it like slurm+ssh://login.example.org, in lower case, with no password."
            )
        over_ssh = urlsplit(text).scheme.endswith("ssh")
        if over_ssh and self.is_this_machine:
            raise error_at(("saga_url",), "SAGA logs in through the cluster's ssh_conn_id or ssh_host, so give one.")
        if not over_ssh and not self.is_this_machine:
            raise error_at(("saga_url",), "it names this machine, but the cluster is reached over SSH. Add +ssh.")
        if not is_safe_for_saga(self.work_root):
            raise error_at(("work_root",), SAGA_PATH_RULE)
        if self.scheduler_options:
            raise error_at(("scheduler_options",), "SAGA takes its options in saga_url.")
        if self.submit_command:
            raise error_at(("submit_command",), "SAGA chooses the submit command itself.")
