"""What a pipeline keeps of a run: its results, and a JUnit file."""

import asyncio
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, tostring

from airflow_hpc.benchmarks.wording import printable
from airflow_hpc.client.api import Api
from airflow_hpc.client.order import Code
from airflow_hpc.model.errors import HpcError, InputError
from airflow_hpc.model.result import REPORTS, RunResult

_AT_ONCE = 4


def files_path(set_id: str, name: str | None = None) -> str:
    return f"/hpc/api/sets/{quote(set_id, safe='')}/files" + (f"/{quote(name)}" if name else "")


def joined_path(set_id: str, name: str) -> str:
    return f"/hpc/api/sets/{quote(set_id, safe='')}/all-steps/{name}"


async def download_all(api: Api, set_id: str, folder: Path) -> int:
    """Returns the number of files."""
    names = (await api.call("GET", files_path(set_id)))["files"]
    pending = iter([(name, _inside(folder, name)) for name in names])

    async def work() -> None:
        for name, target in pending:
            await download(api, files_path(set_id, name), target)

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(_AT_ONCE):
                group.create_task(work())
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return len(names)


async def download_steps(api: Api, set_id: str, result: RunResult, folder: Path) -> int:
    """A folder for each step, and the joined result beside them."""
    count = 0
    for name, step in result.steps.items():
        count += await download_all(api, step.set_id, _inside(folder, name)) if step.set_id and step.url else 0
        for earlier in step.earlier_set_ids:
            count += await download_all(api, earlier, _inside(folder, f"{name}/earlier/{earlier}"))
    for name in REPORTS:
        await download(api, joined_path(set_id, name), folder / name)
    return count + len(REPORTS)


async def download(api: Api, path: str, target: Path) -> None:
    with _replacing(target) as partial:
        await api.save(path, partial)


def check_writable(folder: Path) -> None:
    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()


def write_failure(target: Path, experiment: str, code: Code, message: str) -> None:
    """JUnit XML for a run that has no report of its own."""
    counts = {"name": experiment, "tests": "1", "failures": "1", "errors": "0"}
    root = Element("testsuites", counts)
    case = SubElement(SubElement(root, "testsuite", counts), "testcase", classname=f"{experiment}.run", name="run")
    SubElement(case, "failure", type=code.name.lower(), message=message).text = message
    text = f'<?xml version="1.0" encoding="UTF-8"?>\n{printable(tostring(root, encoding="unicode"))}\n'
    with _replacing(target) as partial:
        partial.write_text(text, encoding="utf-8")


def _inside(folder: Path, name: str) -> Path:
    target = folder / name
    is_plain = {"", ".", ".."}.isdisjoint(name.split("/")) and "\0" not in name
    if not is_plain or not target.parent.resolve().is_relative_to(folder.resolve()):
        raise HpcError(f"Nothing was downloaded: {name!r} would end up outside {folder}.")
    return target


@contextmanager
def _replacing(target: Path) -> Iterator[Path]:
    """A file is there whole or not at all, and a link in its place is not followed."""
    partial = target.parent / f".{secrets.token_hex(8)}.part"
    try:
        with _writing(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            yield partial
            partial.replace(target)
    finally:
        with suppress(OSError):
            partial.unlink()


@contextmanager
def _writing(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror}.") from error
