"""Errors whose message is written for the user."""

import traceback
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_QUOTE_NO_DATA = (ArithmeticError, IndexError, AttributeError)


class HpcError(Exception):
    """Something that the user should read, without a traceback."""


class InputError(HpcError, ValueError):
    """A file, param or argument is wrong. Trying again does not help."""


class ClusterError(HpcError):
    """The cluster gave no usable answer. That says nothing about any job."""


class LoginError(ClusterError):
    """The login was refused or has expired, or the host is not trusted. A person has to act."""


class ControlError(HpcError):
    """A hold, release, suspend, resume or cancel was refused, or not confirmed."""


def reason_of(error: Exception) -> str:
    """An error that we did not write may quote a password or a script, so only its type and place are told."""
    if isinstance(error, HpcError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    ours = [f for f in traceback.extract_tb(error.__traceback__) if Path(f.filename).is_relative_to(_PACKAGE)]
    place = f" in {Path(ours[-1].filename).relative_to(_PACKAGE)}, line {ours[-1].lineno}" if ours else ""
    words = f": {str(error)[:200]}" if isinstance(error, _QUOTE_NO_DATA) else ""
    return f"{type(error).__name__}{place}{words}"


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing when no choice is close."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    close = get_close_matches(word.lower(), by_lower_case, n=1)
    return f" Did you mean '{by_lower_case[close[0]]}'?" if close else ""
