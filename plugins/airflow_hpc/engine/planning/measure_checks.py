"""Checks and metrics that cannot work as they are written. Without a warning, that would show only after the jobs."""

import glob
import os
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from posixpath import normpath

from airflow_hpc.config.experiments import Definition
from airflow_hpc.config.yaml_file import Location
from airflow_hpc.model.errors import did_you_mean
from airflow_hpc.model.globs import glob_matches
from airflow_hpc.model.measures import STREAMS, Reference
from airflow_hpc.model.payload import Verbatim


def _references(definition: Definition) -> Iterator[tuple[Location, Reference]]:
    for name, metric in definition.experiment.metrics.items():
        yield from ((("metrics", name, "reference"), reference) for reference in metric.reference)


def warnings_about_references(definition: Definition, params: Collection[str]) -> Iterator[str]:
    """`params` are the names that its jobs have."""
    for location, reference in () if definition.awaits_sweep else _references(definition):
        for name in (name for name in reference.params if name not in params):
            why = f"no job has a param {name}, so the value {reference.value:g} never applies."
            yield str(definition.error(location, why + did_you_mean(name, params)))


def warnings_about_reference_clusters(definition: Definition, clusters: Collection[str]) -> Iterator[str]:
    for location, reference in _references(definition):
        if reference.cluster and reference.cluster not in clusters:
            why = f"clusters.yaml has no {reference.cluster}, so the value {reference.value:g} never applies."
            yield str(definition.error(location, why + did_you_mean(reference.cluster, clusters)))


def warnings_about_sources(definition: Definition, inputs: Mapping[str, Path]) -> Iterator[str]:
    """`inputs` are those that each job gets a copy of."""
    experiment = definition.experiment
    read: list[tuple[Location, str]] = [(("metrics", name), one.source) for name, one in experiment.metrics.items()]
    read += [(("checks", position), one.file or one.source) for position, one in enumerate(experiment.checks)]
    for location, source in (one for one in read if one[1] not in STREAMS):
        # Whether two globs share a file shows only in the run.
        may_match = any(glob.has_magic(source) or glob_matches(output.path, source) for output in experiment.outputs)
        if not may_match:
            yield str(definition.error(location, f"{source} is not among the outputs, so it cannot be read. Add it."))
        elif old := next((name for name in _files_in(inputs) if glob_matches(source, name)), None):
            why = f"{old} is also an input. If the job does not write it anew, the old copy counts as its result."
            yield str(definition.error(location, why))


def _files_in(inputs: Mapping[str, Path]) -> Iterator[str]:
    for name, path in inputs.items():
        if not path.is_dir():
            yield name
        elif not (isinstance(path, Verbatim) and path.is_symlink()):
            for folder, _, files in os.walk(path):
                yield from (normpath(Path(name, Path(folder).relative_to(path), file)) for file in files)
