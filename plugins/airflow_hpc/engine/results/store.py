"""The results store: a folder, or anything that fsspec can reach."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, cast
from urllib.parse import urlsplit

from airflow_hpc.engine.results.storage import Disk, Storage, storage_at
from airflow_hpc.model.errors import HpcError, InputError
from airflow_hpc.model.job import Tracked, Worker
from airflow_hpc.model.job_set import JobSet
from airflow_hpc.model.result import RunResult

RESULT_FILE = "result.json"
_PARTIAL = re.compile(r"/\.[0-9a-f]{8}\.part$")


class StoreError(HpcError):
    """The results store is full, away or closed to us. That says nothing about any job or cluster."""


class ResultFolder:
    """One set's results. A file is either there whole, or not there."""

    def __init__(self, url: str) -> None:
        self._made: set[str] = set()
        self._storage: Storage = Disk()
        if "://" not in url or url.startswith("file://"):
            self.url = self._root = str(Path(url.removeprefix("file://")).expanduser().absolute())
            return
        if urlsplit(url).password:
            raise InputError("[hpc] results_url is written into results, so it cannot hold a password.")
        self.url = url
        try:
            self._storage, self._root = storage_at(url)
        except (ImportError, TypeError, ValueError) as error:
            raise InputError(f"[hpc] results_url, {url}, cannot be used: {error}") from None
        except OSError as error:
            raise StoreError(f"Cannot reach the results store, {url}: {error}") from error

    @classmethod
    def of(cls, job_set: JobSet, results_url: str) -> "ResultFolder":
        run = re.sub(r"[^A-Za-z0-9_.-]+", "-", job_set.owner.run_id)[:80].strip(".-")
        return cls(job_set.result_url or f"{results_url.rstrip('/')}/{job_set.experiment}/{run}-{job_set.id}")

    def url_of(self, name: str) -> str:
        return f"{self.url}/{name}"

    def name_of(self, url: str) -> str:
        return url.removeprefix(f"{self.url}/")

    def _path(self, name: str) -> str:
        if {"", ".", ".."}.intersection(name.split("/")):
            raise FileNotFoundError(name)
        return f"{self._root}/{name}"

    def _error(self, doing: str, name: str, cause: Exception) -> StoreError:
        why = getattr(cause, "strerror", None) or str(cause) or type(cause).__name__
        kept = " The jobs' files stay on the cluster until they are collected." if doing == "write" else ""
        return StoreError(f"Cannot {doing} {self.url_of(name)} in the results store: {why.rstrip('.')}.{kept}")

    @contextmanager
    def create(self, name: str) -> Iterator[BinaryIO]:
        """What the store raises becomes a `StoreError`. What the caller's block raises stays as it is."""
        path, callers_error = self._path(name), None
        try:
            if (folder := path.rpartition("/")[0]) not in self._made:
                self._storage.makedirs(folder)
                self._made.add(folder)
            with self._storage.create(path) as file:
                try:
                    yield cast(BinaryIO, _File(file, lambda cause: self._error("write", name, cause)))
                except Exception as error:
                    callers_error = error
                    raise
        except Exception as error:  # Each kind of store has errors of its own.
            if callers_error is error:
                raise
            raise callers_error or self._error("write", name, error) from error

    def open(self, name: str) -> BinaryIO:
        path = self._path(name)
        if isinstance(self._storage, Disk):
            return cast(BinaryIO, self._storage.open(path))
        try:
            file = self._storage.open(path)
        except (FileNotFoundError, IsADirectoryError):
            raise
        except Exception as error:
            raise self._error("read", name, error) from error
        return cast(BinaryIO, _Reader(file, lambda cause: self._error("read", name, cause)))

    def names(self, under: str | None = None) -> list[str]:
        """Every whole file, or those in one of its folders. Links are left out."""
        top = self._path(under) if under else self._root
        try:
            paths = list(self._storage.find(top))
        except Exception as error:
            raise self._error("list", under or "", error) from error
        return sorted(path.removeprefix(f"{self._root}/") for path in paths if not _PARTIAL.search(path))

    def write_text(self, name: str, text: str) -> None:
        self.write_parts(name, [text])

    def write_parts(self, name: str, parts: Iterable[str]) -> None:
        with self.create(name) as file:
            for part in parts:
                file.write(part.encode())


class _File:
    """Its errors are `StoreError`s. In a transfer, an `OSError` would be taken for a lost connection."""

    def __init__(self, file: Any, explain: Callable[[Exception], StoreError]) -> None:
        self._file, self._explain = file, explain

    def _call(self, method: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return method(*arguments)
        except Exception as error:
            raise self._explain(error) from error

    def write(self, data: Any) -> int:
        return cast(int, self._call(self._file.write, data))

    def seekable(self) -> bool:
        return bool(self._file.seekable())

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return cast(int, self._call(self._file.seek, offset, whence))


class _Reader(_File, io.BufferedIOBase):
    def readable(self) -> bool:
        return True

    def read(self, size: int | None = -1) -> bytes:
        return cast(bytes, self._call(self._file.read, -1 if size is None else size))

    def read1(self, size: int = -1) -> bytes:
        return self.read(size)

    def close(self) -> None:
        super().close()
        self._file.close()


def open_stored(url: str) -> BinaryIO:
    """A file that a result names. Its job's folder has a plain path, which its own name need not be."""
    found = re.fullmatch(r"(.*?-\w{10})/(jobs/\d+/.*)", url, re.DOTALL)
    folder, name = found.groups() if found else url.rsplit("/", 1)
    try:
        return ResultFolder(folder).open(name)
    except FileNotFoundError:
        raise HpcError(f"There is no {url}. Do all machines share the results store?") from None


def job_folder(job: Tracked) -> str:
    return f"{'workers' if isinstance(job, Worker) else 'jobs'}/{job.position}"


def stored_result(job_set: JobSet) -> RunResult:
    if job_set.result_url is None:
        raise HpcError(f"The jobs of set {job_set.id} have not been collected.")
    try:
        with ResultFolder(job_set.result_url).open(RESULT_FILE) as file:
            return RunResult.model_validate_json(file.read())
    except FileNotFoundError:
        where = f"{job_set.result_url}/{RESULT_FILE}"
        raise HpcError(f"There is no {where}. Do all machines share the results store?") from None
