"""From an experiment and one run's choices to its jobs, scripts and requests. Nothing is contacted."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from pydantic import ValidationError

from airflow_hpc.config.experiments import Definition
from airflow_hpc.engine.templates import render_script, render_value
from airflow_hpc.model.base import Scalar
from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.experiment import Experiment, Surroundings, is_template
from airflow_hpc.model.job import Variant
from airflow_hpc.model.params import choose_values
from airflow_hpc.model.resources import Resources, with_sane_memory
from airflow_hpc.remote import layout
from airflow_hpc.schedulers import dialect_for
from airflow_hpc.schedulers.base import Request
from airflow_hpc.schedulers.directives import join_continued

_USES_MODULES = re.compile(r"(?:^|[;&|(]|\b(?:then|do|else)\b)[ \t]*(?:module|ml)[ \t]+[\w\"'$-]", re.MULTILINE)


@dataclass(frozen=True)
class Point:
    params: dict[str, Scalar]
    repeat: int = 0


@dataclass
class ClusterPlan:
    name: str
    cluster: Cluster
    surroundings: Surroundings
    variants: list[Variant] = field(default_factory=list)
    lanes: int = 1
    texts: dict[str, str] = field(default_factory=dict)
    """The files of the set's directory, by path."""


@dataclass
class Plan:
    experiment: Experiment
    points: list[Point]
    variant_of: list[int]
    """For each point."""
    scripts: list[str]
    """For each variant."""
    clusters: list[ClusterPlan]
    inputs: dict[str, Path]
    warnings: list[str]


def all_points(experiment: Experiment, values: Mapping[str, Scalar]) -> list[Point]:
    return [Point({**values, **point}, repeat) for point in experiment.points() for repeat in range(experiment.repeat)]


def make_plan(
    definition: Definition,
    points: Sequence[Point],
    clusters: Mapping[str, Cluster],
    more_inputs: Mapping[str, Path] | None = None,
) -> Plan:
    experiment = definition.experiment
    plans = [ClusterPlan(name, cluster, experiment.on(name)) for name, cluster in clusters.items()]
    script_for = _script_maker(definition)
    resources_for = [_resource_maker(definition, plan) for plan in plans]
    numbers: dict[tuple[str, tuple[Resources, ...]], int] = {}
    variant_of = [
        numbers.setdefault((script_for(p.params), tuple(make(p.params) for make in resources_for)), len(numbers))
        for p in points
    ]
    inputs = definition.input_files()
    for name, path in (more_inputs or {}).items():
        if inputs.setdefault(name, path) != path:
            raise definition.error(("inputs",), f"'{name}' also comes from an earlier job.")
    scripts, warnings = [script for script, _ in numbers], [*definition.warnings, *_doubts_about_script(definition)]
    for position, plan in enumerate(plans):
        requests = [_request(definition, plan, script, resources[position]) for script, resources in numbers]
        plan.variants = [_variant(request) for request in requests]
        warnings += [warning for request in requests for warning in request.warnings]
        if experiment.submit_as == "packed":
            _add_workers(definition, plan, scripts[0], requests)
        plan.texts = _texts(definition, plan, scripts, requests, inputs)
    return Plan(experiment, list(points), variant_of, scripts, plans, inputs, list(dict.fromkeys(warnings)))


def check_plans(definition: Definition, clusters: Mapping[str, Cluster], most_points: int | None = None) -> list[Plan]:
    """With the default params, on each cluster that the experiment may run on."""
    experiment = definition.experiment
    definition.check_clusters(clusters, experiment.allowed_clusters)
    points = all_points(experiment, choose_values(experiment.params, {}))[:most_points]
    return [make_plan(definition, points, {name: clusters[name]}) for name in experiment.allowed_clusters]


def _script_maker(definition: Definition) -> Callable[[Mapping[str, Scalar]], str]:
    script, text = definition.experiment.script, join_continued(definition.script_text())
    if not is_template(text) or (script and not script.lower().endswith(".j2")):
        return lambda _: text

    def render(params: Mapping[str, Scalar]) -> str:
        try:
            return render_script(text, params)
        except InputError as error:
            raise definition.error(("script" if script else "command",), str(error)) from None

    return render


def _doubts_about_script(definition: Definition) -> list[str]:
    experiment, text = definition.experiment, definition.script_text()
    if not text.strip():
        return [str(definition.error(("script" if experiment.script else "command",), "it is empty."))]
    if not experiment.script or experiment.script.lower().endswith(".j2"):
        return []
    placed = re.findall(r"\{\{ (\w+) \}\}", text)
    names = [name for name in placed if name in experiment.params or name in experiment.swept_names]
    message = "it is not named *.j2, so {{{{ {0} }}}} stays as it is written. Use the variable {0}, or rename it."
    return [str(definition.error(("script",), message.format(name))) for name in names[:1]]


