"""Users' own scripts, values and files, really run."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.fake_pbs import FakePbs
from tests.support.programs import require

HEADER = "#PBS -N mine\n\n# A comment\n#PBS -l walltime=10:00 \\\n  -A abc\n##PBS -I\n"
SLURM_HEADER = "#SBATCH -J mine\n\n# A comment\n#SBATCH -t 10\n#SBATCH -A abc\n##SBATCH --wait\n"
# The first line, the commands, the output and the exit code.
SCRIPTS = {
    "bash.sh": ("#!/bin/bash -e\n", 'a=(1 2); cd "$PBS_O_WORKDIR"; echo "${#a[@]} $(cat data)"', "2 input\n", 0),
    "login.sh": ("#!/bin/bash -l\n", "shopt -q login_shell && cat data", "input\n", 0),
    "bare": ("", '[[ -n $BASH ]] && cat "$SLURM_SUBMIT_DIR/data"', "input\n", 0),
    "c.csh": ("#!/bin/tcsh\n", 'cd "$PBS_O_WORKDIR"\nset x = `cat data`\necho $x $N\nexit 4', "input 5\n", 4),
    "env.py": ("#!/usr/bin/env python3\n", "import os\nprint(os.environ['N'])", "5\n", 0),
    "bare.py": ("", "print(open('data').read(), end='')", "input\n", 0),
    "traps.sh": ("#!/bin/sh\n", "trap 'echo bye' EXIT\nexit 3\necho unreached", "bye\n", 3),
    "windows.sh": ("\ufeff#!/bin/bash\n", "if true; then\n  cat data\nfi", "input\n", 0),
    "filled.sh.j2": ("#!/bin/sh\n", "echo {{ N }} {{ N + 1 }}", "5 6\n", 0),
}
ODD = 'it\'s "a, b"  é\n$(touch ran) `touch ran` \\n %s ; *\r\n'
PROFILE = 'unset BASH_ENV\nmodule() { [ "$2" != broken ] && export LOADED="$LOADED $2"; }\nexport -f module\ncd /\n'


@pytest.fixture
def site(request, lab, tmp_path):
    if request.param == "slurm":
        request.getfixturevalue("slurm_lab")
    elif request.param != "local":
        pbs = FakePbs(tmp_path / "pbs", request.param)
        request.addfinalizer(pbs.stop)
        lab.configure(scheduler=request.param, bin_dir=str(pbs.bin_dir))
    return lab


def on(*schedulers):
    return pytest.mark.parametrize("site", schedulers, indirect=True)


def stdout(job):
    return Path(job.stdout).read_bytes().decode()


@on("slurm", "pbspro")
def test_scripts_run_as_users_have_them(site):
    require("tcsh")
    header = SLURM_HEADER if site.clusters["test"]["scheduler"] == "slurm" else HEADER
    site.write("data", "input\n")
    sets = {}
    for name, (first_line, commands, _, _) in SCRIPTS.items():
        site.write(name, f"{first_line}{header}{commands}\n".replace("\n", "\r\n" if name == "windows.sh" else "\n"))
        sets[name] = site.stage(script=name, inputs=["data"], params={"N": 5})
    for name, job_set in sets.items():
        [job] = site.finish(job_set)
        [result] = site.collect(job_set).jobs
        assert (name, stdout(result), job.exit_code) == (name, *SCRIPTS[name][2:]), Path(result.stderr).read_text()
        assert (job.attempt.account, job.attempt.walltime_limit_s) == ("abc", 600)


@on("local", "slurm")
def test_odd_values_and_file_names_arrive_intact(site):
    name = 'it\'s "a, b" é\n$x\\n.txt'
    site.write(name, ODD)
    site.write("my 'job', é.sh.j2", 'printf %s {{ V }} "$V" "$E" "$S"; for f in *.txt; do cp "$f" "$f.out"; done')
    params = {"V": {"default": "", "pattern": r"[\s\S]*"}}
    keys = {"params": params, "values": {"V": ODD}, "env": {"E": ODD}, "sweep": {"S": [ODD]}, "outputs": ["*.out"]}
    [job] = site.result(script="my 'job', é.sh.j2", inputs=[name], **keys).jobs
    assert (stdout(job), job.params) == (ODD * 4, {"V": ODD, "S": ODD})
    assert Path(job.outputs[f"{name}.out"]).read_bytes().decode() == ODD


@on("pbspro")
def test_env_values_reach_the_job_and_no_record(site):
    secret = "s3cret-value"
    job_set = site.submit('[ "${#A}${#B}" = 1212 ]', env={"A": secret}, clusters={"test": {"env": {"B": secret}}})
    [job] = site.finish(job_set)
    assert site.collect(job_set).state == "succeeded"
    with closing(sqlite3.connect(site.root / "hpc-ledger.db")) as database:
        rows = "\n".join(database.iterdump())
    assert job.id in rows
    assert secret not in rows
    holders = [path for path in site.root.rglob("*") if path.is_file() and secret.encode() in path.read_bytes()]
    assert holders == [site.directory(job_set) / "environment"]


def test_modules_load_from_the_experiment_the_cluster_or_the_script(lab, monkeypatch):
    monkeypatch.setenv("HOME", str(lab.write("home/.bash_profile", PROFILE).parent))
    show = 'echo $LOADED; basename "$PWD"'
    sets = [
        lab.stage(show, modules=["gcc/13", "mpi"]),
        lab.stage(show, modules=["gcc/13"], clusters={"test": {"modules": "intel"}}),
        lab.stage(f"module load own\n{show}"),
        lab.stage(show, modules=["broken"]),
    ]
    jobs = [lab.finish(job_set) and lab.collect(job_set).jobs[0] for job_set in sets]
    assert [stdout(job) for job in jobs] == ["gcc/13 mpi\nwork\n", "intel\nwork\n", "own\nwork\n", ""]
    assert (jobs[-1].state, jobs[-1].reason) == ("failed", "never_started")


@on("slurm", "torque")
def test_inputs_are_copied_for_each_job_and_what_is_on_the_cluster_stays(site, tmp_path):
    mesh = tmp_path / "project data" / "mesh"
    mesh.mkdir(parents=True)
    (mesh / "cells").write_text("cells\n")
    original = site.write("data/log", "start\n")
    outputs = ["data/log", {"path": "core", "optional": True}, {"path": "big/", "leave_on_cluster": True}]
    job_set = site.submit(
        "echo $N >>data/log; mkdir big; cp mesh/cells big/$N",
        sweep={"N": [1, 2]},
        inputs=["data/"],
        remote_inputs=[str(mesh)],
        outputs=outputs,
    )
    site.finish(job_set)
    run = site.collect(job_set)
    site.clean_up(job_set)
    assert (run.state, site.directory(job_set).exists()) == ("succeeded", False)
    for number, job in enumerate(run.jobs, 1):
        assert {name: Path(path).read_text() for name, path in job.outputs.items()} == {
            "data/log": f"start\n{number}\n"
        }
        assert Path(job.remote_outputs[f"big/{number}"]).read_text() == "cells\n"
    assert (original.read_text(), (mesh / "cells").read_text()) == ("start\n", "cells\n")
    assert json.loads(Path(run.url).read_text())["jobs"][0]["remote_outputs"] == run.jobs[0].remote_outputs
