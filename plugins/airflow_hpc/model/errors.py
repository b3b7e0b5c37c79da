"""Errors whose message is written for the user."""

from collections.abc import Iterable
from difflib import get_close_matches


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


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing when no choice is close."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    close = get_close_matches(word.lower(), by_lower_case, n=1)
    return f" Did you mean '{by_lower_case[close[0]]}'?" if close else ""
