"""Filling in an experiment's templates, so that a param never becomes shell text."""

import re
import secrets
from collections.abc import Mapping, Sequence, Sized
from functools import lru_cache
from typing import Any, NoReturn

from jinja2 import StrictUndefined, Template, TemplateError, TemplateSyntaxError
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from airflow_hpc.engine.planning.quoting import SPOT, Quoting, quotings
from airflow_hpc.model.base import Scalar, as_text
from airflow_hpc.model.errors import InputError, did_you_mean
from airflow_hpc.schedulers.directives import is_for_a_scheduler, join_continued

MAX_RENDERED = 2**22
_MAX_EXPONENT = 1000
# Of both letter cases, so that a filter which changes case is noticed.
_FENCE = f"\0aZ{secrets.token_hex(4)}\0"
_PLACEHOLDER = re.compile(rf"{_FENCE}(\w+){_FENCE}")
_POSIX_SHEBANG = re.compile(r"#![ \t]*(?:\S*/env[ \t]+(?:-\S+[ \t]+)*)?(?:\S*/)?(?:ba|da|k|z|a|mk)?sh(?!\S)")
_C_SHELL_DIRECTIVE = re.compile(r"^#PBS(?:\s.*)?-S\s*\S*csh\b", re.MULTILINE)
_NAMED_SHELL = re.compile(r"-S\s+[\"']?([^\s\"']*)")
# After a comma, `name=value` would be a setting of its own, such as a variable or Torque's prologue.
_DIRECTIVE_VALUE = re.compile(r"(?!-)(?![^,]*,.*=)[A-Za-z0-9_.,:@/+=%-]+")
_REFERENCES = {
    # This form stays one word both inside double quotes and outside them.
    Quoting.WORD: '${NAME+"$NAME"}',
    Quoting.SINGLE: "'\"$NAME\"'",
    Quoting.DOLLAR_SINGLE: "'\"$NAME\"$'",
    Quoting.HEREDOC: "${NAME}",
    Quoting.ARITHMETIC: "${NAME}",
}


class _Named:
    name: str


class _Integer(_Named, int):
    pass


class _Real(_Named, float):
    pass


class _Opaque(_Named):
    """Text that a template can compare and place, but not take apart."""

    def __init__(self, value: str) -> None:
        self._value = value

    def __eq__(self, other: object) -> bool:
        return self._value == (other._value if isinstance(other, _Opaque) else other)

    def __hash__(self) -> int:
        return hash(self._value)

    def __bool__(self) -> bool:
        return bool(self._value)

    def __repr__(self) -> NoReturn:
        raise TemplateError(
            f"{self.name} is text, so it can only be compared or placed whole, as {{{{ {self.name} }}}}"
        )

    # Without these, the filters `int` and `float` would quietly give 0.
    __int__ = __float__ = __repr__


class _Sandbox(ImmutableSandboxedEnvironment):
    """A param may be huge, and must not thereby use up the machine."""

    intercepted_binops = frozenset({"*", "**"})

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator == "**":
            too_large = abs(right) > _MAX_EXPONENT
        else:
            pairs = ((left, right), (right, left))
            too_large = any(isinstance(items, Sized) and len(items) * times > MAX_RENDERED for items, times in pairs)
        if too_large:
            raise TemplateError(f"the result of {operator} is too large")
        return super().call_binop(context, operator, left, right)


def _finalize(value: object) -> object:
    return f"{_FENCE}{value.name}{_FENCE}" if isinstance(value, _Named) else as_text(value)


# `${#array[@]}` would start a Jinja comment.
_JINJA = _Sandbox(
    undefined=StrictUndefined,
    keep_trailing_newline=True,
    finalize=_finalize,
    comment_start_string="{##",
    comment_end_string="##}",
)


@lru_cache(maxsize=64)
def _compile(text: str) -> Template:
    return _JINJA.from_string(text)


