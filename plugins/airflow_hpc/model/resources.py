"""What a job asks of the scheduler."""

import re
import shlex
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from airflow_hpc.model.base import Spec, Text, as_text, error_at
from airflow_hpc.model.units import PositiveDuration, Size

MAX_COUNT = 1_000_000
MAX_WALLTIME_S = 366 * 86400
_DIRECTIVE_PUNCTUATION = frozenset("_.,:@/+-")


def _directive_word(word: str) -> str:
    plain = all(c.isascii() and (c.isalnum() or c in _DIRECTIVE_PUNCTUATION) for c in word)
    if not word or not plain or word.startswith("-"):
        raise ValueError(f"{word!r} cannot go into a directive. Use letters, digits and _.,:@/+- only.")
    return word


DirectiveWord = Annotated[Text, AfterValidator(_directive_word)]


def _at_most_a_year(seconds: float) -> float:
    if seconds > MAX_WALLTIME_S:
        raise ValueError("that is longer than a year.")
    return seconds


# As text, so that `true` does not pass for 1.
Count = Annotated[int, Field(ge=1, le=MAX_COUNT), BeforeValidator(as_text)]


def _as_words(arguments: Any) -> Any:
    """`-l x=1` is two words, whether it stands alone or in a list."""
    if isinstance(arguments, str):
        return shlex.split(arguments)
    if not isinstance(arguments, list):
        return arguments
    return [word for each in arguments for word in (shlex.split(each) if _has_its_value(each) else [each])]


def _has_its_value(argument: object) -> bool:
    return isinstance(argument, str) and bool(re.match(r"--?[\w-]+\s", argument))


SchedulerArgs = Annotated[list[Text], BeforeValidator(_as_words, json_schema_input_type=list[Text] | str)]


class Resources(Spec):
    """`cpus`, `ranks`, `gpus` and `memory` are per node. What is absent is left to the script or the site."""

    nodes: Count | None = None
    """The number of nodes."""
    cpus: Count | None = None
    """Cores on each node."""
    ranks: Count | None = None
    """MPI ranks on each node. Each rank gets `cpus // ranks` cores."""
    gpus: Annotated[int, Field(ge=0, le=MAX_COUNT), BeforeValidator(as_text)] | None = None
    """GPUs on each node."""
    memory: Size | None = None
    """Memory on each node, such as `512MB` or `4gb`. A kilobyte is 1024 bytes. Less than 1 MB is refused."""
    walltime: Annotated[PositiveDuration, AfterValidator(_at_most_a_year)] | None = None
    """The time limit, such as `90s`, `1h30m`, `10:00:00` or `2-12:00:00`. `30` means seconds and `10:00` means ten
    minutes. Both are easy to misread, so they get a warning."""
    exclusive: bool | None = None
    """`true` asks for whole nodes."""
    queue: DirectiveWord | None = None
    """The queue or partition. It may hold letters, digits and `_.,:@/+-`."""
    account: DirectiveWord | None = None
    """The account or project to charge. It may hold the same characters as `queue`."""

    def over(self, base: "Resources") -> "Resources":
        """These resources, with `base` filling in what they leave open."""
        return base.model_copy(update=self.model_dump(exclude_none=True))


def with_sane_memory(resources: Resources) -> Resources:
    """For what a user writes in YAML: nobody means `memory: 2` in bytes."""
    if resources.memory is not None and resources.memory < 2**20:
        raise error_at(("memory",), f"that is {resources.memory:,} bytes. Give a unit, as in 512MB or 4GB.")
    return resources
