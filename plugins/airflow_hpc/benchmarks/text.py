"""Reads logs of any size in bounded memory."""

import io
import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO

MAX_SPAN = 64 * 1024  # The longest line, or match over several lines, that is sure to be seen whole.
BLOCK_SIZE = 1024 * 1024
_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")


def _decoded(stream: BinaryIO) -> io.TextIOWrapper:
    return io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace")


def read_lines(stream: BinaryIO) -> Iterator[str]:
    with _decoded(stream) as text:
        while line := text.readline(MAX_SPAN):
            yield _COLOUR.sub("", line)


def last_matches(stream: BinaryIO, patterns: Iterable[str]) -> dict[str, str]:
    """For each pattern that appears: its last match's group, or the whole match if it has not just one."""
    expressions = [re.compile(pattern, re.MULTILINE) for pattern in patterns]
    found = {}
    seen = ""
    with _decoded(stream) as text:
        while block := text.read(BLOCK_SIZE) + text.readline(MAX_SPAN):
            window = seen + _COLOUR.sub("", block)
            for expression in expressions:
                # Starting after the first character keeps `^` from matching where the overlap was cut.
                for match in expression.finditer(window, 1 if seen else 0):
                    if match.end() >= len(seen):
                        found[expression.pattern] = match[1 if expression.groups == 1 else 0] or ""
            seen = window[-MAX_SPAN:]
    return found
