"""The OSU Micro-Benchmarks: point-to-point, one-sided and collective."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from airflow_hpc.benchmarks.parsers.base import Parsed
from airflow_hpc.benchmarks.parsers.columns import FIGURE, Heading, read_headings, read_row
from airflow_hpc.benchmarks.parsers.size_tables import Column, SizeTables

_TITLE = re.compile(r"#\s*osu[ _](?:mpi\S{0,20}?[ _])?(.{1,80}?) test\b")
_HEADER = re.compile(r"#\s*(?:size\b|avg latency|overall\()")
# Wide headings can be one space apart, so they are told apart by their endings. An unknown one ends at a gap.
_HEADING = re.compile(
    r"(?:size|iterations|validation|messages/s|mb/s)\b|[a-z](?:[^()\s]| (?! )){0,40}\([^()]{1,20}\)|[^#\s]\S*(?: \S+)*"
)
_SIZE = re.compile(r"[0-9]{1,19}")
_CRASH = re.compile(r"data validation error|\*\*\* process received signal|bad termination of")
_COLUMNS = {
    r"(?:avg )?latency ?\(us\)|overall ?\(us\)": Column("latency", "us", "lower"),
    r"(?:.*bandwidth ?\()?mb/s\)?": Column("bandwidth", "MB/s", "higher"),
    r"messages/s": Column("message_rate", "messages/s", "higher"),
    r"overlap ?\(%\)": Column("overlap", "%", "higher"),
}


@dataclass
class _Table:
    test: str
    headings: list[Heading]
    columns: dict[str, Column] = field(default_factory=dict)
    last_size: int = -1
    has_rows: bool = False
    has_ended: bool = False

    def __post_init__(self) -> None:
        self.is_sized = self.headings[0].name == "size"
        for pattern, column in _COLUMNS.items():
            if heading := next((name for name, _ in self.headings if re.fullmatch(pattern, name)), None):
                self.columns[heading] = column


def parse(lines: Iterable[str]) -> Parsed:
    parsed = Parsed()
    tables = SizeTables(parsed)
    test, table, untitled = None, None, 0
    for line in map(str.lower, lines):
        text = line.lstrip()
        if title := _TITLE.match(text):
            _end(parsed, table)
            test, table = re.sub(r"\W+", "_", title[1]).strip("_"), None
        elif text.startswith("# datatype") and table:
            # Under one title, each datatype has a table.
            test, table.last_size, table.has_ended = table.test, -1, False
        elif _HEADER.match(text) and (headings := read_headings(line[:2000], _HEADING)):
            if table and not table.has_rows:
                test = table.test
            if test is None:
                untitled += 1
            test, table = None, _Table(test or ("osu" if untitled == 1 else f"osu{untitled}"), headings)
        elif _CRASH.search(text):
            parsed.reject(text)
        elif table and not table.has_ended and text:
            _add_row(parsed, tables, table, line)
    tables.name_figures()
    _end(parsed, table)
    if not parsed.problems:
        parsed.reject_if_empty("no OSU results were found")
    return parsed


def _end(parsed: Parsed, table: _Table | None) -> None:
    if table and table.columns and not table.has_rows:
        parsed.reject(f"the {table.test} test has no results")


def _add_row(parsed: Parsed, tables: SizeTables, table: _Table, line: str) -> None:
    cells, headings = line.split(), table.headings
    if not (_SIZE if table.is_sized else FIGURE).fullmatch(cells[0]):
        return
    if "fail" in cells[1:] and FIGURE.fullmatch(cells[1]):
        parsed.reject(f"validation failed in the {table.test} test: {' '.join(cells)}")
        table.has_rows = True
        return
    if headings[-1].name == "validation" and len(cells) == len(headings) - 1 and "pass" not in cells:
        headings = headings[:-1]
    row, size = read_row(headings, line), int(cells[0]) if table.is_sized else None
    # OSU prints decimals. Any other line that starts with a number may be someone else's.
    is_ours = len(line) == headings[-1].end or any("." in cell and FIGURE.fullmatch(cell) for cell in cells)
    if size is None:
        if is_ours or not cells[0].isdecimal():
            tables.add_row((table.test,), None, table.columns, row)
            table.has_rows = table.has_ended = True
    elif size <= table.last_size:
        # Sizes only grow, so this is a table whose headings were lost.
        table.has_ended = is_ours and size < table.last_size
    elif is_ours and row:
        tables.add_row((table.test,), size, table.columns, row)
        table.has_rows, table.last_size = True, size
    elif is_ours or table.last_size < 0:
        tables.skip_row((table.test,), size, table.columns, "its cells do not fit the headings")
        table.has_rows |= is_ours
