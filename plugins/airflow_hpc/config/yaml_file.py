"""A YAML file that knows the line of each key, so that an error can point at it."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from airflow_hpc.config.text_file import read_text
from airflow_hpc.model.base import WrittenFloat, WrittenWord
from airflow_hpc.model.errors import InputError, did_you_mean
from airflow_hpc.model.experiment import MAX_JOBS

MAX_BYTES = 2**20
MAX_DEPTH = 20
MAX_VALUES = 200_000
"""With aliases expanded."""

Location = tuple[str | int, ...]
T = TypeVar("T")
_TAG = "tag:yaml.org,2002:"
_MAX_OPEN_BRACKETS = 100
"""Well above MAX_DEPTH, since those inside quotes are counted too."""
_HINTS = {
    r"'\\t'": " Indent with spaces, not tabs.",
    r"alias|'[@`%]'|alphabetic or numeric": " Put a value that starts with one of *@`% in quotes.",
    "mapping values": " Check the indentation, and put a value that holds ': ' in quotes.",
    "escape": " Put a value with backslashes in single quotes.",
}


class YamlFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lines: dict[Location, int] = {(): 1}
        self._values = 0
        text = read_text(path, MAX_BYTES)
        self._refuse_what_parses_slowly(text)
        root = self._compose(text)
        self.data: Any = self._build(root, ()) if root else None

    def validate(self, validator: Callable[[Any], T]) -> T:
        try:
            return validator(self.data)
        except ValidationError as error:
            messages = dict.fromkeys(self._explain(details) for details in error.errors()[:20])
            raise InputError("\n".join(messages)) from None

    def error(self, location: Location, message: str) -> InputError:
        known: Location = ()
        for key in location:
            if (*known, key) in self._lines:
                known = (*known, key)
        key_path = ".".join(str(key) for key in known if isinstance(key, str))
        return InputError(f"{self.path}:{self._lines[known]}: {key_path + ': ' if key_path else ''}{message}")

    def _explain(self, details: ErrorDetails) -> str:
        context, location, given = details.get("ctx", {}), details["loc"], details["input"]
        message = details["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        if details["type"] == "missing":
            message = f"'{location[-1]}' is required."
        elif details["type"] in ("model_type", "dict_type"):
            message = "expected keys with values, such as `name: value`."
        elif details["type"] in ("literal_error", "enum"):
            hint = did_you_mean(str(given), re.findall(r"'(\w+)'", context["expected"]))
            message = f"{given!r} is not {context['expected']}.{hint}"
        elif details["type"] == "string_type" and given is None:
            message = "the value is missing. Give one, or remove the entry."
        elif details["type"] == "string_type":
            message = "expected text. If it holds ': ' or starts with [ or {, put it in quotes."
        elif details["type"] == "list_type":
            message = "expected a list, such as [a, b]."
        elif details["type"] == "string_pattern_mismatch":
            message = f"{given!r} is not a valid name. Use letters, digits and _.- only."
        return str(self.error((*location, *context.get("location", ())), message))

    def _refuse_what_parses_slowly(self, text: str) -> None:
        if text.count(",") + text.count("\n") > MAX_VALUES:
            raise self.error((), f"more than {MAX_VALUES:,} values or lines. Put a long sweep in a CSV file.")
        for start, length in _plain_lists(text):
            if length > MAX_JOBS:
                line = text.count("\n", 0, start) + 1
                raise InputError(f"{self.path}:{line}: this list has {length:,} items. The limit is {MAX_JOBS:,}.")
        depth = 0
        for bracket in re.finditer(r"[][{}]", text):
            depth = max(0, depth + (1 if bracket[0] in "[{" else -1))
            if depth > _MAX_OPEN_BRACKETS:
                line = text.count("\n", 0, bracket.start()) + 1
                raise InputError(f"{self.path}:{line}: nested more than {MAX_DEPTH} deep.")

    def _compose(self, text: str) -> Node | None:
        try:
            root: Node | None = _yaml().compose(text)
        except RecursionError:
            raise self.error((), f"nested more than {MAX_DEPTH} deep.") from None
        except YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            line = mark.line + 1 if mark else text.count("\n", 0, getattr(error, "position", 0)) + 1
            problem = getattr(error, "problem", None) or getattr(error, "reason", "it cannot be read")
            began = getattr(error, "context_mark", None)
            since = f", in what begins on line {began.line + 1}" if began and began.line + 1 != line else ""
            hint = next((hint for sign, hint in _HINTS.items() if re.search(sign, problem)), "")
            if "\u00a0" in "".join(text.split("\n")[max(0, line - 2) : line]):
                hint = " There is a no-break space here or on the line above. Type a plain space."
            raise InputError(f"{self.path}:{line}: not valid YAML: {problem}{since}.{hint}") from None
        except (AssertionError, OverflowError, ValueError) as error:  # From a bad %YAML line or \U escape.
            raise self.error((), f"not valid YAML: {error}.") from None
        return root

    def _build(self, node: Node, location: Location) -> Any:
        self._lines.setdefault(location, node.start_mark.line + 1)
        self._values += 1 + (len(node.value) // 100 if isinstance(node, ScalarNode) else 0)
        if len(location) > MAX_DEPTH:
            raise self.error(location[:1], f"nested more than {MAX_DEPTH} deep.")
        if self._values > MAX_VALUES:
            raise self.error(location[:1], f"more than {MAX_VALUES:,} values, with aliases expanded.")
        if isinstance(node, MappingNode):
            return self._build_mapping(node, location)
        if isinstance(node, SequenceNode):
            return [self._build(item, (*location, index)) for index, item in enumerate(node.value)]
        assert isinstance(node, ScalarNode)
        if not str(node.tag).startswith(_TAG):
            raise self.error(location, f"YAML reads '{node.tag}' as a tag. Put the value in quotes.")
        tag, text = node.tag, self._text(node, location)
        # Text from a web page has no-break spaces, which YAML takes for a part of the value beside them.
        if not node.style and text != (bare := text.strip(" \u00a0")):
            tag, text = _yaml().resolver.resolve(ScalarNode, bare, (True, False)), bare
        return _scalar(str(tag).removeprefix(_TAG), text)

    def _text(self, node: Node, location: Location) -> str:
        """JSON writes a rare character as two escapes, which the parser leaves apart."""
        try:
            return str(node.value).encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeError:
            raise self.error(location, "a \\u escape here is not UTF-8 text.") from None

    def _build_mapping(self, node: MappingNode, location: Location) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, ScalarNode):
                raise self.error(location, 'a template must be in quotes, as in "{{ N }}".')
            name = self._text(key, location)
            here = (*location, name)
            self._lines[here] = key.start_mark.line + 1
            if name in own:
                raise self.error(here, "this key is given twice.")
            built = self._build(value, here)
            if key.tag != f"{_TAG}merge":
                own[name] = built
                continue
            for base in built if isinstance(built, list) else [built]:
                if not isinstance(base, dict):
                    raise self.error(here, "only keys with values can be merged.")
                merged = base | merged
        return merged | own


def _yaml() -> YAML:
    return YAML(typ="safe", pure=True)


def _plain_lists(text: str) -> Iterator[tuple[int, int]]:
    """The start and length of the lists that can be counted unparsed: `[a, b]`, or a line for each item."""
    for flow in re.finditer(r"\[([^][{}'\"#]*)\]", text):
        yield flow.start(), flow[1].rstrip(", \n").count(",") + 1
    for block in re.finditer(r"^( *)- .*(?:\n\1- .*)*", text, re.MULTILINE):
        yield block.start(), block[0].count("\n") + 1


def _scalar(kind: str, text: str) -> object:
    """Whatever would not come back as it was written, such as `007` or a date, stays text."""
    if kind == "null":
        return None
    if kind == "bool":
        return _as_written(text, text.lower() in ("true", "yes", "y", "on"))
    if kind == "int" and re.fullmatch(r"[-+]?(?:0|[1-9]\d{0,99}|[1-9]\d{0,2}(?:_\d{3}){1,9})", text):
        return _as_written(text, int(text))
    if kind == "float" and re.fullmatch(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?", text):
        return WrittenFloat.of(text)
    return text


def _as_written(text: str, value: bool | int) -> object:
    return value if text == str(value).lower() else WrittenWord.of(text, value)
