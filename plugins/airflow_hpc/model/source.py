"""A git repository whose files are among a run's inputs."""

import re
from collections.abc import Collection
from posixpath import normpath
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator

from airflow_hpc.model.base import Spec, Text
from airflow_hpc.model.globs import check_glob

_SCHEMES = ("https", "http", "ssh", "git", "file")


def _fixed(text: str) -> str:
    if not text.strip() or "{{" in text or "{%" in text:
        raise ValueError("it must be fixed text. Only the ref can come from a param.")
    return text.strip()


def _address(address: str) -> str:
    parts = urlsplit(address) if "://" in address else None
    if address.startswith("-") or "::" in address.partition("/")[0] or (parts and parts.scheme not in _SCHEMES):
        raise ValueError(
            f"write it as https://host/path, ssh://host/path, user@host:path or a folder, not '{address}'."
        )
    if parts and (parts.password or (parts.username and parts.scheme.startswith("http"))):
        raise ValueError("it is recorded, so it cannot hold a login or a token. Name a `connection` that has them.")
    return address


def check_ref(ref: str) -> str:
    """git would take anything else for an option, a refspec or an expression."""
    if not re.fullmatch(r"\w[\w./@+=,%-]{0,254}", ref) or ".." in ref:
        raise ValueError(f"{ref!r} cannot name a branch, a tag or a commit.")
    return ref


def _ref(ref: str) -> str:
    return ref if "{{" in ref or "{%" in ref else check_ref(ref.strip())


_Fixed = Annotated[Text, AfterValidator(_fixed)]


class GitSource(Spec):
    git: Annotated[_Fixed, AfterValidator(_address)]
    """An `https`, `http`, `ssh` or `git` URL, `user@host:path`, or a folder. It cannot hold a token."""
    ref: Annotated[Text, AfterValidator(_ref)] = "HEAD"
    """A branch, a tag or a commit. It is a template over the params, but not over the sweep."""
    connection: _Fixed | None = None
    """An Airflow connection to log in with. HTTP uses its login and password. SSH uses the extras `key_file` or
    `private_key`, `known_hosts_file` and `strict_host_key_checking`, as in a git connection."""
    into: Annotated[_Fixed, AfterValidator(check_glob), AfterValidator(normpath)] = "."
    """The folder for the files, inside the working directory. Use it if they would cover other inputs."""

    def names_in_ref(self, names: Collection[str]) -> list[str]:
        words = re.findall(r"\w+", " ".join(re.findall(r"\{[{%](.*?)[}%]\}", self.ref)))
        return [name for name in names if name in words]
