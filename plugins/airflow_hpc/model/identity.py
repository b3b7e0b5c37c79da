"""Whose a batch job is. A script may change its job's name, but not the directory that it was submitted from."""

import re
from typing import NamedTuple

from airflow_hpc.model.evidence import Phase, Status
from airflow_hpc.model.tokens import TOKEN_PATTERN, token_in

# Only the end of the path counts, since a scheduler may report it with its links resolved.
_ATTEMPT = re.compile(rf"/attempts/({TOKEN_PATTERN})$")
_IN_A_SET = re.compile(rf"-({TOKEN_PATTERN})(?:/attempts/({TOKEN_PATTERN}|job\d+)|/inputs\b|/scripts\b|/?$)")


def carries(status: Status, token: str) -> bool:
    """Whether the job at an id that we were given is still ours. Older releases put the token into every name."""
    return token in status.name or any(folder.endswith(f"/attempts/{token}") for folder in status.folders)


def token_of(status: Status) -> str | None:
    """Of a batch job that we submitted. One that a script submitted may have its parent's name, and has none."""
    if not status.folders:
        return token_in(status.name)
    return next((found[1] for folder in status.folders if (found := _ATTEMPT.search(folder))), None)


class Offspring(NamedTuple):
    """A live batch job that uses a set's directory, and that we did not submit."""

    batch_id: str
    set_id: str
    token: str | None
    """Of the attempt in whose directory it is, or the folder of a job's segments."""


def as_offspring(status: Status) -> Offspring | None:
    if status.phase is Phase.ENDED or token_of(status):
        return None
    found = next(filter(None, map(_IN_A_SET.search, (*status.folders, *status.files))), None)
    return found and Offspring(status.batch_id, found[1], found[2])
