"""Which of a cluster's login nodes is in use, and in which order they are tried."""

from collections.abc import Sequence
from typing import Self

from pydantic import BaseModel, ConfigDict

from airflow_hpc.model.errors import ClusterError, LoginError

_LONGEST_REST_S = 300


class Failure(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    reason: str
    refused: bool
    """The login was refused, or the host key is not trusted. A person has to act."""
    since: float
    at: float
    """When the node was last tried."""


class NodeHealth(BaseModel):
    """It may name nodes that have since been taken out of `clusters.yaml`."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    last_used: str | None = None
    failures: dict[str, Failure] = {}
    """Each stays until its node has answered again."""

    @property
    def in_use(self) -> str | None:
        return None if self.last_used in self.failures else self.last_used

    def of(self, nodes: Sequence[str]) -> Self:
        failures = {node: self.failures[node] for node in nodes if node in self.failures}
        return type(self)(last_used=self.last_used if self.last_used in nodes else None, failures=failures)

    def to_try(self, nodes: Sequence[str], now: float) -> list[str]:
        """The one in use, then the others in their order. Those that have failed come last, the latest at the end."""
        failed = sorted((node for node in nodes if node in self.failures), key=lambda node: self.failures[node].at)
        sound = sorted((node for node in nodes if node not in failed), key=lambda node: node != self.last_used)
        if not sound and all(self.failures[node].refused for node in failed):
            return failed  # That is a `LoginError`, after which the caller thins out its tries.
        return sound + [node for node in failed if not _rests(self.failures[node], now)]

    def after_failure(self, node: str, error: ClusterError, now: float) -> Self:
        earlier, refused = self.failures.get(node), isinstance(error, LoginError)
        since = earlier.since if earlier and earlier.refused == refused else now
        failure = Failure(reason=str(error), refused=refused, since=since, at=now)
        return self.model_copy(update={"failures": {**self.failures, node: failure}})

    def after_answer(self, node: str) -> Self:
        return self.model_copy(update={"failures": {name: f for name, f in self.failures.items() if name != node}})

    def after_use(self, node: str) -> Self:
        """Where another process has found a node meanwhile, that one is kept."""
        return self.after_answer(node).model_copy(update={"last_used": self.in_use or node})


def _rests(failure: Failure, now: float) -> bool:
    """Sites ban addresses that keep failing to log in."""
    return failure.refused and now - failure.at < min((failure.at - failure.since) / 4, _LONGEST_REST_S)
