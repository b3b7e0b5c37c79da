"""Finding the `#PBS` or `#SBATCH` lines of a user's script."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from airflow_hpc.model.errors import InputError

MAX_LENGTH = 10_000
_PBS = "#PBS"
_PBS_AND_OPTION = re.compile(rf"\s*{_PBS}-[A-Za-z]")
_FOR_A_SCHEDULER = re.compile(r"\s*#(?:PBS|SBATCH|SLURM|DW|BB\w*)\b")


@dataclass(frozen=True)
class Directive:
    place: str
    """`file:line`, for messages."""
    line: str
    words: list[str]
    """What follows the prefix, split as a shell would."""


def is_for_a_scheduler(line: str, *prefixes: str) -> bool:
    """Whether Slurm, PBS or a scheduler with one of these prefixes may read the line, of which the start is enough."""
    return bool(_FOR_A_SCHEDULER.match(line)) or line.startswith(prefixes)


def header_lines(script: str) -> list[str]:
    """Those before the first command."""
    return list(takewhile(lambda line: not _is_command(line, ""), script.split("\n")))


def join_continued(script: str) -> str:
    """qsub joins a directive that ends in a backslash with the next line, in the script that runs too.

    Blank lines take the place of those joined, so that line numbers hold.
    """
    if _PBS not in script:
        return script
    lines, start = script.split("\n"), 0
    while start < len(lines) and not _is_command(lines[start], _PBS):
        end = start
        while _is_directive(lines[start], _PBS) and lines[end].rstrip().endswith("\\") and end + 1 < len(lines):
            end += 1
        joined = "".join(line.rstrip()[:-1] for line in lines[start:end]) + lines[end]
        lines[start : end + 1] = [joined, *[""] * (end - start)]
        start = end + 1
    return "\n".join(lines)


def read_directives(script: str, source: str, prefix: str) -> tuple[list[Directive], list[str]]:
    """The directives before the first command, and a warning for each that comes too late."""
    directives, warnings, in_header = [], [], True
    for number, raw in enumerate(join_continued(script).split("\n"), start=1):
        line, place = raw.strip(), f"{source}:{number}"
        if not _is_directive(line, prefix):
            in_header = in_header and not _is_command(raw, prefix)
        elif not in_header:
            warnings.append(f"{place}: '{line}' comes after the first command, so it has no effect.")
        elif words := _split(line.removeprefix(prefix), place, prefix):
            directives.append(Directive(place, line, words))
    return directives, warnings


def _is_directive(line: str, prefix: str) -> bool:
    # qsub needs no space after the prefix.
    return line.split(maxsplit=1)[:1] == [prefix] or (prefix == _PBS and bool(_PBS_AND_OPTION.match(line)))


def _is_command(line: str, prefix: str) -> bool:
    # qsub reads on past a line that starts with a colon.
    return line.lstrip()[:1] not in ("", "#") and not (prefix == _PBS and line.startswith(":"))


def _split(text: str, place: str, prefix: str) -> list[str]:
    if len(text) > MAX_LENGTH:
        raise InputError(f"{place}: this directive is longer than the limit of {MAX_LENGTH:,} characters.")
    if prefix != _PBS:  # To sbatch, a backslash is an escape inside any quotes too.
        text = re.sub(r"\\(.)", lambda pair: pair[0] if pair[1] in "\\\"'# \t" else pair[1], text)
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    lexer.escapedquotes = "" if prefix == _PBS else "\"'"
    words: list[str] = []
    try:
        # A `#` starts a comment only at the start of a word, and the comment may hold a lone quote.
        while not text[lexer.instream.tell() :].lstrip().startswith("#"):  # type: ignore[attr-defined]
            if (word := lexer.get_token()) is None:
                break
            words.append(word)
    except ValueError as error:
        is_continued = prefix != _PBS and text.endswith("\\")
        problem = f"it cannot go on in the next line. Start each with {prefix}" if is_continued else str(error).lower()
        raise InputError(f"{place}: cannot read this directive: {problem}.") from error
    return words


def directive_line(prefix: str, words: Sequence[str], place: str = "") -> str:
    """Both PBS and Slurm read double quotes, and neither expands anything inside them."""
    for word in words:
        if not word.isprintable() or ('"' in word and "'" in word):
            problem = f"{word!r} cannot be written in a {prefix} directive."
            raise InputError(f"{place}: {problem}" if place else problem)
    return " ".join([prefix, *(_quoted(word) for word in words)])


def _quoted(word: str) -> str:
    if word and not any(character in word for character in " \"'#\\"):
        return word
    return f"'{word}'" if '"' in word else f'"{word}"'
