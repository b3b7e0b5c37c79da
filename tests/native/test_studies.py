"""Checkpoints, steps and shared inputs on two real Slurm nodes, as an ordinary user."""

from pathlib import Path

import pytest

from tests.native.test_pilots import MPIRUN
from tests.support.study import Study

pytestmark = pytest.mark.xdist_group("centre")

RANK = """\
#!/bin/sh
trap 'echo "saved on $(hostname)"; exit 0' USR1
[ "$HPC_SEGMENT" = 1 ] || { sleep 100 & wait; }
"""


@pytest.mark.parametrize("launcher", ["srun", MPIRUN], ids=["srun", "mpirun"])
def test_the_signal_reaches_the_ranks_on_every_node(centre_lab, launcher):
    centre_lab.write("rank", RANK, executable=True)
    keys = {"resources": {"nodes": 2, "ranks": 1, "walltime": "1m"}, "inputs": ["rank"]}
    [job] = centre_lab.result(f"{launcher} ./rank; true", checkpoint={"segments": 2, "warn_before": "52s"}, **keys).jobs
    assert (job.state, job.segments) == ("succeeded", 2), Path(job.stderr).read_text()
    assert sorted(Path(job.stdout).read_text().splitlines()) == ["saved on n1", "saved on n2"]


def test_what_jobs_share_cannot_be_written_and_is_removed_all_the_same(centre_lab):
    centre_lab.write("mesh/a", "mesh\n")
    writes = "for f in first/out first/new mesh/a mesh/new; do (echo spoilt >$f) && exit 1; done; cat first/out mesh/a"
    steps = {
        "first": {"command": "echo out >out", "outputs": "out"},
        "second": {"command": writes, "needs": "first", "inputs": [{"path": "mesh", "shared": True}]},
    }
    result = Study(centre_lab, steps).run()
    assert Path(result.jobs[1].stdout).read_text() == "out\nmesh\n"
    centre_lab.configure(keep={"shared_inputs": 0})
    assert [finding.subject for finding in centre_lab.reap()] == ["shared input"]
    directory = centre_lab.directory(centre_lab.sets[0])
    assert not any(centre_lab.directory(one).exists() for one in centre_lab.sets)
    assert list(directory.with_name("shared").iterdir()) == []
