"""What a parser returns."""

from dataclasses import dataclass, field

from airflow_hpc.benchmarks.measurement import Measurement, read_number
from airflow_hpc.model.measures import Better

_MAX_PROBLEMS = 5


@dataclass
class Parsed:
    values: dict[str, Measurement] = field(default_factory=dict)
    aliases: dict[str, Measurement] = field(default_factory=dict)  # The same values, by longer names.
    problems: list[str] = field(default_factory=list)

    def reject(self, problem: str) -> None:
        if len(self.problems) < _MAX_PROBLEMS and problem[:200] not in self.problems:
            self.problems.append(problem[:200])

    def figure(self, name: str, text: str, unit: str, better: Better) -> Measurement:
        value = read_number(text)
        if value is None:
            self.reject(f"{name} is '{text}', which is not a finite number")
        return Measurement(value, unit, better)

    def record(self, name: str, text: str, unit: str, better: Better) -> None:
        self.values[name] = self.figure(name, text, unit, better)

    def record_highest(self, name: str, text: str, unit: str) -> bool:
        """Whether this figure is the highest of its name so far, and so was kept."""
        new, old = self.figure(name, text, unit, "higher"), self.values.get(name)
        if old and (old.value or 0) >= (new.value or 0):
            return False
        self.values[name] = new
        return True
