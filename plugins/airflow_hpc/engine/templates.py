"""Filling in an experiment's templates, so that a param never becomes shell text."""

import re
import secrets
from collections.abc import Mapping
from functools import lru_cache
from typing import NoReturn

from jinja2 import StrictUndefined, Template, TemplateError, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from airflow_hpc.model.base import Scalar, as_text
from airflow_hpc.model.errors import InputError, did_you_mean

_FENCE = f"\0{secrets.token_hex(4)}\0"
_PLACEHOLDER = re.compile(rf"{_FENCE}(\w+){_FENCE}")
_POSIX_SHEBANG = re.compile(r"#!.*\b(?:ba|da|k|z|a|mk)?sh\b")
_DIRECTIVE = re.compile(r"\s*#(?:PBS|SBATCH)\s")
_DIRECTIVE_VALUE = re.compile(r"[A-Za-z0-9_.,:@/+=%][A-Za-z0-9_.,:@/+=%-]*")
_QUOTED = re.compile(r"""\\.|"(?:\\.|[^"\\])*(?:"|$)|'[^']*'""")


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


def _finalize(value: object) -> object:
    return f"{_FENCE}{value.name}{_FENCE}" if isinstance(value, _Named) else as_text(value)


# `${#array[@]}` would start a Jinja comment.
_JINJA = ImmutableSandboxedEnvironment(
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
        raise InputError(f"line {error.lineno} of the template: {error.message}.") from error
    except (TemplateError, ArithmeticError, TypeError, ValueError) as error:
        unknown = re.search(r"'(\w+)'(?: is undefined|$)", str(error))
        raise InputError(f"{error}.{did_you_mean(unknown[1], values) if unknown else ''}") from error


def render_script(text: str, values: Mapping[str, Scalar]) -> str:
    """`{{ NAME }}` becomes the variable `NAME`, but in a directive, where no variable works, its value."""
    is_shell = not text.startswith("#!") or bool(_POSIX_SHEBANG.match(text))

    def fill(line: str) -> str:
        def reference(found: re.Match[str]) -> str:
            name, value = found[1], str(as_text(values[found[1]]))
            if _DIRECTIVE.match(line):
                if not _DIRECTIVE_VALUE.fullmatch(value):
                    raise InputError(f"{name} is {value!r}, which cannot go into a directive.")
                return value
            if not is_shell:
                if isinstance(values[name], str):
                    raise InputError(f"{name} is text and this is no sh script. Read it from the environment.")
                return value
            in_single_quotes = "'" in _QUOTED.sub("", line[: found.start()])
            # The second form stays one word both inside double quotes and outside them.
            return f"'\"${name}\"'" if in_single_quotes else f'${{{name}+"${name}"}}'

        return _PLACEHOLDER.sub(reference, line)

    rendered = render_value(text, {name: _guarded(name, value) for name, value in values.items()})
    return "\n".join(map(fill, rendered.split("\n")))


def _guarded(name: str, value: Scalar) -> object:
    if isinstance(value, bool):
        return value
    guarded = _Opaque(value) if isinstance(value, str) else (_Integer if isinstance(value, int) else _Real)(value)
    guarded.name = name
    return guarded
