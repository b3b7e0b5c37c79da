"""Containers at the test site, as an ordinary user."""

import shutil
from pathlib import Path

import pytest

from tests.support.programs import program

pytestmark = pytest.mark.xdist_group("centre")


def test_srun_outside_starts_ranks_inside_on_both_nodes_with_a_runtime_from_a_module(centre, centre_lab, images):
    """The image is a folder, since /dev/fuse may be closed to users. Apptainer is copied to where they may read it."""
    home, prefix = centre.home("bashuser"), Path(program("apptainer")).resolve().parents[1]
    for part in ("bin/apptainer", "etc/apptainer", "libexec/apptainer", "var/apptainer"):
        (home / "apptainer" / part).parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if (prefix / part).is_dir() else shutil.copy)(prefix / part, home / "apptainer" / part)
    (home / "modules" / "apptainer.lua").write_text(f'prepend_path("PATH", "{home}/apptainer/bin")\n')
    command = """srun "$HPC_CONTAINER" sh -c 'echo $(cat /which-image) $(uname -n) $SLURM_PROCID $GREETING'"""
    keys = {"modules": "apptainer", "env": {"GREETING": "hello"}, "resources": {"nodes": 2, "ranks": 1}}
    [job] = centre_lab.result(command, container={"image": str(images.folder), "script": "outside"}, **keys).jobs
    lines = sorted(Path(job.stdout).read_text().splitlines())
    assert lines == ["ours n1 0 hello", "ours n2 1 hello"], Path(job.stderr).read_text()
