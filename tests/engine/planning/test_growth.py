"""Retries that ask for more, and advice to ask for less."""

from dataclasses import replace

import pytest

from airflow_hpc.model.attempt import Attempt
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.job_set import Variant
from airflow_hpc.model.rules.right_size import Peak

GB = 2**30
RETRY = {"attempts": 4, "grow": 2, "up_to": {"memory": "6GB", "walltime": "3h"}}


def ladder(plan, reason):
    variants = plan.clusters[0].variants
    found = [variants[0]]
    while reason in found[-1].larger:
        found.append(variants[found[-1].larger[reason]])
    return found


@pytest.mark.parametrize(
    ("scheduler", "lines", "most_memory", "most_time"),
    [
        ("slurm", "#SBATCH --mem=2G -t 60", "#SBATCH --mem=6144M -t 60", "#SBATCH --mem=2G --time=03:00:00"),
        ("slurm", "#SBATCH -n2 --mem-per-cpu 1g\n#SBATCH -t1:0:0", "--mem-per-cpu=3072M", "--time=03:00:00"),
        ("pbspro", "#PBS -l select=2:ncpus=4:mem=2gb,walltime=1:0:0", "select=2:ncpus=4:mem=6gb,", "=03:00:00"),
        ("pbspro", "#PBS -l MEM=2GB\n#PBS -l walltime=3600", "MEM=6gb", "walltime=03:00:00"),
        ("pbspro", "#PBS -l select=1:mem=2gb+1:mem=300mb,walltime=3600", "1:mem=6gb+1:mem=900mb", "=03:00:00"),
        ("torque", "#PBS -l vmem=2gb,walltime=3600", "vmem=6gb", "=03:00:00"),
        ("torque", "#PBS -l nodes=1:ppn=2,pmem=1gb,pvmem=2gb,walltime=1:0:0", "pmem=3gb,pvmem=6gb", "=03:00:00"),
    ],
)
def test_a_scripts_own_directives_grow_up_to_the_limit(lab, scheduler, lines, most_memory, most_time):
    lab.configure(scheduler=scheduler)
    lab.write("job.sh", f"#!/bin/sh\n{lines}\ncd $PBS_O_WORKDIR\n")
    plan = lab.plan(script="job.sh", retry=RETRY)
    by_memory, by_time = ladder(plan, "out_of_memory"), ladder(plan, "walltime")
    assert ([one.walltime_s for one in by_time], len(by_memory), plan.warnings) == ([3600, 7200, 10800], 3, [])
    assert most_memory in "\n".join(by_memory[-1].directives)
    assert most_time in "\n".join(by_time[-1].directives)


