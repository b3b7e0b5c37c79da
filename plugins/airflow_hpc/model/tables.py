"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable
from itertools import chain

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?")


def _cell(value: object) -> str:
    text = "" if value is None else str(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def csv_text(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    """None is an empty cell. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = io.StringIO()
    # With its default CRLF, the writer quotes a cell that holds either character.
    writer = csv.writer(text)
    lines = []
    for row in chain([header], rows):
        writer.writerow(map(_cell, row))
        lines.append(text.getvalue().removesuffix("\r\n") + "\n")
        text.seek(0)
        text.truncate()
    return "".join(lines)
