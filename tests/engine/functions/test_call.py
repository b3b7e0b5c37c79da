"""Calls of functions, through the real engine."""

import asyncio
import datetime
import sys
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest

from airflow_hpc.backends.base import StillPreparingError
from airflow_hpc.engine.functions import following
from airflow_hpc.engine.functions.call import Call
from airflow_hpc.engine.planning import recording
from airflow_hpc.model.errors import HpcError, InputError
from tests.conformance.conftest import target  # noqa: F401
from tests.support.images import PYTHON, PYTHON_BINDS
from tests.support.programs import require


class CallFailedError(Exception):
    pass


def plan_of(lab, function, *args, secret_values=None, **keys):
    call, scratch = Call("test", {"cluster": "test", **keys}), Path(tempfile.mkdtemp(dir=lab.root))
    files = call.write_files(function, args, {}, scratch)
    plan = call.plan(call.definition(lab.folder), {"test": lab.engine.cluster("test")}, files)
    plan.secrets = secret_values or {}
    return call, plan


def value_of(lab, call, job_set):
    lab.finish(job_set)
    result = lab.collect(job_set)
    if result.state != "succeeded":
        raise CallFailedError(lab.run(following.explain(lab.engine, job_set.id, result)))
    return call.returned(result.jobs[0])


def called(lab, function, *args, **keys):
    call, plan = plan_of(lab, function, *args, **keys)
    return value_of(lab, call, lab.stage(plan=plan))


def describe(x: list[int] | None):
    import importlib.util
    import os
    import sys

    os.chdir("/")
    return x, sys.version_info[:2], importlib.util.find_spec("airflow") is None


def test_python_3_8_without_airflow_is_enough(target):  # noqa: F811
    assert called(target, describe, (1, "é"), python=require("python3.8")) == [[1, "é"], [3, 8], True]


def weight(mass: datetime.timedelta | None) -> list[Path]:
    import os
    from dataclasses import dataclass
    from typing import ClassVar

    @dataclass
    class Body:
        G: ClassVar[float] = 10
        mass: float = 1

    os.chdir("/")
    import helpers

    body: Path | None = Body(mass)
    return body.G * body.mass * helpers.SCALE


def test_a_function_means_there_what_it_means_here(lab):
    lab.write("helpers.py", "SCALE = 2")
    assert called(lab, weight, 5, inputs=["helpers.py"], python=require("python3.8")) == 100


def fails(how):
    import os
    import sys

    def inner():
        raise KeyError("no such mesh")

    if how == "exception":
        inner()
    elif how == "exit":
        sys.exit(3)
    elif how == "vanishing":
        os._exit(0)
    elif how == "forging":
        with open(".hpc-call/returned", "w") as file:  # noqa: PTH123
            file.write('{"a": {"__classname__": "os.system"}}')
        os._exit(0)
    return {"a": [{1}]} if how == "value" else {"a": f"is {os.environ['TOKEN']}"}


def test_a_traceback_has_the_lines_of_the_dag_file_and_none_of_ours(lab):
    with pytest.raises(CallFailedError) as failure:
        called(lab, fails, "exception")
    line = fails.__code__.co_firstlineno
    assert [text for text in str(failure.value).splitlines() if "File" in text] == [
        f'  |   File "{__file__}", line {line + 8}, in fails',
        f'  |   File "{__file__}", line {line + 5}, in inner',
    ]
    assert 'raise KeyError("no such mesh")' in str(failure.value)


@pytest.mark.parametrize(
    ("how", "words"),
    [
        ("exit", "exit code 3"),
        ("vanishing", "the function had not returned"),
        ("value", r"The return value\['a'\]\[0\] is a set"),
        ("forging", "the name of a class"),
        ("secret", "has one of the task's secrets in it"),
    ],
)
def test_no_value_comes_from(lab, how, words):
    keys = {"secrets": {"TOKEN": {"variable": "token"}}, "secret_values": {"TOKEN": 'a "sécret"'}}
    with pytest.raises((CallFailedError, InputError), match=words):
        called(lab, fails, how, **keys)
    assert not [path for path in Path(lab.settings.results_url).rglob("returned") if b"cret" in path.read_bytes()]


async def next_day(day):
    import datetime

    import helper

    return {helper.NAME: day + datetime.timedelta(1)}


def test_other_values_travel_only_by_opting_in(lab):
    lab.write("helper.py", "NAME = 1\n")
    day = datetime.date(2020, 2, 28)
    with pytest.raises(InputError, match=r"The argument day is a datetime\.date"):
        called(lab, next_day, day)
    assert called(lab, next_day, day, serializer="pickle", inputs="helper.py") == {1: datetime.date(2020, 2, 29)}


