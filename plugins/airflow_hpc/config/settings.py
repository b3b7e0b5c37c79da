"""The `[hpc]` options. They are read without importing Airflow, which takes seconds."""

import configparser
import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from airflow_hpc.model.errors import InputError

_CHECKOUT = Path(__file__).parents[3]
_INDIRECT = ("_cmd", "_secret")
_LOCAL_BUNDLE = "airflow.dag_processing.bundles.local.LocalDagBundle"


@dataclass(frozen=True)
class Settings:
    home: Path
    clusters_file: Path
    ledger_url: str = field(repr=False)
    results_url: str
    installation: str
    clusters_in_bundle: bool = False
    """`clusters_file` is then this machine's copy of the one in a DAG bundle."""


def airflow_home() -> Path:
    return Path(os.environ.get("AIRFLOW_HOME") or "~/airflow").expanduser().absolute()


def load_settings() -> Settings:
    home, file = airflow_home(), _airflow_cfg()
    clusters_file, in_bundle = _clusters_file(home, file)
    return Settings(
        home=home,
        clusters_file=clusters_file,
        ledger_url=option("hpc", "ledger_url", file) or f"sqlite:///{home / 'hpc-ledger.db'}",
        results_url=option("hpc", "results_url", file) or str(home / "hpc-results"),
        installation=option("hpc", "installation", file) or str(home),
        clusters_in_bundle=in_bundle,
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
    from airflow.sdk import conf

    return str(conf.get(section, name))


def project_folder(start: Path) -> Path | None:
    """The nearest folder at or above `start` that is laid out as a project."""
    start = start.absolute()
    laid_out = ("include/clusters.yaml", "include/experiments")
    return next((f for f in (start, *start.parents) if any((f / part).exists() for part in laid_out)), None)


def bundle_copy(home: Path) -> Path:
    return home / "hpc-bundle" / "clusters.yaml"


def _bundles(file: configparser.ConfigParser | None = None) -> list[dict[str, Any]]:
    """Those other than the DAGs folder."""
    try:
        bundles = json.loads(option("dag_processor", "dag_bundle_config_list", file) or "[]")
        return [bundle for bundle in bundles if bundle["classpath"] != _LOCAL_BUNDLE or bundle["kwargs"].get("path")]
    except (ValueError, TypeError, KeyError, AttributeError):
        raise InputError("[dag_processor] dag_bundle_config_list is not a JSON list of DAG bundles.") from None


def local_bundles() -> list[Path]:
    return [Path(bundle["kwargs"]["path"]) for bundle in _bundles() if bundle["classpath"] == _LOCAL_BUNDLE]


def _clusters_file(home: Path, file: configparser.ConfigParser) -> tuple[Path, bool]:
    """And whether it comes from a DAG bundle."""
    if named := option("hpc", "clusters_file", file):
        return Path(named).expanduser(), False
    dags = Path(option("core", "dags_folder", file) or home / "dags").expanduser()
    beside_dags, in_checkout = (folder / "include" / "clusters.yaml" for folder in (dags.parent, _CHECKOUT))
    in_bundle = not beside_dags.exists() and bool(_bundles(file))
    files = [bundle_copy(home) if in_bundle else beside_dags, in_checkout]
    return next((path for path in files if path.exists()), files[0]), in_bundle
