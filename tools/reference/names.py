"""The public Python names. Signatures are shown as the source spells them, which no version of Python changes."""

import ast
import inspect
from collections.abc import Iterator
from importlib import import_module
from itertools import pairwise
from types import ModuleType

from airflow.sdk import BaseOperator

from airflow_hpc.config.descriptions import field_docstrings
from airflow_hpc.decorators.hpc import hpc_task
from tools.reference.markdown import described

PUBLIC_MODULES = ("airflow_hpc", "airflow_hpc.schedulers")


def page() -> Iterator[str]:
    yield "# Python API"
    yield (
        "Only the names on this page are public. [Writing your own DAGs](../guides/dags.md) and "
        "[Running Python functions](../guides/functions.md) have examples."
    )
    yield "## The decorator"
    yield from _section("@task.hpc", hpc_task)
    for module in map(import_module, PUBLIC_MODULES):
        yield f"## {module.__name__}"
        for name in module.__all__:
            thing = getattr(module, name)
            yield from _section(name, thing) if callable(thing) else _constant(name, module)


def _constant(name: str, module: ModuleType) -> Iterator[str]:
    """Its docstring follows it, in the module that defines it."""
    for statement, following in pairwise([*ast.parse(inspect.getsource(module)).body, None]):
        match statement:
            case ast.ImportFrom(names=aliases) if name in [alias.name for alias in aliases]:
                yield from _constant(name, import_module(statement.module))
            case ast.AnnAssign(target=ast.Name(id=found)) | ast.Assign(targets=[ast.Name(id=found)]) if found == name:
                yield f"### {name}"
                yield f"```py\n{ast.unparse(statement)}\n```"
                yield described(f"The name {name}", ast.get_docstring(ast.Module([following], [])))


def _section(name: str, thing: type) -> Iterator[str]:
    [definition] = ast.parse(inspect.getsource(thing)).body
    yield f"### {name}"
    if isinstance(definition, ast.FunctionDef | ast.AsyncFunctionDef):
        yield f"```py\n{_signature(name, definition)}\n```"
    elif made_by := next((one for one in _statements(thing) if getattr(one, "name", "") == "__init__"), None):
        made_by.returns = None
        yield f"```py\n{_signature(name, made_by)}\n```"
    yield described(f"The name {name}", ast.get_docstring(definition))
    # An operator's methods are for Airflow to call.
    if isinstance(thing, type) and not issubclass(thing, BaseOperator) and (members := list(_members(thing))):
        yield "Its members are:"
        yield "\n".join(members)


def _statements(kind: type) -> Iterator[ast.stmt]:
    for base in kind.__mro__:
        if base.__module__.startswith("airflow_hpc."):
            yield from ast.parse(inspect.getsource(base)).body[0].body


def _members(kind: type) -> Iterator[str]:
    seen = set()
    for statement in _statements(kind):
        match statement:
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
                is_property = isinstance(inspect.getattr_static(kind, name), property)
                code, text = name if is_property else _signature(name, statement, None), ast.get_docstring(statement)
            case ast.AnnAssign(target=ast.Name(id=name)) | ast.Assign(targets=[ast.Name(id=name)]):
                code, text = ast.unparse(statement), field_docstrings(kind).get(name)
            case _:
                continue
        if not name.startswith("_") and name not in seen:
            seen.add(name)
            yield f"- `{code}`" + (f"<br>{' '.join(text.split())}" if text else "")


def _signature(name: str, function: ast.FunctionDef | ast.AsyncFunctionDef, width: int | None = 80) -> str:
    function.args.args = [argument for argument in function.args.args if argument.arg not in ("self", "cls")]
    arguments = ast.unparse(function.args)
    returns = f" -> {ast.unparse(function.returns)}" if function.returns else ""
    if width and len(name + arguments + returns) > width:
        arguments = "".join(f"\n    {argument}," for argument in _split(arguments)) + "\n"
    return f"{name}({arguments}){returns}"


def _split(arguments: str) -> list[str]:
    """At the commas outside brackets."""
    parts = []
    for piece in arguments.split(", "):
        if parts and sum(map(parts[-1].count, "[({")) > sum(map(parts[-1].count, "])}")):
            parts[-1] += f", {piece}"
        else:
            parts.append(piece)
    return parts
