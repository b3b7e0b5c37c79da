"""Printing tables. What comes from a job or a user is never read as markup."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.table import Table


def print_json(value: object) -> None:
    print(json.dumps(value, indent=1))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.cells import cell_len, set_cell_size
    from rich.console import Console

    console = Console(width=None if sys.stdout.isatty() else 10_000)
    lines = [header, *(["" if cell is None else str(cell) for cell in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    if sum(widths) + 2 * (len(widths) - 1) > console.width or not all("".join(line).isprintable() for line in lines):
        console.print(_folding_table(header, lines[1:]))
        return
    # rich takes a millisecond to lay out a row.
    titles, *body = ("  ".join(map(set_cell_size, line, widths)).rstrip() for line in lines)
    console.out(titles, style="table.header", highlight=False)
    sys.stdout.writelines(f"{line}\n" for line in body)


def _folding_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> "Table":
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for position, title in enumerate(header):
        table.add_column(title, no_wrap=position == 0, overflow="fold")
    for row in rows:
        table.add_row(*map(Text, row))
    return table


def warn(message: str) -> None:
    print(f"Warning: {message}", file=sys.stderr)
