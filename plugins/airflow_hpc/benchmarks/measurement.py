"""A figure read from a job's output."""

import math
import re
from dataclasses import dataclass

from airflow_hpc.model.measures import Better

_NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]+)?")


@dataclass(frozen=True, slots=True)
class Measurement:
    value: float | None
    unit: str | None = None
    better: Better | None = None


def read_number(text: str) -> float | None:
    """A finite number, also with Fortran's `D` exponent. Not `1,234`, which depends on the locale."""
    plain = text.strip().lower().replace("d", "e")
    return float(plain) if _NUMBER.fullmatch(plain) and math.isfinite(float(plain)) else None
