"""Loading experiment files."""

import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import ValidationError
from pydantic_core import PydanticCustomError

from airflow_hpc.config.lint import lint
from airflow_hpc.config.sweep_table import read_sweep_table
from airflow_hpc.config.text_file import read_text
from airflow_hpc.config.yaml_file import MAX_BYTES, Location, YamlFile
from airflow_hpc.model.base import Scalar
from airflow_hpc.model.errors import InputError, did_you_mean
from airflow_hpc.model.experiment import Experiment
from airflow_hpc.model.steps import Graph, SweepFrom

MAX_SCRIPT_BYTES = 2**20
SCHEDULE_PRESETS = ("@once", "@hourly", "@daily", "@weekly", "@monthly", "@quarterly", "@yearly")
FILE_NAMES = ("experiment.yaml", "experiment.yml")


@dataclass(frozen=True)
class Definition:
    """An experiment, and where its files are."""

    experiment: Experiment
    folder: Path
    error: Callable[[Location, str], InputError]
    """Makes an error that points at a key."""
    warnings: Sequence[str] = ()
    step_name: str | None = None
    needs: Sequence[str] = ()
    awaits_sweep: bool = False
    """An earlier step has yet to write it."""

    def __deepcopy__(self, memo: object) -> "Definition":
        """Airflow copies operators, and nothing here changes."""
        return self

    def steps(self) -> dict[str, "Definition"]:
        """Each as an experiment of its own."""
        study = self.experiment

        def step(name: str, needs: list[str]) -> Definition:
            def error(location: Location, message: str) -> InputError:
                key = str(location[0]) if location else ""
                is_inherited = key in study.model_fields_set - study.steps[name].model_fields_set
                return self.error(location if is_inherited else ("steps", name, *location), message)

            awaits_sweep = isinstance(study.steps[name].sweep, SweepFrom)
            return Definition(study.step(name), self.folder, error, self.warnings, name, needs, awaits_sweep)

        return {name: step(name, needs) for name, needs in study.graph.items()}

    def parts(self) -> list["Definition"]:
        """Its steps, or else itself."""
        return list(self.steps().values()) or [self]

    def with_sweep(self, rows: list[dict[str, Scalar]]) -> "Definition":
        try:
            experiment = self.experiment.with_sweep(rows)
        except PydanticCustomError as error:
            raise self.error(("sweep",), error.message()) from None
        doubts = [str(self.error(("sweep",), warning)) for _, warning in lint({"sweep": rows})]
        return replace(self, experiment=experiment, warnings=[*self.warnings, *doubts], awaits_sweep=False)

    def script_text(self) -> str:
        if self.experiment.script is None:
            return f"{self.experiment.command}\n"
        # A script is bytes to the shell, so a comment in another encoding passes through.
        text = read_text(self.folder / self.experiment.script, MAX_SCRIPT_BYTES, "surrogateescape")
        if "\0" in text:
            raise self.error(("script",), "it is not UTF-8 text. To run a binary, use inputs and command.")
        return text

    def input_files(self) -> tuple[dict[str, Path], list[dict[str, Path]]]:
        """Those that each job gets a copy of, and those of each shared entry, by their path in the job's folder."""
        every: dict[str, tuple[Path, bool]] = {}
        shared = []
        for position, entry in enumerate(self.experiment.inputs):
            found = self._matches(position, entry.path)
            for name, match in found:
                if every.setdefault(name, (match, entry.shared)) != (match, entry.shared):
                    raise self.error(("inputs", position), f"two inputs would both arrive as '{name}'.")
            shared += [dict(found)] * entry.shared
        for name in every if shared else ():
            for outer in (str(parent) for parent in PurePosixPath(name).parents if str(parent) in every):
                if every[name][1] or every[outer][1]:
                    raise self.error(("inputs",), f"'{name}' is inside '{outer}', and one of them is shared.")
        if every.get(".", (None, False))[1]:
            raise self.error(("inputs",), "the working directory itself cannot be shared. Name what is in it.")
        return {name: path for name, (path, is_shared) in every.items() if not is_shared}, shared

    def _matches(self, position: int, entry: str) -> list[tuple[str, Path]]:
        """One from outside the folder keeps only its name."""
        path = self.folder / entry
        try:
            is_glob = not path.exists() and not Path(entry).is_absolute() and set(entry) & set("*?[")
            matches = sorted(self.folder.glob(entry)) if is_glob else [path]
        except (OSError, ValueError) as error:
            raise self.error(("inputs", position), f"cannot look for '{entry}': {error}.") from error
        if not entry or not matches or not matches[0].exists():
            raise self._not_found(("inputs", position), entry)
        return [(self._name_of(match), match) for match in matches]

    def _name_of(self, path: Path) -> str:
        inside = path.is_relative_to(self.folder) and ".." not in path.relative_to(self.folder).parts
        return path.relative_to(self.folder).as_posix() if inside else path.resolve().name

    def check(self) -> None:
        for step in self.steps().values():
            step.check()
        script = self.experiment.script
        if script and not os.path.isfile(self.folder / script):  # noqa: PTH113 - pathlib raises on a long name.
            raise self._not_found(("script",), script)
        self.input_files()
        schedule = self.experiment.schedule
        if schedule and schedule not in SCHEDULE_PRESETS and not _is_cron(schedule):
            hint = did_you_mean(schedule, SCHEDULE_PRESETS)
            raise self.error(("schedule",), f"expected a preset such as @daily, or cron such as '0 2 * * *'.{hint}")

    def check_clusters(self, known: Collection[str], names: Sequence[str]) -> None:
        for name in names:
            if name not in known:
                hint = did_you_mean(name, known) or f" The clusters are: {', '.join(known)}."
                location = ("cluster",) if name in self.experiment.cluster else ("clusters", name)
                raise self.error(location, f"there is no cluster '{name}' in clusters.yaml.{hint}")

    def _not_found(self, location: Location, entry: str) -> InputError:
        path = self.folder / entry
        beside = []
        with suppress(OSError):
            beside = [other.name for other in path.parent.iterdir()]
        hint = " Write paths with /." if "\\" in entry else did_you_mean(path.name, beside)
        return self.error(location, f"there is no '{entry}' in {self.folder}.{hint}")


