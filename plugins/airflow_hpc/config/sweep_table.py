"""The rows of a sweep, from a CSV file as a spreadsheet saves it."""

import csv
import io
import re
from pathlib import Path

from airflow_hpc.config.text_file import read_text
from airflow_hpc.model.base import Scalar, WrittenFloat
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.experiment import MAX_JOBS
from airflow_hpc.model.params import param_name, parse_number, single_value

MAX_BYTES = 16 * 2**20
MAX_COLUMNS = 200
_LOCAL_NUMBER = re.compile(
    r"[-+]?(?:\d+,\d+(?:[eE][-+]?\d+)?|\d{1,3}(?:,\d\d)*(?:[,.' \u00a0\u202f\u2019]\d{3})+(?:[.,]\d+)?)"
)
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|[A-Z/0]+[!?])|Err:\d+")
_THOUSANDS_OR_DECIMAL = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")

_Row = tuple[int, list[str]]


def read_sweep_table(path: Path, may_be_empty: bool = False) -> list[dict[str, Scalar]]:
    text = read_text(path, MAX_BYTES)
    # A name holds no separator, so the first one in the header is the file's.
    header = text.lstrip().partition("\n")[0]
    delimiter = next((character for character in header if character in ",;\t"), ",")
    rows = _rows(path, text, delimiter)
    if may_be_empty and not rows:
        return []
    if not may_be_empty and all(cells == rows[0][1] for _, cells in rows):
        raise InputError(f"{path}:1: expected a row of names, then one row for each point.")
    (header_line, names), body = rows[0], _without_more_headers(path, rows)
    for line, cells in body:
        if any(cells[len(names) :]):
            raise InputError(
                f"{path}:{line}: this row has more values than line {header_line} has names. "
                "The first row must name every column, and a value with a comma needs quotes."
            )
    columns = {}
    for position, name in enumerate(names):
        cells_below = [(line, cells[position] if position < len(cells) else "") for line, cells in body]
        if name or any(cell for _, cell in cells_below):
            if name in columns:
                raise InputError(f"{path}:{header_line}: the column '{name}' is given twice.")
            try:
                param_name(name)
            except ValueError as error:
                raise InputError(f"{path}:{header_line}: column {position + 1}: {error}") from error
            columns[name] = _typed(path, name, cells_below, delimiter)
    return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]


def _rows(path: Path, text: str, delimiter: str) -> list[_Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    rows: list[_Row] = []
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            if len(cells) > MAX_COLUMNS:
                raise InputError(f"{path}:{reader.line_num}: more than the limit of {MAX_COLUMNS} columns.")
            if cells and cells != ["sep="]:
                rows.append((reader.line_num, cells))
            if len(rows) > MAX_JOBS + 1:
                raise InputError(f"{path}:{reader.line_num}: more than the limit of {MAX_JOBS:,} rows.")
    except csv.Error as error:
        raise InputError(f"{path}:{reader.line_num}: not valid CSV: {error}.") from error
    return rows


def _without_more_headers(path: Path, rows: list[_Row]) -> list[_Row]:
    """As in files that were joined. In a single column of words, such a row may as well be a value."""
    names = rows[0][1]
    body = [(line, cells) for line, cells in rows if cells != names]
    if len(names) == 1 and any(parse_number(cells[0]) is None for _, cells in body):
        for line in (line for line, cells in rows[1:] if cells == names):
            raise InputError(f"{path}:{line}: this row is the column's name. Remove it, or rename the column.")
    return body


def _typed(path: Path, name: str, cells: list[tuple[int, str]], delimiter: str) -> list[Scalar]:
    """A column is of numbers, or of true and false, only if every cell is."""
    for line, cell in cells:
        if not cell:
            raise InputError(f"{path}:{line}: there is no value for {name}.")
        if _SPREADSHEET_ERROR.fullmatch(cell):
            raise InputError(f"{path}:{line}: {name} is '{cell}', which is a spreadsheet's error.")
        try:
            single_value(cell)
        except ValueError as error:
            raise InputError(f"{path}:{line}: {name}: {error}") from error
    texts = [cell for _, cell in cells]
    if all(text.lower() in ("true", "false") for text in texts):
        return [text.lower() == "true" for text in texts]
    numbers = [_number(text) for text in texts]
    if not all(number is not None or _LOCAL_NUMBER.fullmatch(t) for t, number in zip(texts, numbers, strict=True)):
        return list(texts)
    for (line, cell), number in zip(cells, numbers, strict=True):
        # Where spreadsheets separate with semicolons, a point often groups thousands.
        if number is None or (delimiter == ";" and _THOUSANDS_OR_DECIMAL.fullmatch(cell)):
            raise InputError(
                f"{path}:{line}: {name} is '{cell}', which could be read in several ways. Write numbers with a decimal "
                "point and no grouping, and separate columns with commas. Give lists in the experiment file, in quotes."
            )
    return [number for number in numbers if number is not None]


def _number(text: str) -> int | float | None:
    number = None if re.match(r"[-+]?0\d", text) else parse_number(text)
    return WrittenFloat.of(text) if isinstance(number, float) else number
