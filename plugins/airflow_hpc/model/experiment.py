"""`experiment.yaml`."""

import itertools
import math
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainValidator,
    StringConstraints,
    TypeAdapter,
    model_validator,
)
from pydantic_core import PydanticCustomError

from airflow_hpc.model.base import AnyCase, OneOrMany, Scalar, Spec, Text, error_at
from airflow_hpc.model.cluster import Name
from airflow_hpc.model.container import DeclaredContainer, steers_the_runtime
from airflow_hpc.model.errors import did_you_mean
from airflow_hpc.model.globs import glob_matches
from airflow_hpc.model.inheritance import INHERITED, not_beaten
from airflow_hpc.model.params import DeclaredParam, Param, ParamName, Value, VariableName, choose_values
from airflow_hpc.model.ranges import RANGE_VARIABLES
from airflow_hpc.model.resources import Resources, SchedulerArgs, with_sane_memory
from airflow_hpc.model.run_policy import RunPolicy, as_path
from airflow_hpc.model.secrets import Secret
from airflow_hpc.model.source import GitSource
from airflow_hpc.model.steps import MAX_STEPS, StepName, SweepFrom, in_order
from airflow_hpc.model.units import PositiveDuration

MAX_JOBS = 100_000
_RESERVED_NAMES = ("reaper",)
_OF_THE_WHOLE = {"name", "description", "tags", "schedule", "timezone", "timeout", "steps"}


def is_template(value: object) -> bool:
    return isinstance(value, str) and ("{{" in value or "{%" in value)


def _check_resources(resources: Any) -> Any:
    """Templates are checked for each job, once they are filled in."""
    if not isinstance(resources, Mapping):
        return resources
    fixed = Resources.model_validate({k: None if is_template(v) else v for k, v in resources.items()})
    with_sane_memory(fixed)
    return {**{k: v for k, v in resources.items() if is_template(v)}, **fixed.model_dump(exclude_none=True)}


def _absolute(path: str) -> str:
    if not path.startswith(("/", "~/")) or path.rstrip("/").rpartition("/")[2] in ("", ".", "..", "~"):
        raise ValueError(f"'{path}' must name a file or folder by its absolute path, or from ~/.")
    return path.rstrip("/")


def _time_zone(name: str) -> str:
    import pendulum  # Slow to import, and most experiments do without it.

    # The others, such as EST, do not follow daylight saving as their names suggest.
    known = {zone.lower(): zone for zone in sorted(pendulum.timezones()) if "/" in zone or zone == "UTC"}
    if zone := known.get(name.strip().lower().replace(" ", "_")):
        return zone
    raise ValueError(f"expected a place such as Europe/Berlin, or UTC.{did_you_mean(name, known.values())}")


RemotePath = Annotated[Text, AfterValidator(_absolute)]
ResourceTemplates = Annotated[dict[str, Scalar], BeforeValidator(_check_resources)]


class Surroundings(Spec):
    """What may differ from cluster to cluster."""

    resources: ResourceTemplates = {}
    """What each job asks of the scheduler. The values may be templates."""
    env: dict[VariableName, Text] = {}
    """Environment variables. They arrive exactly as written: `1.10` stays `1.10`, and `$HOME` is not expanded."""
    modules: Annotated[list[Text], OneOrMany] = []
    """Modules to load, in this order. If one does not load, the job fails with `never_started`."""
    scheduler_args: SchedulerArgs = []
    """More options for `sbatch` or `qsub`, as one string or as a list of words. `local` ignores them."""
    remote_inputs: Annotated[list[RemotePath], OneOrMany] = []
    """Files or folders that are already on the cluster. Each is linked into the job's working directory."""
    pilot: Name | None = None
    """The name of one of the cluster's pilots. The jobs then run in its workers."""
    container: DeclaredContainer | None = None
    """The container to run in. An image alone is short for `{image: …}`."""


class Input(Spec):
    path: Text
    """A file, a folder or a glob, relative to the experiment's file."""
    shared: bool = False
    """`true` keeps one read-only copy on the cluster, for all jobs and for later runs."""


