"""Loading `clusters.yaml`."""

from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path

from pydantic import TypeAdapter

from airflow_hpc.config.settings import Settings
from airflow_hpc.config.yaml_file import YamlFile
from airflow_hpc.model.cluster import Cluster, Name
from airflow_hpc.model.errors import InputError, did_you_mean
from airflow_hpc.model.resources import with_sane_memory
from airflow_hpc.schedulers.registry import BrokenDialectError, dialect_named


@cache
def clusters_adapter() -> TypeAdapter[dict[str, Cluster]]:
    return TypeAdapter(dict[Name, Cluster])


def load_clusters(settings: Settings) -> Mapping[str, Cluster]:
    """Cheap to call often: the file is read again only when it has changed."""
    path = settings.clusters_file
    stat = path.stat() if path.exists() else None
    return _load(path, stat and (stat.st_mtime_ns, stat.st_size), settings.home)


@lru_cache(maxsize=4)
def _load(path: Path, version: tuple[int, int] | None, home: Path) -> Mapping[str, Cluster]:
    built_in = {"local": Cluster.model_validate(_on_this_machine(home))}
    return built_in | read_clusters(path, home) if version else built_in


def _on_this_machine(home: Path) -> dict[str, str]:
    return {"scheduler": "local", "work_root": str(home / "hpc-work")}


def read_clusters(path: Path, home: Path) -> dict[str, Cluster]:
    file = YamlFile(path)
    file.data = file.data or {}
    for name, entry in file.data.items() if isinstance(file.data, dict) else ():
        is_local = isinstance(entry, dict) and str(entry.get("scheduler", name)).lower() == "local"
        if is_local and not entry.get("ssh_conn_id") and not entry.get("ssh_host"):
            file.data[name] = _on_this_machine(home) | entry
    clusters = file.validate(clusters_adapter().validate_python)
    for name, cluster in clusters.items():
        try:
            with_sane_memory(cluster.defaults)
        except ValueError as error:
            raise file.error((name, "defaults", "memory"), str(error)) from None
        if cluster.scheduler != "saga":
            _check_dialect(file, name, cluster)
    return clusters


def _check_dialect(file: YamlFile, name: str, cluster: Cluster) -> None:
    key: tuple[str, ...] = ("scheduler",)
    try:
        dialect_named(cluster.scheduler)
        for option, value in cluster.scheduler_options.items():
            key = ("scheduler_options", option)
            dialect_named(cluster.scheduler, {option: value})
    except BrokenDialectError:
        pass  # The file is right. Whoever uses this cluster gets the error, and the others go on.
    except InputError as error:
        raise file.error((name, *key), str(error)) from None


def find_cluster(settings: Settings, name: str) -> Cluster:
    clusters = load_clusters(settings)
    if name not in clusters:
        hint = did_you_mean(name, clusters) or f" The clusters are: {', '.join(clusters)}."
        raise InputError(f"There is no cluster {name!r} in {settings.clusters_file}.{hint}")
    return clusters[name]