def render_value(text: str, values: Mapping[str, object]) -> str:
    """For a value that is validated afterwards. Raises `InputError`, without saying where."""
    try:
        return _compile(text).render({**values, "params": values})
    except TemplateSyntaxError as error:
        hint = "Put braces that are meant as they are between {% raw %} and {% endraw %}."
        raise InputError(f"line {error.lineno} of the template: {str(error.message).rstrip('.')}. {hint}") from error
    except Exception as error:  # A template calls Python's own methods, which may raise anything.
        unknown = re.search(r"'(\w+)'(?: is undefined|$)", str(error))
        raise InputError(f"{error}.{did_you_mean(unknown[1], values) if unknown else ''}") from error


def render_script(text: str, values: Mapping[str, Scalar], prefixes: Sequence[str] = ()) -> str:
    """`{{ NAME }}` becomes the variable `NAME`, but in a directive, where no variable works, its value."""
    rendered = join_continued(render_value(text, {name: _guarded(name, value) for name, value in values.items()}))
    parts = _PLACEHOLDER.split(rendered)
    pieces, names = parts[::2], parts[1::2]
    if any(SPOT in piece for piece in pieces) or not values.keys() >= set(names):
        raise InputError("a filter has changed text that holds a param. Place the param whole.")
    spots = quotings(SPOT.join(pieces)) if _is_for_sh(rendered, prefixes) else [None] * len(names)
    filled, line = [], ""
    for piece, name, quoting in zip(pieces, names, spots, strict=False):
        line = (line + piece).rpartition("\n")[2][:100]
        value = values[name]
        is_directive = is_for_a_scheduler(line, *prefixes)
        if is_directive and "," in str(value) and not is_for_a_scheduler(line):
            # As in Grid Engine's lists, where a bare word is a log's other path, or a variable of the login.
            raise InputError(f"{name} is {value!r}, and after a comma it would be a setting of its own.")
        filled += [piece, _in_directive(name, value) if is_directive else _in_code(name, value, quoting)]
    return "".join([*filled, pieces[-1]])


def _is_for_sh(script: str, prefixes: Sequence[str]) -> bool:
    """On some schedulers, the shell that a directive names with -S beats the shebang."""
    others = tuple(prefix for prefix in prefixes if not is_for_a_scheduler(prefix))
    named = (_NAMED_SHELL.search(line) for line in script.split("\n") if line.startswith(others)) if others else ()
    if not all(_POSIX_SHEBANG.match(f"#!{found[1]}") for found in named if found):
        return False
    return bool(_POSIX_SHEBANG.match(script)) if script.startswith("#!") else not _C_SHELL_DIRECTIVE.search(script)


def _in_directive(name: str, value: Scalar) -> str:
    if not _DIRECTIVE_VALUE.fullmatch(str(value)):
        raise InputError(f"{name} is {value!r}, which cannot go into a directive.")
    return str(value)


def _in_code(name: str, value: Scalar, quoting: Quoting | None) -> str:
    """`quoting` is `None` in a language other than the shell's."""
    if quoting is Quoting.ESCAPED:
        raise InputError(f"remove the $ or \\ before {{{{ {name} }}}}.")
    if isinstance(value, str):
        if quoting is None:
            raise InputError(f"{name} is text and this is no sh script. Read it from the environment.")
        if quoting is Quoting.QUOTED_HEREDOC:
            raise InputError(f"{name} is text, which cannot go into a here-document whose end word is quoted.")
        if quoting is Quoting.ARITHMETIC:
            raise InputError(f"{name} is text, which cannot go into arithmetic. Give it a number as its default.")
    return _REFERENCES[quoting].replace("NAME", name) if quoting in _REFERENCES else str(value)


def _guarded(name: str, value: Scalar) -> object:
    if isinstance(value, bool):
        return value
    guarded = _Opaque(value) if isinstance(value, str) else (_Integer if isinstance(value, int) else _Real)(value)
    guarded.name = name
    return guarded
