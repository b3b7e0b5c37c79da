"""An experiment of several steps. Each has a set of jobs of its own."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from posixpath import normpath
from typing import Annotated

from pydantic import AfterValidator, Field

from airflow_hpc.model.base import Scalar, Spec, Text, error_at
from airflow_hpc.model.errors import did_you_mean

MAX_STEPS = 200
ALL_STEPS = "all_steps"
"""The task group that joins their results."""
Graph = Mapping[str, Sequence[str]]
"""What each step needs."""


def _step_name(name: str) -> str:
    is_plain = name.isascii() and name.replace("_", "a").replace("-", "a").isalnum() and name[0] != "-"
    if not is_plain or len(name) > 50:
        raise ValueError(f"'{name}' cannot name a step. Use up to 50 letters, digits, _ and -.")
    if name == ALL_STEPS:
        raise ValueError(f"'{name}' is reserved. Choose another name.")
    return name


StepName = Annotated[Text, AfterValidator(_step_name)]


class SweepFrom(Spec):
    """A CSV file that an earlier step writes."""

    step: Annotated[StepName, Field(alias="from")]
    """The step that writes the file. It must have exactly one job."""
    file: Annotated[Text, AfterValidator(normpath)]
    """The CSV file. It must be among that step's `outputs`."""


@dataclass(frozen=True)
class StepOfRun:
    """What the ledger keeps with a step's set."""

    name: str
    graph: dict[str, list[str]]
    """Of the whole experiment, in an order in which it can run."""
    needs: dict[str, str] = field(default_factory=dict)
    """The set of each step that it has read from."""
    is_sweep: bool = False
    """Its outputs are numbered, however many jobs it has."""
    values: dict[str, Scalar] = field(default_factory=dict)
    """Of the run's params."""
    continues: str | None = None
    """An earlier run's set. This one has a job for each that did not pass there, and the others count as they are."""
    whole_size: int | None = None
    """How many jobs that makes."""
    replaces: list[int] = field(default_factory=list)
    """The number, among those, of each of its own jobs."""
    must_pass: list[int] = field(default_factory=list)
    """The positions of its jobs that run again for a metric's sake. Their failure is not tolerated."""
    ref_params: list[str] = field(default_factory=list)
    """Those that choose the commit of any step. They do not split a metric's history."""
    earlier_values: dict[str, Scalar] = field(default_factory=dict)
    """By `step.NAME`, the params that only the steps before it have. They do split its metrics' histories."""

    @property
    def readers(self) -> list[str]:
        return [name for name, needs in self.graph.items() if self.name in needs]


def in_order(graph: Graph) -> dict[str, list[str]]:
    """As written, but each after those that it needs."""
    for name, needs in graph.items():
        for need in (need for need in needs if need not in graph):
            hint = did_you_mean(need, graph) or f" The steps are: {', '.join(graph)}."
            raise error_at(("steps", name, "needs"), f"there is no step '{need}'.{hint}")
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        circle = error.args[1][::-1]
        raise error_at(
            ("steps", circle[0], "needs"), f"the steps need each other in a circle: {' needs '.join(circle)}."
        ) from None
    ordered: dict[str, list[str]] = {}

    def add(names: Iterable[str]) -> None:
        for name in (name for name in names if name not in ordered):
            add(graph[name])
            ordered[name] = list(graph[name])

    add(graph)
    return ordered
