"""Where the jobs of a worker run, on two real Slurm nodes and as an ordinary user."""

from pathlib import Path

import pytest

from tests.native.slurm_cases import MPI_PROGRAM
from tests.support.waiting import wait_until

pytestmark = pytest.mark.xdist_group("centre")

TWO_NODES = {"nodes": 2, "cpus": 4, "gpus": 2, "walltime": "10m"}
MPIRUN = (
    "mpirun --mca oob_tcp_if_include lo --mca btl self,tcp --mca btl_tcp_if_include lo --mca pml ob1 "
    "--mca mpi_yield_when_idle 1 --bind-to none"
)


def meet(count):
    """Goes on only once that many of the run's jobs are running together."""
    return f'touch ../../../met.$HPC_JOB_ID; until [ "$(ls ../../../met.* | wc -l)" -ge {count} ]; do sleep 0.2; done\n'


def printed(run):
    assert run.state == "succeeded", [(job.problems, Path(job.stderr).read_text()) for job in run.jobs]
    return [Path(job.stdout).read_text().split() for job in run.jobs]


@pytest.fixture
def lab(centre_lab):
    centre_lab.configure(pilots={"big": {"resources": TWO_NODES}})
    return centre_lab


@pytest.mark.parametrize("way", [{"pilot": "big"}, {"submit_as": "packed", "workers": {"resources": TWO_NODES}}])
def test_every_node_works_and_each_job_has_its_own_gpu_also_in_its_steps(lab, way):
    where = 'echo "$(hostname):$CUDA_VISIBLE_DEVICES"'
    script = f"{meet(4)}{where}; srun sh -c '{where}'"
    lines = printed(lab.result(script, sweep={"N": [1, 2, 3, 4]}, resources={"gpus": 1, "cpus": 2}, **way))
    assert sorted(lines) == [[place] * 2 for place in ("n1:0", "n1:1", "n2:0", "n2:1")]


def test_an_mpi_job_spans_nodes_beside_the_jobs_of_another_run(lab, centre):
    lab.write("sum.c", MPI_PROGRAM)
    script = f"srun hostname | sort; mpicc sum.c -o sum && {MPIRUN} ./sum"
    waiting = lab.submit("echo $FROM_PROFILE [$CUDA_VISIBLE_DEVICES]; until [ -e go ]; do sleep 0.2; done", pilot="big")
    [small] = lab.wait_for(waiting, "running")
    run = lab.result(script, inputs=["sum.c"], resources={"nodes": 2, "ranks": 2}, pilot="big")
    assert printed(run) == [["n1", "n1", "n2", "n2", *["4", "ranks", "add", "up", "to", "6"]]]
    assert (run.jobs[0].hosts, run.jobs[0].batch_id) == (["n1", "n2"], small.batch_id)
    (lab.attempt_folder(small) / "work" / "go").touch()
    lab.finish(waiting)
    [[*from_profile, gpus]] = printed(lab.collect(waiting))
    assert (from_profile, gpus) == (["it's", "a,", "b"], "[]")


@pytest.mark.parametrize("options", ["-n 3", "-N 2 -n 3", "-n 2 -c 2 --gpus-per-task=1"])
def test_a_script_starts_the_tasks_that_it_would_in_a_batch_job_of_its_own(lab, options):
    tell = "echo $SLURM_NTASKS $SLURM_TASKS_PER_NODE $CUDA_VISIBLE_DEVICES"
    start = "srun sh -c 'echo $SLURM_PROCID@$SLURM_NODEID' | sort"
    lab.write("job.sh", f"#!/bin/sh\n#SBATCH {options}\n{tell}; {start}\n")
    own = printed(lab.result(script="job.sh"))
    assert printed(lab.result(script="job.sh", pilot="big")) == own


def test_a_job_that_fills_its_worker_runs_in_it_as_in_a_batch_job_of_its_own(lab):
    lab.write("job.sh", "#!/bin/sh\n#SBATCH -n 70\necho $SLURM_NTASKS $SLURM_JOB_NODELIST; srun -n3 echo x\n")
    run = lab.result(script="job.sh", repeat=2, submit_as="packed")
    assert printed(run) == [["70", "n[1-2]", "x", "x", "x"]] * 2


def test_a_cancel_ends_a_jobs_steps_and_spares_its_neighbour(lab, centre):
    job_set = lab.submit("srun -J inner sleep 600", sweep={"N": [1, 2]}, pilot="big")

    def steps():
        return centre.run("squeue", "-hs", "-o", "%j").split().count("inner")

    lab.poll_until(lambda: steps() == 2)
    first, _ = lab.wait_for(job_set, "running")
    lab.control("cancel", [first])
    wait_until(lambda: steps() == 1)
    assert [job.state for job in lab.jobs(job_set)] == ["cancelled", "running"]


def test_a_worker_is_made_as_small_as_what_is_free(lab, centre):
    blocker = centre.run(
        "sbatch", "--parsable", "-N2", "-n2", "-c61", "--uid=bashuser", "-o/dev/null", "--wrap=sleep 600"
    )
    try:
        wait_until(lambda: centre.run("squeue", "-h", "-o", "%T").split() == ["RUNNING"])
        lab.configure(pilots={"big": {"resources": TWO_NODES, "at_least": {"nodes": 1, "cpus": 2}}})
        assert lab.result("true", pilot="big").state == "succeeded"
        assert [(worker.attempt.nodes, worker.attempt.cpus) for worker in lab.workers()] == [(2, 6)]
    finally:
        centre.run("scancel", blocker.strip())
