"""Scotty's back-end file, as cluster entries and an SSH connection."""

import json
import os
import posixpath
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, TypeAdapter

from airflow_hpc.config.yaml_file import YamlFile
from airflow_hpc.model.base import Text, as_text
from airflow_hpc.model.cluster import RemoteFolder
from airflow_hpc.model.errors import did_you_mean
from airflow_hpc.model.units import PositiveDuration

_PLACEHOLDER = re.compile(r"__([a-z]+(?:_[a-z]+)*)__")
_WORK_FOLDER = "airflow-hpc"


def _from_home(path: object) -> object:
    """Scotty's commands start in the home directory."""
    if not isinstance(text := as_text(path), str):
        return path
    text = re.sub(r"^(?:\$HOME|\$\{HOME\})(?=/|$)", "~", text)
    return posixpath.normpath(text if text.startswith(("/", "~")) else f"~/{text}")


def _work_root(path: object) -> object:
    """A folder of our own, since `execution_dir` is often the home directory itself."""
    return posixpath.join(folder, _WORK_FOLDER) if isinstance(folder := _from_home(path), str) else path


def _bin_dir(program: str) -> str | None:
    folder = posixpath.dirname(program)
    return TypeAdapter(RemoteFolder).validate_python(_from_home(folder)) if folder else None


def _in_a_usable_folder(program: str) -> str:
    _bin_dir(program)
    return program


class _Keys(BaseModel):
    host: Text
    user_name: Text | None = None
    ssh_port: Annotated[int, Field(ge=1, le=65535)] = 22
    ssh_key: Text | None = None
    path_qsub: Text = "qsub"
    path_qstat: Annotated[Text, AfterValidator(_in_a_usable_folder)] = "qstat"
    path_vsub: Text = "vsub"
    path_vtorque_log: Annotated[RemoteFolder, BeforeValidator(_from_home)] = "~/.vtorque"
    execution_dir: Annotated[RemoteFolder, BeforeValidator(_work_root)] = f"~/{_WORK_FOLDER}"
    poll_time_qstat: PositiveDuration | None = None


@dataclass(frozen=True)
class Backend:
    name: str
    keys: _Keys

    @property
    def conn_id(self) -> str:
        """It may end up in the name of an environment variable."""
        return self.name.replace("-", "_")

    def cluster(self, with_vms: bool) -> tuple[str, dict[str, str]]:
        keys = self.keys
        entry = {"scheduler": "torque", "ssh_conn_id": self.conn_id, "work_root": keys.execution_dir}
        if bin_dir := _bin_dir(keys.path_qstat):
            entry["bin_dir"] = bin_dir
        if with_vms:
            entry |= {"submit_command": keys.path_vsub, "vtorque_log_dir": keys.path_vtorque_log}
        elif keys.path_qsub not in ("qsub", posixpath.join(posixpath.dirname(keys.path_qstat), "qsub")):
            entry["submit_command"] = keys.path_qsub
        if keys.poll_time_qstat:
            entry["poll_interval"] = f"{keys.poll_time_qstat:g}s"
        return f"{self.name}-vm" if with_vms else self.name, entry

    def connection_help(self) -> str:
        keys = self.keys
        login = {"login": keys.user_name} if keys.user_name else {}
        extra = ({"key_file": keys.ssh_key} if keys.ssh_key else {}) | {"no_host_key_check": False}
        connection = json.dumps({"conn_type": "ssh", "host": keys.host, "port": keys.ssh_port, **login, "extra": extra})
        return (
            f"Create the SSH connection, and put the key of {keys.host} into ~/.ssh/known_hosts where Airflow runs:\n"
            f"  airflow connections add {self.conn_id} --conn-json {shlex.quote(connection)}\n"
            f"Without an Airflow database, set AIRFLOW_CONN_{self.conn_id.upper()} to that JSON."
        )


def read_backend(path: Path, known: Iterable[Backend], notes: list[str]) -> Backend:
    """The same keys give the same back end, and other keys another name."""
    file = YamlFile(path)  # JSON is YAML, and so is a placeholder without quotes.
    if isinstance(file.data, dict):
        file.data = _carried_over(file, notes)
    keys, names = file.validate(_Keys.model_validate), {backend.name: backend for backend in known}
    if same := next((backend for backend in names.values() if backend.keys == keys), None):
        return same
    host = keys.host.lower() if keys.host[0].isdigit() else keys.host.lower().partition(".")[0]
    return Backend(free_name(re.sub(r"[^a-z0-9]+", "-", host), [*names, "local"]), keys)


def free_name(wanted: str, taken: Iterable[str]) -> str:
    stem, taken = wanted[:90].strip("_.-") or "scotty", {name.lower() for name in taken}
    choices = (stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 2)))
    return next(name for name in choices if name.lower() not in taken)


def _carried_over(file: YamlFile, notes: list[str]) -> dict[str, object]:
    data: dict[str, object] = {}
    for key, value in file.data.items():
        text = as_text(value)
        if key not in _Keys.model_fields:
            notes.append(str(file.error((key,), _why_not(key))))
        elif not isinstance(text, str):
            data |= {} if value is None else {key: value}
        elif unset := [name for name in _PLACEHOLDER.findall(text) if not os.environ.get(name)]:
            missing = file.error((key,), f"it comes from the environment variable {unset[0]}, which is not set.")
            if key == "host":
                raise missing
            notes.append(f"{missing} It is left at its default.")
        elif text.strip():
            data[key] = _PLACEHOLDER.sub(lambda found: os.environ[found[1]], text).strip()
    return data


def _why_not(key: str) -> str:
    if key.startswith("grafan"):
        return "there are no links to Grafana."
    if key == "domain":
        return "not needed to recognise a job's id."
    return f"not a key that Scotty's generator reads.{did_you_mean(key, _Keys.model_fields)}"
