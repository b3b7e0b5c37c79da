"""What a job asks of the scheduler."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from airflow_hpc.model.base import Spec, Text, as_text, error_at
from airflow_hpc.model.units import PositiveDuration, Size

MAX_COUNT = 1_000_000
_MAX_WALLTIME_S = 366 * 86400
_DIRECTIVE_PUNCTUATION = frozenset("_.,:@/+-")


def _directive_word(word: str) -> str:
    plain = all(c.isascii() and (c.isalnum() or c in _DIRECTIVE_PUNCTUATION) for c in word)
    if not word or not plain or word.startswith("-"):
        raise ValueError(f"{word!r} cannot go into a directive. Use letters, digits and _.,:@/+- only.")
    return word


DirectiveWord = Annotated[Text, AfterValidator(_directive_word)]


def _at_most_a_year(seconds: float) -> float:
    if seconds > _MAX_WALLTIME_S:
        raise ValueError("that is longer than a year.")
    return seconds


# As text, so that `true` does not pass for 1.
_Count = Annotated[int, Field(ge=1, le=MAX_COUNT), BeforeValidator(as_text)]


class Resources(Spec):
    """`cpus`, `ranks`, `gpus` and `memory` are per node. What is absent is left to the script or the site."""

    nodes: _Count | None = None
    cpus: _Count | None = None
    ranks: _Count | None = None
    gpus: Annotated[int, Field(ge=0, le=MAX_COUNT), BeforeValidator(as_text)] | None = None
    memory: Size | None = None
    walltime: Annotated[PositiveDuration, AfterValidator(_at_most_a_year)] | None = None
    exclusive: bool | None = None
    queue: DirectiveWord | None = None
    account: DirectiveWord | None = None

    def over(self, base: "Resources") -> "Resources":
        """These resources, with `base` filling in what they leave open."""
        return base.model_copy(update=self.model_dump(exclude_none=True))


def with_sane_memory(resources: Resources) -> Resources:
    """For what a user writes in YAML: nobody means `memory: 2` in bytes."""
    if resources.memory is not None and resources.memory < 2**20:
        raise error_at(("memory",), f"that is {resources.memory:,} bytes. Give a unit, as in 512MB or 4GB.")
    return resources
