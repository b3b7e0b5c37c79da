"""The OSU Micro-Benchmarks: point-to-point, one-sided and collective."""

import re
from collections.abc import Iterable

from airflow_hpc.benchmarks.parsers.base import Parsed
from airflow_hpc.benchmarks.parsers.size_tables import Column, SizeTables

_TITLE = re.compile(r"#\s*osu[ _](?:mpi\S*?[ _])?(.+?) test\b")
_HEADER = re.compile(r"#\s*(?:size\b|avg latency|overall\()")
# Wide headings can be one space apart, so they are told apart by their endings.
_HEADING = re.compile(r"size|iterations|validation|messages/s|mb/s|[a-z][^()]{0,40}\([^()]{1,20}\)")
_ROW = re.compile(r"\d+(?:\.\d+)?(?:\s+(?:-?(?:\d\S*|nan|inf)|pass|fail)\b.*)?")
_CRASH = re.compile(r"data validation error|\*\*\* process received signal|bad termination of")
_COLUMNS = {
    r"(?:avg )?latency ?\(us\)|overall ?\(us\)": Column("latency", "us", "lower"),
    r"(?:.*bandwidth ?\()?mb/s\)?": Column("bandwidth", "MB/s", "higher"),
    r"messages/s": Column("message_rate", "messages/s", "higher"),
    r"overlap ?\(%\)": Column("overlap", "%", "higher"),
}


def parse(lines: Iterable[str]) -> Parsed:
    parsed = Parsed()
    tables = SizeTables(parsed)
    test = "osu"
    headings: list[str] = []
    columns: dict[int, Column] = {}
    awaits_rows = False
    for line in map(str.lower, lines):
        if title := _TITLE.match(line):
            if awaits_rows:
                parsed.reject(f"the {test} test has no results")
            test, columns, awaits_rows = re.sub(r"\W+", "_", title[1]).strip("_"), {}, False
        elif _HEADER.match(line):
            headings = _HEADING.findall(line)
            columns = _known_columns(headings)
            awaits_rows = bool(columns)
        elif _CRASH.search(line):
            parsed.reject(line)
        elif columns and _ROW.fullmatch(line):
            cells, sized = line.split(), headings[0] == "size"
            if "fail" in cells:
                parsed.reject(f"validation failed in the {test} test: {' '.join(cells)}")
            elif len(cells) == len(headings) and (not sized or (cells[0].isdecimal() and len(cells[0]) < 20)):
                tables.add_row((test,), int(cells[0]) if sized else None, columns, cells)
                awaits_rows = False
                columns = columns if sized else {}
    tables.name_figures()
    if awaits_rows:
        parsed.reject(f"the {test} test has no results")
    elif not parsed.values:
        parsed.reject("no OSU results were found")
    return parsed


def _known_columns(headings: list[str]) -> dict[int, Column]:
    return {
        position: column
        for position, heading in enumerate(headings)
        for pattern, column in _COLUMNS.items()
        if re.fullmatch(pattern, heading)
    }
