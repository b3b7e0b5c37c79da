"""What each key of a YAML file means, for the schemas and the manual.

pydantic can read the docstrings of fields itself, but it would then parse our source in every task that starts.
"""

import ast
import inspect
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from pydantic import BaseModel


def descriptions(model: type[BaseModel]) -> dict[str, str]:
    """By the key as users write it. A key without one is left out."""
    bases = model.__mro__[: model.__mro__.index(BaseModel)]
    written = {name: text for base in reversed(bases) for name, text in field_docstrings(base).items()}
    return {
        field.alias or name: text
        for name, field in model.model_fields.items()
        if (text := field.description or written.get(name))
    }


@cache
def field_docstrings(model: type) -> dict[str, str]:
    [definition] = ast.parse(inspect.getsource(model)).body
    return dict(_documented(ast.iter_child_nodes(definition)))


def _documented(statements: Iterator[ast.AST]) -> Iterator[tuple[str, str]]:
    for pair in pairwise(statements):
        match pair:
            case (
                ast.AnnAssign(target=ast.Name(id=name)) | ast.Assign(targets=[ast.Name(id=name)]),
                ast.Expr(value=ast.Constant(value=str(text))),
            ):
                yield name, " ".join(text.split())
