"""What `validate` says of steps, and what they inherit."""

import pytest

from airflow_hpc.engine.planning.plan import check_plans
from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.errors import InputError

FIRST = "name: s\nsteps:\n  a:\n    command: x\n    outputs: [p.csv, {path: big, leave_on_cluster: true}]\n"


@pytest.mark.parametrize(
    ("rest", "words"),
    [
        (
            "    needs: c\n  b: {command: x, needs: a}\n  c: {command: x, needs: b}",
            ":6: .*circle: a needs c needs b needs a",
        ),
        ("    needs: [a]", ":6: .*circle: a needs a"),
        ("  b:\n    command: x\n    needs: [aa]", ":8: steps.b.needs: there is no step 'aa'"),
        ("  b:\n    command: x\n    sweep: {from: z, file: p.csv}", "there is no step 'z'"),
        ("  b:\n    command: x\n    sweep: {from: a, file: q.csv}", ":8: .*'q.csv' is not among the outputs of a"),
        ("  b:\n    command: x\n    sweep: {from: a}", ":8: .*'file' is required"),
        ("  b: {command: x, sweep: {from: a, file: big/p.csv}}", "cannot leave it on the cluster"),
        ("    repeat: 2\n  b: {command: x, sweep: {from: a, file: ./p.csv}}", "One job must write the file"),
        ("  b: {needs: a}", ":6: steps.b: give exactly one of script and command"),
        ("  b: {script: gone.sh}", ":6: steps.b.script: there is no 'gone.sh'"),
        ("  b: {command: x, cluster: far}", ":6: steps.b.cluster: there is no cluster 'far'"),
        ("  b: {command: x, schedule: '@daily'}", "unknown key 'schedule'"),
        ("  b: {command: x, needs: a, remote_inputs: /data/a}", "would both arrive as 'a'"),
        ("  a.b: {command: x}", ":6: .*cannot name a step"),
        ("outputs: [x]", ":6: outputs: beside `steps`"),
        ("cluster: far", ":6: cluster: there is no cluster 'far'"),
    ],
)
def test_a_mistake_is_named_at_its_line(load, rest, words):
    with pytest.raises(InputError, match=words):
        check_plans(load(FIRST + rest), {"local": Cluster(scheduler="local", work_root="/w")})


def test_what_a_step_inherits(load):
    whole = load("""
name: s
cluster: a
pilot: warm
params: {N: 1, M: 2}
env: {E: 1, F: 2}
modules: [gcc]
secrets: {T: {variable: t}}
resources: {cpus: 2, walltime: 1h}
clusters: {a: {resources: {cpus: 8, queue: q}, modules: [cray]}}
steps:
  last: {command: x, needs: plain, cluster: b, sweep: {N: [5]}, params: {M: 3, K: 4}}
  plain: {command: x}
  own: {command: x, env: {F: 3}, modules: [intel], resources: {cpus: 4}}
""")
    study, (plain, last, own) = whole.experiment, (step.experiment for step in whole.steps().values())
    assert (plain.on("a").modules, plain.on("a").resources["cpus"], plain.pilot) == (["cray"], 8, "warm")
    there = own.on("a")
    assert (there.env, there.modules, list(own.secrets)) == ({"E": "1", "F": "3"}, ["intel"], ["T"])
    assert there.resources == {"cpus": 4, "walltime": 3600, "queue": "q"}
    assert (last.allowed_clusters, last.pilot, list(study.all_params)) == (["b"], None, ["N", "M", "K"])
    assert study.values_for(last, {"N": 9, "M": 2, "K": 4}) == {"M": 3, "K": 4}
    assert study.values_for(last, {"N": 9, "M": 7, "K": 4}) == {"M": 7, "K": 4}


def test_axes_may_still_be_named_from_and_file(load):
    [step] = load("name: s\nsteps: {a: {command: x, sweep: {from: [1], file: [x, y]}}}").parts()
    assert len(step.experiment.points()) == 2
