"""The base classes of `@task` decorators. Every provider builds on them, but `airflow.sdk` does not export them."""

from abc import abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar

from airflow.sdk.bases.decorator import DecoratedOperator, _TaskDecorator
from airflow.sdk.definitions.context import KNOWN_CONTEXT_KEYS

__all__ = ["KNOWN_CONTEXT_KEYS", "DecoratedOperator", "GatheringDecorator", "fetched"]


def fetched(value: Any) -> Any:
    """With lists and dicts for Airflow's lazy values, such as the results of a mapped task."""
    is_lazy = type(value).__module__.startswith("airflow.")
    if type(value) is dict or (is_lazy and isinstance(value, Mapping)):
        return {key: fetched(item) for key, item in value.items()}
    if type(value) in (list, tuple) or (is_lazy and isinstance(value, Sequence)):
        return (tuple if type(value) is tuple else list)(fetched(item) for item in value)
    return value


class GatheringDecorator(_TaskDecorator[Any, Any, Any]):
    """Hands some of its keywords to the operator as the one argument `hpc_keys`, also after `.override`.

    Airflow would take `resources` for its own, and has no public hook between the decorator and the operator.
    """

    gathered: ClassVar[Collection[str]] = ()

    def __attrs_post_init__(self) -> None:
        keys = {name: self.kwargs.pop(name) for name in list(self.kwargs) if name in self.gathered}
        self.kwargs["hpc_keys"] = self.kwargs.get("hpc_keys", {}) | keys
        # A mapped task would drop it.
        if "cluster" in (defaults := self.kwargs.get("default_args") or {}):
            self.kwargs.setdefault("cluster", defaults["cluster"])
        super().__attrs_post_init__()  # type: ignore[no-untyped-call]
        self.check(self.kwargs["task_id"], self.kwargs["hpc_keys"])

    @abstractmethod
    def check(self, task_id: str, keys: dict[str, Any]) -> None:
        """Raises while the DAG is parsed, which a mapped task's operator would not."""
