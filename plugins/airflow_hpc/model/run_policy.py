"""How a run's jobs are treated once they are recorded. The ledger keeps this part of an experiment."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt, ValidationInfo, model_validator

from airflow_hpc.model.base import STORED, AnyCase, OneOrMany, Spec, Text, error_at, is_stored
from airflow_hpc.model.checkpoint import Checkpoint
from airflow_hpc.model.globs import check_glob
from airflow_hpc.model.measures import Check, Metric
from airflow_hpc.model.params import single_value
from airflow_hpc.model.ranges import Ranges
from airflow_hpc.model.resources import Resources, with_sane_memory
from airflow_hpc.model.states import Reason
from airflow_hpc.model.units import PositiveDuration, Share, Size

_NEVER_RETRIED = (Reason.USER, Reason.ORPHANED, Reason.INVALID_RESULT, Reason.OUT_OF_SEGMENTS, Reason.CHECKPOINT)
GROWS = {Reason.OUT_OF_MEMORY: "memory", Reason.WALLTIME: "walltime"}
_LONGEST_METRIC_NAME = 500  # It goes into an index, and PostgreSQL limits the size of those rows.


def _inside_the_job(pattern: str, info: ValidationInfo) -> str:
    if is_stored(info):
        return pattern
    parts = [part for part in check_glob(pattern).split("/") if part not in ("", ".")]
    return "/".join(parts) or "**"


class Output(Spec):
    path: Annotated[Text, AfterValidator(_inside_the_job)]
    """A glob, relative to the job's working directory."""
    optional: bool = False
    """`true` lets the job succeed although the glob matches nothing."""
    leave_on_cluster: bool = False
    """`true` keeps the files under `<work_root>/kept/` and does not fetch them. That folder is never cleaned up."""


def as_path(value: Any) -> Any:
    """A path alone is short for `{path: …}`."""
    return value if isinstance(value, Mapping | Spec) else {"path": value}


def _retriable(reason: Reason) -> Reason:
    if reason in _NEVER_RETRIED:
        raise ValueError(f"a job that ended as '{reason}' is never tried again.")
    return reason


class UpTo(Spec):
    memory: Size | None = None
    """The most memory to ask for on each node."""
    walltime: PositiveDuration | None = None
    """The longest walltime to ask for."""

    @model_validator(mode="after")
    def _has_a_unit(self) -> Self:
        with_sane_memory(Resources(memory=self.memory))
        return self


class Retry(Spec):
    attempts: Annotated[int, Field(ge=1, le=100)] = 2
    """How many attempts a job gets, including the first."""
    on: Annotated[list[Annotated[Reason, AnyCase, AfterValidator(_retriable)]], OneOrMany] = [
        Reason.NODE_FAILURE,
        Reason.LOST,
    ]
    """The reasons for which a job is tried again. `user`, `orphaned`, `invalid_result` and `out_of_segments` cannot
    be listed. If you give `grow` and leave this out, `out_of_memory` and `walltime` are added."""
    grow: Annotated[float, Field(gt=1, le=100)] | None = None
    """The factor by which a retry multiplies the memory or the walltime that ran out."""
    up_to: UpTo = UpTo()
    """Upper limits for `grow`."""

    @property
    def reasons(self) -> list[Reason]:
        return [*self.on, *GROWS] if self.grow and "on" not in self.model_fields_set else self.on

    @model_validator(mode="after")
    def _can_grow(self) -> Self:
        if not self.grow and self.up_to != UpTo():
            raise error_at(("up_to",), "it limits `grow`, so give that too.")
        if self.grow and GROWS.keys().isdisjoint(self.reasons):
            raise error_at(("on",), "`grow` applies after out_of_memory or walltime, so name one of them.")
        return self


class Workers(Spec):
    count: Annotated[PositiveInt, AfterValidator(single_value)] = 1
    """The most workers that the run has at a time."""
    resources: Annotated[Resources, AfterValidator(with_sane_memory)] = Resources()
    """What one worker asks of the scheduler. By default, what the largest job asks for."""


def _metric_name(name: str, info: ValidationInfo) -> str:
    if len(name) > _LONGEST_METRIC_NAME and not is_stored(info):
        raise ValueError(f"a metric's name cannot be longer than {_LONGEST_METRIC_NAME} characters.")
    return name


class RunPolicy(Spec):
    outputs: Annotated[
        list[Annotated[Output, BeforeValidator(as_path, json_schema_input_type=Output | str)]], OneOrMany
    ] = []
    """The files to collect from each job. A glob alone is short for `{path: …}`."""
    checks: list[Check] = []
    """Conditions that a job's output must meet. Each has exactly one of `pattern`, `absent`, `file` and `parser`."""
    metrics: dict[Annotated[Text, AfterValidator(_metric_name)], Metric] = {}
    """Figures to read from each job's output and to judge, by name."""
    ranges: Ranges | None = None
    """Cuts one piece of work into ranges of items, and runs one job for each range."""
    retry: Retry = Retry(attempts=1)
    """Gives a failed job further attempts. Without this key, no job is retried."""
    checkpoint: Checkpoint | None = None
    """Lets a job go on in further batch jobs when it reaches its walltime."""
    no_output_for: PositiveDuration | None = None
    """A job is marked `stalled` when it has written nothing to stdout or stderr for this long."""
    rerunnable: bool = False
    """Whether the scheduler may requeue a job. By default, the script and the site decide."""
    priority: Annotated[int, Field(ge=-1_000_000, le=1_000_000)] = 0
    """Among the jobs that wait for a slot or a worker, those with a higher priority go first."""
    stop_on_failure: bool = False
    """`true` cancels the other jobs at the first failure that is not tolerated."""
    tolerate_failures: Share = 0
    """The share of jobs that may fail in a successful run, such as `5%`."""
    submit_as: Annotated[Literal["separate", "array", "packed"], AnyCase] = "separate"
    """`separate` for one batch job for each job, `array` for a job array, or `packed` to run the jobs in workers."""
    workers: Workers = Workers()
    """The batch jobs in which packed jobs run. It needs `submit_as: packed`."""

    def tolerates(self, failures: int, jobs: int) -> bool:
        return failures == 0 or (failures < jobs and failures <= self.tolerate_failures * jobs + 1e-9)

    def to_stored(self) -> dict[str, Any]:
        return self.model_dump(mode="json", include=set(RunPolicy.model_fields), exclude_unset=True)

    @classmethod
    def from_stored(cls, stored: object) -> Self:
        return cls.model_validate(stored, context=STORED)
