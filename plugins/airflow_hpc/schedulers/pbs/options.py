"""The options of `qsub`, taken apart as it does, so that one can be dropped and the rest left alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from airflow_hpc.model.errors import InputError
from airflow_hpc.schedulers.directives import MAX_LENGTH, directive_line

PREFIX = "#PBS"
# Both qsubs keep the words of a directive in an array of fixed size, and write past its end.
_MAX_WORDS = 127
# Attributes that `-W` can set too, and the option that each stands for.
_FLAG_OF = {
    "job_name": "-N",
    "output_path": "-o",
    "error_path": "-e",
    "join_path": "-j",
    "keep_files": "-k",
    "remove_files": "-R",
    "rerunable": "-r",
    "shell_path_list": "-S",
    "user_list": "-u",
}
_LIST_ITEM = re.compile(r"""(?:[^,"']|"[^"]*"|'[^']*'|["'])+""")


@dataclass(frozen=True)
class Option:
    flag: str
    """Such as `-l`. Empty for a word that we cannot place."""
    value: str
    words: tuple[str, ...]
    """As written."""
    place: str = ""

    @classmethod
    def of(cls, flag: str, value: str = "") -> "Option":
        return cls(flag, value, (flag, value) if value else (flag,))

    @property
    def settings(self) -> list[tuple[str, str]]:
        """The resources of a `-l` by name, or else the value under the flag."""
        return self.items if self.flag == "-l" else [(self.flag, self.value)]

    @property
    def entries(self) -> list[str]:
        return [entry.strip() for entry in _LIST_ITEM.findall(self.value)]

    @property
    def items(self) -> list[tuple[str, str]]:
        """The value as a list such as `a=1,b=2`. Names ignore case."""
        return [(_name(item), item.partition("=")[2].strip()) for item in self.entries]

    def without(self, names: set[str]) -> "Option | None":
        if names.isdisjoint(dict(self.settings)):
            return self
        return self.without_items(names) if self.flag == "-l" else None

    def without_items(self, names: set[str]) -> "Option | None":
        if names.isdisjoint(dict(self.items)):
            return self
        value = ",".join(item for item in _LIST_ITEM.findall(self.value) if _name(item) not in names)
        return replace(self, value=value, words=(self.flag, value)) if value else None


@dataclass(frozen=True)
class Line:
    options: tuple[Option, ...]
    written: str | None = None
    """The user's own text, for as long as it holds just these options."""

    def keeping(self, options: Sequence[Option | None]) -> "Line":
        kept = tuple(option for option in options if option)
        return self if kept == self.options else Line(kept)

    def fitting(self) -> list["Line"]:
        """Itself or, if it is more than qsub can read, a line for each option."""
        fits = sum(len(each.words) for each in self.options) <= _MAX_WORDS and len(str(self)) <= MAX_LENGTH
        return [self] if fits else [Line((option,)) for option in self.options]

    def __str__(self) -> str:
        return self.written or directive_line(PREFIX, [word for each in self.options for word in each.words])


def _name(item: str) -> str:
    return item.partition("=")[0].strip().lower()


def is_false(value: str) -> bool:
    return value.lower() in ("false", "f", "n", "0")


def spelt_out(option: Option) -> list[Option | None]:
    """With an option of its own for each attribute of a `-W` that has one."""
    if option.flag != "-W":
        return [option]
    named = [(_FLAG_OF[name], value) for name, value in option.items if name in _FLAG_OF and value]
    values = [(flag, "yn"[is_false(value)] if flag == "-r" else value) for flag, value in named]
    rest = option.without_items(set(_FLAG_OF)) if named else option
    return [rest, *(Option(flag, value, (flag, value), option.place) for flag, value in values)]


def read_options(words: Sequence[str], place: str, valued: str, switches: str) -> Iterator[Option]:
    """`valued` and `switches` are the letters that take a value and those that do not."""
    rest = list(reversed(words))
    while rest:
        word = rest.pop()
        letter = word[1:2] if word.startswith("-") else ""
        # `-vm` belongs to vTorque's `vsub`. To `qsub` it would be `-v m`.
        if word == "-vm" and rest and not rest[-1].startswith("-"):
            yield Option(word, rest[-1], (word, rest.pop()), place)
        elif not letter or letter not in valued + switches:
            yield Option("", word, (word,), place)
        elif letter in switches:
            yield Option(word[:2], "", (word[:2],), place)
            if word[2:]:
                rest.append("-" + word[2:])
        elif word[2:]:
            yield Option(word[:2], word[2:], (word,), place)
        elif rest:
            yield Option(word, rest[-1], (word, rest.pop()), place)
        else:
            raise InputError(f"{place}: {word} needs a value.")
