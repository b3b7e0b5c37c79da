"""How reports and plots write numbers, params and verdicts."""

import re
from collections.abc import Mapping, Sequence

from airflow_hpc.model.base import Scalar
from airflow_hpc.model.result import Change

_MOST_ITEMS = 8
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


def fact_text(value: object) -> str:
    """A hash is cut to its start."""
    if isinstance(value, list):
        more = f" and {len(value) - _MOST_ITEMS:,} more" if value[_MOST_ITEMS:] else ""
        return ", ".join(map(fact_text, value[:_MOST_ITEMS])) + more or "none"
    text = "none" if value is None else printable(str(value))
    return re.sub(r"^((?:sha256:)?[0-9a-f]{12})[0-9a-f]{28,52}$", r"\1", text)[:200]


def change_cells(change: Change) -> tuple[str, str]:
    """Of two lists, what the other lacks."""
    a, b = change.a, change.b
    if isinstance(a, list) and isinstance(b, list) and (common := set(a) & set(b)) and set(a) != set(b):
        a, b = ([item for item in own if item not in common] for own in (a, b))
        if not (a and b):
            return (f"with {fact_text(a)}", "without") if a else ("without", f"with {fact_text(b)}")
    return fact_text(a), fact_text(b)


def changes_text(changed: Sequence[Change]) -> str:
    def words(a: str, b: str) -> str:
        return f"now {b}" if a == "without" else f"no longer {a}" if b == "without" else f"from {a} to {b}"

    told = [f"{change.what} {words(*change_cells(change))}" for change in changed[:_MOST_ITEMS]]
    return "; ".join(told + [f"and {len(changed) - len(told)} more"] * bool(changed[_MOST_ITEMS:]))
