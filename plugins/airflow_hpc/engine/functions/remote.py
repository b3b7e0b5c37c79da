"""Calls a function on the cluster, where this file runs alone under Python 3.8 or later.

It also has the rules about values, which hold on both sides.
"""

from __future__ import annotations
import __future__

import ast
import importlib
import json
import linecache
import math
import os
import sys
import traceback
import types
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

FOLDER = ".hpc-call"
CALL, ARGUMENTS, RETURNED = f"{FOLDER}/call.json", f"{FOLDER}/arguments", f"{FOLDER}/returned"
MAX_BYTES = 2**26
_MAX_DEPTH = 100
_PICKLE_PROTOCOL = 4
# Airflow builds an object of the class that these name, when it reads an XCom.
_NAME_A_CLASS = ("__classname__", "__id__", "__type")


class CannotTravelError(ValueError):
    pass


def plain(value: Any, name: str, depth: int = 0) -> Any:
    """As JSON has it. What would arrive as something else is refused, except that a tuple becomes a list."""
    if depth > _MAX_DEPTH:
        raise CannotTravelError(f"{name[:80]} contains itself, or is nested over {_MAX_DEPTH} deep.")
    if isinstance(value, float) and not math.isfinite(value):
        raise CannotTravelError(f"{name} is {value}, which JSON does not have. Use None.")
    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    if isinstance(value, Mapping):
        for key in value:
            if not isinstance(key, str):
                raise CannotTravelError(f"{name} has a key of the type {type(key).__name__}, and JSON's keys are text.")
            if key in _NAME_A_CLASS:
                raise CannotTravelError(f"{name} has the key {key}, which Airflow would take for the name of a class.")
        return {key: plain(item, f"{name}[{key!r}]", depth + 1) for key, item in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, (bytes, bytearray, memoryview)):
        return [plain(item, f"{name}[{position}]", depth + 1) for position, item in enumerate(value)]
    kind = f"{type(value).__module__}.{type(value).__qualname__}".replace("builtins.", "")
    convert = "Call its .tolist()" if hasattr(value, "tolist") else "Convert it"
    raise CannotTravelError(f"{name} is a {kind}, which cannot travel as JSON. {convert}, or choose a serializer.")


def encode(value: Any, name: str, serializer: str) -> bytes:
    if serializer == "json":
        encoded = json.dumps(plain(value, name)).encode()
    else:
        try:
            encoded = importlib.import_module(serializer).dumps(value, _PICKLE_PROTOCOL)
        except Exception as error:
            raise CannotTravelError(f"{name} cannot travel with {serializer}: {error}") from None
    if len(encoded) > MAX_BYTES:
        raise CannotTravelError(f"{name} is past the limit of {MAX_BYTES // 2**20} MiB. Pass large data as a file.")
    return encoded


def decode(encoded: bytes, serializer: str) -> Any:
    return importlib.import_module(serializer).loads(encoded)


def parse(source: str, file: str) -> ast.Module:
    """Annotations become text, as they may name what only the DAG file has. A class needs its own for `ClassVar`."""
    tree = ast.parse(source, file)
    of_classes = {field for node in ast.walk(tree) if isinstance(node, ast.ClassDef) for field in node.body}
    for node in list(ast.walk(tree)):
        for key in ("returns",) if node in of_classes else ("annotation", "returns"):
            if annotation := getattr(node, key, None):
                text = ast.Constant(ast.get_source_segment(source, annotation))
                setattr(node, key, ast.copy_location(text, annotation))
    return tree


def _define(call: Mapping[str, Any]) -> Any:
    """Under the DAG file's name, so that a traceback shows its lines."""
    source, file = call["source"], call["file"]
    linecache.cache[file] = (len(source), None, [f"{line}\n" for line in source.split("\n")], file)
    # A real module, so that multiprocessing and dataclasses find the function in it.
    module = sys.modules["hpc_function"] = types.ModuleType("hpc_function")
    flags = __future__.annotations.compiler_flag * call["defers_annotations"]
    exec(compile(parse(source, file), file, "exec", flags, dont_inherit=True), vars(module))
    return getattr(module, call["name"])


def main() -> None:
    # The function may change directory, or fork. An earlier segment may have returned too.
    returned, process = Path(RETURNED).absolute(), os.getpid()
    returned.unlink(missing_ok=True)
    sys.path.insert(0, str(Path.cwd()))
    call = json.loads(Path(CALL).read_bytes())
    secrets = [secret for name in call["secrets"] if len(secret := os.environ.get(name, "")) >= call["shortest_secret"]]
    try:
        args, kwargs = decode(Path(ARGUMENTS).read_bytes(), call["serializer"])
        value = _define(call)(*args, **kwargs)
        if isinstance(value, types.CoroutineType):
            value = importlib.import_module("asyncio").run(value)
    except SystemExit as leaving:
        if leaving.code:
            raise
        value = None
    except BaseException as error:
        frames = error.__traceback__
        while frames and frames.tb_frame.f_code.co_filename == __file__:
            frames = frames.tb_next
        traceback.print_exception(type(error), error, frames)
        sys.exit(1)
    try:
        if os.getpid() == process:
            encoded = encode(value, "The return value", call["serializer"])
            if any(os.fsencode(form) in encoded for secret in secrets for form in (secret, json.dumps(secret)[1:-1])):
                raise CannotTravelError("The return value has one of the task's secrets in it, and would be stored.")
            returned.write_bytes(encoded)
    except CannotTravelError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
