"""`experiment.yaml`."""

import itertools
import math
import re
import shlex
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, TypeAdapter, model_validator

from airflow_hpc.model.base import AnyCase, OneOrMany, Scalar, Spec, Text, error_at
from airflow_hpc.model.cluster import Name
from airflow_hpc.model.handling import Handling
from airflow_hpc.model.params import DeclaredParam, ParamName, Value, VariableName
from airflow_hpc.model.resources import Resources, with_sane_memory
from airflow_hpc.model.units import PositiveDuration

MAX_JOBS = 100_000
_RESERVED_NAMES = ("reaper",)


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


def _as_words(arguments: Any) -> Any:
    """`-l x=1` is two words, whether it stands alone or in a list."""
    if isinstance(arguments, str):
        return shlex.split(arguments)
    if not isinstance(arguments, list):
        return arguments
    return [word for each in arguments for word in (shlex.split(each) if _has_its_value(each) else [each])]


def _has_its_value(argument: object) -> bool:
    return isinstance(argument, str) and bool(re.match(r"--?[\w-]+\s", argument))


RemotePath = Annotated[Text, AfterValidator(_absolute)]
ResourceTemplates = Annotated[dict[str, Scalar], BeforeValidator(_check_resources)]


class Surroundings(Spec):
    """What may differ from cluster to cluster."""

    resources: ResourceTemplates = {}
    env: dict[VariableName, Text] = {}
    modules: Annotated[list[Text], OneOrMany] = []
    scheduler_args: Annotated[list[Text], BeforeValidator(_as_words, json_schema_input_type=list[Text] | str)] = []
    remote_inputs: Annotated[list[RemotePath], OneOrMany] = []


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


class Experiment(Surroundings, Handling):
    name: Name
    description: Text | None = None
    tags: Annotated[list[Annotated[Text, StringConstraints(max_length=100)]], OneOrMany] = []
    cluster: Annotated[list[Name], OneOrMany, Field(min_length=1)] = ["local"]
    clusters: Annotated[dict[Name, Surroundings], BeforeValidator(_no_overrides)] = {}
    script: Text | None = None
    command: Text | None = None
    params: dict[ParamName, DeclaredParam] = {}
    sweep: Annotated[
        dict[str, list[Scalar]] | list[dict[str, Scalar]],
        BeforeValidator(_one_form, json_schema_input_type=_Axes | _Rows | str),
    ] = {}
    repeat: Annotated[int, Field(ge=1)] = 1
    inputs: Annotated[list[Text], OneOrMany] = []
    schedule: Annotated[Text, AnyCase] | None = None
    timeout: PositiveDuration | None = None

    @property
    def dag_id(self) -> str:
        return f"hpc_{self.name}"

    @property
    def allowed_clusters(self) -> list[str]:
        return list(dict.fromkeys([*self.cluster, *self.clusters]))

    @property
    def swept_names(self) -> list[str]:
        return list(self.sweep if isinstance(self.sweep, dict) else self.sweep[0])

    def points(self) -> list[dict[str, Scalar]]:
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
        if bool(self.script) == bool(self.command):
            raise error_at(("command",) if self.command else (), "give exactly one of script and command.")
        if self.name in _RESERVED_NAMES or ".." in self.name:
            raise error_at(("name",), f"'{self.name}' is reserved. Choose another name.")
        if self.submit_as == "packed" and len(self.cluster) > 1:
            raise error_at(("cluster",), "packed jobs share their workers, so they run on one cluster.")
        if self.submit_as != "packed" and "workers" in self.model_fields_set:
            raise error_at(("workers",), "workers need `submit_as: packed`.")
        self._check_sweep()
        return self

    def _check_sweep(self) -> None:
        names, sweep = self.swept_names, self.sweep
        size = len(sweep) if isinstance(sweep, list) else math.prod(map(len, sweep.values()))
        if size * self.repeat > MAX_JOBS:
            key = "sweep" if sweep else "repeat"
            raise error_at((key,), f"that makes {size * self.repeat:,} jobs. The limit is {MAX_JOBS:,}.")
        for position, row in enumerate(sweep if isinstance(sweep, list) else ()):
            if row.keys() != set(names):
                raise error_at(("sweep", position), f"every row must give exactly: {', '.join(names)}.")
        for name in names:
            if name in self.params:
                raise error_at(("params", name), f"'{name}' is swept, so it cannot also be a param.")
        for place, env in [((), self.env), *((("clusters", n), s.env) for n, s in self.clusters.items())]:
            for name in env.keys() & {*names, *self.params}:
                raise error_at((*place, "env", name), f"'{name}' is already set by params or sweep.")
