"""`checks` and `metrics`: what makes a job's result valid, and which figures are read from it."""

import math
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    FiniteFloat,
    ValidationInfo,
    field_validator,
    model_validator,
)

from airflow_hpc.model.base import AnyCase, Scalar, Spec, error_at, is_stored
from airflow_hpc.model.errors import InputError, did_you_mean
from airflow_hpc.model.globs import check_glob
from airflow_hpc.model.params import single_value
from airflow_hpc.model.units import Share

PARSER_NAMES = ("stream", "hpl", "hpcg", "osu", "imb", "ior")
STREAMS = ("stdout", "stderr")

Better = Literal["higher", "lower"]


def check_parser(name: str) -> str:
    if name.lower() not in PARSER_NAMES:
        hint = did_you_mean(name, PARSER_NAMES) or f" The parsers are: {', '.join(PARSER_NAMES)}."
        raise InputError(f"unknown parser '{name}'.{hint}")
    return name.lower()


def _check_pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        hint = f" Did you mean the plain text, '{re.escape(pattern)}'?"
        raise ValueError(f"'{pattern}' is not a regular expression: {error}.{hint}") from None
    return pattern


def _check_source(source: str) -> str:
    return source.lower() if source.lower() in STREAMS else check_glob(source)


def _utf_8(text: str) -> str:
    if re.search("[\ud800-\udfff]", text):
        raise ValueError("text cannot hold bytes that are not UTF-8.")
    return text


def _storable_params(params: Any, info: ValidationInfo) -> Any:
    if not isinstance(params, Mapping):
        return params
    if is_stored(info):
        # Release 0.1.0 took a number that is not finite, and stored null. It matched no job.
        return {name: math.nan if value is None else value for name, value in params.items()}
    for value in (*params, *params.values()):
        if isinstance(value, int | float):
            single_value(value)
        elif isinstance(value, str):
            _utf_8(value)
    return params


_Text = Annotated[str, AfterValidator(_utf_8)]
_Pattern = Annotated[str, Field(min_length=1), AfterValidator(_check_pattern)]
_Parser = Annotated[str, AfterValidator(check_parser)]
_Source = Annotated[_Text, AfterValidator(_check_source)]


class Check(Spec):
    """One condition for a valid result."""

    pattern: _Pattern | None = Field(None, description="A regular expression that must appear in the source.")
    absent: _Pattern | None = Field(None, description="A regular expression that must not appear in the source.")
    file: Annotated[_Text, AfterValidator(check_glob)] | None = Field(
        None, description="A glob that one of the job's outputs must match."
    )
    parser: _Parser | None = Field(None, description="A built-in parser that must find the output valid.")
    source: _Source = Field("stdout", description="What to read: `stdout`, `stderr`, or a glob among the outputs.")

    @model_validator(mode="after")
    def _one_condition(self) -> Self:
        if sum(value is not None for value in (self.pattern, self.absent, self.file, self.parser)) != 1:
            raise ValueError("a check has exactly one of 'pattern', 'absent', 'file' and 'parser'.")
        if self.file and self.source != "stdout":
            raise error_at(("source",), "'source' has no meaning beside 'file'.")
        return self


class Reference(Spec):
    """The expected value on one cluster, at some sweep points, or both."""

    value: FiniteFloat
    """The expected value."""
    cluster: _Text | None = None
    """The entry applies only on this cluster."""
    params: Annotated[dict[str, Scalar], BeforeValidator(_storable_params)] = Field(default_factory=dict)
    """The entry applies only to jobs with these params or sweep values."""

    def applies_to(self, cluster: str, params: Mapping[str, Scalar]) -> bool:
        return self.cluster in (None, cluster) and all(
            name in params and (params[name] == value or str(params[name]) == str(value))
            for name, value in self.params.items()
        )


class Metric(Spec):
    """A figure to read from a job, and how to judge it."""

    pattern: _Pattern | None = Field(
        None, description="A regular expression with one group around the number. The last match counts."
    )
    parser: _Parser | None = Field(None, description="A built-in parser. It also supplies `unit` and `better`.")
    key: str | None = Field(
        None,
        min_length=1,
        description="With `parser`, which of its values to take, if not the one with the metric's name. "
        "Without `parser`, a dotted path into a JSON file, where a number indexes a list.",
    )
    source: _Source = Field("stdout", description="What to read: `stdout`, `stderr`, or a glob among the outputs.")
    unit: _Text | None = None
    """The unit to show. Nothing is converted, and a unit that differs from the parser's makes the metric `missing`."""
    better: Annotated[Better, AnyCase] | None = Field(
        None, description="`higher` or `lower`. Without this key, a change in either direction is a regression."
    )
    reference: list[Reference] = Field(
        [], description="The expected value, or a list of them. Where none applies, earlier runs are the baseline."
    )
    tolerance: Share | None = None
    """How far from the baseline a value is still `ok`. By default, 5% of a reference, or 5.6% of the history's
    median."""

    @field_validator("reference", mode="before", json_schema_input_type=float | Reference | list[Reference])
    @classmethod
    def _as_list(cls, given: Any) -> Any:
        entries = given if isinstance(given, list | tuple) else [given]
        return [entry if isinstance(entry, Mapping | Reference) else {"value": entry} for entry in entries]

    @model_validator(mode="after")
    def _one_way_to_read(self) -> Self:
        if (self.pattern is None) == (self.parser is None and self.key is None):
            raise ValueError("a metric has either a 'pattern', a 'parser', or the 'key' of a JSON value.")
        groups = re.compile(self.pattern).groups if self.pattern else 1
        if groups == 0:
            hint = rf"Did you mean '{self.pattern}\s*(\S+)'?"
            raise error_at(("pattern",), f"the pattern needs a group around the number. {hint}")
        if groups > 1:
            raise error_at(("pattern",), f"the pattern has {groups} groups. Write all but one as (?:...).")
        return self

    def reference_for(self, cluster: str, params: Mapping[str, Scalar]) -> float | None:
        """Of the references that apply, the one with the most conditions; of those, the first."""
        applying = [entry for entry in self.reference if entry.applies_to(cluster, params)]
        if not applying:
            return None
        return max(applying, key=lambda entry: len(entry.params) + (entry.cluster is not None)).value
