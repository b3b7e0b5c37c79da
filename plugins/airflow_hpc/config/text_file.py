"""Reading a user's text file."""

from pathlib import Path

from airflow_hpc.model.errors import InputError


def read_text(path: Path, limit: int, errors: str = "strict") -> str:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    except ValueError as error:
        raise InputError(f"{str(path)!r} cannot name a file.") from error
    if len(content) > limit:
        raise InputError(f"{path}: the file is larger than the limit of {limit // 2**20} MiB.")
    try:
        text = content.decode("utf-8-sig", errors)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}:{line}: the file is not UTF-8. Save it as UTF-8.") from error
    # Where lines end in LF, a CR by itself is meant, as in `tr -d '^M'`.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")
