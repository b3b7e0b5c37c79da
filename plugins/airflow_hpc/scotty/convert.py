"""A Scotty experiment as ours: one for each of its HPC workloads. Nothing is written here."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from airflow_hpc.config.experiments import MAX_SCRIPT_BYTES
from airflow_hpc.config.text_file import read_text
from airflow_hpc.config.yaml_file import Location, YamlFile
from airflow_hpc.model.base import OneOrMany, Text
from airflow_hpc.model.errors import InputError, did_you_mean
from airflow_hpc.scotty.arguments import Arguments
from airflow_hpc.scotty.backend import Backend, free_name, read_backend

_PLUGINS = ("resources", "systemcollectors", "resultstores")
_DEBUG_LOG = "vTorque keeps its debug log only in debug mode. For that, start submit_command with `DEBUG=true `."
_HOME = re.compile(r"~/|\$\{?HOME\b")


class _Open(BaseModel):
    model_config = ConfigDict(extra="allow")


class _Params(_Open):
    job_script: Text | None = None
    hpc_config: Text | None = None
    input_data: Text | None = None
    qsub_args: Text | None = None
    vsub_args: Text | None = None


class _Workload(_Open):
    name: Text
    generator: object = None
    params: _Params | None = None


class _Scotty(_Open):
    description: Text | None = None
    tags: Annotated[list[Annotated[Text, StringConstraints(max_length=100)]], OneOrMany] | None = None
    workloads: Annotated[list[_Workload], Field(min_length=1)]


@dataclass
class Converted:
    keys: dict[str, Any]
    script: str
    input_data: Path | None


@dataclass
class Conversion:
    experiments: list[Converted] = field(default_factory=list)
    clusters: dict[str, dict[str, str]] = field(default_factory=dict)
    backends: list[Backend] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def convert(path: Path, hpc_config: Path | None) -> Conversion:
    return _Converter(path, hpc_config).run()


class _Converter:
    def __init__(self, path: Path, hpc_config: Path | None) -> None:
        self._file, self._hpc_config = YamlFile(path), hpc_config
        self._scotty = self._file.validate(_Scotty.model_validate)
        self._made = Conversion()
        workloads = enumerate(self._scotty.workloads)
        self._params: dict[int, _Params] = {n: w.params for n, w in workloads if w.params and w.params.job_script}
        if not self._params:
            raise self._file.error(("workloads",), "none has a job_script in its params, so none is an HPC workload.")
        # Paths start from Scotty's workspace, which need not be the file's own folder.
        script = next(iter(self._params.values())).job_script or ""
        places = [path.parent, *path.resolve().parents, Path()]
        self._workspace = next((place for place in places if (place / script).is_file()), path.parent)

    def run(self) -> Conversion:
        self._note_unknown((), self._scotty)
        for number, workload in enumerate(self._scotty.workloads):
            if number in self._params:
                self._note_unknown(("workloads", number), workload)
                self._note_unknown(("workloads", number, "params"), self._params[number])
                self._made.experiments.append(self._convert(number, workload.name))
            else:
                self._note(("workloads", number), f"{workload.name} has no job_script, so it is no HPC workload.")
        return self._made

    def _convert(self, number: int, wanted_name: str) -> Converted:
        params, at = self._params[number], ("workloads", number, "params")
        taken = ["reaper", *(each.keys["name"] for each in self._made.experiments)]
        name = free_name(re.sub(r"[^A-Za-z0-9_.-]+|\.\.+", "_", wanted_name), taken)
        if name != wanted_name:
            self._note(("workloads", number, "name"), f"{wanted_name!r} is called {name} here.")
        cluster, entry = self._backend(number).cluster(with_vms=params.vsub_args is not None)
        self._made.clusters[cluster] = entry
        if params.vsub_args is not None:
            self._made.notes.append(_DEBUG_LOG)
        arguments = self._arguments(number)
        source = self._path(number, "job_script")
        script = read_text(source, MAX_SCRIPT_BYTES, "surrogateescape")
        if _HOME.search(script):
            why = "the script names the home directory. Jobs start in a directory of their own, beside their inputs."
            self._note((*at, "job_script"), why)
        input_data = self._path(number, "input_data") if params.input_data else None
        keys = {
            "name": name,
            "description": self._scotty.description,
            "tags": self._scotty.tags,
            "cluster": cluster,
            "script": source.name + (".j2" if arguments.directives else ""),
            "params": arguments.params,
            "scheduler_args": arguments.fixed,
            "inputs": input_data and [input_data.name],
        }
        text = arguments.template(script) if arguments.directives else script
        return Converted({key: value for key, value in keys.items() if value}, text, input_data)

    def _arguments(self, number: int) -> Arguments:
        arguments = Arguments()
        for key in ("qsub_args", "vsub_args"):
            location = ("workloads", number, "params", key)
            try:
                for note in arguments.add(getattr(self._params[number], key) or ""):
                    self._note(location, note)
            except InputError as error:
                raise self._file.error(location, str(error)) from None
        return arguments

    def _backend(self, number: int) -> Backend:
        made = self._made
        path = self._hpc_config or self._backend_file(number)
        backend = read_backend(path, made.backends, made.notes)
        if backend not in made.backends:
            made.backends.append(backend)
        return backend

    def _backend_file(self, number: int) -> Path:
        if self._params[number].hpc_config:
            return self._path(number, "hpc_config")
        location = ("workloads", number, "params")
        others = {self._path(other, "hpc_config") for other, params in self._params.items() if params.hpc_config}
        if len(others) != 1:
            raise self._file.error(location, "there is no hpc_config. Name the back-end file with --hpc-config.")
        self._note(location, "there is no hpc_config, so that of the other workloads is used.")
        return others.pop()

    def _path(self, number: int, key: str) -> Path:
        location, written = ("workloads", number, "params", key), getattr(self._params[number], key)
        if "<%" in written:
            other_way = ", or use --hpc-config" if key == "hpc_config" else ""
            raise self._file.error(location, f"a path cannot be a param. Write it out{other_way}.")
        path = Path(os.path.normpath(self._workspace.absolute() / written))
        if not path.exists():
            hint = " Write paths with /." if "\\" in written else ""
            raise self._file.error(location, f"there is no '{written}' in {self._workspace.absolute()}.{hint}")
        return path

    def _note(self, location: Location, message: str) -> None:
        self._made.notes.append(str(self._file.error(location, message)))

    def _note_unknown(self, location: Location, part: _Open) -> None:
        for key in part.model_extra or ():
            unknown = f"not a key that Scotty's generator reads.{did_you_mean(key, type(part).model_fields)}"
            self._note((*location, key), "Scotty's plugins have no counterpart." if key in _PLUGINS else unknown)
