"""A call of a function as an experiment of one job, and the value that comes back from it."""

import inspect
import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from shlex import quote
from typing import Annotated, Any, Literal

from pydantic import ValidationError

from airflow_hpc.config.experiments import Definition, definition_from, experiment_from
from airflow_hpc.config.text_file import read_text
from airflow_hpc.engine.functions import remote
from airflow_hpc.engine.functions.source import defers_annotations, source_of
from airflow_hpc.engine.planning.plan import Plan, Point, make_plan
from airflow_hpc.engine.results.store import open_stored
from airflow_hpc.model.base import AnyCase, OneOrMany, Spec, Text
from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.experiment import Experiment
from airflow_hpc.model.payload import Requirements
from airflow_hpc.model.result import JobResult
from airflow_hpc.model.secrets import SHORTEST_MASKED

_ONE_CALL = "a call is one job. For many, use .expand."
_NOT_FOR_A_CALL = {
    **dict.fromkeys(("sweep", "repeat", "ranges", "steps", "stop_on_failure", "tolerate_failures"), _ONE_CALL),
    **dict.fromkeys(("script", "command"), "the function is what runs."),
    **dict.fromkeys(("schedule", "timezone", "tags"), "give it to the DAG."),
    "timeout": "use execution_timeout, or the walltime in resources.",
}
_MAX_REQUIREMENTS_BYTES = 2**20
_RUNNER = f"{remote.FOLDER}/hpc_remote.py"
_VENV = f"{remote.FOLDER}/venv"
# Any Python reads this line.
_START = (
    "import sys; sys.version_info >= (3, 8) or sys.exit('%s is Python %d.%d, and a function needs 3.8 or later. "
    "Choose another with python, modules or container.' % ((sys.executable,) + sys.version_info[:2])); "
    f"import runpy; runpy.run_path('{_RUNNER}', run_name='__main__')"
)


class Interpreter(Spec):
    """The keys that a function has beside those of an experiment."""

    python: Text = "python3"
    requirements: Annotated[list[Text], OneOrMany] = []
    system_site_packages: bool = True
    serializer: Annotated[Literal["json", "pickle", "cloudpickle", "dill"], AnyCase] = "json"


# The params are Airflow's own.
KEYS = frozenset({*Experiment.model_fields, *Interpreter.model_fields} - {"params"})