def _resource_maker(definition: Definition, plan: ClusterPlan) -> Callable[[Mapping[str, Scalar]], Resources]:
    surroundings, there = plan.surroundings, definition.experiment.clusters.get(plan.name)
    templates = {key: str(value) for key, value in surroundings.resources.items() if is_template(value)}
    fixed = Resources.model_validate({k: v for k, v in surroundings.resources.items() if k not in templates})

    def render(params: Mapping[str, Scalar]) -> Resources:
        resources = fixed
        for key, template in templates.items():
            place = ("clusters", plan.name) if there and key in there.resources else ()
            try:
                value = render_value(template, params)
                resources = with_sane_memory(Resources.model_validate({key: value})).over(resources)
            except ValidationError as error:
                problem = error.errors()[0]["msg"].removeprefix("Value error, ")
                raise definition.error((*place, "resources", key), f"it comes to {value!r}: {problem}") from None
            except ValueError as error:
                raise definition.error((*place, "resources", key), str(error)) from None
        return resources

    return render


def _request(definition: Definition, plan: ClusterPlan, script: str, resources: Resources) -> Request:
    source = definition.experiment.script
    return dialect_for(plan.cluster).request(
        script,
        str(definition.folder / source) if source else "command",
        resources,
        plan.cluster.defaults,
        plan.surroundings.scheduler_args,
    )


def _variant(request: Request) -> Variant:
    asked = request.resources
    cpus = min((asked.nodes or 1) * (asked.cpus or asked.ranks or 1), 2**31 - 1)  # The ledger holds no more.
    walltime_s = max(1, round(asked.walltime)) if asked.walltime else None
    return Variant(request.directives, asked.queue, asked.account, asked.nodes or 1, cpus, walltime_s, asked.memory)


def _add_workers(definition: Definition, plan: ClusterPlan, script: str, requests: Sequence[Request]) -> None:
    """A worker is as large as the largest job, unless it is given more, and then it runs several at a time."""
    asked, given = [request.resources for request in requests], definition.experiment.workers.resources
    if len({(r.nodes or 1, r.queue, r.account) for r in asked}) > 1:
        raise definition.error(
            ("submit_as",), "packed jobs share workers, so their nodes, queue and account must agree."
        )
    largest = {key: max(getattr(r, key) or 0 for r in asked) for key in ("cpus", "ranks", "gpus", "memory", "walltime")}
    largest["cpus"] = largest["cpus"] or largest["ranks"] or 1
    for key, needed in largest.items():
        if 0 < (getattr(given, key) or 0) < needed:
            raise definition.error(("workers", "resources", key), "a worker has less than one of its jobs asks for.")
    room = [getattr(given, k) // largest[k] for k in ("cpus", "gpus", "memory") if getattr(given, k) and largest[k]]
    plan.lanes = min(room, default=1)
    scaled = {key: value * plan.lanes or None for key, value in largest.items() if key != "walltime"}
    scaled["cpus"] = scaled["cpus"] if scaled["cpus"] != 1 else None
    worker = given.over(asked[0].model_copy(update=scaled | {"walltime": largest["walltime"] or None}))
    plan.variants.append(_variant(_request(definition, plan, script, worker)))


def _texts(
    definition: Definition,
    plan: ClusterPlan,
    scripts: Sequence[str],
    requests: Sequence[Request],
    inputs: Mapping[str, Path],
) -> dict[str, str]:
    dialect, around = dialect_for(plan.cluster), plan.surroundings
    taken = {name.partition("/")[0] for name in inputs}
    for path in around.remote_inputs:
        if (name := PurePosixPath(path).name) in taken:
            raise definition.error(("remote_inputs",), f"two inputs would both arrive as '{name}'.")
        taken.add(name)
    texts = {
        "wrapper.sh": layout.wrapper_text(),
        "settings": layout.settings_text(
            dialect.id_expression,
            dialect.index_expression,
            plan.cluster.reaper.heartbeat,
            policed=not dialect.enforces_walltime,
            login=bool(around.modules) or any(map(_USES_MODULES.search, scripts)),
            lanes=plan.lanes,
        ),
        "start": layout.start_text(bool(inputs), around.remote_inputs, around.modules, around.env),
    }
    file_name = Path(definition.experiment.script or "command.sh").name.removesuffix(".j2")
    paths: dict[str, str] = {}
    for number, (script, request) in enumerate(zip(scripts, requests, strict=True)):
        path = paths.setdefault(script, f"scripts/{number}/{file_name}")
        texts |= {path: script, f"scripts/{number}.sh": layout.launch_text(script, path, request.shell)}
    return texts
