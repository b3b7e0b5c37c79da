"""What the models of users' files have in common."""

import re
from collections.abc import Mapping
from enum import Enum
from typing import Annotated, Any, Self, TypeAlias

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationInfo, model_validator
from pydantic_core import PydanticCustomError

from airflow_hpc.model.errors import did_you_mean

Scalar: TypeAlias = bool | int | float | str
STORED = {"stored": True}
"""The context for reading what was valid once, and has been kept. Rules about how users write do not apply to it."""


def is_stored(info: ValidationInfo) -> bool:
    return info.context == STORED


def _lower(value: object) -> object:
    return value.lower() if isinstance(value, str) and not isinstance(value, Enum) else value


AnyCase = BeforeValidator(_lower)


def error_at(location: tuple[str | int, ...], message: str) -> PydanticCustomError:
    """An error about one key of the model under validation, so that it is reported at that key's line."""
    return PydanticCustomError("at_key", "{message}", {"location": location, "message": message})


class Spec(BaseModel):
    """A part of a user's file: immutable, and intolerant of unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            return data
        known = {field.alias or name for name, field in cls.model_fields.items()}
        for key in data:
            if key not in known:
                hint = did_you_mean(str(key), known) or f" The keys are: {', '.join(sorted(known))}."
                raise error_at((key,), f"unknown key '{key}'.{hint}")
        # A key with nothing after it, as is left when its entries are commented out, is absent.
        return {key: value for key, value in data.items() if value is not None}


class WrittenFloat(float):
    """A number from a file that remembers its spelling, for where text is meant: `1.10` is not `1.1`."""

    text: str

    @classmethod
    def of(cls, text: str) -> Self:
        number = cls(text)
        number.text = text
        return number


class WrittenWord(str):
    """Such as `True` or `1_000`: text where text is meant, and `value` as a param."""

    value: bool | int

    @classmethod
    def of(cls, text: str, value: bool | int) -> Self:
        word = cls(text)
        word.value = value
        return word


def as_text(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, WrittenFloat):
        return value.text
    return str(value) if isinstance(value, int | float | WrittenWord) else value


def storable(text: str) -> str:
    if re.search("[\0\ud800-\udfff]", text):
        raise ValueError("text cannot hold a NUL, or bytes that are not UTF-8.")
    return text


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


Text = Annotated[str, BeforeValidator(as_text, json_schema_input_type=Scalar), AfterValidator(storable)]
OneOrMany = BeforeValidator(_as_list)
