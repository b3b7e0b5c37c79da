"""What all generated pages are made of."""

import inspect
import re
from collections.abc import Iterable


class UndescribedError(Exception):
    pass


def described(what: str, text: str | None) -> str:
    """As Markdown, with a list item for each `:param`."""
    if not (text or "").strip():
        raise UndescribedError(f"{what} has no description. Give it a docstring or a help text.")
    unwrapped = re.sub(r"(?<=\S)\n(?!\n|:param) *", " ", inspect.cleandoc(text))
    return re.sub(r"^:param (\w+):", r"- `\1`:", unwrapped, flags=re.M)


def table(heading: str, rows: Iterable[tuple[str, str]]) -> str:
    lines = (f"| {name} | {' '.join(text.split())} |" for name, text in rows)
    return "\n".join([f"| {heading} | Meaning |", "|---|---|", *lines])
