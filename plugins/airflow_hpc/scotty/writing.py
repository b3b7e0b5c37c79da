"""Adding converted experiments and clusters to a project, which keeps all that it has."""

import io
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from ruamel.yaml import YAML

from airflow_hpc.config.clusters import read_clusters
from airflow_hpc.config.experiments import FILE_NAMES, load_all, load_experiment
from airflow_hpc.engine.planning.plan import check_plans
from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.errors import InputError
from airflow_hpc.scotty.convert import Conversion, Converted


def write_project(project: Path, conversion: Conversion) -> tuple[list[str], list[str]]:
    """Returns what was done, and notes. All is laid out beside the project's files first, and then moved in."""
    include = project.absolute() / "include"
    experiments, clusters_file = include / "experiments", include / "clusters.yaml"
    folders = {each.keys["name"]: experiments / each.keys["name"] for each in conversion.experiments}
    _check_free(experiments, folders)
    try:
        experiments.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".scotty-", dir=include) as temporary:
            scratch = Path(temporary)
            addition, added, notes = _cluster_entries(clusters_file, conversion.clusters, scratch)
            for each, name in zip(conversion.experiments, folders, strict=True):
                _lay_out(scratch / "experiments" / name, each, include)
            with clusters_file.open("ab") as file:
                file.write(addition)
            for name, folder in folders.items():
                (scratch / "experiments" / name).rename(folder)
    except OSError as error:
        raise InputError(f"Cannot import into {project}: {error}") from error
    clusters = read_clusters(clusters_file, project.absolute())
    done = [f"Wrote {folder / FILE_NAMES[0]}" for folder in folders.values()]
    done += [f"Added the cluster {name} to {clusters_file}" for name in added]
    return done, notes + [note for folder in folders.values() for note in _problems(folder, clusters)]


def _check_free(experiments: Path, folders: Mapping[str, Path]) -> None:
    existing = load_all([experiments])[0] if experiments.is_dir() else []
    taken = {each.experiment.name: each.folder for each in existing}
    taken |= {name: folder for name, folder in folders.items() if folder.exists() or folder.is_symlink()}
    if clashes := [f"{name} exists already, in {taken[name]}." for name in folders if name in taken]:
        raise InputError("\n".join([*clashes, "Nothing was written. Rename the workload, or use --into."]))


def _cluster_entries(
    file: Path, wanted: Mapping[str, Mapping[str, str]], scratch: Path
) -> tuple[bytes, list[str], list[str]]:
    """What to append to the file, the names in that, and notes."""
    before, existing = (file.read_bytes(), read_clusters(file, scratch)) if file.exists() else (b"", {})
    new = {name: entry for name, entry in wanted.items() if name not in existing}
    notes = [
        f"{file}: the cluster {name} is there already, and stays as it is. Scotty's would be {dict(entry)}."
        for name, entry in wanted.items()
        if name in existing and existing[name] != Cluster.model_validate(entry)
    ]
    addition = b"".join(b"\n" + _yaml({name: entry}) for name, entry in new.items())
    addition = addition if before else addition.lstrip()
    trial = scratch / file.name
    trial.write_bytes(before + addition)
    try:
        read_clusters(trial, scratch)
    except InputError:
        advice = f"{file} is not in a form that can be appended to. Add this to it, and import again:"
        raise InputError(f"{advice}\n{addition.decode()}") from None
    return addition, list(new), notes


def _lay_out(folder: Path, converted: Converted, include: Path) -> None:
    source, script = converted.input_data, converted.keys["script"]
    names = [FILE_NAMES[0], script, *([source.name] if source else [])]
    if len(set(names)) < len(names):
        raise InputError(f"{converted.keys['name']}: two of its files would have one name: {', '.join(names)}.")
    folder.mkdir(parents=True)
    (folder / FILE_NAMES[0]).write_bytes(_yaml(converted.keys))
    (folder / script).write_text(converted.script, encoding="utf-8", errors="surrogateescape")
    if source and include.resolve().is_relative_to(source.resolve()):
        raise InputError(f"The input_data {source} holds the project. Import --into a folder outside it.")
    if source and source.is_dir():
        shutil.copytree(source, folder / source.name)
    elif source:
        shutil.copy(source, folder)


def _problems(folder: Path, clusters: Mapping[str, Cluster]) -> list[str]:
    try:
        return [warning for plan in check_plans(load_experiment(folder), clusters) for warning in plan.warnings]
    except InputError as error:
        return [f"{error} Until that is mended, {folder.name} cannot run."]


def _yaml(data: Mapping[str, object]) -> bytes:
    yaml, text = YAML(), io.BytesIO()
    yaml.width = 10_000
    yaml.indent(sequence=4, offset=2)
    yaml.dump(data, text)
    return text.getvalue()
