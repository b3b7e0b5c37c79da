"""How a shell would read a given spot of a script, so that a variable can be put there."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache

SPOT = "\0"


class Quoting(Enum):
    WORD = auto()
    """Outside quotes, or in double quotes."""
    SINGLE = auto()
    DOLLAR_SINGLE = auto()
    HEREDOC = auto()
    QUOTED_HEREDOC = auto()
    ARITHMETIC = auto()
    ESCAPED = auto()
    """Right after a backslash or a dollar sign."""


_EXPANSIONS = r"[\\$]?\0|\\.|\$\(\(|\$\(|\$\[|`"
_HEREDOC = r"""<<(?P<tabs>-?)[ \t]*(?P<word>(?:'[^'\n]*'|"[^"\n]*"|[^\s;&|<>()\0])+)"""
_COMMANDS = rf"""{_EXPANSIONS}|\$'|["'()\n]|<<<|{_HEREDOC}|(?<![^\s;&|(])#[^\n]*"""
_IN_COMMANDS = (Quoting.WORD, re.compile(rf"\(\(|{_COMMANDS}", re.DOTALL))
_IN_ARITHMETIC = (Quoting.ARITHMETIC, re.compile(rf"{_EXPANSIONS}|[][()]", re.DOTALL))
# By what opened it: how a spot is quoted there, and which characters matter.
_INSIDE = {
    **dict.fromkeys(["", "(", "$(", "`"], _IN_COMMANDS),
    **dict.fromkeys(["((", "$["], _IN_ARITHMETIC),
    '"': (Quoting.WORD, re.compile(rf'{_EXPANSIONS}|"', re.DOTALL)),
    "'": (Quoting.SINGLE, re.compile(r"[\0']")),
    "$'": (Quoting.DOLLAR_SINGLE, re.compile(r"\\?\0|\\.|'", re.DOTALL)),
    "<<": (Quoting.HEREDOC, re.compile(_EXPANSIONS, re.DOTALL)),
}
_CLOSERS = {"(": ")", "$(": ")", "((": ")", "$[": "]", "$'": "'", **{quote: quote for quote in "`\"'"}}


@lru_cache(maxsize=64)
def quotings(script: str) -> tuple[Quoting, ...]:
    """One for each `SPOT`. A mistake here would misquote a variable, and could not put its value in the script."""
    return tuple(_scan(script, ""))


def _scan(text: str, outermost: str) -> Iterator[Quoting]:
    opened, position = [outermost], 0
    heredocs: list[re.Match[str]] = []
    while found := _INSIDE[opened[-1]][1].search(text, position):
        quoting, token, position = _INSIDE[opened[-1]][0], found[0], found.end()
        if token.startswith("#"):
            yield from [Quoting.WORD] * token.count(SPOT)
        elif token.endswith(SPOT):
            yield quoting if token == SPOT else Quoting.ESCAPED
        elif token == _CLOSERS.get(opened[-1]):
            opened.pop()
        elif token in ("((", "$(("):
            opened += ["((", "(("]
        elif quoting is Quoting.ARITHMETIC and token in ("(", "["):
            opened.append("((" if token == "(" else "$[")
        elif token in _CLOSERS:
            opened.append(token)
        elif found.groupdict().get("word"):
            heredocs.append(found)
        elif token == "\n":
            while heredocs:
                body, is_quoted, position = _heredoc(heredocs.pop(0), text, position)
                yield from [Quoting.QUOTED_HEREDOC] * body.count(SPOT) if is_quoted else _scan(body, "<<")


def _heredoc(opening: re.Match[str], text: str, start: int) -> tuple[str, bool, int]:
    """Its body, whether its word is quoted, and where the script goes on."""
    word = re.sub(r"""["'\\]""", "", opening["word"])
    indent = r"\t*" if opening["tabs"] else ""
    end = re.compile(rf"^{indent}{re.escape(word)}$\n?|\Z", re.MULTILINE).search(text, start)
    assert end
    return text[start : end.start()], word != opening["word"], end.end()
