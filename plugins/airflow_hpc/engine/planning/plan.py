"""From an experiment and one run's choices to its jobs, scripts and requests. Nothing is contacted."""

import glob
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePosixPath

from pydantic import ValidationError

from airflow_hpc.backends.registry import dialect_for
from airflow_hpc.config.experiments import Definition
from airflow_hpc.engine.planning import growth, measure_checks, script_arrays, variants, workers
from airflow_hpc.engine.planning.checkout import ref_of
from airflow_hpc.engine.planning.payload import inputs_of, payload_of, script_name
from airflow_hpc.engine.planning.script_checks import (
    refuse_reserved_params,
    refuse_steered_logs,
    site_may_requeue,
    warnings_about_container,
    warnings_about_foreign_directives,
    warnings_about_request,
    warnings_about_text,
)
from airflow_hpc.engine.planning.templates import render_script, render_value
from airflow_hpc.model.base import Scalar
from airflow_hpc.model.checkpoint import Saved
from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.experiment import MAX_JOBS, Experiment, Surroundings, is_template
from airflow_hpc.model.job_set import OWN_POOL, Provenance, Variant
from airflow_hpc.model.params import choose_values
from airflow_hpc.model.payload import Payload
from airflow_hpc.model.resources import Resources, with_sane_memory
from airflow_hpc.model.steps import StepOfRun
from airflow_hpc.schedulers.arrays import ScriptArray
from airflow_hpc.schedulers.base import COMMAND, Idioms, Request
from airflow_hpc.schedulers.dialect import Dialect
from airflow_hpc.schedulers.directives import join_continued


@dataclass(frozen=True)
class Point:
    params: dict[str, Scalar]
    repeat: int = 0
    saved: Saved | None = None


@dataclass
class ClusterPlan:
    name: str
    cluster: Cluster
    surroundings: Surroundings
    variants: list[Variant] = field(default_factory=list)
    payload: Payload = field(init=False)

    @cached_property
    def dialect(self) -> Dialect:
        return dialect_for(self.cluster)

    @property
    def pool(self) -> str | None:
        return OWN_POOL if self.payload.is_packed and not self.surroundings.pilot else None


@dataclass
class Plan:
    experiment: Experiment
    points: list[Point]
    variant_of: list[int]
    """For each point."""
    scripts: list[str]
    """For each variant."""
    clusters: list[ClusterPlan]
    warnings: list[str]
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)
    step: StepOfRun | None = None
    source: Provenance | None = None


def all_points(experiment: Experiment, values: Mapping[str, Scalar]) -> list[Point]:
    return [Point({**values, **point}, repeat) for point in experiment.points() for repeat in range(experiment.repeat)]


