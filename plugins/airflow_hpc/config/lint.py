"""What an experiment says validly, and perhaps not as its author meant it."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from airflow_hpc.config.yaml_file import Location
from airflow_hpc.model.base import WrittenFloat, as_text
from airflow_hpc.model.params import parse_number
from airflow_hpc.model.units import format_duration, parse_duration

_NOT_TEMPLATES = ("env", "modules", "scheduler_args", "remote_inputs", "outputs")
_VERSION_OR_HASH = re.compile(r"[1-9]\d*\.\d+0|(?=.{6})\d+e\d+")
_PLACEHOLDER = re.compile(r"\{\{\s*[A-Za-z_][\w.]*\s*\}\}")


def lint(keys: Mapping[str, Any]) -> list[tuple[Location, str]]:
    """For keys that are valid. Of the warnings that read alike, the first."""
    steps = keys.get("steps") or {}
    of_steps = [(("steps", name, *place), warning) for name in steps for place, warning in lint(steps[name])]
    first: dict[str, Location] = {}
    for location, value in _values(keys, ()):
        path = location[2:] if location[0] == "clusters" else location
        if path and (warning := _doubt(path, value)):
            first.setdefault(warning, location)
    if keys.get("timezone") and not keys.get("schedule"):
        first["it applies only to `schedule`, and there is none."] = ("timezone",)
    rows = keys.get("sweep")
    for name in rows[0] if isinstance(rows, list) else ():
        column = [row[name] for row in rows or ()]
        words = [value for value in column if isinstance(value, str) and parse_number(value) is None]
        if words and any(isinstance(value, str) and parse_number(value) is not None for value in column):
            first[f"{name} has numbers and also {words[0][:40]!r}, so all of it is text."] = ("sweep",)
    return [(location, warning) for warning, location in first.items()][:5] + of_steps[:5]


def _values(value: object, location: Location) -> Iterator[tuple[Location, object]]:
    if isinstance(value, Mapping | list):
        for key, inner in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _values(inner, (*location, key))
    else:
        yield location, value


def _doubt(path: Location, value: object) -> str | None:
    if path[0] in ("params", "sweep"):
        is_value = path[-1] not in ("minimum", "maximum", "description")
        if is_value and isinstance(value, WrittenFloat) and _VERSION_OR_HASH.fullmatch(value.text):
            advice = "For text, give it in quotes in YAML, or with a letter before it in a CSV file."
            return f"{value.text} is a number, so the job gets {float(value)}. {advice}"
        return None
    text = str(as_text(value))
    if path[-2:] == ("resources", "walltime") and re.fullmatch(r"\d{1,3}|\d{1,3}:\d\d", text):
        return f"{text} is read as {format_duration(parse_duration(text))}. Write it like 90s, 30m or 10:00:00."
    if path[0] in _NOT_TEMPLATES and _PLACEHOLDER.search(text):
        return f"{path[0]} is not a template, so {{{{ }}}} stays as it is written."
    if path[0] == "env" and re.search(r"\$\{?[A-Z_]{2}", text):
        return "the value stays as it is written, $ included. To use another variable, export it in the script."
    return None
