"""Checks and metrics for a job with secrets: judged on what it wrote, and worded from the masked text."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from airflow_hpc.benchmarks.measurement import read_number
from airflow_hpc.benchmarks.reading import Reading, read_job
from airflow_hpc.engine.results.gather import JobFiles
from airflow_hpc.model.measures import Check, Metric
from airflow_hpc.model.secrets import SHORTEST_MASKED, Masks


def read_with_secrets(checks: Sequence[Check], metrics: Mapping[str, Metric], files: JobFiles, masks: Masks) -> Reading:
    """A secret may be an ordinary word or number, such as a login or a port, so stars could change a verdict."""
    reading = read_job(checks, metrics, replace(files, is_unmasked=True))
    if reading.problems or reading.notes:
        # A complaint quotes a part of the text, and a part of a secret cannot be recognised afterwards.
        masked = read_job(checks, metrics, files)
        reading.problems = _worded(reading.problems, masked.problems, "a check fails on text that holds a secret")
        reading.notes = _worded(reading.notes, masked.notes, "text that holds a secret could not be read")
    numbers = {read_number(secret) for secret in masks.secrets if len(secret) >= SHORTEST_MASKED} - {None}
    for name, measured in reading.values.items():
        if measured.value in numbers:
            reading.values[name] = replace(measured, value=None)
            reading.notes.append(f"metric '{name}' is missing: its value is a secret")
    return reading


def _worded(lines: Sequence[str], from_masked: Sequence[str], otherwise: str) -> list[str]:
    safe = [line for line in lines if line in from_masked]
    if len(safe) == len(lines):
        return safe
    return safe + ([line for line in from_masked if line not in lines] or [otherwise])
