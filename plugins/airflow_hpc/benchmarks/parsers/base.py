"""What a parser returns."""

from dataclasses import dataclass, field

from airflow_hpc.benchmarks.measurement import Measurement, read_number
from airflow_hpc.model.measures import Better

_MOST_LINES = 5


@dataclass
class Parsed:
    values: dict[str, Measurement] = field(default_factory=dict)
    aliases: dict[str, Measurement] = field(default_factory=dict)  # The same values, by longer names.
    problems: list[str] = field(default_factory=list)  # Any of these makes the whole result invalid.
    gaps: list[str] = field(default_factory=list)  # What was left out. The rest counts.

    def reject(self, problem: str) -> None:
        _add(self.problems, problem)

    def leave_out(self, gap: str) -> None:
        _add(self.gaps, gap)

    def reject_if_empty(self, problem: str) -> None:
        if not self.values:
            for line in (problem, *self.gaps):
                self.reject(line)

    def figure(self, name: str, text: str | None, unit: str, better: Better) -> Measurement:
        """Its value is `None` unless the text is a rate or a time."""
        value = read_number(text or "")
        if value is None or value < 0:
            value, found = None, f"is '{text[:40]}', which is no measurement" if text else "is absent"
            self.leave_out(f"{name} {found}")
        return Measurement(value, unit, better)

    def record(self, name: str, text: str | None, unit: str, better: Better) -> None:
        """An earlier figure of the name never stands in for this one."""
        self.values[name] = self.figure(name, text, unit, better)
        if self.values[name].value is None:
            del self.values[name]

    def record_highest(self, name: str, text: str | None, unit: str) -> bool:
        """Whether this figure is the highest of its name so far, and so was kept."""
        new, old = self.figure(name, text, unit, "higher"), self.values.get(name)
        if new.value is None or (old and (old.value or 0) >= new.value):
            return False
        self.values[name] = new
        return True


def _add(lines: list[str], line: str) -> None:
    if len(lines) < _MOST_LINES and line[:200] not in lines:
        lines.append(line[:200])
