"""What a job asks of the scheduler."""

from typing import Annotated

from pydantic import AfterValidator, NonNegativeInt, PositiveInt

from airflow_hpc.model.base import Spec, Text
from airflow_hpc.model.units import PositiveDuration, Size

_DIRECTIVE_PUNCTUATION = frozenset("_.,:@/+-")


def _directive_word(word: str) -> str:
    plain = all(c.isascii() and (c.isalnum() or c in _DIRECTIVE_PUNCTUATION) for c in word)
    if not word or not plain or word.startswith("-"):
        raise ValueError(f"{word!r} cannot go into a directive. Use letters, digits and _.,:@/+- only.")
    return word


DirectiveWord = Annotated[Text, AfterValidator(_directive_word)]


class Resources(Spec):
    """`cpus`, `ranks`, `gpus` and `memory` are per node. What is absent is left to the script or the site."""

    nodes: PositiveInt | None = None
    cpus: PositiveInt | None = None
    ranks: PositiveInt | None = None
    gpus: NonNegativeInt | None = None
    memory: Size | None = None
    walltime: PositiveDuration | None = None
    exclusive: bool | None = None
    queue: DirectiveWord | None = None
    account: DirectiveWord | None = None

    def over(self, base: "Resources") -> "Resources":
        """These resources, with `base` filling in what they leave open."""
        return base.model_copy(update=self.model_dump(exclude_none=True))
