"""Params: the only values that whoever triggers a run can choose. None of them may become a command."""

import math
import re
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from airflow_hpc.model.base import Scalar, Spec, Text, WrittenWord, error_at, storable
from airflow_hpc.model.errors import InputError, did_you_mean

MAX_VALUE_LENGTH = 10_000
_TOO_LARGE = 10**4300  # Python makes no text of it.
SAFE_TEXT = r"(?:[\w.,:/@+=%][\w.,:/@+=%-]*)?"
RUN_OPTIONS = ("cluster", "labels", "rerun_failed")
"""What a trigger's conf can hold beside params."""

_STEERS_PROGRAMS = re.compile(
    r"(?:LD|DYLD|BASH|HPC|PBS|SLURM|SBATCH|SRUN|LMOD|MODULES|(?:OMPI|PRTE|PMIX)_MCA|HYDRA|I_MPI_HYDRA|GIT_CONFIG|GIT_SSH)_.*"
    r"|PYTHON(?:HOME|STARTUP|INSPECT|USERBASE|WARNINGS|BREAKPOINT)|PERL5?(?:LIB|OPT|DB)|RUBY(?:LIB|OPT)"
    r"|[A-Z]*PATH|path|(?:LIBRARY|GCONV|NODE|LUA|COMPILER|GIT_EXEC)_PATH|(?:NODE|_JAVA|JDK_JAVA|JAVA_TOOL|TAR)_OPTIONS"
    r"|ENV|IFS|HOME|PWD|SHELL|SHELLOPTS|BASHOPTS|PS[0-4]|PROMPT_COMMAND|GLOBIGNORE|ZDOTDIR|GIT_SSH"
    r"|MODULESHOME|GCC_EXEC_PREFIX|R_PROFILE(?:_USER)?|MAKEFLAGS|MAKEFILES"
)
# bash ignores or changes the value that it is given for these.
_SHELLS_OWN = re.compile(
    r"S?RANDOM|SECONDS|LINENO|OPTIND|OPTERR|HISTCMD|GROUPS|E?UID|PPID|BASH(?:PID)?|EPOCH(?:SECONDS|REALTIME)"
    r"|OLDPWD|SHLVL|FUNCNAME|PIPESTATUS|DIRSTACK|_"
)
_EXPANSION = re.compile(r"[$`]|[<>]\(")


def _variable_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        raise ValueError(f"'{name}' cannot name an environment variable. Use letters, digits and _.")
    if name.startswith("hpc_"):
        raise ValueError(f"names that start with hpc_ are the job wrapper's own. Rename '{name}'.")
    return name


def param_name(name: str) -> str:
    if _STEERS_PROGRAMS.fullmatch(name):
        raise ValueError(f"'{name}' changes how programs start, so it cannot be a param. Set it in env.")
    if _SHELLS_OWN.fullmatch(name):
        raise ValueError(f"the shell sets '{name}' itself, so the job would not get its value. Rename it.")
    if name in (*RUN_OPTIONS, "params"):
        raise ValueError(f"the name '{name}' is reserved.")
    return _variable_name(name)


def single_value(value: object) -> Scalar:
    if not isinstance(value, bool | int | float | str):
        raise ValueError("expected one number, word or true/false.")
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError("expected a finite number.")
    if isinstance(value, int) and abs(value) >= _TOO_LARGE:
        raise ValueError("a number cannot have more than 4,300 digits.")
    if isinstance(value, WrittenWord):
        return value.value
    if isinstance(value, str) and len(storable(value)) > MAX_VALUE_LENGTH:
        raise ValueError(f"text cannot be longer than {MAX_VALUE_LENGTH:,} characters.")
    return float(value) if isinstance(value, float) else value


VariableName = Annotated[str, AfterValidator(_variable_name)]
ParamName = Annotated[str, AfterValidator(param_name)]
Value = Annotated[Scalar, BeforeValidator(single_value)]


