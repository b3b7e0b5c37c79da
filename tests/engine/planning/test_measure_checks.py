import re

import pytest

from airflow_hpc.config.experiments import load_experiment
from airflow_hpc.engine.planning.plan import check_plans


@pytest.mark.parametrize(
    ("metric", "more", "words"),
    [
        ("reference: [{value: 1, params: {THREAD: 1}}]", "", "no job has a param THREAD.* Did you mean 'THREADS'"),
        ("reference: [{value: 1, cluster: tset}]", "", "clusters.yaml has no tset"),
        ("source: o.txt", "", "o.txt is not among the outputs"),
        ("source: '*.txt'", "", "txt is not among the outputs"),
        ("source: stdout", "outputs: [a.txt]\nchecks: [{file: b.txt}]", "b.txt is not among the outputs"),
        ("source: 'case/*.log'", "inputs: [case]\noutputs: [case]", "case/old.log is also an input"),
        ("source: case/new.log", "inputs: [case]\noutputs: [case]", None),
        ("reference: [{value: 1, cluster: test, params: {THREADS: 1}}]", "", None),
        ("source: out/o.txt", "outputs: [out]", None),
        ("source: '*.txt'", "outputs: [o.txt]", None),
    ],
)
def test_what_can_never_apply_or_be_read_is_warned_of(lab, metric, more, words):
    lab.write("case/old.log", "1")
    keys = f"cluster: test\nsweep: {{THREADS: [1]}}\nmetrics: {{bw: {{pattern: '(.)', {metric}}}}}\n{more}"
    definition = load_experiment(lab.write("experiment.yaml", f"name: a\ncommand: run\n{keys}"))
    [plan] = check_plans(definition, {"test": lab.engine.cluster("test")})
    assert [bool(re.search(rf"yaml:\d+: .*{words}", warning)) for warning in plan.warnings] == [True] * bool(words)
