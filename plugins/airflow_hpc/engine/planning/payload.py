"""What is staged on a cluster for a run: its scripts, and all that its jobs find in their working directories."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from airflow_hpc.config.experiments import Definition
from airflow_hpc.engine.planning.script_checks import reads_logs, site_may_requeue
from airflow_hpc.model.checkpoint import Saved
from airflow_hpc.model.experiment import Experiment, Surroundings
from airflow_hpc.model.launch import Launch
from airflow_hpc.model.payload import Payload, Verbatim
from airflow_hpc.schedulers.base import Idioms, Request

_USES_MODULES = re.compile(r"(?:^|[;&|(]|\b(?:then|do|else)\b)[ \t]*(?:module|ml)[ \t]+[\w\"'$-]", re.MULTILINE)
_SIGNALS_GROUP = re.compile(r"""\bkill\b[^\n;|&]{0,80}[ \t]["']?(?:0\b|-["']?\$)""")
_COMPRESSES = re.compile(r"(?i)\b(?:gzip|pigz|p?bzip2|xz)\b[^\n;|&<>]{0,200}(?:\*|log|out|err|\.[oe]\$)")
_SUBMITS = re.compile(r"\b(?:sbatch|qsub)\b")
_HELPER_SUFFIXES = (".sh", ".bash", ".py")
_LONGEST_HELPER_BYTES = 1_000_000


@dataclass(frozen=True)
class Inputs:
    """Each is by its path in the working directory."""

    copied: Mapping[str, Path]
    shared: Sequence[Mapping[str, Path]]
    linked: Mapping[str, str]
    """To what an earlier job has left on the cluster."""

    @property
    def names(self) -> list[str]:
        return [*self.copied, *(name for files in self.shared for name in files), *self.linked]


def inputs_of(definition: Definition, copied: Mapping[str, Path], linked: Mapping[str, str]) -> Inputs:
    """With those that come from earlier jobs."""
    own, shared = definition.input_files()
    names = Inputs(own, shared, {}).names
    for name in {*names} & {*linked, *(name for name, path in copied.items() if own.get(name) != path)}:
        raise definition.error(("inputs",), f"'{name}' also comes from an earlier job.")
    return Inputs({**own, **copied}, shared, linked)


def script_name(experiment: Experiment) -> str:
    """In the working directory. As an input does, a script from outside the experiment's folder keeps only its name."""
    path = PurePosixPath((experiment.script or "command.sh").removesuffix(".j2"))
    return path.name if path.is_absolute() or ".." in path.parts else str(path)


def payload_of(
    definition: Definition,
    around: Surroundings,
    forms: Sequence[tuple[str, Request]],
    inputs: Inputs,
    saved: Mapping[int, Saved],
    shares_workers: bool,
    idioms: Idioms,
) -> Payload:
    """`forms` are by variant. The secrets get their values when it is staged."""
    experiment, scripts = definition.experiment, {script for script, _ in forms}
    asks_for_requeue = any(request.launch.asks_for_requeue for _, request in forms)
    in_place = asks_for_requeue or any(site_may_requeue(experiment, script, idioms) for script in scripts)
    texts = [*scripts, *_helper_scripts(inputs)]
    return Payload(
        scripts=[(script, _launch(experiment, request)) for script, request in forms],
        script_name=script_name(experiment),
        is_file=bool(experiment.script),
        inputs=inputs.copied,
        links=_links(definition, around, inputs),
        modules=around.modules,
        env=around.env,
        param_names=[*experiment.params, *experiment.swept_names],
        needs_module=bool(around.modules) or any(map(_USES_MODULES.search, scripts)),
        restarts_in_place=in_place,
        may_requeue=in_place or bool(experiment.rerunnable),
        reads_logs=reads_logs(experiment),
        signals_group=any(map(_SIGNALS_GROUP.search, texts)),
        compresses=any(map(_COMPRESSES.search, texts)),
        submits=any(map(_SUBMITS.search, texts)),
        is_packed=experiment.submit_as == "packed",
        shares_workers=shares_workers,
        checkpoint=experiment.checkpoint,
        saved=saved,
        shared=inputs.shared,
        secrets=dict.fromkeys(experiment.secrets, ""),
        needs=definition.needs,
        container=around.container,
        has_gpus=any(request.resources.gpus for _, request in forms),
    )


def _helper_scripts(inputs: Inputs) -> Iterator[str]:
    for name, path in inputs.copied.items():
        if not name.endswith(_HELPER_SUFFIXES) or (isinstance(path, Verbatim) and path.is_symlink()):
            continue
        with suppress(OSError):  # Staging says what is wrong with it.
            if path.is_file() and path.stat().st_size <= _LONGEST_HELPER_BYTES:
                yield path.read_text(errors="replace")


def _links(definition: Definition, around: Surroundings, inputs: Inputs) -> dict[str, str]:
    links, taken = dict(inputs.linked), {name.partition("/")[0] for name in inputs.names}
    for path in around.remote_inputs:
        if (name := PurePosixPath(path).name) in taken:
            raise definition.error(("remote_inputs",), f"two inputs would both arrive as '{name}'.")
        taken.add(name)
        links[name] = path
    for name in taken.intersection(definition.needs):
        raise definition.error(("needs",), f"the outputs of {name} and an input would both arrive as '{name}'.")
    return links


def _launch(experiment: Experiment, request: Request) -> Launch:
    variables = {**request.launch.variables, **(request.array.companions if request.array else {})}
    return replace(request.launch, joined=request.launch.joined and not reads_logs(experiment), variables=variables)