class Param(Spec):
    default: Value
    """The value when a run sets none. It also fixes the type: whole number, number, `true`/`false` or text."""
    enum: list[Value] | None = None
    """The only values that are allowed."""
    pattern: Text | None = None
    """A regular expression that text must match as a whole. It replaces the rule about safe characters."""
    minimum: float | None = None
    """The smallest number that is allowed."""
    maximum: float | None = None
    """The largest number that is allowed."""
    description: Text | None = None
    """Help text for the trigger form."""

    @model_validator(mode="after")
    def _accepts_its_default(self) -> Self:
        if self.pattern is not None and not isinstance(self.default, str):
            raise error_at(("pattern",), "a pattern applies to text, so put the default in quotes.")
        try:
            re.compile(self.text_pattern)
        except (re.error, OverflowError, RecursionError) as error:
            raise error_at(("pattern",), f"not a regular expression: {getattr(error, 'msg', error)}.") from error
        if isinstance(self.default, str) and (self.minimum, self.maximum) != (None, None):
            raise error_at(("default",), "minimum and maximum apply to numbers, and this default is text.")
        for value in (self.default, *(self.enum or ())):
            self.accept(value)
        return self

    @property
    def text_pattern(self) -> str:
        # The default is the author's own, so it need not keep to the safe alphabet.
        return f"^(?:{self.pattern or SAFE_TEXT + '|' + re.escape(str(self.default))})$"

    def accept(self, given: object) -> Scalar:
        """The given value in this param's type, or a `ValueError` that says why not."""
        value = self._typed(single_value(given))
        if self.enum is not None:
            if value not in self.enum:
                raise ValueError(f"{value!r} is not one of {self.enum}.")
        elif isinstance(value, str) and not re.fullmatch(self.text_pattern, value):
            raise ValueError(
                f"{value!r} does not match {self.pattern}."
                if self.pattern
                else f"{value!r} may hold only letters, digits and _.,:/@+=%-, and not start with '-'. "
                "To allow more, the experiment must give this param an enum or a pattern."
            )
        elif isinstance(value, str) and value != self.default and _runs_as_subscript(value):
            raise ValueError(f"{value!r} has $, ` or <( between brackets, which bash would run in arithmetic.")
        if not isinstance(value, str):
            if self.minimum is not None and value < self.minimum:
                raise ValueError(f"{value} is less than the minimum, {self.minimum:g}.")
            if self.maximum is not None and value > self.maximum:
                raise ValueError(f"{value} is more than the maximum, {self.maximum:g}.")
        return value

    def _typed(self, value: Scalar) -> Scalar:
        text = str(value).strip().lower()
        if isinstance(self.default, bool):
            if text not in ("true", "false"):
                raise ValueError(f"{value!r} is neither true nor false.")
            return text == "true"
        if isinstance(self.default, str):
            if not isinstance(value, str):
                raise ValueError(f"{value!r} is not text.")
            return value
        number = parse_number(text)
        if number is None:
            raise ValueError(f"{value!r} is not a number.")
        if isinstance(self.default, float):
            return float(number)
        if number != int(number):
            raise ValueError(f"{value!r} is not a whole number.")
        return int(number)


def _runs_as_subscript(text: str) -> bool:
    return bool(_EXPANSION.search(text.partition("[")[2].rpartition("]")[0]))


def parse_number(text: str) -> int | float | None:
    if re.fullmatch(r"[-+]?[0-9]{1,100}", text):
        return int(text)
    if re.fullmatch(r"[-+]?(?:[0-9]{1,100}\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?", text):
        return float(text)
    return None


def _long_form(value: Any) -> Any:
    if value is None:
        raise ValueError('a param needs a default, which gives it its type. For empty text, write "".')
    return value if isinstance(value, Mapping | Param) else {"default": value}


DeclaredParam = Annotated[Param, BeforeValidator(_long_form, json_schema_input_type=Param | Scalar)]


def choose_values(declared: Mapping[str, Param], given: Mapping[str, object]) -> dict[str, Scalar]:
    """Every declared param's value for one run."""
    for name in given:
        if name not in declared:
            hint = did_you_mean(name, declared) or f" Its params are: {', '.join(declared) or 'none'}."
            raise InputError(f"The experiment has no param {name!r}.{hint}")
    values = {}
    for name, param in declared.items():
        try:
            values[name] = param.accept(given.get(name, param.default))
        except ValueError as error:
            raise InputError(f"Param {name}: {error}") from error
    return values


def check_labels(labels: object) -> dict[str, str]:
    """Labels are kept with a run's metrics. They never reach the job."""
    if isinstance(labels, str):  # As the trigger form has them.
        pairs = [line.partition("=") for line in labels.splitlines() if line.strip()]
        for name, _, _ in (pair for pair in pairs if not (pair[0].strip() and pair[1])):
            raise InputError(f"Write each label as NAME=VALUE, not {name!r}.")
        labels = {name.strip(): value.strip() for name, _, value in pairs}
    if not isinstance(labels, Mapping) or len(labels) > 50:
        raise InputError('labels must be an object of at most 50 entries, such as {"commit": "4f2a"}.')
    for name, value in labels.items():
        text = f"{name}={value}"
        if not isinstance(value, str | int | float) or len(text) > 500 or not text.isprintable():
            raise InputError(f"The label {name!r} must be one line of at most 500 characters.")
    return {str(name): str(value) for name, value in labels.items()}
