"""A script's own array, as a sweep."""

import itertools

import pytest

from airflow_hpc.engine.planning.choices import failed_points
from airflow_hpc.model.errors import InputError
from tests.engine.test_scripts import on, site  # noqa: F401

DIRECTIVES = {"slurm": "#SBATCH -a {}", "pbspro": "#PBS -J {}", "torque": "#PBS -t {}"}
INDEX = "i=$SLURM_ARRAY_TASK_ID$PBS_ARRAY_INDEX$PBS_ARRAYID"


def write(lab, indices, body):
    directive = DIRECTIVES[lab.clusters["test"]["scheduler"]].format(indices)
    lab.write("job.sh", f"#!/bin/sh\n{directive}\ncd .\n{INDEX}\n{body}\n")


def index_of(job):
    return next(reversed(job.params.values()))


@pytest.mark.parametrize(
    ("site", "keys", "limits"),
    [
        ("slurm", {}, {}),
        ("slurm", {}, {"max_array_size": 2}),
        ("slurm", {"submit_as": "packed", "workers": {"count": 3, "resources": {"cpus": 3}}}, {}),
        ("torque", {"submit_as": "separate"}, {}),
    ],
    indirect=["site"],
)
def test_the_throttle_holds_in_every_way_to_submit(site, keys, limits):  # noqa: F811
    site.configure(limits=limits)
    write(site, "1-5%2", 'echo 1 >>"$RUNS"; sleep 1; echo -1 >>"$RUNS"')
    jobs = site.finish(site.submit(script="job.sh", **keys))
    assert [(index_of(job), job.state) for job in jobs] == [(index, "succeeded") for index in range(1, 6)]
    assert max(itertools.accumulate(map(int, site.payload_runs()))) <= 2


@on("slurm", "pbspro", "torque")
def test_only_the_indices_that_need_it_run_again(site):  # noqa: F811
    write(site, "2-5", 'echo $i >>"$RUNS"; case $i in 3) [ $(grep -c 3 "$RUNS") = 2 ] ;; 5) false ;; esac')
    job_set = site.submit(script="job.sh", retry={"attempts": 2, "on": ["exit_code"]})
    jobs = site.finish(job_set)
    assert [(job.state, job.attempt.number) for job in jobs] == [
        ("succeeded", 1),
        ("succeeded", 2),
        ("succeeded", 1),
        ("failed", 2),
    ]
    assert sorted(site.payload_runs()) == list("233455")
    site.collect(job_set)
    plan = site.plan(script="job.sh")
    again = failed_points(site.ledger, site.owner(), plan.experiment, job_set.owner.run_id)
    assert [index_of(point) for point in site.plan(script="job.sh", points=again).points] == [5]


@on("pbspro")
def test_each_point_of_a_sweep_gets_the_whole_array(site):  # noqa: F811
    write(site, "1-7:3", 'echo $M$i >>"$RUNS"')
    jobs = site.finish(site.submit(script="job.sh", sweep={"M": ["a", "b"]}))
    assert sorted(site.payload_runs()) == ["a1", "a4", "a7", "b1", "b4", "b7"]
    assert [job.batch_id for job in jobs] == [f"{array}[{index}].vm" for array in (1, 2) for index in (1, 4, 7)]


def test_an_array_counts_against_the_limit_of_a_run(lab):
    lab.configure(scheduler="slurm")
    write(lab, "1-60000", "true")
    with pytest.raises(InputError, match=r"job\.sh:2: .*past the limit"):
        lab.plan(script="job.sh", repeat=2)