def test_scheduler_args_and_sagas_attributes_grow_too(lab):
    lab.configure(scheduler="slurm")
    plan = lab.plan("true", scheduler_args="--mem=1G", resources={"memory": "2GB"}, retry=RETRY)
    assert [one.memory_bytes // GB for one in ladder(plan, "out_of_memory")] == [1, 2, 4, 6]
    lab.configure(scheduler="saga", saga_url="pbspro://localhost", work_root="/scratch")
    plan = lab.plan("true", resources={"walltime": "1h"}, retry=RETRY)
    assert "#SAGA wall_time_limit=180" in ladder(plan, "walltime")[-1].directives


def test_a_job_grows_no_larger_than_its_worker_and_a_runs_own_has_room_for_it(lab):
    lab.configure(scheduler="slurm", pilots={"small": {"resources": {"memory": "3GB"}}})
    keys = {"resources": {"memory": "2GB"}, "retry": RETRY}
    assert [one.memory_bytes // GB for one in ladder(lab.plan("true", pilot="small", **keys), "out_of_memory")] == [
        2,
        3,
    ]
    packed = lab.plan("true", submit_as="packed", **keys)
    assert packed.clusters[0].variants[-1].memory_bytes == 6 * GB
    assert "each worker asks for 6 GiB from the start" in packed.warnings[-1]


def test_what_cannot_grow_is_said(lab):
    assert "asks for no memory" in lab.plan("true", resources={"walltime": "1h"}, retry=RETRY).warnings[0]
    for retry, words in (
        ({"up_to": {"memory": "1GB"}}, "limits `grow`"),
        ({"grow": 2, "on": ["lost"]}, "name one of them"),
        ({"grow": 2, "up_to": {"memory": 256}}, "Give a unit"),
        ({"grow": 1}, "greater than 1"),
    ):
        with pytest.raises(InputError, match=words):
            lab.plan("true", retry=retry)


@pytest.mark.integration
@pytest.mark.parametrize("way", [{}, {"pilot": "warm"}], ids=str)
def test_the_next_attempt_gets_more_and_the_timeline_says_so(lab, way):
    lab.configure(pilots={"warm": {}})
    command = 'until [ -e "$RUNS" ]; do sleep 0.1; done'
    job_set = lab.submit(command, resources={"walltime": "1s"}, retry={"grow": 30}, **way)
    lab.poll_until(lambda: lab.job(job_set).attempt.number == 2)
    lab.runs_file.touch()
    [job] = lab.finish(job_set)
    assert (job.state, job.attempt.number, job.attempt.walltime_limit_s) == ("succeeded", 2, 30)
    assert "it asked for 1s, and used" in lab.timeline(job)
    assert "retrying after walltime, with 30s" in lab.timeline(job)
    assert "it asked for 30s, and used" in lab.timeline(job)


def test_slurm_takes_the_grown_request(slurm_lab, slurm):
    slurm_lab.write("job.sh", "#!/bin/sh\n#SBATCH -c2 --mem-per-cpu=100 -t 2\ntrue\n")
    variant = ladder(slurm_lab.plan(script="job.sh", retry={"attempts": 2, "grow": 1.5}), "out_of_memory")[-1]
    script = slurm_lab.write("grown.sh", "\n".join(["#!/bin/sh", *variant.directives, "true\n"]))
    batch_id = slurm.run("sbatch", "--parsable", "--hold", str(script)).strip()
    record = slurm.run("scontrol", "show", "job", batch_id)
    slurm.run("scancel", batch_id)
    assert "MinMemoryCPU=150M" in record


def test_advice_goes_by_the_job_that_used_most_and_by_known_figures_alone():
    variant, modest = Variant([], walltime_s=7200, memory_bytes=64 * GB), Attempt(walltime_s=60, memory_bytes=GB)

    def remarks(*attempts, asked=variant):
        peak = Peak(asked)
        for attempt in attempts:
            peak.add(attempt)
        return list(peak.remarks(of_walltime=True))

    assert remarks(modest, Attempt(walltime_s=90, memory_bytes=2 * GB)) == [
        "2 job(s) asked for 64 GiB of memory, and used at most 2 GiB.",
        "2 job(s) asked for 2h of walltime, and used at most 1m30s.",
    ]
    assert remarks(modest, Attempt(walltime_s=3000)) == []
    assert len(remarks(modest, asked=replace(variant, ranks=32))) == 1
    assert remarks(modest, asked=Variant([], walltime_s=300)) == []


@pytest.mark.integration
def test_advice_is_in_the_result(lab):
    [advice] = lab.result("true", resources={"walltime": "1h"}).advice
    assert advice.startswith("1 job(s) asked for 1h of walltime")
    assert lab.result("exit $N", sweep={"N": [0, 1]}, resources={"walltime": "1h"}).advice == []


@pytest.mark.parametrize(("up_to", "gigabytes"), [({"memory": "64GB"}, [8, 16, 32, 64]), ({}, [8, 16])])
def test_memory_goes_on_growing_in_later_segments_as_far_as_up_to(lab, up_to, gigabytes):
    lab.configure(scheduler="slurm")
    retry = {"attempts": 2, "grow": 2, "up_to": up_to}
    plan = lab.plan("true", resources={"memory": "8GB", "walltime": "1h"}, checkpoint={"segments": 20}, retry=retry)
    assert [variant.memory_bytes // GB for variant in ladder(plan, "out_of_memory")] == gigabytes


def test_a_job_grows_no_larger_than_a_pilot_that_scheduler_args_have_sized(lab):
    lab.configure(scheduler="slurm", pilots={"p": {"resources": {"cpus": 2}, "scheduler_args": "--mem=10G --time=60"}})
    plan = lab.plan("true", pilot="p", resources={"memory": "6GB", "walltime": "40m"}, retry={"attempts": 3, "grow": 2})
    largest = ladder(plan, "out_of_memory")[-1].memory_bytes, ladder(plan, "walltime")[-1].walltime_s
    assert largest == (10 * GB, 3600)
