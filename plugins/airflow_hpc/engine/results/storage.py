"""What a results store can lie on: a folder, an SFTP server, or anything else that fsspec can reach."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import urlsplit


class Storage(Protocol):
    def makedirs(self, folder: str) -> None: ...

    def create(self, path: str) -> AbstractContextManager[Any]:
        """The file appears when the block ends well, and not before."""

    def open(self, path: str) -> Any: ...

    def find(self, folder: str) -> Iterable[str]:
        """Every file below it. Links are left out."""


def storage_at(url: str) -> tuple[Storage, str]:
    """With the path that the URL has in it."""
    parts = urlsplit(url)
    if parts.scheme in ("sftp", "ssh"):
        return Sftp(parts.netloc), parts.path
    import fsspec

    files, path = fsspec.url_to_fs(url, use_listings_cache=False)
    return Fsspec(files), path


def _partial_name() -> str:
    return f".{secrets.token_hex(4)}.part"


class Disk:
    """Strings, because pathlib would take longer than writing a small file does."""

    def __init__(self) -> None:
        self._partial = _partial_name()

    def makedirs(self, folder: str) -> None:
        os.makedirs(folder, exist_ok=True)  # noqa: PTH103

    @contextmanager
    def create(self, path: str) -> Iterator[Any]:
        partial = f"{path.rpartition('/')[0]}/{self._partial}"
        try:
            with open(partial, "wb", buffering=2**16) as file:  # noqa: PTH123
                yield file
            os.replace(partial, path)  # noqa: PTH105
        except BaseException:
            with suppress(OSError):
                Path(partial).unlink()
            raise

    def open(self, path: str) -> Any:
        return Path(path).open("rb")

    def find(self, folder: str) -> Iterable[str]:
        paths = (f"{parent}/{name}" for parent, _, names in os.walk(folder) for name in names)
        return (path for path in paths if not os.path.islink(path))  # noqa: PTH114


class Sftp:
    def __init__(self, address: str) -> None:
        from airflow_hpc.engine.results.sftp import sftp_server  # paramiko is slow to import.

        self._server, self._partial = sftp_server(address), _partial_name()

    def makedirs(self, folder: str) -> None:
        self._server.makedirs(folder)

    @contextmanager
    def create(self, path: str) -> Iterator[Any]:
        partial = f"{path.rpartition('/')[0]}/{self._partial}"
        file = self._server.open(partial, "wb")
        try:
            with file:
                yield file
            self._server.rename(partial, path)
        except BaseException:
            with suppress(Exception):
                self._server.remove(partial)
            raise

    def open(self, path: str) -> Any:
        return self._server.open(path, "rb")

    def find(self, folder: str) -> Iterable[str]:
        return self._server.find(folder)


class Fsspec:
    def __init__(self, files: Any) -> None:
        self._files, self._may_make_folders = files, True

    def makedirs(self, folder: str) -> None:
        """In an object store this makes only the bucket, which keys for one prefix may not even look at."""
        try:
            if self._may_make_folders:
                self._files.makedirs(folder, exist_ok=True)
        except PermissionError:
            self._may_make_folders = False

    @contextmanager
    def create(self, path: str) -> Iterator[Any]:
        upload = self._files.open(path, "wb", autocommit=False)
        try:
            with upload:
                yield upload
            upload.commit()
        except BaseException:
            with suppress(Exception):
                upload.discard()
            raise

    def open(self, path: str) -> Any:
        return self._files.open(path, "rb")

    def find(self, folder: str) -> Iterable[str]:
        return list(self._files.find(folder))
