"""Names for the figures in tables by message size, which OSU and IMB both print."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from airflow_hpc.benchmarks.measurement import Measurement
from airflow_hpc.benchmarks.parsers.base import Parsed
from airflow_hpc.model.measures import Better

MAX_FIGURES = 100_000


@dataclass(frozen=True)
class Column:
    name: str
    unit: str
    better: Better


class SizeTables:
    """A table is known by qualifiers, such as ("allreduce", "np4"). Of repeated rows, the last counts."""

    def __init__(self, parsed: Parsed) -> None:
        self._parsed = parsed
        self._columns: dict[tuple[tuple[str, ...], str], dict[int | None, Measurement]] = {}
        self._count = 0

    def add_row(
        self, table: tuple[str, ...], size: int | None, columns: Mapping[str, Column], row: Mapping[str, str]
    ) -> None:
        """Both are by heading. A cell that is absent or odd keeps its names, so that no other figure gets them."""
        self._count += len(columns)
        if self._count > MAX_FIGURES:
            self._parsed.reject(f"the output has more than {MAX_FIGURES:,} figures")
            return
        for heading, column in columns.items():
            name = ".".join((*table, column.name if size is None else f"{column.name}_{size}"))
            figure = Measurement(None, column.unit, column.better)
            if row:
                figure = self._parsed.figure(name, row.get(heading), column.unit, column.better)
            self._columns.setdefault((table, column.name), {})[size] = figure

    def skip_row(self, table: tuple[str, ...], size: int | None, columns: Mapping[str, Column], why: str) -> None:
        self._parsed.leave_out(f"{'.'.join(table)}{'' if size is None else f' at {size} bytes'}: {why}")
        self.add_row(table, size, columns, {})

    def _figures(self) -> Iterator[tuple[list[str], Measurement]]:
        """Each figure with its names, shortest first."""
        for (table, name), by_size in self._columns.items():
            smallest = by_size[min(by_size, key=lambda size: size or 0)]
            peak = max(by_size.values(), key=lambda figure: -1 if figure.value is None else figure.value)
            named = {name: peak if peak.better == "higher" else smallest}
            named |= {f"{name}_{size}": figure for size, figure in by_size.items() if size is not None}
            for short, figure in named.items():
                yield [".".join((*table[:depth], short)) for depth in range(len(table) + 1)], figure

    def name_figures(self) -> None:
        """A name that would fit several tables is given to none, so that no figure passes for another."""
        figures = list(self._figures())
        uses = Counter(name for names, _ in figures for name in names)
        for names, figure in figures:
            if figure.value is None:
                continue
            shortest, *longer = [name for name in names[:-1] if uses[name] == 1] + names[-1:]
            self._parsed.values[shortest] = figure
            self._parsed.aliases |= dict.fromkeys(longer, figure)
