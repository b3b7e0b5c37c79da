"""One entry of `clusters.yaml`."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, NonNegativeInt, PositiveInt, StringConstraints, model_validator

from airflow_hpc.model.base import AnyCase, Spec, Text, error_at
from airflow_hpc.model.resources import Resources
from airflow_hpc.model.units import Duration, PositiveDuration

Name = Annotated[Text, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,99}$")]
Availability = Literal["online", "draining", "offline"]
SAGA_PATH_RULE = "SAGA quotes nothing, so it takes only letters, digits and _./+- in a path."


def _remote_folder(path: str) -> str:
    if not path.startswith(("/", "~/")) or not path.isprintable() or ".." in path.split("/"):
        raise ValueError(f"{path!r} must be an absolute path, or start with ~/, and have no '..' in it.")
    if path.strip("~/") == "":
        raise ValueError("name a folder of its own, such as /scratch/me/airflow.")
    return path.rstrip("/")


RemoteFolder = Annotated[Text, AfterValidator(_remote_folder)]


def is_safe_for_saga(path: str) -> bool:
    return bool(re.fullmatch(r"~?[\w./+-]+", path, re.ASCII))


class QueueLimits(Spec):
    max_queued: PositiveInt | None = None
    max_active: PositiveInt | None = None
    submits_per_cycle: PositiveInt | None = None
    submit_interval: Duration = 0


class Limits(Spec):
    max_queued: PositiveInt = 50
    max_active: PositiveInt = 200
    submits_per_cycle: PositiveInt = 100
    submit_interval: Duration = 0
    submit_attempts: PositiveInt = 3
    max_array_size: PositiveInt | None = None
    queues: dict[Text, QueueLimits] = {}


class Deadlines(Spec):
    heartbeat: PositiveDuration = 60
    stalled_after: PositiveDuration = 75 * 60
    failed_after: PositiveDuration = 195 * 60
    on_stalled: Annotated[Literal["fail", "reschedule"], AnyCase] = "fail"
    max_reschedules: NonNegativeInt = 3
    submitting_after: PositiveDuration = 5 * 60
    queued_after: PositiveDuration = 48 * 3600
    finishing_after: PositiveDuration = 2 * 3600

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
    failed: Duration = 72 * 3600


class Cluster(Spec):
    scheduler: Annotated[Literal["pbspro", "torque", "slurm", "saga", "local"], AnyCase]
    work_root: RemoteFolder
    ssh_conn_id: Text | None = None
    ssh_host: Annotated[Text, StringConstraints(pattern=r"^[^\s-]\S*$")] | None = None
    ssh_options: dict[Text, Text] = {}
    bin_dir: RemoteFolder | None = None
    setup: Text | None = None
    submit_command: Text | None = None
    vtorque_log_dir: RemoteFolder | None = None
    saga_url: Text | None = None
    defaults: Resources = Resources()
    poll_interval: PositiveDuration = 30
    command_timeout: PositiveDuration = 120
    status: Annotated[Availability, AnyCase] = "online"
    limits: Limits = Limits()
    reaper: Deadlines = Deadlines()
    keep: Keep = Keep()

    @property
    def is_this_machine(self) -> bool:
        return not (self.ssh_conn_id or self.ssh_host)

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
        if self.submit_command:
            raise error_at(("submit_command",), "SAGA chooses the submit command itself.")
