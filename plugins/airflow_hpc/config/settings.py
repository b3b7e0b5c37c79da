"""The `[hpc]` options. They are read without importing Airflow, which takes seconds."""

import configparser
import importlib
import os
from dataclasses import dataclass, field
from pathlib import Path

from airflow_hpc.model.errors import InputError

_CHECKOUT = Path(__file__).parents[3]
_INDIRECT = ("_cmd", "_secret")


@dataclass(frozen=True)
class Settings:
    home: Path
    clusters_file: Path
    ledger_url: str = field(repr=False)
    results_url: str
    installation: str


def airflow_home() -> Path:
    return Path(os.environ.get("AIRFLOW_HOME") or "~/airflow").expanduser().absolute()


def load_settings() -> Settings:
    home, file = airflow_home(), _airflow_cfg()
    clusters_file = option("hpc", "clusters_file", file)
    return Settings(
        home=home,
        clusters_file=Path(clusters_file).expanduser() if clusters_file else _project_clusters_file(file),
        ledger_url=option("hpc", "ledger_url", file) or f"sqlite:///{home / 'hpc-ledger.db'}",
        results_url=option("hpc", "results_url", file) or str(home / "hpc-results"),
        installation=option("hpc", "installation", file) or str(home),
    )


def _airflow_cfg() -> configparser.ConfigParser:
    file = configparser.ConfigParser(interpolation=None, strict=False)
    path = Path(os.environ.get("AIRFLOW_CONFIG") or airflow_home() / "airflow.cfg").expanduser()
    try:
        file.read(path, encoding="utf-8-sig")
    except (configparser.Error, UnicodeDecodeError) as error:
        # Not the error's own words, which quote the line, and so perhaps a password.
        line = getattr(error, "lineno", None) or next((number for number, _ in getattr(error, "errors", ())), None)
        where, what = (f"{path}:{line}", "an option in a section") if line else (path, "UTF-8 text")
        raise InputError(f"{where}: this is not {what}.") from None
    return file


def option(section: str, name: str, file: configparser.ConfigParser | None = None) -> str | None:
    file = file or _airflow_cfg()
    variable = f"AIRFLOW__{section}__{name}".upper()
    # In Airflow's order: the environment before the file, and in each a value before a command or a secret.
    if value := os.environ.get(variable):
        return os.path.expandvars(value)
    if not any(variable + suffix.upper() in os.environ for suffix in _INDIRECT):
        if value := file.get(section, name, fallback="").replace("%%", "%"):
            return os.path.expandvars(value)
        if not any(file.has_option(section, name + suffix) for suffix in _INDIRECT):
            return None
    # Only Airflow knows its secrets backends.
    importlib.import_module("airflow.providers_manager").ProvidersManager().initialize_providers_configuration()
    return str(importlib.import_module("airflow.configuration").conf.get(section, name))


def project_folder(start: Path) -> Path | None:
    """The nearest folder at or above `start` that is laid out as a project."""
    start = start.absolute()
    laid_out = ("include/clusters.yaml", "include/experiments")
    return next((f for f in (start, *start.parents) if any((f / part).exists() for part in laid_out)), None)


def _project_clusters_file(file: configparser.ConfigParser) -> Path:
    dags = Path(option("core", "dags_folder", file) or airflow_home() / "dags").expanduser()
    files = [folder / "include" / "clusters.yaml" for folder in (dags.parent, _CHECKOUT)]
    return next((path for path in files if path.exists()), files[0])
