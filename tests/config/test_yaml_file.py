from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from airflow_hpc.model.errors import InputError

CLEAN = "name: a\ncommand: |\n  echo é\n  ls\nresources:\n  cpus: 2\n"
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


@pytest.mark.parametrize(
    "saved", ["\ufeff" + CLEAN, CLEAN.replace("\n", "\r\n"), CLEAN.replace("\n", "\r"), f"---\n{CLEAN}inputs:\n...\n"]
)
def test_a_file_reads_alike_however_it_was_saved(load, saved):
    assert load(saved).experiment == load(CLEAN).experiment


@pytest.mark.parametrize(
    ("content", "start", "words"),
    [
        ("", ":1:", "expected keys with values"),
        ("command: run", ":1:", "'name' is required"),
        ("name: a\nname: b", ":2:", "given twice"),
        ("name: a\nenv:\n\tA: b", ":3:", "not tabs"),
        ("name:\u00a0a\ncommand: b", ":2:", "no-break space"),
        ("name: a\noutputs: [*.csv]", ":2:", "in quotes"),
        ("name: a\nschedule: @daily", ":2:", "in quotes"),
        ("name: a\ncommand: echo a: b", ":2:", "in quotes"),
        ('name: a\ncommand: "grep \\d"', ":2:", "single quotes"),
        ("name: a\ncommand: !run x", ":2:", "as a tag"),
        ("name: a\n---\nname: b", ":2:", "another document"),
        ('name: "\\UFFFFFFFF"', ":1:", "not valid YAML"),
        ("%YAML 1.9\n---\nname: a", ":1:", "not valid YAML"),
        (CLEAN.encode("latin-1"), ":3:", "Save it as UTF-8"),
        (CLEAN.encode("utf-16"), ":1:", "Save it as UTF-8"),
        ("#" * (2**20 + 1), ": ", "limit of 1 MiB"),
        ("a: " + "[" * 30 + "]" * 30, ":1:", "nested more than 20"),
        ("a: " + "[" * 500_000, ":1:", "nested more than 20"),
        ("a: &a [*a]", ":1:", "nested more than 20"),
        ("a: [" + "1," * 400_000 + "]", ":1:", "more than 200,000 values"),
        (LAUGHS, ":", "with aliases expanded"),
        (f"a: &a {'x' * 500_000}\nb: [{'*a,' * 100}]", ":2:", "with aliases expanded"),
    ],
    ids=lambda value: repr(value)[:25],
)
def test_what_is_refused(refusal, content, start, words):
    message = refusal(content)
    assert message.startswith(f"experiment.yaml{start}")
    assert words in message


def test_no_break_spaces_around_a_value_count_only_in_quotes(load):
    experiment = load(
        "name: a~\ncommand: b\nparams: {N: ~4, FAST: true~, WORD: '~c'}\noutputs: [d,~e]".replace("~", "\u00a0")
    ).experiment
    assert experiment.name == "a"
    assert [param.default for param in experiment.params.values()] == [4, True, "\u00a0c"]
    assert [output.path for output in experiment.outputs] == ["d", "e"]


def test_merge_keys_give_way_to_own_keys(load):
    text = CLEAN + "env: &e {A: 1, B: 2}\nclusters: {big: {env: {<<: *e, B: 3}}}"
    assert load(text).experiment.clusters["big"].env == {"A": "1", "B": "3"}


def test_yes_is_true_in_a_file_that_declares_yaml_1_1(load):
    assert load(f"%YAML 1.1\n---\n{CLEAN}  exclusive: yes").experiment.resources["exclusive"] is True


@settings(max_examples=300, suppress_health_check=list(HealthCheck))
@given(st.integers(0, len(CLEAN)), st.text("\n\t\r :-?[]{},&*!|>'\"%@#<=~\\\x00\x85\u2028a1", max_size=6))
def test_no_slip_of_the_hand_gives_a_traceback(load, position, slip):
    with suppress(InputError):
        load(CLEAN[:position] + slip + CLEAN[position:])