def make_plan(
    definition: Definition,
    points: Sequence[Point],
    clusters: Mapping[str, Cluster],
    more_inputs: Mapping[str, Path] | None = None,
    linked_inputs: Mapping[str, str] | None = None,
) -> Plan:
    """`linked_inputs` are on the cluster already: their paths there, by their paths in the working directory."""
    experiment = definition.experiment
    plans = [ClusterPlan(name, cluster, experiment.on(name)) for name, cluster in clusters.items()]
    if has_pilot := any(plan.surroundings.pilot for plan in plans):
        experiment = experiment.model_copy(update={"submit_as": "packed"})
        definition = replace(definition, experiment=experiment)
    for plan in plans:
        refuse_reserved_params(definition, plan.dialect)
    jobs, variant_of, forms = _jobs(definition, plans, points)
    inputs = inputs_of(definition, more_inputs or {}, linked_inputs or {})
    sizes = growth.all_sizes(definition, [form.requests for form in forms], [_room(definition, plan) for plan in plans])
    scripts = [forms[size.origin].script for size in sizes]
    warnings = [*definition.warnings, *warnings_about_text(definition)]
    warnings += measure_checks.warnings_about_sources(definition, inputs.copied)
    warnings += measure_checks.warnings_about_references(definition, jobs[0].params) if jobs else ()
    arrays = [form.array for form in forms if form.array]
    throttle = min((array.throttle for array in arrays if array.throttle), default=None)
    for position, plan in enumerate(plans):
        requests, idioms = [size.requests[position] for size in sizes], plan.dialect.idioms()
        if shares := has_pilot or (experiment.submit_as == "packed" and workers.are_shared(experiment, requests)):
            requests = [request.in_a_share() for request in requests]
        plan.variants = [
            replace(_variant(definition, script, request, idioms), larger=size.larger, origin=size.origin)
            for script, request, size in zip(scripts, requests, sizes, strict=True)
        ]
        for script, request in zip(scripts, requests[: len(forms)], strict=False):
            warnings += [*request.warnings, *warnings_about_request(definition, script, request, idioms)]
            warnings += warnings_about_container(definition, plan.surroundings, script, request, idioms)
            warnings += growth.warnings_about_growth(definition, request)
        warnings += warnings_about_foreign_directives(definition, plan.cluster.scheduler)
        if has_pilot:
            warnings += workers.check_pilot(definition, plan.name, plan.cluster, plan.variants[: len(forms)], idioms)
        elif experiment.submit_as == "packed" and requests:
            worker = workers.own_worker(definition, [request.resources for request in requests], throttle)
            request = replace(_request(definition, plan, scripts[0], worker), array=None)
            plan.variants.append(_variant(definition, scripts[0], request, idioms))
            warnings += growth.warnings_about_worker(definition, worker, len(sizes) > len(forms))
        saved = {n: point.saved for n, point in enumerate(jobs) if point.saved and point.saved.cluster == plan.name}
        by_variant = list(zip(scripts, requests, strict=True))
        plan.payload = payload_of(definition, plan.surroundings, by_variant, inputs, saved, shares, idioms)
    for one in (point.saved for point in jobs if point.saved and point.saved.cluster not in clusters):
        raise InputError(f"rerun_failed: the checkpoint of job {one.job_id} is on {one.cluster}, so run it there.")
    if arrays and "submit_as" not in experiment.model_fields_set:
        experiment = experiment.model_copy(update={"submit_as": "array"})
    warnings += map(script_arrays.notice, arrays[:1])
    return Plan(experiment, jobs, variant_of, scripts, plans, list(dict.fromkeys(warnings)))


def _room(definition: Definition, plan: ClusterPlan) -> growth.Room:
    experiment = definition.experiment
    pilot = plan.cluster.pilots.get(plan.surroundings.pilot or "")
    worker = experiment.workers.resources
    if pilot:
        full = variants.pilot_variant(plan.cluster, pilot)
        worker = Resources.model_construct(memory=full.memory_bytes, walltime=full.walltime_s)
    if experiment.checkpoint and 0 < (worker.walltime or 0) <= (experiment.checkpoint.warn_before or 0):
        raise definition.error(("checkpoint", "warn_before"), "it must be shorter than a worker's walltime.")
    return growth.Room(plan.dialect.scaled, worker)


@dataclass(frozen=True)
class _Form:
    """A script, and what it asks of each cluster."""

    script: str
    requests: list[Request]
    array: ScriptArray | None


