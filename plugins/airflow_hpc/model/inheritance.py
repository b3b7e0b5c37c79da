"""What a step takes over from its experiment."""

from collections.abc import Collection, Mapping
from typing import Any

INHERITED = {
    *("params", "env", "secrets", "resources", "clusters"),
    *("cluster", "pilot", "priority", "modules", "scheduler_args", "remote_inputs", "container", "source"),
}
_VARIABLES = ("params", "env", "secrets")


def not_beaten(given: Mapping[str, Any], own: Mapping[str, Any], swept: Collection[str]) -> dict[str, Any]:
    """Of the keys of an experiment, or of its overrides for a cluster, what stands beside a step's `own`."""
    variables = {*swept, *(name for key in _VARIABLES for name in own.get(key, ()))}
    # A pilot is one cluster's, and is a way to submit.
    replaced = {*own, *["pilot"] * any(key in own for key in ("cluster", "submit_as", "workers"))}
    kept = {}
    for key, value in given.items():
        if key in _VARIABLES or key == "resources":
            beaten = own.get(key, ()) if key == "resources" else variables
            kept[key] = {name: item for name, item in value.items() if name not in beaten}
        elif key not in replaced:
            kept[key] = value
    return kept
