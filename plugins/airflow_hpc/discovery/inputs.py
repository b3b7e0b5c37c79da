"""The files beside a job script that it reads, and so has to take along."""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from airflow_hpc.config.experiments import FILE_NAMES, MAX_SCRIPT_BYTES
from airflow_hpc.config.text_file import read_text
from airflow_hpc.discovery.mentions import Mention, ShellReader, Use, in_python
from airflow_hpc.model.errors import InputError

MOST_BYTES = 50 * 2**20
MOST_FILES = 1000
_SHELL = re.compile(r"#!.*\b(?:ba|z|k|da|t?c)?sh\b")
_ON_THE_CLUSTER = "If it is on the cluster, give its whole path under `remote_inputs`."


@dataclass
class Inputs:
    entries: list[str] = field(default_factory=list)
    """For the experiment's `inputs`."""
    files: dict[str, Path] = field(default_factory=dict)
    imports_modules: bool = False
    """The script itself is Python, and imports one of them."""
    warnings: list[str] = field(default_factory=list)


def find_inputs(script: Path, text: str, project: Path, stdin: str | None = None) -> Inputs:
    """`stdin` is the shell word that a directive gives for the job's standard input."""
    search = _Search(script, project)
    search.read(script.name, text)
    for mention in ShellReader().read(f": <{stdin}") if stdin else ():
        search.follow(mention, script.name)
    search.found.entries.sort()
    if names := search.too_large:
        search.found.warnings.append(
            f"{script.name} also names {', '.join(names[:5])}{' and more' * bool(names[5:])}, but init copies at most "
            f"{MOST_BYTES // 2**20} MiB in {MOST_FILES:,} files. Copy or link what the job reads into the experiment's "
            f"folder, and add it to `inputs`. {_ON_THE_CLUSTER}"
        )
    return search.found


class _Search:
    def __init__(self, script: Path, project: Path) -> None:
        self.found = Inputs()
        self.too_large: list[str] = []
        self._script, self._folder, self._project = script.name, script.absolute().parent, project.resolve()
        self._seen: set[str] = {".", script.name}
        self._read: set[str] = {script.name}
        self._written: set[str] = set()
        self._bytes = 0

    def read(self, name: str, text: str) -> None:
        first_line, is_the_script = text.partition("\n")[0], name == self._script
        if name.lower().endswith(".py") or re.match(r"#!.*python", first_line):
            for mention in in_python(text, posixpath.dirname(name)):
                self.follow(mention, f"{name}:{mention.line}")
                is_taken = mention.use is Use.IMPORTED and mention.path in self.found.entries
                self.found.imports_modules |= is_the_script and is_taken
        elif _SHELL.match(first_line) or name.endswith("sh") or (is_the_script and not text.startswith("#!")):
            reader = ShellReader()
            for mention in reader.read(text):
                self.follow(mention, f"{name}:{mention.line}")
            if is_the_script and reader.left_at:
                self.found.warnings.append(
                    f"{name}:{reader.left_at}: it goes to a folder of its own choice. What it reads there must be "
                    "on the cluster, and what it writes there stays on the cluster."
                )

    def follow(self, mention: Mention, place: str) -> None:
        path = mention.path
        if mention.use is Use.WRITTEN:
            self._written.add(path)
        # A file that it writes before it reads it is left from an earlier run.
        if path in self._seen or path in self._written:
            return
        # A bare `*` is more likely a variable, or a pattern of `case`, than all that lies here.
        matches = self._matches(path) if re.search(r"\w", path) else []
        if mention.use is Use.IMPORTED:
            matches = [match for match in matches if match.is_file() or any(match.glob("*.py"))]
        if matches or mention.use is Use.NEEDED:
            self._seen.add(path)
        if path.partition("/")[0] == ".." and path in self._seen:
            self.found.warnings.append(
                f"{place}: {path} is outside the script's folder, and a job runs in a folder of its own. Put it beside "
                "the script, name it so in the script, and add it to `inputs`."
            )
        elif matches:
            for match in matches:
                self._take(match.relative_to(self._folder).as_posix(), place)
        elif mention.use is Use.NEEDED and "*" not in path and path.partition("/")[0] not in self._written:
            self.found.warnings.append(
                f"{place}: {path} is not beside the script. Unless the job makes it, copy it into the experiment's "
                f"folder and add it to `inputs`. {_ON_THE_CLUSTER}"
            )

    def _matches(self, path: str) -> list[Path]:
        with suppress(OSError, ValueError):
            if (self._folder / path).exists() and not path.startswith("/"):
                return [self._folder / path]
            if set(path) & set("*?[") and not path.startswith("/"):
                found = self._folder.glob(re.sub(r"\*+", "*", path))
                return sorted(one for one in found if one.exists() and not one.name.startswith("."))
        return []

    def _take(self, name: str, place: str) -> None:
        source, found = self._folder / name, self.found
        is_ours = name.lower() in FILE_NAMES or self._project.is_relative_to(source.resolve())
        if name == self._script or is_ours:
            return
        if not name.isprintable():
            found.warnings.append(f"{place}: {name!a} was not copied: its name is not UTF-8 text. Rename it.")
            return
        if not any(name == entry or name.startswith(f"{entry}/") for entry in found.entries):
            try:
                files = self._within_limits(source)
            except OSError as error:
                found.warnings.append(f"{place}: {name} was not copied: {error.strerror}.")
                return
            if files is None:
                self.too_large.append(name)
            if not files:
                return
            found.entries = [entry for entry in found.entries if not entry.startswith(f"{name}/")] + [name]
            found.files |= files
        if name not in self._read and name in found.files:
            self._read.add(name)
            with suppress(InputError):  # It is too large for a script, or no text.
                self.read(name, read_text(source, MAX_SCRIPT_BYTES))

    def _within_limits(self, source: Path) -> dict[str, Path] | None:
        files, size = {}, self._bytes
        for file in _files_in(source):
            if (name := file.relative_to(self._folder).as_posix()) not in self.found.files:
                file.open("rb").close()
                size += file.stat().st_size
            files[name] = file
            if size > MOST_BYTES or len(files) + len(self.found.files) > MOST_FILES:
                return None
        self._bytes = size
        return files


def _files_in(source: Path) -> Iterator[Path]:
    if source.is_file():
        yield source
    for folder, folders, names in os.walk(source, followlinks=True):
        here = Path(folder).resolve()
        leading_back = [name for name in folders if here.is_relative_to((here / name).resolve())]
        folders[:] = sorted({*folders} - {".git", "__pycache__", *leading_back})
        yield from (path for name in sorted(names) if (path := Path(folder, name)).is_file())