def _is_cron(schedule: str) -> bool:
    from croniter import croniter  # Slow to import, and most experiments do without it.

    return not schedule.startswith("@") and bool(croniter.is_valid(schedule))


def load_experiment(path: Path) -> Definition:
    if path.is_dir():
        path = min(_files_in(path, "*"), key=lambda own: own.name not in FILE_NAMES, default=path / FILE_NAMES[0])
    file, folder = YamlFile(path), path.absolute().parent
    file.data = _with_sweep_table(file.data, folder)
    experiment = file.validate(Experiment.model_validate)
    definition = Definition(experiment, folder, file.error, [str(file.error(*warning)) for warning in lint(file.data)])
    definition.check()
    return definition


Source = str | os.PathLike[str] | Mapping[str, Any] | Definition


@dataclass(frozen=True)
class Unloadable:
    """An experiment that used to load. Its jobs can be seen through, but no new ones planned."""

    name: str
    problem: str
    graph: Graph = field(default_factory=dict)

    @property
    def dag_id(self) -> str:
        return f"hpc_{self.name}"


def definition_from(source: Source, folder: Path) -> Definition:
    """Relative paths start from `folder`."""
    if isinstance(source, Definition):
        return source
    return _define(source, folder) if isinstance(source, Mapping) else load_experiment(folder / source)


def _error_in(keys: Mapping[str, Any], location: Location, message: str) -> InputError:
    return InputError(f"Experiment {keys.get('name')}: {'.'.join(map(str, location))}: {message}")


def experiment_from(keys: Mapping[str, Any]) -> Experiment:
    """From the same keys as a file has, given in Python. No file is read."""
    try:
        return Experiment.model_validate(keys)
    except ValidationError as invalid:
        first = invalid.errors()[0]
        location = (*first["loc"], *first.get("ctx", {}).get("location", ()))
        raise _error_in(keys, location, first["msg"].removeprefix("Value error, ")) from None


def _define(keys: Mapping[str, Any], folder: Path) -> Definition:
    definition = Definition(experiment_from(_with_sweep_table(dict(keys), folder)), folder, partial(_error_in, keys))
    definition.check()
    return definition


def _with_sweep_table(data: Any, folder: Path) -> Any:
    if isinstance(data, dict) and isinstance(data.get("steps"), dict):
        data = data | {"steps": {name: _with_sweep_table(step, folder) for name, step in data["steps"].items()}}
    if isinstance(data, dict) and isinstance(data.get("sweep"), str):
        return data | {"sweep": read_sweep_table(folder / data["sweep"])}
    return data


def _experiment_files(place: Path) -> list[Path]:
    """A file, an experiment's folder, or a folder of those."""
    return _files_in(place, "*") or _files_in(place, "*/*") if place.is_dir() else [place]


def _files_in(folder: Path, pattern: str) -> list[Path]:
    return sorted(path for path in folder.glob(pattern) if path.name.lower() in FILE_NAMES)


def load_all(places: Sequence[Path], only_name: str | None = None) -> tuple[list[Definition], list[InputError]]:
    """A broken file does not keep the others from loading. Of two with one name, the first counts."""
    definitions: dict[str, Definition] = {}
    errors = []
    for path in (path for place in places for path in _experiment_files(place)):
        try:
            # Searching a file costs a hundredth of parsing it.
            if only_name and not re.search(rf"\b{re.escape(only_name)}(?!\w)", read_text(path, MAX_BYTES)):
                continue
            definition = load_experiment(path)
            if (first := definitions.setdefault(definition.experiment.name, definition)) is not definition:
                raise definition.error(("name",), f"the experiment in {first.folder} has this name too.")
        except InputError as error:
            errors.append(error)
    return [found for name, found in definitions.items() if only_name in (None, name)], errors
