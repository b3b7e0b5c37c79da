"""What is said about a script before anything is submitted, and what of our own surroundings must not reach it."""

import re
from pathlib import Path

import pytest

from airflow_hpc.model.errors import InputError

PACKED = {"submit_as": "packed"}


def plan(lab, header, body="true", name="job.sh", **keys):
    lab.configure(scheduler="slurm")
    lab.write(name, f"#!/bin/sh\n{header}\n{body}\n")
    return lab.plan(script=name, **keys)


@pytest.mark.parametrize(
    ("header", "body", "keys", "words"),
    [
        ("#SBATCH -o log", "true", {"checks": [{"pattern": "x"}]}, "standard output alone"),
        ("", "scontrol requeue $SLURM_JOB_ID", PACKED, "acts on the whole worker"),
        ("", "mkdir /tmp/$SLURM_JOB_ID", PACKED, "have the same SLURM_JOB_ID"),
        ("#SBATCH --signal=B:USR1", "true", PACKED, "--signal applies to each worker"),
        ("#SBATCH -d singleton", "true", PACKED, "-d applies to each worker"),
        ("", "scontrol requeue $SLURM_JOB_ID", {"rerunnable": False}, "which this forbids"),
        ("", "scontrol show job $SLURM_JOB_ID | grep Command=", {}, "that of our wrapper"),
        ("", "scancel $SLURM_JOB_ID", {"submit_as": "array"}, "its scancel would act on all the jobs"),
        ("", "python3 -c 'import os; os.killpg(0, 15)'", {}, "signals its process group"),
        ("", "trap 'command kill 0' EXIT", {}, "signals its process group"),
        ("", "pkill -g $$", {}, "signals its process group"),
        ("#SBATCH --container=/c", "true", {}, "must be mounted"),
    ],
)
def test_what_will_differ_is_warned_of(lab, header, body, keys, words):
    assert [words in warning for warning in plan(lab, header, body, **keys).warnings] == [True]


@pytest.mark.parametrize("submit_as", ["array", "packed"])
def test_a_heterogeneous_job_goes_alone(lab, submit_as):
    with pytest.raises(InputError, match="heterogeneous"):
        plan(lab, "#SBATCH -n1\n#SBATCH hetjob\n#SBATCH -n2", submit_as=submit_as)


@pytest.mark.parametrize("prefix", ["#SBATCH ", "#SBATCH", "#SLURM "])
def test_a_param_is_filled_into_every_line_that_sbatch_reads(lab, prefix):
    made = plan(lab, prefix + "--time={{ T }}", name="job.sh.j2", params={"T": 5})
    assert made.clusters[0].variants[0].walltime_s == 300


@pytest.mark.parametrize("header", ["#SBATCH -o {{ LOG }}", "#SBATCH -J {{ LOG }} -e %x"])
@pytest.mark.parametrize("value", ["/home/me/.profile", "../x", ".profile"])
def test_whoever_triggers_a_run_cannot_move_its_log(lab, header, value):
    keys = {"name": "job.sh.j2", "params": {"LOG": "logs/a"}}
    assert plan(lab, header, **keys).points
    with pytest.raises(InputError, match="part of a log's path"):
        plan(lab, header, values={"LOG": value}, **keys)


def test_the_variables_of_a_job_that_we_run_in_do_not_reach_a_new_one(lab, slurm, monkeypatch):
    lab.configure(scheduler="slurm", bin_dir=str(slurm.bin_dir))
    outer = {"SLURM_JOB_ID": "999999", "SLURM_NTASKS": "999999", "SLURM_MEM_PER_CPU": "999999", "PMI_RANK": "999999"}
    for name, value in (outer | {"OWN": "kept"}).items():
        monkeypatch.setenv(name, value)
    [job] = lab.result("srun env").jobs
    assert re.findall(r"(?m)^\w+=(?:999999|kept)$", Path(job.stdout).read_text()) == ["OWN=kept"]
