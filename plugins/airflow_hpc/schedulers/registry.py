"""Finding a scheduler's dialect by its name."""

from collections.abc import Mapping
from functools import cache
from importlib.metadata import entry_points
from pkgutil import resolve_name

from airflow_hpc.model.errors import InputError, did_you_mean
from airflow_hpc.schedulers.dialect import Dialect

GROUP = "airflow_hpc.schedulers"
_BUILT_IN = {
    "pbspro": "airflow_hpc.schedulers.pbs.pbspro:PbsPro",
    "torque": "airflow_hpc.schedulers.pbs.torque:Torque",
    "slurm": "airflow_hpc.schedulers.slurm.dialect:Slurm",
    "local": "airflow_hpc.schedulers.local:Local",
}
# A checkout that is not installed has no entry points.
_OWN_ENTRY_POINTS = {"gridengine": "airflow_hpc.schedulers.gridengine.dialect:GridEngine"}


class BrokenDialectError(InputError):
    """A package has named it, and it cannot be used."""


@cache
def _classes() -> dict[str, str]:
    added = _OWN_ENTRY_POINTS | {point.name.lower(): point.value for point in entry_points(group=GROUP)}
    return _BUILT_IN | {name: added[name] for name in sorted(added.keys() - {*_BUILT_IN, "saga"})}


def dialect_names() -> list[str]:
    return list(_classes())


def usable_dialects() -> dict[str, Dialect]:
    """Another package that is broken stops only the clusters that name it."""
    found = {}
    for name in dialect_names():
        try:
            found[name] = dialect_named(name)
        except InputError:
            continue
    return found


def dialect_named(name: str, options: Mapping[str, str] | None = None) -> Dialect:
    """The dialect that `scheduler: name` stands for, with these `scheduler_options`. Raises `InputError`."""
    if not (path := _BUILT_IN.get(name) or _classes().get(name)):
        names = [*dialect_names(), "saga"]
        hint = did_you_mean(name, names) or f" Those installed are: {', '.join(names)}."
        raise InputError(f"There is no scheduler {name!r}.{hint}")
    try:
        dialect = resolve_name(path)()
    except Exception as error:  # Another package's code may raise anything.
        raise BrokenDialectError(f"The scheduler {name!r} cannot be loaded from {path}: {error!r}.") from error
    if not isinstance(dialect, Dialect):
        raise BrokenDialectError(f"The scheduler {name!r} is {path}, which is no {GROUP}.Dialect.")
    for option, value in (options or {}).items():
        if option not in dialect.options:
            hint = did_you_mean(option, dialect.options) or f" It has: {', '.join(dialect.options) or 'none'}."
            raise InputError(f"{name} has no option {option!r}.{hint}")
        dialect.check_option(option, value)
    dialect.options = {**dialect.options, **(options or {})}
    return dialect
