"""`airflow-hpc init`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from airflow_hpc.model.errors import InputError

# Its DAG files are links to the repository's own. A wheel holds their content.
_TEMPLATE = Path(__file__).with_name("template")


def init(folder: Annotated[Path, typer.Argument(metavar="DIR", help="It is made if it is missing.")]) -> None:
    """Lay out a project with one small experiment. No file is overwritten."""
    from airflow_hpc.config.schemas import schema_files

    sources = (path for path in sorted(_TEMPLATE.rglob("*")) if path.is_file() and "__pycache__" not in path.parts)
    files = {path.relative_to(_TEMPLATE): path.read_bytes() for path in sources}
    files |= {Path("schemas", name): text.encode() for name, text in schema_files().items()}
    for name, content in files.items():
        print("created" if _create(folder / name, content) else "kept   ", folder / name)
    print(f"\nTry it: airflow-hpc run {shlex.quote(str(folder / 'include' / 'experiments' / 'hello'))}")


def _create(path: Path, content: bytes) -> bool:
    """False if something has that name already."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
    except OSError as error:
        if isinstance(error, FileExistsError) and error.filename == str(path):
            return False
        raise InputError(f"Cannot create {path}: {error.filename or path}: {error.strerror}.") from None
    return True
