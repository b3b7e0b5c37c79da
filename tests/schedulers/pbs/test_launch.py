"""Where a PBS script's logs go, and what its tasks get."""

import subprocess
from pathlib import Path

import pytest

from airflow_hpc.model.errors import InputError
from airflow_hpc.model.resources import Resources
from tests.schedulers.pbs.replies import DIALECTS
from tests.schedulers.pbs.test_directives import ask
from tests.support.fake_pbs import FakePbs

VARIABLES = {"PBS_JOBID": "7.head", "PBS_JOBNAME": "relax", "PBS_ARRAY_INDEX": "3", "PBS_O_WORKDIR": "/attempt"}
VARIABLES |= {"PATH": "/usr/bin:/bin", "N": "5", "UP": "../.profile", "DOT": ".profile"}


@pytest.mark.parametrize(
    ("dialect", "line", "path"),
    [
        ("pbspro", "-o out.^array_index^ -J 1-4", "out.3"),
        ("pbspro", "-o out.^array_index^", "out.^array_index^"),
        ("pbspro", "-o '{home}/new folder/'", "{home}/new folder//7.head.OU"),
        ("pbspro", "-o /dev/null/log", "/dev/null"),
        ("torque", "-o '/dev/null/a b'", "/dev/null"),
        ("torque", "-o $HOME/file/log", "/dev/null"),
        ("torque", "-o ${HOME}/$PBS_JOBNAME.$N", "{home}/relax.5"),
        ("torque", "-o localhost:$PBS_O_WORKDIR/$PBS_JOBID", "./7.head"),
        ("torque", "-o $UP", "_._.profile"),
        ("torque", "-o $HOME/$DOT", "{home}/_profile"),
    ],
)
def test_the_path_of_a_log(tmp_path, dialect, line, path):
    (tmp_path / "file").touch()
    word = ask(dialect, line.replace("{home}", str(tmp_path))).launch.stdout
    variables = VARIABLES | {"HOME": str(tmp_path)}
    done = subprocess.run(["sh", "-c", f"printf %s {word}"], env=variables, cwd=tmp_path, capture_output=True)
    assert done.stdout.decode() == path.format(home=tmp_path)


def test_a_param_does_not_steer_a_log_by_the_jobs_name(lab):
    lab.configure(scheduler="torque")
    lab.write("job.sh.j2", "#!/bin/sh\n#PBS -N {{ NAME }} -o logs/\n")
    with pytest.raises(InputError, match="part of a log's path"):
        lab.plan(script="job.sh.j2", params={"NAME": {"default": "a", "pattern": ".*"}}, values={"NAME": "../../a"})


@pytest.mark.parametrize(
    ("script", "starts"),
    [
        ("#!/usr/bin/env bash\npbsdsh a", ["what pbsdsh's"]),
        ("pbs_tmrsh n1 a # or pbsdsh", ["pbs_tmrsh's"]),
        ("#!/bin/sh\npbsdsh a", ["what pbsdsh's", "pbsdsh's tasks get no params"]),
        ("#PBS -S /bin/tcsh\ncd; pbsdsh a", ["what pbsdsh's", "pbsdsh's tasks get no params"]),
    ],
)
def test_tasks_are_warned_of(script, starts):
    warnings = DIALECTS["pbspro"].request(script, "job.sh", Resources(), Resources(), []).warnings
    assert all(each.startswith(f"job.sh: {start}") for each, start in zip(warnings, starts, strict=True))


def test_a_task_gets_the_jobs_directory_and_values_and_a_log_that_cannot_be_written_stops_nothing(lab, tmp_path):
    task = """sh -c 'echo "$N $E $1 ${PWD##*/}" >>"$PBS_O_WORKDIR/tasks"; echo said' sh"""
    lab.write("job.sh", f"#!/bin/bash -eu\n#PBS -o /dev/null/log\npbsdsh -sn 0 -- {task} -n\npbsdsh {task} ''\necho on")
    with FakePbs(tmp_path / "pbs", "pbspro") as pbs:
        lab.configure(scheduler="pbspro", bin_dir=str(pbs.bin_dir))
        [job] = lab.result(script="job.sh", params={"N": 5}, env={"E": "it's"}, outputs=["tasks"]).jobs
    assert (job.state, Path(job.stdout).read_text()) == ("succeeded", "on\n")
    assert Path(job.outputs["tasks"]).read_text() == "5 it's -n home\n5 it's  home\n"
    assert Path(job.stdout).with_name("batch.out").read_text() == "said\n" * 2
