"""A run's conf, from the command line's text and the DAG's trigger form."""

from collections.abc import Mapping
from typing import Any

from airflow_hpc.client.order import Order
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.params import RUN_OPTIONS, SAFE_TEXT, Param, check_labels, choose_values

Form = Mapping[str, Mapping[str, Any]]
"""As the API gives a DAG's params: each has a `value` and a `schema`."""

_TYPES = {"boolean": bool, "integer": int, "number": float, "string": str}


def conf_for(order: Order, form: Form) -> dict[str, object]:
    declared = {name: param for name, field in form.items() if name not in RUN_OPTIONS and (param := _param(field))}
    values = choose_values(declared, order.params)
    clusters = [name for name in form.get("cluster", {}).get("schema", {}).get("enum", ()) if name]
    if order.cluster and clusters and order.cluster not in clusters:
        raise InputError(f"The experiment cannot run on {order.cluster!r}. Its clusters are: {', '.join(clusters)}.")
    options = {"cluster": order.cluster, "rerun_failed": order.rerun_failed, "labels": check_labels(order.labels)}
    return {name: values[name] for name in order.params} | {name: value for name, value in options.items() if value}


def differences(theirs: Mapping[str, object], ours: Mapping[str, object], form: Form) -> list[str]:
    """To give a param its default is the same as to leave it out."""
    defaults = {name: field.get("value") for name, field in form.items()}
    theirs, ours = (defaults | {k: v for k, v in conf.items() if v not in (None, {})} for conf in (theirs, ours))
    return [
        f"{name} is {theirs.get(name)!r}, not {ours.get(name)!r}"
        for name in sorted(theirs.keys() | ours.keys())
        if theirs.get(name) != ours.get(name)
    ]


def _param(field: Mapping[str, Any]) -> Param | None:
    """`None` for a field that is not an experiment's, as `build_dag(params=...)` can add."""
    schema, default = field.get("schema") or {}, field.get("value")
    kinds = schema.get("type") or ()
    kind = next((_TYPES[name] for name in ([kinds] if isinstance(kinds, str) else kinds) if name in _TYPES), None)
    if kind is None or default is None:
        return None
    limits = {key: schema[key] for key in ("enum", "minimum", "maximum", "pattern") if key in schema}
    if limits.get("pattern", "").startswith(f"^(?:{SAFE_TEXT}|"):
        del limits["pattern"]  # An earlier release gives the rule for all text so, and we have a better message.
    try:
        return Param(default=kind(default), **limits)
    except (TypeError, ValueError):
        return None
