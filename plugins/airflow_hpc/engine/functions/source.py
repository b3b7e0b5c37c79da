"""A function's own text, which is all of the DAG file that goes to the cluster."""

import __future__

import ast
import builtins
import inspect
import symtable
from collections.abc import Iterator
from types import CodeType, FunctionType

from airflow_hpc.engine.functions.remote import parse
from airflow_hpc.model.errors import InputError


def source_of(function: object) -> str:
    """It defines the function alone, without its decorators, at the lines and columns that it has in its file."""
    if not isinstance(function, FunctionType) or function.__code__.co_name == "<lambda>":
        raise InputError("@task.hpc needs a function that is written with def.")
    name = function.__code__.co_name
    if hasattr(function, "__wrapped__"):
        raise InputError(f"{function.__name__} has another decorator below @task.hpc. Apply that inside the function.")
    try:
        lines, first = inspect.getsourcelines(function)
    except OSError:
        raise InputError(f"The text of {name} cannot be found. Write it in a file.") from None
    # An indented one is never on the first line, so there is room to open a block for it.
    head = ["if 1:\n", *["\n"] * (first - 2)] if lines[0][0] in " \t" else ["\n"] * (first - 1)
    tree = ast.parse("".join([*head, *lines]))
    node = next(node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef))
    decorators = node.lineno - first
    source = "".join([*head, *["\n"] * decorators, *lines[decorators:]])
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise InputError(f"{name} yields, and a generator cannot travel. Return a list.")
    if names := _outside_names(function, source) or _shadowed_defaults(function, node):
        raise InputError(
            f"{function.__code__.co_filename}:{node.lineno}: {name} uses {', '.join(names)} from outside itself, and "
            "only its own text goes to the cluster. Import or define that inside it, or pass it as an argument."
        )
    return source


def defers_annotations(code: CodeType) -> bool:
    return bool(code.co_flags & __future__.annotations.compiler_flag)


def _shadowed_defaults(function: FunctionType, node: ast.FunctionDef | ast.AsyncFunctionDef) -> list[str]:
    """As in `format=format`, where a variable of the enclosing function has a builtin's name."""
    written = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
    values = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    named = ((one.id, value) for one, value in zip(written, values, strict=False) if isinstance(one, ast.Name))
    return [name for name, value in named if getattr(builtins, name, None) is not value]


def _outside_names(function: FunctionType, source: str) -> list[str]:
    if closed_over := [name for name in function.__code__.co_freevars if name != function.__code__.co_name]:
        return closed_over
    head = "from __future__ import annotations\n" * defers_annotations(function.__code__)
    top = symtable.symtable(head + ast.unparse(parse(source, "function")), "function", "exec")
    symbols = [symbol for table in _tables(top) for symbol in table.get_symbols() if symbol.is_global()]
    # Python takes a function that is named `top` for the module, and its parameters for globals.
    symbols = [symbol for symbol in symbols if not symbol.is_parameter()]
    given = {symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported()}
    names = {symbol.get_name() for symbol in symbols if symbol.is_referenced()} - {function.__code__.co_name}
    # The DAG file may have its own meaning for a builtin's name, such as `pow` or `open`.
    of_the_file = {name for name in function.__globals__ if not name.startswith("__")}
    return sorted(name for name in names if name in of_the_file or not (name in given or hasattr(builtins, name)))


def _tables(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    yield table
    for child in table.get_children():
        yield from _tables(child)