_Axes = dict[ParamName, Annotated[list[Value], Field(min_length=1)]]
_Rows = Annotated[list[dict[ParamName, Value]], Field(min_length=1)]
_AXES: TypeAdapter[dict[str, list[Scalar]]] = TypeAdapter(_Axes)
_ROWS: TypeAdapter[list[dict[str, Scalar]]] = TypeAdapter(_Rows)


def _one_form(sweep: Any) -> Any:
    """Validate the form that was meant, so that the error is not about the other one."""
    return (_AXES if isinstance(sweep, Mapping) else _ROWS).validate_python(sweep)


def _no_overrides(clusters: Any) -> Any:
    if isinstance(clusters, list) and all(isinstance(name, str) for name in clusters):
        return {name: {} for name in clusters}
    return {name: rest or {} for name, rest in clusters.items()} if isinstance(clusters, Mapping) else clusters


class _Work(Surroundings, RunPolicy):
    """The keys of both an experiment and a step."""

    description: Text | None = None
    """Text that Airflow shows on the DAG."""
    cluster: Annotated[list[Name], OneOrMany, Field(min_length=1)] = ["local"]
    """A name from `clusters.yaml`, or a list of clusters that share the jobs."""
    clusters: Annotated[dict[Name, Surroundings], BeforeValidator(_no_overrides)] = {}
    """Other clusters that a run may choose. Give a list of names, or give for each name the keys that differ there."""
    script: Text | None = None
    """Your job script, relative to this file. Give either `script` or `command`."""
    command: Text | None = None
    """Shell text to run. It runs in bash, or in `sh` on a cluster without bash. It is a template."""
    params: dict[ParamName, DeclaredParam] = {}
    """Values that a run can set, by name. A value alone is short for `{default: …}`."""
    repeat: Annotated[int, Field(ge=1)] = 1
    """How many jobs run for each point."""
    inputs: Annotated[
        list[Annotated[Input, BeforeValidator(as_path, json_schema_input_type=Input | Scalar)]], OneOrMany
    ] = []
    """Files that are copied into each job's working directory. A path alone is short for `{path: …}`."""
    secrets: dict[VariableName, Secret] = {}
    """Environment variables whose values come from Airflow's variables and connections, by name."""
    source: GitSource | None = None
    """A git commit whose files are added to the inputs."""


def _or_from_a_step(sweep: Any) -> Any:
    is_from = isinstance(sweep, Mapping) and any(not isinstance(sweep.get(key, []), list) for key in ("from", "file"))
    return SweepFrom.model_validate(sweep) if is_from else _one_form(sweep)


def _given(spec: Spec) -> dict[str, Any]:
    return {key: getattr(spec, key) for key in spec.model_fields_set}


class Step(_Work):
    needs: Annotated[list[StepName], OneOrMany] = []
    """The steps that must succeed first. Their outputs appear in this step's working directory."""
    sweep: Annotated[
        SweepFrom | dict[str, list[Scalar]] | list[dict[str, Scalar]],
        PlainValidator(_or_from_a_step, json_schema_input_type=SweepFrom | _Axes | _Rows | str),
    ] = {}
    """A sweep as in an experiment, or a CSV file that an earlier step writes."""

    @property
    def all_needs(self) -> list[str]:
        return list(dict.fromkeys([*self.needs, *([self.sweep.step] if isinstance(self.sweep, SweepFrom) else ())]))


