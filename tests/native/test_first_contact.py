"""`init` and `run`, as ordinary users with all kinds of login shell."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from airflow_hpc.config.clusters import read_clusters

SCRIPT = """\ufeff#!/bin/bash\r
#SBATCH --partition=debug --account=small\r
#SBATCH --output=logs/%x.log\r
module load tool/2\r
mkdir out\r
{ tool; id -un; "./my solver" <deck.txt; } >"out/the answer"\r
"""
_SET_SCRATCH = {"tcshuser": (".login", "setenv SCRATCH {}\n"), "zshuser": (".zshrc", "export SCRATCH={}\n")}


def options_for(keys):
    return ["--host", keys["ssh_host"], *(f"-o{name}={value}" for name, value in keys["ssh_options"].items())]


@pytest.fixture
def login(user, centre):
    """The options of `init` for a user whose login alone knows of a scratch folder, which is open to all."""
    scratch, (name, line) = centre.root / "scratch", _SET_SCRATCH[user]
    scratch.mkdir(exist_ok=True)
    scratch.chmod(0o1777)
    start_up = centre.home(user) / name
    before = start_up.read_text()
    start_up.write_text(before + line.format(scratch))
    yield options_for(centre.cluster(user))
    start_up.write_text(before)


@pytest.fixture
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my work")
    (folder / "my job.sh").write_bytes(SCRIPT.encode())
    (folder / "deck.txt").write_text("deck\n")
    (folder / "my solver").write_text("#!/bin/sh\ntr a-z A-Z\n")
    (folder / "my solver").chmod(0o755)
    return folder


@pytest.fixture
def cli(lab, folder):
    def output_of(*arguments):
        command = [sys.executable, "-m", "airflow_hpc.cli", *arguments]
        env = os.environ | {"AIRFLOW_HOME": str(lab.root), "AIRFLOW__HPC__CLUSTERS_FILE": ""}
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return output_of


@pytest.mark.xdist_group("centre")
@pytest.mark.parametrize("user", ["zshuser"])
def test_slurm_and_a_scratch_folder_are_found(centre, user, login, folder, cli):
    cli("init", "study", *login, "--script", "my job.sh", "--no-job")
    [cluster] = read_clusters(folder / "study/include/clusters.yaml", folder).values()
    assert (cluster.scheduler, cluster.bin_dir, cluster.setup) == ("slurm", None, None)
    assert cluster.work_root == f"{centre.root}/scratch/{user}/airflow-hpc-runs"


@pytest.mark.xdist_group("gridengine")
def test_grid_engines_qsub_is_told_from_that_of_pbs_without_a_hint(gridengine, folder, cli):
    said = cli("init", "study", *options_for(gridengine.cluster("tcshuser")), "--no-job")
    [cluster] = read_clusters(folder / "study/include/clusters.yaml", folder).values()
    assert (cluster.scheduler, cluster.bin_dir, cluster.setup) == ("gridengine", None, None)
    assert "queues: all.q" in said


@pytest.mark.xdist_group("centre")
@pytest.mark.parametrize("user", ["tcshuser"])
def test_two_commands_run_ones_own_script(user, login, cli):
    said = cli("init", "study", *login, "--script", "my job.sh", "--poll-interval=0.3s")
    assert f"scratch/{user}/airflow-hpc-runs, in $SCRATCH" in said and "which sees work_root" in said
    [job] = json.loads(cli("run", "study/include/experiments/my_job", "--json"))["jobs"]
    assert (job["state"], job["account"]) == ("succeeded", "small")
    assert Path(job["outputs"]["out/the answer"]).read_text() == f"tool 2\n{user}\nDECK\n"
