"""Writing a project's files: all of them or none, and none in the place of another."""

import os
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

from airflow_hpc.model.errors import InputError


@dataclass
class Layout:
    """By the paths in the project."""

    files: dict[Path, bytes | Path] = field(default_factory=dict)
    """The content, or the file to copy."""
    additions: dict[Path, bytes] = field(default_factory=dict)
    """For the end of a file that exists."""


def write(project: Path, layout: Layout) -> Mapping[Path, str]:
    """What became of each file: `created`, `kept` or `amended`."""
    done = {}
    with ExitStack() as undo:
        try:
            for name, content in layout.files.items():
                path = project / name
                done[path] = "created" if _create(path, content, undo) else "kept"
            for name, addition in layout.additions.items():
                path = project / name
                with path.open("ab") as file:
                    undo.callback(_truncate, path, file.tell())
                    file.write(addition)
                done[path] = "amended"
        except OSError as error:
            raise InputError(f"Cannot create {path}: {error.filename or path}: {error.strerror}.") from None
        undo.pop_all()
    return done


def _create(path: Path, content: bytes | Path, undo: ExitStack) -> bool:
    """False if something has that name already."""
    for folder in reversed(path.parents):
        if not folder.is_dir():
            folder.mkdir()
            undo.callback(_remove, folder)
    # A private file stays private, and a program stays one.
    mode = content.stat().st_mode & 0o777 | 0o600 if isinstance(content, Path) else 0o666
    try:
        path.touch(mode, exist_ok=False)
    except FileExistsError:
        return False
    undo.callback(_remove, path)
    path.write_bytes(content.read_bytes() if isinstance(content, Path) else content)
    return True


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.rmdir() if path.is_dir() else path.unlink()


def _truncate(path: Path, size: int) -> None:
    with suppress(OSError):
        os.truncate(path, size)
