"""Templates, and the filters that they write values with. All text is escaped."""

import time
from datetime import datetime
from functools import cache
from typing import Any
from urllib.parse import quote, urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from airflow_hpc.benchmarks.comparing import metric_cells
from airflow_hpc.benchmarks.wording import assignments, change_cells, fact_text, printable, quantity
from airflow_hpc.model.units import format_duration, format_size
from airflow_hpc.web.address import base_url

_UNKNOWN = "–"


def _duration(seconds: float | None) -> str:
    return _UNKNOWN if seconds is None else format_duration(seconds)


def _age(moment: str) -> str:
    return format_duration(max(0, time.time() - datetime.fromisoformat(moment).timestamp()))


def _size(count: int | None) -> str:
    return _UNKNOWN if count is None else format_size(count)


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
    airflow = base_url().path
    templates.globals |= {"airflow": airflow, "root": f"{airflow}hpc/", "unknown": _UNKNOWN, "trend": ""}
    templates.filters |= {
        "age": _age,
        "assignments": assignments,
        "change_cells": change_cells,
        "fact": fact_text,
        "metric_cells": metric_cells,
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
