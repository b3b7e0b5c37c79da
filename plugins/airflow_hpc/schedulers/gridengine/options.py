"""Reading and writing the options of `qsub`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from airflow_hpc.schedulers import InputError

PREFIX = "#$"
MAX_LENGTH = 10_000
_SWITCHES = frozenset({"-clear", "-cwd", "-h", "-hard", "-help", "-notify", "-soft", "-terse", "-V", "-verify"})
_YES_OR_NO = frozenset({"-b", "-j", "-now", "-pty", "-R", "-r", "-shell", "-sync"})
_VALUED = _YES_OR_NO | {
    *("-@", "-A", "-a", "-ac", "-ar", "-binding", "-C", "-c", "-ckpt", "-dc", "-dl", "-e", "-hold_jid", "-hold_jid_ad"),
    *("-i", "-js", "-jsv", "-l", "-M", "-m", "-masterq", "-N", "-o", "-P", "-p", "-q", "-S", "-sc", "-t", "-tc", "-v"),
    *("-w", "-wd"),
}
# Quotes hold a word together, and are then dropped wherever they stand. There is no escape.
_WORD = re.compile(r"""(?:"[^"]*"?|'[^']*'?|[^\s"'])+""")


@dataclass(frozen=True)
class Option:
    flag: str
    values: tuple[str, ...] = ()
    """A `-l` has one resource. Yes and no are `y` and `n`."""
    is_soft: bool = False
    place: str = ""

    @property
    def value(self) -> str:
        return self.values[0] if self.values else ""

    @property
    def resource(self) -> str | None:
        """Of a hard `-l`."""
        return self.value.partition("=")[0] if self.flag == "-l" and not self.is_soft else None

    @property
    def amount(self) -> str:
        return self.value.partition("=")[2]

    def __str__(self) -> str:
        for word in self.values:
            if not word.isprintable() or re.search("[#\"']|^$", word):
                raise InputError(f"{self.place}: {word!r} cannot be written in a {PREFIX} directive.")
        words = [f'"{word}"' if " " in word else word for word in self.values]
        return " ".join([PREFIX, *["-soft"] * self.is_soft, self.flag, *words, *["-hard"] * self.is_soft])


def read_script(script: str, source: str) -> list[Option]:
    """qsub reads every line that starts with the prefix, however far down, and up to its first `#`."""
    options: list[Option] = []
    for number, line in enumerate(script.split("\n"), start=1):
        if line.startswith(PREFIX):
            place = f"{source}:{number}"
            if len(line) > MAX_LENGTH:
                raise InputError(f"{place}: this directive is longer than the limit of {MAX_LENGTH:,} characters.")
            words = _WORD.findall(line.removeprefix(PREFIX).partition("#")[0])
            options += read_words([re.sub("[\"']", "", word) for word in words], place)
    return options


def read_words(words: Sequence[str], place: str) -> Iterator[Option]:
    """Of one line, which is as far as `-soft` reaches."""
    position, is_soft = 0, False
    while position < len(words):
        flag, rest = words[position], words[position + 1 : position + 4]
        if not re.fullmatch(r"-[A-Za-z@]\w*", flag, re.ASCII):
            raise InputError(f"{place}: '{flag}' is not an option of qsub, which reads each line that starts {PREFIX}.")
        count = _count_values(flag, rest)
        if count > len(rest):
            raise InputError(f"{place}: {flag} takes {count} value(s).")
        values, position = tuple(rest[:count]), position + 1 + count
        if flag in ("-soft", "-hard"):
            is_soft = flag == "-soft"
        elif flag == "-l":
            yield from (Option(flag, (one,), is_soft, place) for one in re.findall(r"[^,\s]+", values[0]))
        elif flag in _YES_OR_NO:
            if values[0].lower() not in ("y", "yes", "n", "no"):
                raise InputError(f"{place}: {flag} takes y or n, not '{values[0]}'.")
            yield Option(flag, (values[0][0].lower(),), place=place)
        else:
            yield Option(flag, values, is_soft and flag in ("-q", "-masterq"), place)


def _count_values(flag: str, rest: Sequence[str]) -> int:
    if flag == "-pe" or (flag == "-binding" and rest and rest[0] in ("env", "pe", "set")):
        return 2
    if flag in _VALUED or flag in _SWITCHES:
        return int(flag in _VALUED)
    # One that another Grid Engine has, such as -jc.
    return next((count for count, word in enumerate(rest) if word.startswith("-")), len(rest))
