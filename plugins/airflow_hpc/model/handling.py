"""How a run's jobs are treated once they are recorded. The ledger keeps this part of an experiment."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt

from airflow_hpc.model.base import AnyCase, OneOrMany, Spec, Text
from airflow_hpc.model.globs import check_glob
from airflow_hpc.model.measures import Check, Metric
from airflow_hpc.model.resources import Resources, with_sane_memory
from airflow_hpc.model.states import Reason
from airflow_hpc.model.units import PositiveDuration, Share

_NEVER_RETRIED = (Reason.USER, Reason.ORPHANED, Reason.INVALID_RESULT)


def _inside_the_job(pattern: str) -> str:
    parts = [part for part in check_glob(pattern).split("/") if part not in ("", ".")]
    return "/".join(parts) or "**"


class Output(Spec):
    path: Annotated[Text, AfterValidator(_inside_the_job)]
    optional: bool = False
    leave_on_cluster: bool = False


def _long_form(value: Any) -> Any:
    return value if isinstance(value, Mapping | Output) else {"path": value}


def _retriable(reason: Reason) -> Reason:
    if reason in _NEVER_RETRIED:
        raise ValueError(f"a job that ended as '{reason}' is never tried again.")
    return reason


class Retry(Spec):
    attempts: Annotated[int, Field(ge=1, le=100)] = 2
    """In all, the first included."""
    on: Annotated[list[Annotated[Reason, AnyCase, AfterValidator(_retriable)]], OneOrMany] = [
        Reason.NODE_FAILURE,
        Reason.LOST,
    ]


class Workers(Spec):
    count: PositiveInt = 1
    resources: Annotated[Resources, AfterValidator(with_sane_memory)] = Resources()


class Handling(Spec):
    outputs: Annotated[
        list[Annotated[Output, BeforeValidator(_long_form, json_schema_input_type=Output | str)]], OneOrMany
    ] = []
    checks: list[Check] = []
    metrics: dict[Text, Metric] = {}
    retry: Retry = Retry(attempts=1)
    no_output_for: PositiveDuration | None = None
    rerunnable: bool = False
    priority: Annotated[int, Field(ge=-1_000_000, le=1_000_000)] = 0
    stop_on_failure: bool = False
    tolerate_failures: Share = 0
    submit_as: Annotated[Literal["separate", "array", "packed"], AnyCase] = "separate"
    workers: Workers = Workers()

    def tolerates(self, failures: int, jobs: int) -> bool:
        return failures == 0 or (failures < jobs and failures <= self.tolerate_failures * jobs + 1e-9)

    def to_stored(self) -> dict[str, Any]:
        return self.model_dump(mode="json", include=set(Handling.model_fields), exclude_unset=True)
