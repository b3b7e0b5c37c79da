"""The relative paths that a script's text names. It is read, not run, so this is a guess."""

import ast
import posixpath
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto

_VARIABLE = re.compile(r"\$(?:\{(\w+)(?::?[-=]([^{}]*))?[^{}]*\}|(\w+))")
_SUBMIT_FOLDER = re.compile(r"\w+_(?:SUBMIT_DIR|O_WORKDIR)")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)")
_HERE_DOCUMENT = re.compile(r"(?<!<)<<-?\s*\\?['\"]?([A-Za-z_]\w*)")
_START = "\0"
"""Stands for the folder in which the job starts."""
_BEFORE_A_COMMAND = {"if", "then", "elif", "else", "while", "until", "do", "!", "{", "time", "exec", "export"}
_TAKE_NO_FILE = {"echo", "printf", "module", "ml", "conda", "spack", "set", "exit", "trap"}
_WRITE = {"mkdir", "touch", "tee", "rm", "rmdir"}
_INTERPRETER = re.compile(r"(?:ba|z|t?c)?sh|python[\d.]*|Rscript|julia|perl")
_OUTPUT_OPTION = re.compile(r"-o|--out(?:put)?(?:[-_]?(?:dir|file))?|of")


class Use(Enum):
    NAMED = auto()
    NEEDED = auto()
    """It is run, sourced or redirected from."""
    WRITTEN = auto()
    IMPORTED = auto()


_REDIRECTIONS = {"<": Use.NEEDED, ">>": Use.NAMED, ">": Use.WRITTEN, "&>": Use.WRITTEN, ">|": Use.WRITTEN}


@dataclass(frozen=True)
class Mention:
    path: str
    """From the folder in which the job starts. A `*` stands for a variable whose value is not known."""
    use: Use
    line: int


def in_python(text: str, folder: str) -> Iterator[Mention]:
    """`folder` is the file's own, in which Python looks for modules."""
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            modules = [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
            for module in filter(None, modules):
                path = posixpath.normpath(posixpath.join(folder, module.partition(".")[0]))
                yield from (Mention(path + suffix, Use.IMPORTED, node.lineno) for suffix in (".py", ""))
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and re.search(r"\w[./]\w", node.value):
            yield Mention(posixpath.normpath(node.value), Use.NAMED, node.lineno)


class ShellReader:
    """It follows `cd` and plain assignments."""

    def __init__(self) -> None:
        self._values: dict[str, str] = {}
        self._folder: str | None = _START
        self.left_at: int | None = None
        """The line at which the script has gone to a folder outside its own, unless it came back."""

    def read(self, text: str) -> Iterator[Mention]:
        end_of_document, pending = None, ""
        for number, line in enumerate(text.split("\n"), start=1):
            if end_of_document:
                # Another program's input, in which any word may be a file.
                end_of_document = None if line.strip() == end_of_document else end_of_document
                yield from (one for word in _words(line) for one in self._mention(word, Use.NAMED, number))
                continue
            is_continued = line.endswith("\\") and not line.lstrip().startswith("#")
            pending += line.removesuffix("\\")
            if not is_continued:
                yield from self._line(pending, number)
                found = _HERE_DOCUMENT.search(pending.partition("#")[0])
                end_of_document, pending = found[1] if found else None, ""

    def _line(self, line: str, number: int) -> Iterator[Mention]:
        command: list[str] = []
        redirection, outer = "", []
        for word in [*_words(re.sub(r"\$\(pwd\)|`pwd`", "${PWD}", line)), ";"]:
            if not word.strip("();|&<>"):
                redirection = word if word.endswith(("<", ">", "<&", ">&", ">|")) else ""
                if not redirection and word:
                    yield from self._command(command, number)
                    command = []
                    outer += [(self._folder, self.left_at)] * word.count("(")
                    if ")" in word and outer:
                        self._folder, self.left_at = outer.pop()
            elif redirection:
                if use := _REDIRECTIONS.get(redirection):
                    yield from self._mention(word, use, number)
                redirection = ""
            else:
                command.append(word)
                for inner in re.findall(r"\$\(([^()]+)\)", word):
                    yield from self._line(f"({inner})", number)

    def _command(self, words: list[str], number: int) -> Iterator[Mention]:
        while words and (words[0] in _BEFORE_A_COMMAND or _ASSIGNMENT.fullmatch(words[0])):
            if assignment := _ASSIGNMENT.fullmatch(words.pop(0)):
                self._values[assignment[1]] = self._expand(assignment[2])[:1000]
                yield from self._mention(assignment[2], Use.NAMED, number) if "." in assignment[2] else ()
        if not words or words[0] in _TAKE_NO_FILE:
            return
        program, *arguments = words
        if program in ("cd", "pushd", "popd"):
            yield from self._change_folder(program, arguments, number)
            return
        if "/" in self._expand(program):
            yield from self._mention(program, Use.NEEDED, number)
        if program == "make":
            yield from self._mention("[Mm]akefile", Use.NAMED, number)
        for before, word in zip(words, arguments, strict=False):
            option, equals, value = word.partition("=")
            if program in _WRITE or _OUTPUT_OPTION.fullmatch(option if equals else before):
                use = Use.WRITTEN
            elif _is_run(word, before, program):
                use = Use.NEEDED
            else:
                use = Use.NAMED
            yield from self._mention(value if equals else word, use, number)

    def _change_folder(self, program: str, arguments: list[str], number: int) -> Iterator[Mention]:
        target = _START if program == "popd" or arguments == ["-"] else next(reversed(arguments), "~")
        yield from self._mention(target, Use.NEEDED, number)
        path = self._resolve(target)
        self._folder = None if path is None or "*" in path else f"{_START}/{path}"
        self.left_at = (self.left_at or number) if path is None else None

    def _expand(self, word: str) -> str:
        def value(found: re.Match[str]) -> str:
            name = found[1] or found[3]
            if name == "PWD" or _SUBMIT_FOLDER.fullmatch(name):
                return (self._folder or "*") if name == "PWD" else _START
            return self._values.get(name, found[2] or "*")

        return _VARIABLE.sub(value, word)

    def _resolve(self, word: str) -> str | None:
        """`None` for a path that does not lead from the job's folder, or may not."""
        path = self._expand(word)
        begins_unknown = word.startswith("$") and path.startswith("*")
        if not path or path.startswith(("/", "~", "-", "$", "`")) or begins_unknown or _START in path[1:]:
            return None
        whole = path if path.startswith(_START) else self._folder and f"{self._folder}/{path}"
        return posixpath.normpath(f"./{whole[1:]}") if whole else None

    def _mention(self, word: str, use: Use, number: int) -> Iterator[Mention]:
        if path := self._resolve(word):
            yield Mention(path, use, number)


def _is_run(word: str, before: str, program: str) -> bool:
    """Without a dot or a slash, it may be on PATH."""
    is_read = bool(_INTERPRETER.fullmatch(before)) or (before == program and program in (".", "source"))
    is_launched = word.startswith("./") and program.endswith(("run", "exec"))
    return is_launched or (is_read and bool(re.search(r"[./]", word)))


def _words(line: str) -> Iterator[str]:
    """Up to a comment, or to a quote that the line does not close."""
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    with suppress(ValueError):
        for word in lexer:
            if word.startswith("#"):
                return
            yield word
