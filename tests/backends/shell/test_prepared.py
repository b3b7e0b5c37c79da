"""Making a thing once on the login node, when the maker fails, dies or is purged."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from airflow_hpc.backends.base import StillPreparingError
from airflow_hpc.backends.shell import prepared
from airflow_hpc.backends.shell.prepared import Recipe, provide_command, read_prepared
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.evidence import Reply
from airflow_hpc.model.secrets import Masks
from tests.support.waiting import wait_until

MAKE = 'echo >>"$RUNS"; until [ -e "$RUNS.go" ] || [ ! -d "$PWD" ]; do sleep 0.05; done; touch files/a files/b'


@pytest.fixture
def provide(lab):
    keys = {"secrets": {"T": {"variable": "t"}}, "secret_values": {"T": "t0ken"}}
    directories = [lab.directory(lab.stage("true", **keys)) for _ in range(2)]
    for directory in directories:
        shutil.copy(Path(prepared.__file__).with_name("prepare.sh"), directory)

    def provide(script=MAKE, wait_s=30, asker=0):
        directory = directories[asker]
        recipe = Recipe("make it", "it", script, "it", "a")
        done = subprocess.run(["sh", "-c", provide_command(str(directory), recipe, wait_s)], capture_output=True)
        return Path(read_prepared(Reply(done.returncode, done.stdout, done.stderr), recipe, Masks(["t0ken"])).folder)

    yield provide
    go(lab)


def go(lab):
    Path(f"{lab.runs_file}.go").touch()


def test_a_failure_is_told_with_secrets_masked_and_leaves_no_files(lab, provide):
    with pytest.raises(InputError, match=r"Cannot make it(.|\n)*\| no index for \*{5}$"):
        provide('touch files/a; echo "no index for $T"; false')
    assert list(lab.work_root.glob("shared/*/try.1/files")) == []
    go(lab)
    assert provide().name == "try.2"


def test_another_set_that_waited_hears_of_the_failure_after_a_newer_try_has_begun_but_sees_no_log(lab, provide):
    for asker in (0, 1):
        with pytest.raises(StillPreparingError):
            provide(f'{MAKE}; echo "no index"; false', wait_s=0, asker=asker)
    go(lab)
    with pytest.raises(InputError, match="no index"):
        provide()
    Path(f"{lab.runs_file}.go").unlink()
    with pytest.raises(StillPreparingError):
        provide(wait_s=0)
    with pytest.raises(InputError, match=r"with secrets of its own. See .*/try\.1/log"):
        provide(asker=1)


def test_a_maker_that_has_fallen_silent_is_replaced_but_not_for_ever(lab, provide):
    for number in (1, 2, 3):
        with pytest.raises(StillPreparingError):
            provide(wait_s=0)
        [beats] = lab.work_root.glob(f"shared/*/try.{number}/beats")
        wait_until(lambda number=number: lab.runs_file.exists() and lab.runs_file.stat().st_size == number)
        beats.write_text("1\n")
    with pytest.raises(InputError, match="ended the process three times"):
        provide()


@pytest.mark.parametrize("purged", ["a", "b"])
def test_what_a_purge_has_damaged_is_made_again(lab, provide, purged):
    go(lab)
    first = provide()
    os.utime(first / "complete", (1, 1))
    assert provide() == first
    (first / "files").chmod(0o700)
    (first / "files" / purged).unlink()
    os.utime(first / "complete", (1, 1))
    assert (provide() / "files" / purged).exists()
