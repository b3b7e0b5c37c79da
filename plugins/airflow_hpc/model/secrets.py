"""Secrets, by where Airflow keeps them, and what is masked in the logs of the jobs that get them."""

import re
from collections.abc import Iterable, Iterator
from typing import Annotated, Self

from pydantic import AfterValidator, model_validator

from airflow_hpc.model.base import Spec, Text, error_at

SHORTEST_MASKED = 5
"""A shorter one would also be found in other text, such as the figures that metrics read."""
_FIELDS = ("password", "login", "host", "port", "schema", "extra")


def _fixed(name: str) -> str:
    if not name or "{{" in name or "{%" in name:
        raise ValueError("it must be a fixed name, so that whoever starts a run cannot choose a secret.")
    return name


def _field(name: str) -> str:
    head, dot, key = _fixed(name).partition(".")
    if head.lower() not in _FIELDS or (dot and (head.lower() != "extra" or not key)):
        raise ValueError(f"'{name}' is not one of {', '.join(_FIELDS)} or extra.KEY.")
    return head.lower() + dot + key


class Secret(Spec):
    variable: Annotated[Text, AfterValidator(_fixed)] | None = None
    """The name of an Airflow variable. Give either this or `connection`."""
    connection: Annotated[Text, AfterValidator(_fixed)] | None = None
    """The id of an Airflow connection."""
    field: Annotated[Text, AfterValidator(_field)] = "password"
    """The part of the connection to use: `password`, `login`, `host`, `port`, `schema`, `extra` or `extra.KEY`."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if bool(self.variable) == bool(self.connection):
            raise error_at((), "give exactly one of variable and connection.")
        if self.variable and "field" in self.model_fields_set:
            raise error_at(("field",), "only a connection has fields.")
        return self


class Masks:
    """Each byte of a secret becomes a star, so a position in a log is the same with and without them."""

    def __init__(self, secrets: Iterable[str]) -> None:
        self.secrets = list(secrets)
        forms = {form.encode() for secret in self.secrets for form in _forms(secret) if len(form) >= SHORTEST_MASKED}
        self._forms, self.longest = sorted(forms), max(map(len, forms), default=0)

    def hide(self, text: bytes, may_go_on: bool = False) -> bytes:
        """With `may_go_on`, also the beginning of one that the text ends in."""
        hidden = bytearray(text)
        for form in self._forms:
            found = text.find(form)
            while found >= 0:
                hidden[found : found + len(form)] = b"*" * len(form)
                found = text.find(form, found + 1)
            for length in range(SHORTEST_MASKED, len(form)) if may_go_on else ():
                if text.endswith(form[:length]):
                    hidden[-length:] = b"*" * length
        return bytes(hidden)


def _forms(secret: str) -> Iterator[str]:
    """As it is, as `set -x` shows it, and line by line, which is how a key is often printed."""
    yield from (secret, secret.strip(), secret.replace("'", "'\\''"))
    lines = re.split(r"[\r\n]+", secret.strip())
    yield from (line.strip() for line in lines if len(line.strip()) >= 4 * SHORTEST_MASKED)
