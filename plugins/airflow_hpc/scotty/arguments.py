"""`qsub_args` and `vsub_args` as `scheduler_args`, and the environment variables in them as params."""

import re
import shlex
from dataclasses import dataclass, field

from airflow_hpc.model.errors import InputError
from airflow_hpc.model.params import param_name
from airflow_hpc.model.resources import Resources
from airflow_hpc.schedulers import dialect_named
from airflow_hpc.schedulers.directives import directive_line, header_lines, join_continued
from airflow_hpc.schedulers.pbs.options import PREFIX

_QUOTED = r"""(?:'[^']*'|"[^"]*")"""
_NAME = r"""['"]([A-Za-z_][A-Za-z0-9_]*)['"]"""
_DEFAULT = rf"({_QUOTED}|\d+)"
_ENV = re.compile(
    rf"<%=\s*ENV(?:\[\s*{_NAME}\s*\](?:\s*\|\|\s*{_DEFAULT})?|\.fetch\(\s*{_NAME}\s*(?:,\s*{_DEFAULT}\s*)?\))\s*%>"
)
_JINJA = re.compile(r"\{(?:\{+[%#]*|%|##)")
_MARKED = re.compile(r"\0(\w+)\0")


@dataclass
class Arguments:
    fixed: list[str] = field(default_factory=list)
    params: dict[str, str] = field(default_factory=dict)
    directives: list[str] = field(default_factory=list)
    """Jinja, for the options that hold a param."""

    def add(self, text: str) -> list[str]:
        """Returns what there is to say about them."""
        defaults: dict[str, str] = {}

        def mark(found: re.Match[str]) -> str:
            name = _as_param(found[1] or found[3])
            defaults[name] = (found[2] or found[4] or "").strip("'\"")
            return f"\0{name}\0"

        marked = _ENV.sub(mark, text)
        if "<%" in marked:
            raise InputError("of Ruby, only <%= ENV['NAME'] %> can be read. Put a value in its place.")
        try:
            words = shlex.split(marked)
        except ValueError as error:
            raise InputError(f"{str(error).lower()}.") from error
        return [note for option in _options(words) for note in self._add_option(option, defaults)]

    def _add_option(self, words: list[str], defaults: dict[str, str]) -> list[str]:
        shown = _MARKED.sub(r"<\1>", " ".join(words))
        if why := _objection([_MARKED.sub("1", word) for word in words]):
            return [f"`{shown}` is left out: {why}"]
        names = list(dict.fromkeys(_MARKED.findall(" ".join(words))))
        if not names:
            self.fixed += words
            return []
        self.params |= {name: defaults[name] or self.params.get(name, "") for name in names}
        line = directive_line(PREFIX, [_MARKED.sub(r"{{\1}}", word) for word in words])
        self.directives.append(f"{{% if {' and '.join(names)} %}}{line}{{% endif %}}")
        return [f"{name} is now a param. While it is empty, `{shown}` is left out." for name in names]

    def template(self, script: str) -> str:
        """The script as a Jinja template, with the directives after its own, which the command line has beaten."""
        lines, count = script.split("\n"), len(header_lines(join_continued(script)))
        parts = "".join(f"{line}\n" for line in lines[:count]), "\n".join(lines[count:])
        first, rest = (_JINJA.sub(r'{{ "\g<0>" }}', part) for part in parts)
        return first + "".join(f"{line}\n" for line in self.directives) + rest


def _as_param(variable: str) -> str:
    try:
        return param_name(variable)
    except ValueError:
        return f"ENV_{variable}"


def _options(words: list[str]) -> list[list[str]]:
    options: list[list[str]] = []
    for word in words:
        if not options or re.match(r"--?[A-Za-z]", word) or len(options[-1]) == 2:
            options.append([])
        options[-1].append(word)
    return options


def _objection(words: list[str]) -> str | None:
    if not words[0].startswith("-"):
        return "it is not an option."
    if any(re.search(r"[$`]", word) or _JINJA.search(word) for word in words):
        return "no shell fills it in here. Write its value in scheduler_args."
    try:
        request = dialect_named("torque").request("", "", Resources(), Resources(), words)
    except InputError as error:
        return str(error).removeprefix("scheduler_args: ")
    return " ".join(warning.removeprefix("scheduler_args: ") for warning in request.warnings) or None
