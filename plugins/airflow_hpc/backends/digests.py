"""The SHA-256 of the files that a run sends."""

import hashlib
import stat
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from airflow_hpc.model.errors import InputError


def walk(name: str, path: Path) -> Iterator[tuple[str, Path]]:
    yield name, path
    for child in sorted(path.iterdir()) if path.is_dir() else ():
        yield from walk(f"{name}/{child.name}", child)


@lru_cache(maxsize=100_000)
def _of_content(path: Path, _size: int, _changed_at: int) -> str:
    """A shared input is asked for twice, and may be large."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest_of_files(files: Mapping[str, Path]) -> str:
    """Of their names, contents and executable bits. It blocks."""
    whole = hashlib.sha256()
    try:
        for name, path in (found for top in sorted(files.items()) for found in walk(*top)):
            status = path.stat()
            content = _of_content(path, status.st_size, status.st_ctime_ns) if stat.S_ISREG(status.st_mode) else ""
            whole.update(ascii((name, bool(status.st_mode & stat.S_IXUSR), content)).encode())
    except OSError as error:
        raise InputError(f"Cannot read the input {error.filename}: {error.strerror}.") from error
    return whole.hexdigest()


def digest_of_input(name: str, path: Path) -> str:
    """A file's is what `sha256sum` prints. It blocks."""
    of_all = digest_of_files({name: path})
    return _of_content(path, (status := path.stat()).st_size, status.st_ctime_ns) if path.is_file() else of_all
