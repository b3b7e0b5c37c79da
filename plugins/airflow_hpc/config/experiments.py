"""Loading experiment files."""

import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from airflow_hpc.config.doubts import doubts
from airflow_hpc.config.sweep_table import read_sweep_table
from airflow_hpc.config.text_file import read_text
from airflow_hpc.config.yaml_file import MAX_BYTES, Location, YamlFile
from airflow_hpc.model.errors import InputError, did_you_mean
from airflow_hpc.model.experiment import Experiment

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

    def __deepcopy__(self, memo: object) -> "Definition":
        """Airflow copies operators, and nothing here changes."""
        return self

    def script_text(self) -> str:
        if self.experiment.script is None:
            return f"{self.experiment.command}\n"
        # A script is bytes to the shell, so a comment in another encoding passes through.
        text = read_text(self.folder / self.experiment.script, MAX_SCRIPT_BYTES, "surrogateescape")
        if "\0" in text:
            raise self.error(("script",), "it is not UTF-8 text. To run a binary, use inputs and command.")
        return text

    def input_files(self) -> dict[str, Path]:
        """By their path in the job's working directory. One from outside the folder keeps only its name."""
        files: dict[str, Path] = {}
        for position, entry in enumerate(self.experiment.inputs):
            path = self.folder / entry
            try:
                is_glob = not path.exists() and not Path(entry).is_absolute() and set(entry) & set("*?[")
                matches = sorted(self.folder.glob(entry)) if is_glob else [path]
            except (OSError, ValueError) as error:
                raise self.error(("inputs", position), f"cannot look for '{entry}': {error}.") from error
            if not entry or not matches or not matches[0].exists():
                raise self._not_found(("inputs", position), entry)
            for match in matches:
                inside = match.is_relative_to(self.folder) and ".." not in match.relative_to(self.folder).parts
                name = match.relative_to(self.folder).as_posix() if inside else match.resolve().name
                if files.setdefault(name, match) != match:
                    raise self.error(("inputs", position), f"two inputs would both arrive as '{name}'.")
        return files

    def check(self) -> None:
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
    definition = Definition(experiment, folder, file.error, [str(file.error(*doubt)) for doubt in doubts(file.data)])
    definition.check()
    return definition


Source = str | os.PathLike[str] | Mapping[str, Any] | Definition


def definition_from(source: Source, folder: Path) -> Definition:
    """Relative paths start from `folder`."""
    if isinstance(source, Definition):
        return source
    return _define(source, folder) if isinstance(source, Mapping) else load_experiment(folder / source)


def _define(keys: Mapping[str, Any], folder: Path) -> Definition:
    """From the same keys as a file has, given in Python."""

    def error(location: Location, message: str) -> InputError:
        return InputError(f"Experiment {keys.get('name')}: {'.'.join(map(str, location))}: {message}")

    try:
        experiment = Experiment.model_validate(_with_sweep_table(dict(keys), folder))
    except ValidationError as invalid:
        first = invalid.errors()[0]
        location = (*first["loc"], *first.get("ctx", {}).get("location", ()))
        raise error(location, first["msg"].removeprefix("Value error, ")) from None
    definition = Definition(experiment, folder, error)
    definition.check()
    return definition


def _with_sweep_table(data: Any, folder: Path) -> Any:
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
