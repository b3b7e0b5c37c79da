"""The results store: a folder, or anything that fsspec can reach."""

import os
import posixpath
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, cast
from urllib.parse import urlsplit

from airflow_hpc.model.errors import HpcError, InputError
from airflow_hpc.model.job import Job, JobSet, Kind
from airflow_hpc.model.result import RunResult

RESULT_FILE = "result.json"
_PARTIAL = re.compile(r"/\.[0-9a-f]{8}\.part$")


class ResultFolder:
    """One set's results. A file is either there whole, or not there."""

    def __init__(self, url: str) -> None:
        self._made: set[str] = set()
        self._suffix = f".{secrets.token_hex(4)}.part"
        self._files = None
        if "://" not in url or url.startswith("file://"):
            self.url = self._root = str(Path(url.removeprefix("file://")).expanduser().absolute())
            return
        if urlsplit(url).password:
            raise InputError("[hpc] results_url is written into results, so it cannot hold a password.")
        import fsspec

        self.url = url
        try:
            self._files, self._root = fsspec.url_to_fs(url, use_listings_cache=False)
        except (ImportError, ValueError) as error:
            raise InputError(f"[hpc] results_url, {url}, cannot be used: {error}") from None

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

    @contextmanager
    def create(self, name: str) -> Iterator[BinaryIO]:
        path = self._path(name)
        if self._files is None:
            with self._create_on_disk(path) as file:
                yield file
            return
        if (folder := posixpath.dirname(path)) not in self._made:
            self._files.makedirs(folder, exist_ok=True)
            self._made.add(folder)
        upload = self._files.open(path, "wb", autocommit=False)
        try:
            with upload:
                yield upload
        except BaseException:
            upload.discard()
            raise
        upload.commit()

    @contextmanager
    def _create_on_disk(self, path: str) -> Iterator[BinaryIO]:
        # Strings, because pathlib would take longer than writing a small file does.
        folder = path.rpartition("/")[0]
        if folder not in self._made:
            os.makedirs(folder, exist_ok=True)  # noqa: PTH103
            self._made.add(folder)
        partial = f"{folder}/{self._suffix}"
        try:
            with open(partial, "wb", buffering=2**16) as file:  # noqa: PTH123
                yield file
            os.replace(partial, path)  # noqa: PTH105
        except BaseException:
            with suppress(OSError):
                Path(partial).unlink()
            raise

    def open(self, name: str) -> BinaryIO:
        path = self._path(name)
        return cast(BinaryIO, self._files.open(path, "rb") if self._files else Path(path).open("rb"))

    def names(self, under: str | None = None) -> list[str]:
        """Every whole file, or those in one of its folders. Links are left out."""
        top = self._path(under) if under else self._root
        if self._files:
            paths = self._files.find(top)
        else:
            paths = [f"{folder}/{name}" for folder, _, names in os.walk(top) for name in names]
            paths = [path for path in paths if not os.path.islink(path)]  # noqa: PTH114
        return sorted(path.removeprefix(f"{self._root}/") for path in paths if not _PARTIAL.search(path))

    def write_text(self, name: str, text: str) -> None:
        with self.create(name) as file:
            file.write(text.encode())


def job_folder(job: Job) -> str:
    return f"{'workers' if job.kind is Kind.WORKER else 'jobs'}/{job.position}"


def stored_result(job_set: JobSet) -> RunResult:
    if job_set.result_url is None:
        raise HpcError(f"The jobs of set {job_set.id} have not been collected.")
    try:
        with ResultFolder(job_set.result_url).open(RESULT_FILE) as file:
            return RunResult.model_validate_json(file.read())
    except FileNotFoundError:
        where = f"{job_set.result_url}/{RESULT_FILE}"
        raise HpcError(f"There is no {where}. Do all machines share the results store?") from None
