"""Templates, and the filters that they write values with. All text is escaped."""

import time
from datetime import datetime
from functools import cache
from typing import Any
from urllib.parse import quote, urlencode

from airflow.api_fastapi.app import API_ROOT_PATH
from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from airflow_hpc.benchmarks.wording import assignments, printable, quantity
from airflow_hpc.model.units import format_duration

_UNKNOWN = "–"


def _duration(seconds: float | None) -> str:
    return _UNKNOWN if seconds is None else format_duration(seconds)


def _age(moment: str) -> str:
    return format_duration(max(0, time.time() - datetime.fromisoformat(moment).timestamp()))


def _size(count: int | None) -> str:
    if count is None:
        return _UNKNOWN
    power = min(max(count.bit_length() - 1, 0) // 10, 4)
    return f"{count / 1024**power:.4g} {('bytes', 'KiB', 'MiB', 'GiB', 'TiB')[power]}"


def _hours(hours: float | None) -> str:
    return _UNKNOWN if hours is None else f"{hours:,.{4 if 0 < hours < 0.01 else 2}f}"


def _shown(value: object) -> object:
    """A lone surrogate, as in a file name that is not UTF-8, could not be sent."""
    return printable(value) if type(value) is str else value


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals |= {"airflow": API_ROOT_PATH, "root": f"{API_ROOT_PATH}hpc/", "unknown": _UNKNOWN}
    templates.filters |= {
        "age": _age,
        "assignments": assignments,
        "duration": _duration,
        "hours": _hours,
        "quantity": quantity,
        "segment": lambda text: quote(text, safe=""),
        "size": _size,
        "thousands": "{:,}".format,
    }
    return templates


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    def query(**changes: object) -> str:
        """This page's address, with some parameters changed."""
        return "?" + urlencode({name: value for name, value in {**request.query_params, **changes}.items() if value})

    return HTMLResponse(_templates().get_template(template).render(query=query, **values), status)
