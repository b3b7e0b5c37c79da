"""The Intel MPI Benchmarks."""

import re
from collections.abc import Iterable

from airflow_hpc.benchmarks.measurement import read_number
from airflow_hpc.benchmarks.parsers.base import Parsed
from airflow_hpc.benchmarks.parsers.size_tables import Column, SizeTables

_TITLE = re.compile(r"# benchmarking (\S+)")
_PROCESSES = re.compile(r"# (?:#processes = |\( \d+ groups of +)(\d+)")
_MODE = re.compile(r"#\s+mode: (\S+)")
_COUNT = re.compile(r"\d{1,19}")
_FAULT = re.compile(r"\d+\s+(?:time-out|out-of-mem|int-overflow)|\d+: error|.*bad termination of")
_LATENCY = Column("latency", "us", "lower")
_COLUMNS = {
    "t[usec]": _LATENCY,
    "t_avg[usec]": _LATENCY,
    "t_ovrl[usec]": _LATENCY,
    "mbytes/sec": Column("bandwidth", "MB/s", "higher"),
    "msg/sec": Column("message_rate", "messages/s", "higher"),
    "overlap[%]": Column("overlap", "%", "higher"),
}


def parse(lines: Iterable[str]) -> Parsed:
    parsed = Parsed()
    tables = SizeTables(parsed)
    table: tuple[str, ...] = ()
    headings: list[str] = []
    finished = False
    for line in map(str.lower, lines):
        cells = line.split()
        if title := _TITLE.match(line):
            table, headings, finished = (_word(title[1]),), [], False
        elif processes := _PROCESSES.match(line):
            table = (*table[:1], f"np{processes[1]}")
        elif mode := _MODE.match(line):
            table = (*table[:2], _word(mode[1]))
        elif "#repetitions" in cells:
            headings = cells
        elif line.startswith("# all processes entering mpi_finalize"):
            headings, finished = [], True
        elif table and _FAULT.match(line):
            parsed.reject(f"{table[0]}: {' '.join(cells)}")
        elif len(cells) == len(headings) and cells and _COUNT.fullmatch(cells[0]):
            row = dict(zip(headings, cells, strict=True))
            if read_number(row.get("defects", "0")) != 0:
                parsed.reject(f"{'.'.join(table)} has defects: {' '.join(cells)}")
            size = int(row["#bytes"]) if _COUNT.fullmatch(row.get("#bytes", "")) else None
            group = (f"group{row['group']}",) if "group" in row else ()
            columns = {position: _COLUMNS[name] for position, name in enumerate(headings) if name in _COLUMNS}
            tables.add_row(table + group, size, columns, cells)
    tables.name_figures()
    if not parsed.values:
        parsed.reject("no IMB results were found")
    elif not finished:
        parsed.reject("the output ends before 'All processes entering MPI_Finalize'")
    return parsed


def _word(text: str) -> str:
    return re.sub(r"\W", "_", text)
