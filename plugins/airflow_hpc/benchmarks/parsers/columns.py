"""Which cell of a row belongs to which heading, also when one is absent or other output has cut in."""

import re
from collections.abc import Sequence
from typing import NamedTuple

WORD = re.compile(r"\S+")
# What a program prints where a figure belongs, even if it has none.
FIGURE = re.compile(r"[-+]?(?:[\d.,]+(?:[ed][-+]?\d+)?|nan|inf)|n/?a|\*+|-+|pass|fail", re.IGNORECASE)


class Heading(NamedTuple):
    name: str
    end: int


def read_headings(line: str, pattern: re.Pattern[str] = WORD) -> list[Heading]:
    return [Heading(found[0], found.end()) for found in pattern.finditer(line)]


def read_row(headings: Sequence[Heading], line: str) -> dict[str, str]:
    """By heading. A cell whose column is in doubt is left out."""
    cells, count = list(WORD.finditer(line)), len(headings)
    if len(cells) < count or (len(cells) > count and FIGURE.fullmatch(cells[count][0])):
        return read_aligned(headings, line)
    row: dict[str, str] = {}
    is_in_step = True
    for position, (heading, cell) in enumerate(zip(headings, cells, strict=False)):
        if is_in_step or cell.end() == heading.end:
            row.setdefault(heading.name, cell[0])
        if position and not FIGURE.fullmatch(cell[0]):
            is_in_step = False
    return row


def read_aligned(headings: Sequence[Heading], line: str) -> dict[str, str]:
    """The cells that end where a heading does. In a row of another length, all may have moved by a whole column."""
    if not headings or len(line) != headings[-1].end:
        return {}
    cells = {cell.end(): cell for cell in WORD.finditer(line)}
    row = {} if line[0].isspace() else {headings[0].name: line.split()[0]}
    previous_end = 0
    for name, end in headings:
        cell = cells.get(end)
        if cell and cell.start() > previous_end and line[cell.start() - 2 : cell.start()].isspace():
            row.setdefault(name, cell[0])
        previous_end = end
    return row
