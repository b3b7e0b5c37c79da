"""How reports and plots write numbers, params and verdicts."""

import re
from collections.abc import Mapping

from airflow_hpc.model.base import Scalar

_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Without what XML or UTF-8 cannot hold, such as the escape codes of a coloured log."""
    return _UNPRINTABLE.sub("\ufffd", text)


def number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if 1e4 <= abs(value) < 1e12 else f"{value:.5g}"


def quantity(value: float | None, unit: str | None) -> str:
    return "" if value is None else f"{number(value)} {unit or ''}".strip()


def assignments(values: Mapping[str, Scalar]) -> str:
    return " ".join(f"{name}={value}" for name, value in values.items())


def point_name(cluster: str, params: Mapping[str, Scalar]) -> str:
    return f"{cluster} {assignments(dict(sorted(params.items())))}".strip()
