import json
import re
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML, YAMLError

from airflow_hpc.config.clusters import read_clusters
from airflow_hpc.config.experiments import load_experiment
from airflow_hpc.config.schemas import schema_files
from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.experiment import Experiment

REPOSITORY = Path(__file__).parents[2]
EXPERIMENT = "name: a\ncommand: 'true'\n"
CLUSTER = "a:\n  scheduler: slurm\n  work_root: /scratch\n  "


def parse(text):
    return YAML(typ="safe", pure=True).load(text)


def complaints(kind, data):
    validator = Draft202012Validator(json.loads(schema_files()[f"{kind}.schema.json"]))
    return [f"{error.json_path}: {error.message}" for error in validator.iter_errors(data)]


def load(kind, text, folder):
    (folder / "points.csv").write_text("N\n1\n")
    (file := folder / f"{kind}.yaml").write_text(text)
    return load_experiment(file) if kind == "experiment" else read_clusters(file, folder)


def test_the_committed_schemas_are_current():
    committed = {file.name: file.read_text() for file in (REPOSITORY / "schemas").iterdir()}
    assert committed == schema_files(), "Run: python -m airflow_hpc.config.schemas schemas"
    for text in committed.values():
        Draft202012Validator.check_schema(json.loads(text))


ACCEPTED = [
    *(
        ("experiment", EXPERIMENT + keys)
        for keys in [
            "params: {N: 1, F: 0.5, B: true, S: text}",
            "params: {S: {default: a, enum: [a, b], description: x}, N: {default: 1, minimum: 0}}",
            "cluster: a",
            "cluster: [a, b]",
            "clusters: [a, b]",
            "clusters: {a: , b: {modules: gcc, resources: {queue: prod, cpus: '{{ N }}'}}}",
            "sweep: {N: [1, 2], S: [a]}",
            "sweep: [{N: 1}, {N: 2}]",
            "sweep: points.csv",
            "resources: {nodes: 2, cpus: '{{ N }}', exclusive: '{% if N %}true{% endif %}', account: 1234}",
            "resources: {memory: 2GB, walltime: 600, gpus: 0, queue: }",
            "env: {A: 1, B: true, C: text}",
            "env:\nresources:\nparams:\noutputs:\nretry:",
            "tags: one\nmodules: gcc/13\ninputs: points.csv\nremote_inputs: /data\noutputs: '*.csv'",
            "outputs: [a, {path: b, optional: true}]",
            "scheduler_args: -l x=1",
            "scheduler_args: [-n, 4]",
            "retry: {attempts: 3, on: lost}",
            "retry: {on: [Node_Failure, walltime]}",
            "submit_as: Packed\nworkers: {count: 2, resources: {cpus: 4}}",
            "tolerate_failures: 10%\ntimeout: 1h\nschedule: '@daily'",
            "checks: [{pattern: 42}, {absent: Error, source: stderr}, {parser: hpl}]",
            "metrics: {m: {pattern: '(.)', reference: 3, tolerance: 0.1, better: Higher}}",
            "metrics: {m: {key: a.b, reference: {value: 3, cluster: a}}}",
            "metrics: {m: {parser: hpl, reference: [3, {value: 4, params: {N: 1}}]}}",
        ]
    ),
    ("clusters", "# Nothing yet.\n"),
    ("clusters", "local: {poll_interval: 5s}"),
    ("clusters", "here: {scheduler: local}"),
    ("clusters", CLUSTER + "status: Draining\n  limits: {queues: {debug: {max_queued: 1}}}\n  keep:"),
    *(("clusters", CLUSTER + f"{key}: [login1, 2]") for key in ("ssh_host", "ssh_conn_id")),
    ("clusters", CLUSTER + "ssh_host: login\n  ssh_options: {Port: 22, BatchMode: true}"),
    ("clusters", CLUSTER + "defaults: {account: 1234}\n  reaper: {heartbeat: 60, on_stalled: reschedule}"),
]
REFUSED = [
    ("experiment", "command: 'true'"),
    *(
        ("experiment", EXPERIMENT + keys)
        for keys in [
            "typo: 1",
            "resources: {cpu: 1}",
            "resources: {cpus: many}",
            "resources: {cpus: 0}",
            "clusters: {a: {script: b}}",
            "clusters: {a: {resources: {cpu: 1}}}",
            "params: {N: {default: 1, min: 0}}",
            "params: {N: [1]}",
            "outputs: [{path: a, optinal: true}]",
            "retry: {on: [boredom]}",
            "submit_as: together",
            "workers: {cont: 1}",
            "checks: [{patern: a}]",
            "metrics: {m: {key: a, units: s}}",
            "metrics: {m: {key: a, reference: {value: 1, clustr: a}}}",
            "sweep: {N: []}",
        ]
    ),
    ("clusters", "a: {work_root: /scratch}"),
    ("clusters", "a: {scheduler: lsf, work_root: /scratch}"),
    ("clusters", "local: {typo: 1}"),
    *(("clusters", CLUSTER + f"{key}: {{typo: 1}}") for key in ("typo", "limits", "reaper", "keep", "defaults")),
]


@pytest.mark.parametrize(("kind", "text"), ACCEPTED)
def test_what_the_loader_accepts_the_schema_accepts(kind, text, tmp_path):
    load(kind, text, tmp_path)
    assert complaints(kind, parse(text)) == []


@pytest.mark.parametrize(("kind", "text"), REFUSED)
def test_both_refuse_unknown_keys_and_wrong_shapes(kind, text, tmp_path):
    with pytest.raises(InputError):
        load(kind, text, tmp_path)
    assert complaints(kind, parse(text))


def test_the_example_files_fit():
    folders = [REPOSITORY / name for name in ("include", "docker", "plugins")]
    files = [file for folder in folders for file in folder.rglob("*.yaml") if file.stem in ("experiment", "clusters")]
    assert len(files) >= 6
    assert {str(file): found for file in files if (found := complaints(file.stem, parse(file.read_text())))} == {}


def documented():
    """The docs' YAML that is the whole or a part of either file, completed."""
    for page in [REPOSITORY / "README.md", *(REPOSITORY / "docs").rglob("*.md")]:
        for block in re.findall(r"^```yaml[^\n]*\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
            try:
                data = parse(block)
            except YAMLError:
                continue
            if not isinstance(data, dict):
                continue
            if data.keys() <= Experiment.model_fields.keys():
                yield "experiment", {"name": "a", **data}
            elif data.keys() <= Cluster.model_fields.keys():
                yield "clusters", {"local": data}
            elif all(isinstance(entry, dict) and "scheduler" in entry for entry in data.values()):
                yield "clusters", data


def test_the_docs_examples_fit():
    examples = list(documented())
    assert examples
    assert [found for kind, data in examples if (found := complaints(kind, data))] == []
