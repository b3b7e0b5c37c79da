"""The keys of both YAML files."""

from collections.abc import Iterator
from typing import get_args

from pydantic.fields import FieldInfo

from airflow_hpc.config.descriptions import descriptions
from airflow_hpc.model.base import Spec
from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.experiment import Experiment
from airflow_hpc.model.resources import Resources
from airflow_hpc.model.units import format_duration, parse_duration
from tools.reference.markdown import described, table

_FORMAT = (
    "The file is YAML 1.2 in UTF-8, and an unknown key is an error. Durations are written like `30s`, `1h30m` or "
    "`01:30:00`. Most keys that take a list also take a single value."
)


def experiment_page() -> Iterator[str]:
    yield "# experiment.yaml"
    yield f"These are the keys of an [experiment](../guides/experiments.md). {_FORMAT}"
    yield from _sections(Experiment)


def clusters_page() -> Iterator[str]:
    yield "# clusters.yaml"
    yield (
        "Each top-level key names a [cluster](../guides/clusters.md), and takes the keys below. The cluster `local`, "
        f"which is this machine, exists without an entry. Folders are absolute, or start with `~/`. {_FORMAT}"
    )
    yield from _sections(Cluster)


def _sections(top: type[Spec]) -> Iterator[str]:
    """A table for `top`, and one for each model below it, under the first key that leads there."""
    paths, models, at_the_top = {top: ""}, [top], descriptions(top).items()
    for model in models:
        texts, rows, repeated = descriptions(model), [], []
        fields = {field.alias or name: field for name, field in model.model_fields.items()}
        for key in sorted(fields) if model is top else fields:
            path = f"{paths[model]}.{key}".lstrip(".")
            if model is not top and (key, texts.get(key)) in at_the_top:
                repeated.append(f"`{key}`")
                continue
            text = described(f"The key {path}", texts.get(key))
            # An experiment's resources may be templates, so that field is a plain dict.
            inner = Resources if key == "resources" else next(_models_in(fields[key].annotation), None)
            if inner and inner not in paths:
                paths[inner] = path
                models.append(inner)
            name = f"[`{key}`](#{paths[inner].replace('.', '')})" if inner else f"`{key}`"
            rows.append((name, f"{text} {'' if 'By default' in text else _default(fields[key])}"))
        if paths[model]:
            yield f"## {paths[model]}"
        if repeated:
            yield f"Each entry takes these keys from the top of the page: {', '.join(sorted(repeated))}."
        if rows:
            yield table("Key", rows)


def _models_in(annotation: object) -> Iterator[type[Spec]]:
    if isinstance(annotation, type) and issubclass(annotation, Spec):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "**Required.**"
    value = field.get_default(call_default_factory=True)
    if value in (None, [], {}) or isinstance(value, Spec):
        return ""
    if any(getattr(rule, "func", None) is parse_duration for rule in field.metadata):
        value = format_duration(value)
    elif isinstance(value, list):
        value = f"[{', '.join(value)}]"
    return f"Default: `{str(value).lower() if isinstance(value, bool) else value}`."