def _jobs(
    definition: Definition, plans: Sequence[ClusterPlan], points: Sequence[Point]
) -> tuple[list[Point], list[int], list[_Form]]:
    """The points, with a job for each index of the script's own array; each job's variant; and the variants."""
    signs = [plan.dialect.signs for plan in plans]
    script_for = _script_maker(definition, [one.directive_prefix for one in signs if one and one.directive_prefix])
    resources_for = [_resource_maker(definition, plan) for plan in plans]
    unfilled = definition.script_text()
    forms: dict[tuple[str, tuple[Resources, ...]], _Form] = {}
    numbered: dict[object, tuple[int, _Form]] = {}
    jobs, variant_of, index_variables = list[Point](), list[int](), set[str]()
    for point in points:
        script, resources = key = script_for(point.params), tuple(make(point.params) for make in resources_for)
        if not (form := forms.get(key)):
            requests = [_request(definition, plan, script, own) for plan, own in zip(plans, resources, strict=True)]
            form = forms[key] = _Form(script, requests, script_arrays.common_array([r.array for r in requests]))
            for request in requests if script != unfilled else ():
                refuse_steered_logs(definition, request, point.params)
        members, variant_key = [point], (key, "")
        if array := form.array:
            # Each point is an array of its own. One that is run again has its index already.
            index_variables = index_variables or script_arrays.index_variables(definition.experiment)
            rest = {name: value for name, value in point.params.items() if name not in index_variables}
            indices = [value for name, value in point.params.items() if name not in rest] or array.indices
            members = [replace(point, params={**rest, array.variable: index}) for index in indices]
            variant_key = (key, repr((rest, point.repeat)))
            if len(jobs) + len(members) > MAX_JOBS:
                raise InputError(f"{array.place}: with the sweep, the array is past the limit of {MAX_JOBS:,} jobs.")
        jobs += members
        variant_of += [numbered.setdefault(variant_key, (len(numbered), form))[0]] * len(members)
    return jobs, variant_of, [form for _, form in numbered.values()]


def plan_ahead(
    definition: Definition,
    values: Mapping[str, Scalar],
    clusters: Mapping[str, Cluster],
    most_points: int | None = None,
) -> Plan | None:
    """`None` for a step with templates, if an earlier step has yet to write the sweep that fills them."""
    experiment = definition.experiment
    if experiment.source:
        # A default may be empty, where each run has to name its commit.
        ref_of(
            definition, experiment.source, {name: "main" if value == "" else value for name, value in values.items()}
        )
    if definition.awaits_sweep:
        resources = [value for name in clusters for value in experiment.on(name).resources.values()]
        is_filled = not experiment.script or experiment.script.lower().endswith(".j2")
        if any(map(is_template, [*resources, *[definition.script_text()] * is_filled])):
            return None
    return make_plan(definition, all_points(experiment, values)[:most_points], clusters)


def check_plans(whole: Definition, clusters: Mapping[str, Cluster], most_points: int | None = None) -> list[Plan]:
    """With the default params, for each step, on each cluster that it may run on."""
    plans = []
    for definition in whole.parts():
        experiment = definition.experiment
        definition.check_clusters(clusters, experiment.allowed_clusters)
        values = choose_values(experiment.params, {})
        for name in experiment.allowed_clusters:
            if plan := plan_ahead(definition, values, {name: clusters[name]}, most_points):
                plan.warnings += measure_checks.warnings_about_reference_clusters(definition, clusters)
                plans.append(plan)
    return plans


def _script_maker(definition: Definition, prefixes: Sequence[str]) -> Callable[[Mapping[str, Scalar]], str]:
    script, text = definition.experiment.script, join_continued(definition.script_text())
    if not is_template(text) or (script and not script.lower().endswith(".j2")):
        return lambda _: text

    def render(params: Mapping[str, Scalar]) -> str:
        try:
            return render_script(text, params, prefixes)
        except InputError as error:
            raise definition.error(("script" if script else "command",), str(error)) from None

    return render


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
    return plan.dialect.request(
        script,
        str(definition.folder / source) if source else COMMAND,
        resources,
        # The cluster's defaults are for batch jobs, so in a pilot they go to the workers.
        Resources() if plan.surroundings.pilot else plan.cluster.defaults,
        plan.surroundings.scheduler_args,
    )


def _variant(definition: Definition, script: str, request: Request, idioms: Idioms) -> Variant:
    experiment = definition.experiment
    furnished = [glob.escape(script_name(experiment)) if experiment.script else None, request.launch.default_log]
    furnished += [f"{need}/" for need in definition.needs]
    return replace(
        variants.variant_of(request),
        site_may_requeue=site_may_requeue(experiment, script, idioms),
        logs=[re.sub(r"%\d*.", "*", glob.escape(PurePosixPath(path).name)) for path in request.launch.log_paths],
        furnished=[pattern for pattern in furnished if pattern],
    )
