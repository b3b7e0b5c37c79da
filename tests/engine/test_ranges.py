"""One piece of work over many jobs, really run."""

import json
from pathlib import Path

import pytest

from airflow_hpc.engine.planning.choices import failed_points
from airflow_hpc.engine.planning.plan import Point
from airflow_hpc.model.errors import InputError
from tests.engine.test_scripts import on, site  # noqa: F401

TEN = {"items": 10, "per_job": 3}


def spans(result):
    return [
        tuple(" ".join(map(str, found)) for found in (each.done, each.not_done, each.left_out))
        for each in result.ranges
    ]


def again(lab, result, **keys):
    return failed_points(lab.ledger, lab.owner(), lab.plan(**keys).experiment, result.run_id)


@pytest.mark.parametrize(
    ("site", "way"),
    [("slurm", "separate"), ("slurm", "array"), ("slurm", "packed"), ("pbspro", "array"), ("torque", "packed")],
    indirect=["site"],
)
def test_a_failed_range_is_tried_again_alone(site, way):  # noqa: F811
    command = """echo {{ HPC_FIRST }}+$HPC_COUNT >>"$RUNS"
    case $HPC_FIRST in 3) [ $(grep -c ^3 "$RUNS") = 2 ] ;; 6) false ;; esac"""
    result = site.result(command, ranges=TEN, submit_as=way, retry={"attempts": 2, "on": ["exit_code"]})
    assert sorted(site.payload_runs()) == ["0+3", "3+3", "3+3", "6+3", "6+3", "9+1"]
    assert (result.state, spans(result)) == ("failed", [("0-5 9", "6-8", "")])


@pytest.mark.parametrize(("site", "launcher"), [("slurm", "srun"), ("pbspro", "pbsdsh --")], indirect=["site"])
def test_tasks_get_the_range(site, launcher):  # noqa: F811
    task = """/bin/sh -c 'echo $HPC_FIRST+$HPC_COUNT >>"$RUNS"'"""
    site.write("job.sh", f"#!/bin/bash\n#SBATCH --export=NONE\n{launcher} {task}\n")
    site.result(script="job.sh", ranges={"items": 3, "per_job": 2})
    assert sorted(site.payload_runs()) == ["0+2", "2+1"]


def test_each_point_and_repeat_does_all_the_items_and_each_range_has_its_metrics(lab):
    keys = {"ranges": {"items": 3, "per_job": 2}, "sweep": [{"N": 1}, {"N": 2}], "repeat": 2}
    command = "echo got $((N * HPC_COUNT)); [ $N$HPC_REPEAT$HPC_FIRST != 210 ]"
    result = lab.result(command, metrics={"got": {"pattern": r"got (\d+)"}}, tolerate_failures="20%", **keys)
    assert [(each.params, each.repeat) for each in result.ranges] == [({"N": n}, r) for n in (1, 2) for r in (0, 1)]
    assert (result.state, spans(result)) == ("succeeded", [("0-2", "", "")] * 3 + [("2", "0-1", "")])
    samples = {(s.params["N"], s.params["HPC_FIRST"]): s.value for s in lab.ledger.samples.history("test")}
    assert samples == {(1, 0): 2, (1, 2): 1, (2, 0): 4, (2, 2): 2}


@on("pbspro")
def test_each_index_of_a_scripts_array_does_all_the_items(site):  # noqa: F811
    site.write("job.sh", "#!/bin/sh\n#PBS -J 1-2\n[ $PBS_ARRAY_INDEX$HPC_FIRST != 20 ]\n")
    keys = {"script": "job.sh", "ranges": {"items": 3, "per_job": 2}}
    result = site.result(**keys)
    assert spans(result) == [("0-2", "", ""), ("2", "0-1", "")]
    [point] = site.plan(points=again(site, result, **keys), **keys).points
    assert point.params == {"HPC_FIRST": 0, "HPC_COUNT": 2, "PBS_ARRAY_INDEX": 2}


def test_an_invalid_range_is_not_done_and_a_rerun_speaks_only_of_its_own_items(lab):
    keys = {"command": "echo from $HPC_FIRST", "checks": [{"absent": "from 3"}]}
    first = lab.result(ranges=TEN, **keys)
    assert spans(first) == [("0-2 6-9", "3-5", "")]
    assert [point.params for point in again(lab, first, ranges=TEN | {"per_job": 9}, **keys)] == [first.jobs[1].params]

    keys["ranges"] = TEN | {"per_job": 2}
    second = lab.result(points=again(lab, first, **keys), **keys)
    assert json.loads(Path(second.url).read_text())["ranges"] == [
        {
            "params": {},
            "repeat": 0,
            "items": 10,
            "done": [{"first": 5, "count": 1}],
            "not_done": [{"first": 3, "count": 2}],
            "left_out": [{"first": 0, "count": 3}, {"first": 6, "count": 4}],
            "step": None,
        }
    ]
    for changed in (None, TEN | {"items": 11}):
        with pytest.raises(InputError, match="ranges have changed"):
            again(lab, second, **keys | {"ranges": changed})


def test_a_rerun_that_is_cut_smaller_keeps_to_the_limit(lab):
    result = lab.result("false", ranges={"items": 10**5, "per_job": 10**5}, repeat=2)
    experiment = lab.plan("true", ranges={"items": 10**5, "per_job": 1}, points=[Point({})]).experiment
    with pytest.raises(InputError, match="200,000 jobs"):
        failed_points(lab.ledger, lab.owner(), experiment, result.run_id)


def test_templates_and_resources_see_the_range(lab):
    lab.configure(scheduler="slurm")
    plan = lab.plan("seq {{ HPC_FIRST + HPC_COUNT }}", ranges=TEN, resources={"walltime": "{{ HPC_COUNT }}m"})
    assert plan.scripts == [f"seq {end}\n" for end in (3, 6, 9, 10)]
    assert [variant.walltime_s for variant in plan.clusters[0].variants] == [180, 180, 180, 60]
