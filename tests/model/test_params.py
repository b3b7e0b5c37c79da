import pytest

from airflow_hpc.model.errors import InputError
from airflow_hpc.model.params import Param, check_labels, choose_values, param_name

ANY = {"default": "", "pattern": r"[\s\S]*"}


def choose(keys, given):
    return choose_values({"P": Param(**keys)}, {"P": given})["P"]


@pytest.mark.parametrize(
    ("keys", "given", "value"),
    [
        ({"default": 1}, "010", 10),
        ({"default": 1}, "1e3", 1000),
        ({"default": 0.5}, 2, 2.0),
        ({"default": False}, "TRUE", True),
        ({"default": "a"}, "données/x-1.dat", "données/x-1.dat"),
        ({"default": "-O2 -g"}, "-O2 -g", "-O2 -g"),
        ({"default": "a", "enum": ["a", "b c"]}, "b c", "b c"),
        (ANY, 'it\'s "$5",\n[a-z]+$', 'it\'s "$5",\n[a-z]+$'),
    ],
)
def test_a_value_takes_the_type_of_the_default(keys, given, value):
    assert repr(choose(keys, given)) == repr(value)


@pytest.mark.parametrize(
    ("keys", "given", "words"),
    [
        ({"default": 1}, "1.5", "not a whole number"),
        ({"default": 1}, "a[$(id)]", "not a number"),
        ({"default": 1}, True, "not a number"),
        ({"default": 1}, [1], "expected one"),
        ({"default": 1.0}, float("inf"), "finite"),
        ({"default": 1, "minimum": 1}, 0, "less than the minimum"),
        ({"default": 1, "maximum": 8}, 9, "more than the maximum"),
        ({"default": True}, "maybe", "neither true nor false"),
        ({"default": "a"}, 1.1, "not text"),
        *(({"default": "a"}, text, "may hold only") for text in ("a b", "a\n", "-rf", "$x", "a;b", "*", "~")),
        ({"default": "a", "enum": ["a"]}, "b", "not one of"),
        ({"default": "a", "pattern": "a|b"}, "ab", "does not match"),
        ({"default": "a", "pattern": "a"}, "a\n", "does not match"),
        *((ANY, text, "between brackets") for text in ("a[$(id)]", "a[b[0]+`id`]", "a[${B@P}]")),
        (ANY, "a\0", "NUL"),
        (ANY, "\udc80", "not UTF-8"),
        pytest.param(ANY, "x" * 10_001, "longer than", id="long"),
    ],
)
def test_a_value_that_is_refused(keys, given, words):
    with pytest.raises(InputError, match=f"Param P: .*{words}"):
        choose(keys, given)


@pytest.mark.parametrize(
    "keys",
    [
        {"default": 0, "minimum": 1},
        {"default": "a", "enum": ["b"]},
        {"default": 1, "pattern": "1"},
        {"default": "a", "pattern": "("},
        {"default": "a", "pattern": "a{99999999999}"},
        {"default": "5", "maximum": 8},
    ],
)
def test_a_param_that_contradicts_itself_is_refused(keys):
    with pytest.raises(ValueError, match="1 validation error"):
        Param(**keys)


@pytest.mark.parametrize(
    "name", ["PATH", "BASH_ENV", "LD_PRELOAD", "PYTHONPATH", "IFS", "PS4", "SECONDS", "hpc_variant", "cluster", "a-b"]
)
def test_a_name_that_cannot_be_a_param(name):
    with pytest.raises(ValueError, match=name):
        param_name(name)


def test_an_undeclared_param_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'THREADS'"):
        choose_values({"THREADS": Param(default=1)}, {"threads": 2})


@pytest.mark.parametrize("labels", [["a"], {"a": "b\nc"}, {"a": {}}, {"a": "x" * 500}])
def test_labels_are_short_lines(labels):
    with pytest.raises(InputError, match="label"):
        check_labels(labels)
