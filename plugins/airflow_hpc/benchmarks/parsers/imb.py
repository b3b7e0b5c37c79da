"""The Intel MPI Benchmarks."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from airflow_hpc.benchmarks.measurement import read_number
from airflow_hpc.benchmarks.parsers.base import Parsed
from airflow_hpc.benchmarks.parsers.columns import Heading, read_headings, read_row
from airflow_hpc.benchmarks.parsers.size_tables import MAX_FIGURES, Column, SizeTables

_TITLE = re.compile(r"#\s+benchmarking\s+(\S+)")
_PROCESSES = re.compile(r"#\s+(?:#processes\s+=\s+|\( \d+ groups of +)(\d{1,19})")
_MODE = re.compile(r"#\s+mode: (\S+)")
_COUNT = re.compile(r"[0-9]{1,19}")
_SKIPPED = re.compile(r"(?:([0-9]{1,19})\s+)?([0-9]{1,19})\s+(time-out|out-of-mem|int-overflow)")
_FAULT = re.compile(r"\d+: error|error \S+,\s*size =|.*bad termination of")
_LATENCY = Column("latency", "us", "lower")
_COLUMNS = {
    "t[usec]": _LATENCY,
    "t_avg[usec]": _LATENCY,
    "t_ovrl[usec]": _LATENCY,
    "mbytes/sec": Column("bandwidth", "MB/s", "higher"),
    "msg/sec": Column("message_rate", "messages/s", "higher"),
    "overlap[%]": Column("overlap", "%", "higher"),
}


@dataclass
class _Table:
    name: tuple[str, ...]
    headings: list[Heading]
    seen: set[tuple[tuple[str, ...], int | None]] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.names = {heading.name for heading in self.headings}
        self.columns = {name: _COLUMNS[name] for name, _ in self.headings if name in _COLUMNS}


def parse(lines: Iterable[str]) -> Parsed:
    parsed = Parsed()
    tables = SizeTables(parsed)
    above: dict[str, str] = {}  # What the lines since the last table say of the next.
    table, count, finished = None, 0, False
    for line in map(str.lower, lines):
        text = line.lstrip()
        if title := _TITLE.match(text):
            above, table, finished = {"test": _word(title[1])}, None, False
        elif processes := _PROCESSES.match(text):
            above["processes"], table = f"np{processes[1]}", None
        elif mode := _MODE.match(text):
            if table and not above:  # Another mode of the same test.
                above = dict(zip(("test", "processes"), table.name, strict=False))
            above["mode"], table = _word(mode[1]), None
        elif text.startswith("# all processes entering mpi_finalize"):
            above, table, finished = {}, None, True
        elif "#repetitions" in text or text.startswith("#bytes"):
            count += 1
            name = [above.get(part, f"table{count}") for part in ("test", "processes")]
            name += [above["mode"]] if "mode" in above else []
            above, table, finished = {}, _Table(tuple(name), read_headings(line)), False
        elif (count or above) and _FAULT.match(text):
            parsed.reject(" ".join(text.split()))
        elif table and text[:1].isdecimal():
            _add_row(parsed, tables, table, line)
    tables.name_figures()
    parsed.reject_if_empty("no IMB results were found")
    if parsed.values and not finished:
        parsed.reject("the output ends before 'All processes entering MPI_Finalize'")
    return parsed


def _add_row(parsed: Parsed, tables: SizeTables, table: _Table, line: str) -> None:
    cells, why = line.split(), None
    if skipped := _SKIPPED.match(line.lstrip()):
        row, why = {"group": skipped[1] or "", "#bytes": skipped[2]}, f"IMB skipped it ({skipped[3]})"
    elif not _COUNT.fullmatch(cells[0]) or not any("." in cell or cell.isdecimal() for cell in cells[1:]):
        return
    elif not (row := read_row(table.headings, line)):
        row = {heading.name: cell for heading, cell in zip(table.headings, cells[:2], strict=False)}
        why = "its cells do not fit the headings"
    if not all(_COUNT.fullmatch(row.get(name, "")) for name in table.names & {"group", "#bytes"}):
        parsed.leave_out(f"{'.'.join(table.name)}: a row has no size")
        return
    name = (*table.name, f"group{row['group']}") if "group" in table.names else table.name
    size = int(row["#bytes"]) if "#bytes" in table.names else None
    if "defects" in table.names and not why and (defects := read_number(row.get("defects", ""))) != 0:
        if defects or row.get("defects", "").lstrip("-") in ("nan", "inf"):
            parsed.reject(f"{'.'.join(name)} has defects: {' '.join(cells)}")
        why = "it has no count of defects"
    if table.headings[0].name not in ("group", "#bytes") and len(table.seen) < MAX_FIGURES:
        why = "nothing tells its rows apart" if (name, size) in table.seen else why
        table.seen.add((name, size))
    if why:
        tables.skip_row(name, size, table.columns, why)
    else:
        tables.add_row(name, size, table.columns, row)


def _word(text: str) -> str:
    return re.sub(r"\W", "_", text[:80])