class Call:
    """`keys` are checked here, and the files that they name when it is planned."""

    def __init__(self, name: str, keys: Mapping[str, Any]) -> None:
        own = {key: value for key, value in keys.items() if key in Interpreter.model_fields}
        for key in keys.keys() & _NOT_FOR_A_CALL.keys():
            raise InputError(f"Task {name}: {key}: {_NOT_FOR_A_CALL[key]}")
        try:
            self.interpreter = Interpreter.model_validate(own)
        except ValidationError as invalid:
            first = invalid.errors()[0]
            raise InputError(f"Task {name}: {first['loc'][0]}: {first['msg']}") from None
        outputs = keys.get("outputs") or []
        self._keys = {
            "name": re.sub(r"[^A-Za-z0-9_.-]+|\.\.+", "_", name).lstrip("_.-")[:100] or "function",
            **{key: value for key, value in keys.items() if key not in own},
            "command": self._command(),
            "outputs": [*([outputs] if isinstance(outputs, str | Mapping) else outputs), remote.RETURNED],
        }
        experiment = experiment_from(self._keys)
        for container in (experiment.on(cluster).container for cluster in experiment.allowed_clusters):
            if container and container.script == "outside":
                raise InputError(f"Task {name}: container: a function runs inside it, so take out `script`.")

    def _command(self) -> str:
        python = self.interpreter.python
        if self.interpreter.requirements:
            # A module's packages come by PYTHONPATH, and would beat those that were asked for.
            theirs = "${PYTHONPATH:+:$PYTHONPATH}" if self.interpreter.system_site_packages else ""
            enter = f'venv=$PWD/{_VENV}; set -- "$venv"/lib/*/site-packages; export PYTHONPATH="$1{theirs}"'
            return f'{enter}; PATH=$venv/bin:$PATH; exec "$venv/bin/python" -u -c "{_START}"'
        program = f'"$HOME"/{quote(python[2:])}' if python.startswith("~/") else quote(python)
        return f'exec {program} -u -c "{_START}"'

    def definition(self, folder: Path) -> Definition:
        return definition_from(self._keys, folder)

    def plan(
        self, definition: Definition, clusters: Mapping[str, Cluster], files: Mapping[str, Path], map_index: int = -1
    ) -> Plan:
        """`files` are from `write_files`."""
        # It keeps the metrics of mapped calls apart.
        plan = make_plan(definition, [Point({"HPC_MAP_INDEX": map_index} if map_index >= 0 else {})], clusters, files)
        if self.interpreter.requirements:
            lines = [line for entry in self.interpreter.requirements for line in _lines(entry, definition.folder)]
            wanted = Requirements(self.interpreter.python, lines, _VENV, self.interpreter.system_site_packages)
            for place in plan.clusters:
                place.payload = replace(place.payload, requirements=wanted)
        return plan

    def write_files(
        self, function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any], scratch: Path
    ) -> dict[str, Path]:
        """By their path in the working directory."""
        source, serializer = source_of(function), self.interpreter.serializer
        code = function.__code__
        call: dict[str, Any] = {
            "source": source,
            "file": code.co_filename,
            "name": code.co_name,
            "serializer": serializer,
            "defers_annotations": defers_annotations(code),
        }
        call |= {"secrets": list(self._keys.get("secrets") or ()), "shortest_secret": SHORTEST_MASKED}
        try:
            arguments = inspect.signature(function).bind(*args, **kwargs)
        except TypeError as error:
            raise InputError(f"{code.co_name} cannot be called: {error}.") from None
        try:
            for name, value in arguments.arguments.items():
                remote.encode(value, f"The argument {name}", serializer)
            encoded = remote.encode([arguments.args, arguments.kwargs], "The call", serializer)
        except remote.CannotTravelError as error:
            raise InputError(str(error)) from None
        (scratch / "call").write_text(json.dumps(call))
        (scratch / "arguments").write_bytes(encoded)
        return {_RUNNER: Path(remote.__file__), remote.CALL: scratch / "call", remote.ARGUMENTS: scratch / "arguments"}

    def returned(self, job: JobResult) -> Any:
        """Nothing from the cluster is trusted, so it is held to the rules once more."""
        with open_stored(job.outputs[remote.RETURNED]) as file:
            encoded = file.read(remote.MAX_BYTES + 1)
        serializer = self.interpreter.serializer
        if len(encoded) > remote.MAX_BYTES:
            raise InputError(f"The return value is past the limit of {remote.MAX_BYTES // 2**20} MiB.")
        if serializer != "json":
            return remote.decode(encoded, serializer)
        try:
            return remote.plain(json.loads(encoded), "The return value")
        except remote.CannotTravelError as error:
            raise InputError(str(error)) from None
        except (ValueError, RecursionError):
            raise InputError(f"The return value is not JSON. See {job.outputs[remote.RETURNED]}") from None


def _lines(entry: str, folder: Path) -> list[str]:
    """An entry is a requirement, or the name of a file of them."""
    is_file = re.fullmatch(r"[^-\s]\S*\.txt", entry, re.IGNORECASE) and "://" not in entry
    text = read_text(folder / entry, _MAX_REQUIREMENTS_BYTES) if is_file else entry
    lines = [re.sub(r"(?:^|\s)#.*", "", whole).strip() for whole in text.splitlines()]
    for number, line in enumerate(lines, 1):
        if re.match(r"(?:-[rc]\s*|--(?:requirement|constraint)[\s=]+)(?![\s/]|\w+://)", line):
            place = f"{folder / entry}:{number}" if is_file else "requirements"
            raise InputError(f"{place}: '{line}' names a file that the cluster lacks. List that file in requirements.")
    return "\n".join(filter(None, lines)).replace("\\\n", " ").splitlines()
