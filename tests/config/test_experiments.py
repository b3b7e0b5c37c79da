import json
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from airflow_hpc.config.experiments import definition_from, load_all, load_experiment
from airflow_hpc.engine.planning.plan import check_plans
from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.experiment import Experiment

START = "name: a\ncommand: run\n"


@pytest.mark.parametrize(
    ("rest", "line", "words"),
    [
        ("ouputs: [a]", 3, "Did you mean 'outputs'?"),
        ("resources:\n  nodes: 1\n  waltime: 1h", 5, "Did you mean 'walltime'?"),
        ("clusters:\n  big:\n    module: [gcc]", 5, "Did you mean 'modules'?"),
        ("submit_as: aray", 3, "Did you mean 'array'?"),
        ("retry:\n  on:\n    - lost\n    - node_failur", 6, "Did you mean 'node_failure'?"),
        ("schedule: '@dialy'", 3, "Did you mean '@daily'?"),
        ("inputs:\n  - experimnt.yaml", 4, "Did you mean 'experiment.yaml'?"),
        ("inputs: ['data\\in.txt']", 3, "Write paths with /"),
        ("inputs: ['']", 3, "there is no ''"),
        (f"inputs: [{'x' * 300}]", 3, "too long"),
        ("resources:\n  memory: 2", 4, "2 bytes. Give a unit"),
        ("submit_as: packed\nworkers:\n  resources: {memory: 4000}", 5, "Give a unit"),
        ("resources: {cpus: true}", 3, "integer"),
        ("resources: {cpus: 1.5}", 3, "integer"),
        ("resources: {nodes: 99999999999999999999}", 3, "less than or equal to 1000000"),
        ("resources: {walltime: 9999d}", 3, "longer than a year"),
        ("retry: {attempts: 101}", 3, "less than or equal to 100"),
        ("resources: {queue: a b}", 3, "cannot go into a directive"),
        ("resources:\n  cpus: {{ N }}", 4, "a template must be in quotes"),
        ("script: a.sh", 2, "exactly one of script and command"),
        ("params:\n  N:", 4, "needs a default"),
        ("params: {N: 1}\nsweep: {N: [1]}", 3, "is swept"),
        ("params: {N: 1}\nenv: {N: 2}", 4, "already set"),
        ("env: {hpc_root: /}", 3, "wrapper's own"),
        ('env: {A: "\\ud800"}', 3, "not UTF-8"),
        ("sweep: {N: 4}", 3, "expected a list"),
        ("sweep:\n  - {A: 1}\n  - {B: 1}", 5, "every row must give exactly: A"),
        ("outputs: [../x]", 3, "not a path inside"),
        ("remote_inputs: [data]", 3, "absolute path"),
        ("modules:\n  - gcc: 13", 4, "put it in quotes"),
        ('scheduler_args: "-l \'x"', 3, "closing quotation"),
        (f"params: {{A: {'x' * 10_001}}}", 3, "longer than 10,000"),
        (f"sweep: {json.dumps({name: list(range(100)) for name in 'ABCDEFGH'})}", 3, "The limit is 100,000"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_error_has_the_file_the_line_and_the_cause(refusal, rest, line, words):
    message = refusal(START + rest)
    assert message.startswith(f"experiment.yaml:{line}: ")
    assert words in message


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("memory: 2gb", 2 * 2**30),
        ("walltime: 10:00", 600),
        ("walltime: 10:00:00", 36000),
        ("account: 0123", "0123"),
        ("account: 1e5", "1e5"),
        ("account: 1_000", "1_000"),
        ("cpus: 1_000", 1000),
        ("exclusive: yes", True),
        ("exclusive: No", False),
        ("exclusive: FALSE", False),
    ],
)
def test_resources_are_read_as_meant(load, written, read):
    assert list(load(f"{START}resources:\n  {written}").experiment.resources.values()) == [read]


@pytest.mark.parametrize("value", ["1.10", "007", "0x1F", "1e3", "True", "false", "no", "+5", "2024-01-02", "12:30"])
def test_an_env_value_keeps_its_spelling(load, value):
    assert load(f"{START}env:\n  V: {value}").experiment.env == {"V": value}


def test_a_param_has_the_type_of_its_default(load):
    params = load(START + "params: {A: True, B: 1_000, C: 0.5, D: 007, E: '1.10'}").experiment.params
    assert [repr(param.default) for param in params.values()] == ["True", "1000", "0.5", "'007'", "'1.10'"]


@pytest.mark.parametrize("written", ['"-l x=1 -V"', '["-l x=1", -V]', "[-l, x=1, -V]"])
def test_scheduler_args_are_words_however_they_are_grouped(load, written):
    assert load(f"{START}scheduler_args: {written}").experiment.scheduler_args == ["-l", "x=1", "-V"]


def test_a_scheduler_argument_may_hold_a_space(load):
    arguments = ["--comment=a b", "--comment", "c d"]
    assert load(f"{START}scheduler_args: {arguments}").experiment.scheduler_args == arguments


@pytest.mark.parametrize(
    ("rest", "words"),
    [
        ("resources: {walltime: 10:00}", "10:00 is read as 10m"),
        ("clusters: {big: {resources: {walltime: 30}}}", "30 is read as 30s"),
        ("sweep: {PYTHON: [3.9, 3.10]}", "the job gets 3.1."),
        ("env: {PATH: '$HOME/bin'}", "stays as it is written"),
        ("outputs: ['{{ N }}.csv']", "outputs is not a template"),
    ],
)
def test_what_may_be_misread_gets_a_warning(load, rest, words):
    [warning] = load(START + rest).warnings
    assert "experiment.yaml:3: " in warning
    assert words in warning


def test_plain_values_get_no_warning(load):
    assert not load(START + "resources: {walltime: 10m}\nsweep: {X: [0.10, 1.0, 2.5]}\nenv: {A: b}").warnings


@pytest.mark.parametrize(
    ("saved", "read"),
    [
        (b"\xef\xbb\xbf#!/bin/sh\r\necho\r\n", "#!/bin/sh\necho\n"),
        (b"#!/bin/sh\recho\r", "#!/bin/sh\necho\n"),
        (b"tr -d '\r'\n", "tr -d '\r'\n"),
        (b"# caf\xe9\n", "# caf\udce9\n"),
    ],
)
def test_a_script_loses_only_its_foreign_line_ends(load, tmp_path, saved, read):
    (tmp_path / "a.sh").write_bytes(saved)
    assert load("name: a\nscript: a.sh").script_text() == read


@pytest.mark.parametrize(("content", "words"), [("ls".encode("utf-16"), "not UTF-8"), (b"#" * 2**21, "1 MiB")], ids=len)
def test_a_script_that_cannot_run_is_refused(load, tmp_path, content, words):
    (tmp_path / "a.sh").write_bytes(content)
    with pytest.raises(InputError, match=words):
        load("name: a\nscript: a.sh").script_text()


def test_a_broken_file_or_a_repeated_name_leaves_the_others_loaded(tmp_path):
    for folder, text in {"a": START, "b": "name: [", "c": START, "d": "name: d\ncommand: run"}.items():
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "experiment.yaml").write_text(text)
    definitions, errors = load_all([tmp_path])
    assert [definition.folder.name for definition in definitions] == ["a", "d"]
    assert ["not valid YAML" in str(errors[0]), "has this name too" in str(errors[1])] == [True, True]


