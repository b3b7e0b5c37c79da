"""What of a function goes to the cluster, and which values travel."""

import functools
import json
from math import pow

import pytest
from hypothesis import given
from hypothesis import strategies as st

from airflow_hpc.engine.functions import remote
from airflow_hpc.engine.functions.source import source_of
from airflow_hpc.model.errors import InputError

pytestmark = pytest.mark.fast
LIMIT = 3


def as_it_is(function):
    return function


def uses_a_constant():
    return [n for n in range(9) if n < LIMIT]


def uses_an_import_in_a_class():
    class Inner:
        def text(self):
            return json.dumps(1)


def uses_a_default(n=LIMIT):
    return n


def uses_a_shadowed_builtin():
    return pow(2, 3)


def uses_its_file():
    return __file__


def closure(n):
    def inner():
        return n

    return inner


def shadowing(format):
    def inner(format=format):
        return format

    return inner


def annotates_a_class():
    class Inner:
        field: json.JSONEncoder


def yields():
    yield 1


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (uses_a_constant, r"test_source\.py:\d+: uses_a_constant uses LIMIT from outside"),
        (uses_an_import_in_a_class, "uses json from outside"),
        (uses_a_default, "uses LIMIT from outside"),
        (uses_a_shadowed_builtin, "uses pow from outside"),
        (uses_its_file, "uses __file__ from outside"),
        (shadowing("csv"), "uses format from outside"),
        (annotates_a_class, "uses json from outside"),
        (closure(1), "uses n from outside"),
        (yields, "a generator cannot travel"),
        (lambda: 1, "written with def"),
        (functools.partial(as_it_is, 1), "written with def"),
        (functools.wraps(as_it_is)(closure(1)), "another decorator"),
        (eval("(lambda scope: exec('def f(): pass', scope) or scope['f'])({})"), "cannot be found"),
    ],
)
def test_what_cannot_go(function, words):
    with pytest.raises(InputError, match=words):
        source_of(function)


def test_a_function_may_be_named_as_python_names_the_module():
    def top(xs, n):
        best = sorted(xs)
        return best[:n]

    assert "def top(xs, n)" in source_of(top)


def test_it_keeps_its_lines_and_its_text_and_loses_its_decorators_and_annotations():
    @as_it_is
    @functools.partial(
        as_it_is,
    )
    def factorial(n: pytest.Item, text: str = "a") -> InputError:
        import json

        # A comment.
        lines = """one
  two"""
        return n * factorial(n - 1) if n else len(json.dumps(lines))

    there = remote._define(
        {"source": source_of(factorial), "file": "dag.py", "name": "factorial", "defers_annotations": False}
    )
    assert there(3) == factorial(3)
    assert list(there.__code__.co_lines())[-1][2] == list(factorial.__code__.co_lines())[-1][2]


_TEXT = st.text(st.characters())
_SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | _TEXT


@given(st.recursive(_SCALARS, lambda inner: st.lists(inner) | st.dictionaries(_TEXT, inner), max_leaves=10))
def test_a_value_arrives_as_it_was(value):
    assert repr(remote.decode(remote.encode(value, "x", "json"), "json")) == repr(value)


_ENDLESS = []
_ENDLESS.append(_ENDLESS)


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ({"a": [1, {2}]}, "x['a'][1] is a set, which cannot travel"),
        (b"a", "x is a bytes"),
        ([float("nan")], "x[0] is nan"),
        ({1: 2}, "a key of the type int"),
        ({"__classname__": "os.system"}, "the name of a class"),
        ([{"__type": "a", "__var": 1}], "the name of a class"),
        (_ENDLESS, "contains itself"),
    ],
)
def test_what_would_arrive_changed_is_named(value, words):
    with pytest.raises(remote.CannotTravelError) as refusal:
        remote.encode(value, "x", "json")
    assert words in str(refusal.value)