class Experiment(_Work):
    name: Name
    """The experiment's name. Its DAG is `hpc_<name>`. Use up to 100 letters, digits and `_.-`. `reaper` is reserved."""
    tags: Annotated[list[Annotated[Text, StringConstraints(max_length=100)]], OneOrMany] = []
    """Tags for the DAG. It always has the tag `hpc`."""
    sweep: Annotated[
        dict[str, list[Scalar]] | list[dict[str, Scalar]],
        BeforeValidator(_one_form, json_schema_input_type=_Axes | _Rows | str),
    ] = {}
    """Runs one job for each point. Give a list of values for each name, a list of rows, or the name of a CSV file."""
    steps: Annotated[dict[StepName, Step], Field(max_length=MAX_STEPS)] = {}
    """Named steps that read each other's outputs, in place of `script` or `command`."""
    schedule: Annotated[Text, AnyCase] | None = None
    """When to run: cron text such as `"0 2 * * *"`, or one of `"@once"`, `"@hourly"`, `"@daily"`, `"@weekly"`,
    `"@monthly"`, `"@quarterly"` and `"@yearly"`."""
    timezone: Annotated[Text, AfterValidator(_time_zone)] | None = None
    """The time zone of `schedule`, such as `Europe/Berlin`. By default, Airflow's, which is usually UTC."""
    timeout: PositiveDuration | None = None
    """The longest that a run may take, including the time in the queue."""

    @property
    def dag_id(self) -> str:
        return f"hpc_{self.name}"

    @property
    def allowed_clusters(self) -> list[str]:
        return list(dict.fromkeys([*self.cluster, *self.clusters]))

    @property
    def swept_names(self) -> list[str]:
        """The variables that a point sets."""
        return [*self._sweep_columns(), *(RANGE_VARIABLES if self.ranges else ())]

    @property
    def graph(self) -> dict[str, list[str]]:
        return in_order({name: step.all_needs for name, step in self.steps.items()})

    @property
    def all_params(self) -> dict[str, Param]:
        """What a run can set. Of one that several steps declare, the first."""
        params = dict(self.params)
        for step in self.steps.values():
            params |= {name: param for name, param in step.params.items() if name not in params}
        return params

    def values_for(self, step: "Experiment", values: Mapping[str, Scalar]) -> dict[str, Scalar]:
        """A step's own default stands unless the run has changed the value."""
        form = self.all_params
        changed = {name: values[name] for name in step.params if values[name] != form[name].default}
        return choose_values(step.params, changed)

    def step(self, name: str) -> "Experiment":
        """As an experiment of its own, with what it inherits. A sweep that an earlier step writes is left out."""
        step = self.steps[name]
        own = {key: value for key, value in _given(step).items() if key != "needs" and not isinstance(value, SweepFrom)}
        swept = step.sweep[0] if isinstance(step.sweep, list) else own.get("sweep", ())
        keys = not_beaten({key: value for key, value in _given(self).items() if key in INHERITED}, own, swept)
        keys["clusters"] = {
            cluster: Surroundings.model_construct(**not_beaten(_given(there), own, swept))
            for cluster, there in self.clusters.items()
            if "cluster" not in own or cluster in step.cluster
        }
        keys |= {key: keys[key] | value if key in keys else value for key, value in own.items()}
        return Experiment.model_construct(name=self.name, **keys)

    def points(self) -> list[dict[str, Scalar]]:
        rows = self._sweep_rows()
        return [point for row in rows for point in self.ranges.cut(row)] if self.ranges else rows

    def _sweep_columns(self) -> list[str]:
        return list(self.sweep if isinstance(self.sweep, dict) else self.sweep[0])

    def _sweep_rows(self) -> list[dict[str, Scalar]]:
        if isinstance(self.sweep, list):
            return self.sweep
        return [dict(zip(self.sweep, row, strict=True)) for row in itertools.product(*self.sweep.values())]

    def on(self, cluster: str) -> Surroundings:
        """`resources` and `env` are merged with the cluster's; a list that it gives replaces ours."""
        own = {key: getattr(self, key) for key in Surroundings.model_fields}
        there = self.clusters.get(cluster)
        for key in there.model_fields_set if there else ():
            value = getattr(there, key)
            own[key] = own[key] | value if isinstance(value, dict) else value
        return Surroundings.model_construct(**own)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.name in _RESERVED_NAMES or ".." in self.name:
            raise error_at(("name",), f"'{self.name}' is reserved. Choose another name.")
        if not self.steps:
            self.check_work()
            return self
        for key in sorted(self.model_fields_set - INHERITED - _OF_THE_WHOLE):
            raise error_at((key,), f"beside `steps`, give {key} in each step that it is meant for.")
        for name in self.graph:
            try:
                self.step(name).check_work()
                self._check_source(self.steps[name].sweep)
            except PydanticCustomError as error:
                found = error.context or {}
                raise error_at(("steps", name, *found["location"]), found["message"]) from None
        return self

    def _check_source(self, sweep: object) -> None:
        if not isinstance(sweep, SweepFrom):
            return
        source = self.steps[sweep.step]
        matching = [output for output in source.outputs if glob_matches(output.path, sweep.file)]
        if not matching:
            hint = did_you_mean(sweep.file, [output.path for output in source.outputs]) or " Add it to them."
            raise error_at(("sweep", "file"), f"'{sweep.file}' is not among the outputs of {sweep.step}.{hint}")
        if any(output.leave_on_cluster for output in matching):
            raise error_at(
                ("sweep", "file"), f"Airflow has to read it, so {sweep.step} cannot leave it on the cluster."
            )
        if source.sweep or source.ranges or source.repeat > 1:
            raise error_at(("sweep", "from"), f"{sweep.step} has several jobs. One job must write the file.")

    def with_sweep(self, rows: list[dict[str, Scalar]]) -> "Experiment":
        """Raises as a validator does."""
        swept = self.model_copy(update={"sweep": _ROWS.validate_python(rows)})
        swept.check_work()
        return swept

    def check_work(self) -> None:
        if bool(self.script) == bool(self.command):
            raise error_at(("command",) if self.command else (), "give exactly one of script and command.")
        has_pilot = any(self.on(name).pilot for name in self.cluster)
        if (has_pilot or self.submit_as == "packed") and len(self.cluster) > 1:
            why = "jobs that share workers run on one cluster. List the others under `clusters`, to choose from."
            raise error_at(("cluster",), why)
        for key in ("submit_as", "workers"):
            if self.pilot and key in self.model_fields_set:
                raise error_at((key,), f"the jobs run in the workers of the pilot {self.pilot}, so take this out.")
        if self.submit_as != "packed" and "workers" in self.model_fields_set:
            raise error_at(("workers",), "workers need `submit_as: packed`.")
        self._check_sweep()

    def _check_sweep(self) -> None:
        names, sweep = self._sweep_columns(), self.sweep
        size = len(sweep) if isinstance(sweep, list) else math.prod(map(len, sweep.values()))
        if size * self.repeat > MAX_JOBS:
            key = "sweep" if sweep else "repeat"
            raise error_at((key,), f"that makes {size * self.repeat:,} jobs. The limit is {MAX_JOBS:,}.")
        if self.ranges and (jobs := size * self.repeat * self.ranges.job_count({})) > MAX_JOBS:
            least = -(-self.ranges.items // (MAX_JOBS // (size * self.repeat)))
            why = f"that makes {jobs:,} jobs. The limit is {MAX_JOBS:,}, so per_job must be at least {least}."
            raise error_at(("ranges", "per_job"), why)
        for position, row in enumerate(sweep if isinstance(sweep, list) else ()):
            if row.keys() != set(names):
                raise error_at(("sweep", position), f"every row must give exactly: {', '.join(names)}.")
        for name in names:
            if name in self.params:
                raise error_at(("params", name), f"'{name}' is swept, so it cannot also be a param.")
        for name in self.source.names_in_ref([*names, *RANGE_VARIABLES]) if self.source else ():
            raise error_at(("source", "ref"), f"a run has one commit, so the swept {name} cannot choose it.")
        if self.container or any(there.container for there in self.clusters.values()):
            for name in filter(steers_the_runtime, [*names, *self.params]):
                why = f"'{name}' would give the container a flag or a bind. Set it in env."
                raise error_at(("params", name) if name in self.params else ("sweep",), why)
        for name in self.secrets.keys() & {*names, *self.params}:
            raise error_at(("secrets", name), f"'{name}' is already set by params or sweep.")
        for place, env in [((), self.env), *((("clusters", n), s.env) for n, s in self.clusters.items())]:
            for name in env.keys() & {*names, *self.params}:
                raise error_at((*place, "env", name), f"'{name}' is already set by params or sweep.")
            for name in env.keys() & self.secrets.keys():
                raise error_at((*place, "env", name), f"'{name}' is already set by secrets.")
            for name in env.keys() & RANGE_VARIABLES if self.ranges else ():
                raise error_at((*place, "env", name), f"'{name}' is already set by ranges.")