@pytest.mark.parametrize("name", ["experiment.yaml", "experiment.yml", "Experiment.YAML"])
def test_a_folder_stands_for_its_file_in_any_letter_case(tmp_path, name):
    (tmp_path / name).write_text(START)
    [found], _ = load_all([tmp_path])
    assert load_experiment(tmp_path).experiment == found.experiment


def test_keys_given_in_python_are_named_in_an_error(tmp_path):
    with pytest.raises(InputError, match=r"Experiment a: resources\.memory: that is 2 bytes"):
        definition_from({"name": "a", "command": "run", "resources": {"memory": 2}}, tmp_path)


KEYS = st.sampled_from(["default", "enum", "pattern", "cpus", "memory", "walltime", "resources", "path", "N", "local"])
WORDS = st.sampled_from(["{{ N }}", "{{", "{{ [][0].a }}", "a**b", "-l", "-t x", "", ".", "/a", "1h", "\0", "x" * 300])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | WORDS | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=4,
)


@settings(max_examples=300, suppress_health_check=list(HealthCheck))
@given(st.sampled_from(sorted(Experiment.model_fields)), VALUES, st.sampled_from(["slurm", "pbspro", "torque"]))
def test_no_value_of_any_key_gives_a_traceback(load, key, value, scheduler):
    keys = {"name": "a", "command": None if key == "script" else "run", key: value}
    with suppress(InputError):
        check_plans(load(json.dumps(keys)), {"local": Cluster(scheduler=scheduler, work_root="/w")}, most_points=2)