def counts():
    import os
    import signal
    import sys
    import time

    if os.environ["HPC_SEGMENT"] == "0":
        signal.signal(signal.SIGUSR1, lambda *_: sys.exit())
        time.sleep(100)
    return os.environ["HPC_SEGMENT"]


def test_it_goes_on_from_a_checkpoint(lab):
    assert called(lab, counts, checkpoint={"segments": 2, "warn_before": "59s"}, resources={"walltime": "1m"}) == "1"


def installed():
    import os
    import sys

    import mesher

    if not os.path.exists("/which-image"):  # noqa: PTH110
        import pytest  # noqa: F401
    return mesher.VERSION, os.path.realpath(sys.prefix), os.path.exists("/which-image")  # noqa: PTH110


@pytest.fixture
def offline(tmp_path):
    """Lines of requirements with which pip finds `mesher`, and asks no index."""
    info = "mesher-1.dist-info"
    with zipfile.ZipFile(tmp_path / "mesher-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("mesher.py", "VERSION = 1\n")
        wheel.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\nName: mesher\nVersion: 1\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")
    return ["--no-index", f"--find-links {tmp_path}"]


def test_an_environment_is_built_once_for_a_list_however_many_ask(slurm_lab, offline):
    """What is on PYTHONPATH, as a module's packages are, does not beat it. The interpreter's own packages are seen."""
    lab = slurm_lab
    keys = {"python": sys.executable, "env": {"PYTHONPATH": str(lab.write("older/mesher.py", "VERSION = 0").parent)}}
    lab.write("needs.txt", "\ufeff# What it needs\r\nmesher  # any\r\n\r\n")
    lists = [[*offline, "mesher"], ["mesher", *offline], ["needs.txt", *offline]] * 2
    calls = [plan_of(lab, installed, requirements=lines, **keys) for lines in lists]
    sets = [lab.run(recording.record_set(lab.engine, plan, lab.owner(), {})) for _, plan in calls]

    async def stage_all():
        pairs = zip(sets, calls, strict=True)
        staging = (recording.stage_set(lab.engine, job_set, plan) for job_set, (_, plan) in pairs)
        return await asyncio.gather(*staging, return_exceptions=True)

    lab.poll_until(lambda: not any(lab.run(stage_all())), timeout=200)
    [built] = lab.work_root.glob("shared/*/try.*")
    assert [value_of(lab, calls[0][0], job_set) for job_set in sets] == [[1, f"{built}/files", False]] * 6


def test_a_variable_in_a_requirement_chooses_the_environment(lab, offline):
    keys = {"python": sys.executable, "requirements": [*offline, "mesher==${V}"]}

    def stage(version):
        _, plan = plan_of(lab, installed, env={"V": version}, **keys)
        job_set = lab.run(recording.record_set(lab.engine, plan, lab.owner(), {}))
        lab.sets.append(job_set)
        while True:
            with suppress(StillPreparingError):
                return lab.run(recording.stage_set(lab.engine, job_set, plan))

    stage("1")
    with pytest.raises(HpcError, match="mesher==2"):
        stage("2")


def test_an_environment_is_built_inside_the_container(lab, images, offline):
    container = {"image": str(images.folder), "binds": [*PYTHON_BINDS, str(lab.root)]}
    keys = {"python": PYTHON, "container": container, "env": images.env, "requirements": [*offline, "mesher"]}
    assert called(lab, installed, **keys)[::2] == [1, True]


@pytest.mark.fast
def test_a_requirements_file_cannot_name_another(lab):
    lab.write("needs.txt", "a \\\n  --hash=sha256:0\n-c https://example.org/c.txt\n")
    _, plan = plan_of(lab, installed, requirements=["needs.txt", "--constraint=/abc/c.txt"])
    lines = [" ".join(line.split()) for line in plan.clusters[0].payload.requirements.lines]
    assert lines == ["a --hash=sha256:0", "-c https://example.org/c.txt", "--constraint=/abc/c.txt"]
    lab.write("needs.txt", "a\n-r base.txt\n")
    with pytest.raises(InputError, match=r"needs\.txt:2: '-r base\.txt' names a file that the cluster lacks"):
        plan_of(lab, installed, requirements="needs.txt")


@pytest.mark.fast
@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"sweep": {"A": [1]}}, r"use \.expand"),
        ({"command": "true"}, "the function is what runs"),
        ({"serializer": "yaml"}, "serializer: Input should be 'json'"),
        ({"resources": {"cpu": 1}}, "Did you mean 'cpus'"),
        ({"container": {"image": "/a", "script": "outside"}}, "a function runs inside it"),
    ],
)
def test_what_is_refused(keys, words):
    with pytest.raises(InputError, match=words):
        Call("test", keys)
