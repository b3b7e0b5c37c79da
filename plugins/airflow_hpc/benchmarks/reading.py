"""Applies an experiment's checks and metrics to one job's files."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, BinaryIO, Protocol

from airflow_hpc.benchmarks.measurement import Measurement, read_number
from airflow_hpc.benchmarks.parsers import parse_output
from airflow_hpc.benchmarks.parsers.base import Parsed
from airflow_hpc.benchmarks.text import last_matches
from airflow_hpc.model.errors import did_you_mean
from airflow_hpc.model.globs import glob_matches
from airflow_hpc.model.measures import STREAMS, Check, Metric

MAX_JSON_BYTES = 16 * 1024 * 1024
_MOST_GAPS = 20
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")  # PostgreSQL refuses the first, and JSON the others.


class JobFiles(Protocol):
    """What one job left. Each stream that is opened is read once, from its start, and closed."""

    @property
    def outputs(self) -> Collection[str]:
        """The relative names of the collected outputs."""

    @property
    def remote_outputs(self) -> Collection[str]:
        """The outputs left on the cluster: they exist, but cannot be read."""

    def open_log(self, name: str) -> BinaryIO | None:
        """`stdout` or `stderr`. None when it was not collected."""

    def open_output(self, name: str) -> BinaryIO: ...


@dataclass
class Reading:
    problems: list[str] = field(default_factory=list)  # Any of these fails the job.
    values: dict[str, Measurement] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # Why each missing value is missing, and what parsers left out.


class _UnreadableError(Exception):
    """The source, or the value in it, is not there."""


def read_job(checks: Sequence[Check], metrics: Mapping[str, Metric], files: JobFiles) -> Reading:
    """An error from `files` is passed on, since it says nothing about the job."""
    sources = _Sources(files, [*checks, *metrics.values()])
    reading = Reading()
    validity = [Check(parser=m.parser, source=m.source) for m in metrics.values() if m.parser]
    for check in dict.fromkeys([*checks, *validity]):
        try:
            reading.problems += _problems(check, sources, files)
        except _UnreadableError as error:
            reading.problems.append(str(error))
    for name, metric in metrics.items():
        try:
            reading.values[name] = _measure(name, metric, sources)
        except _UnreadableError as error:
            reading.values[name] = Measurement(None, metric.unit, metric.better)
            reading.notes.append(f"metric '{name}' is missing: {error}")
    reading.problems, reading.notes = _storable(reading.problems), _storable([*reading.notes, *sources.gaps])
    return reading


def _storable(lines: Sequence[str]) -> list[str]:
    """They quote a job's output, which may hold anything."""
    return [_UNSTORABLE.sub("\ufffd", line) for line in dict.fromkeys(lines)]


class _Sources:
    """Reads a source once for all of its patterns, and once for each parser."""

    def __init__(self, files: JobFiles, readers: Sequence[Check | Metric]) -> None:
        self._files = files
        self._patterns: dict[str, set[str]] = {}
        for reader in readers:
            if pattern := reader.pattern or (isinstance(reader, Check) and reader.absent):
                self._patterns.setdefault(reader.source, set()).add(pattern)
        self._matches: dict[str, dict[str, str]] = {}
        self._parsed: dict[tuple[str, str], Parsed] = {}
        self._documents: dict[str, Any] = {}
        self.gaps: list[str] = []

    def _names(self, source: str) -> list[str]:
        if source in STREAMS:
            return [source]
        if remote := [name for name in self._files.remote_outputs if glob_matches(source, name)]:
            raise _UnreadableError(f"'{remote[0]}' was left on the cluster, so it cannot be read")
        if names := sorted(name for name in self._files.outputs if glob_matches(source, name)):
            return names
        raise _UnreadableError(_no_output(source, [*self._files.outputs, *STREAMS]))

    def _open(self, source: str, name: str) -> BinaryIO:
        stream = self._files.open_log(name) if source in STREAMS else self._files.open_output(name)
        if stream is None:
            raise _UnreadableError(f"{name} was not collected")
        return stream

    def matches(self, source: str) -> dict[str, str]:
        if source not in self._matches:
            found = {}
            for name in self._names(source):
                found.update(last_matches(self._open(source, name), self._patterns[source]))
            self._matches[source] = found
        return self._matches[source]

    def parsed(self, source: str, parser: str) -> Parsed:
        if (source, parser) not in self._parsed:
            merged = Parsed()
            for name in self._names(source):
                parsed = parse_output(parser, self._open(source, name))
                merged.values |= parsed.aliases | parsed.values
                for problem in parsed.problems:
                    merged.reject(f"{name} is not a valid {parser} result: {problem}")
                if len(self.gaps) < _MOST_GAPS:
                    self.gaps += [f"left out of {name}: {gap}" for gap in parsed.gaps]
            self._parsed[source, parser] = merged
        return self._parsed[source, parser]

    def document(self, source: str) -> Any:
        if source not in self._documents:
            name = self._names(source)[-1]
            with self._open(source, name) as stream:
                content = stream.read(MAX_JSON_BYTES + 1)
            if len(content) > MAX_JSON_BYTES:
                raise _UnreadableError(f"{name} is over {MAX_JSON_BYTES >> 20} MiB, the limit for JSON")
            try:
                self._documents[source] = json.loads(content)
            except (ValueError, RecursionError) as error:
                raise _UnreadableError(f"{name} is not JSON: {error}") from None
        return self._documents[source]


def _no_output(glob: str, names: Collection[str]) -> str:
    return f"no output matches '{glob}'.{did_you_mean(glob, names) or ' Is it listed under outputs?'}"


def _problems(check: Check, sources: _Sources, files: JobFiles) -> list[str]:
    if check.file:
        names = [*files.outputs, *files.remote_outputs]
        return [] if any(glob_matches(check.file, name) for name in names) else [_no_output(check.file, names)]
    if check.parser:
        return sources.parsed(check.source, check.parser).problems
    found = sources.matches(check.source)
    if check.pattern and check.pattern not in found:
        return [f"'{check.pattern}' does not appear in {check.source}"]
    if check.absent and check.absent in found:
        return [f"'{check.absent}' must not appear in {check.source}, which has '{found[check.absent][:80]}'"]
    return []


def _measure(name: str, metric: Metric, sources: _Sources) -> Measurement:
    if metric.parser:
        return _parsed_value(metric.key or name, metric, sources.parsed(metric.source, metric.parser))
    if metric.pattern:
        text = sources.matches(metric.source).get(metric.pattern)
        if text is None:
            raise _UnreadableError(f"'{metric.pattern}' does not appear in {metric.source}")
    else:
        text = str(_json_value(sources.document(metric.source), metric.key or name))
    value = read_number(text)
    if value is None:
        raise _UnreadableError(f"'{text[:80]}' is not a finite number")
    return Measurement(value, metric.unit, metric.better)


def _parsed_value(key: str, metric: Metric, parsed: Parsed) -> Measurement:
    if parsed.problems:
        raise _UnreadableError("the result is invalid")
    found = parsed.values.get(key.lower())
    if found is None:
        longer = [name for name in parsed.values if name.endswith(f".{key.lower()}")]
        listed = f" Set 'key' to one such as: {', '.join((longer or list(parsed.values))[:6])}."
        hint = listed if longer else did_you_mean(key, parsed.values) or listed
        raise _UnreadableError(f"the {metric.parser} parser found no '{key}'.{hint}")
    if metric.unit and metric.unit.lower().replace("µ", "u") != str(found.unit).lower():
        raise _UnreadableError(f"the {metric.parser} parser gives {found.unit}, not {metric.unit}")
    return Measurement(found.value, found.unit, metric.better or found.better)


def _json_value(node: Any, path: str) -> Any:
    steps = path.split(".")
    while steps:
        if isinstance(node, list) and steps[0].removeprefix("-").isdecimal():
            if not -len(node) <= int(steps[0]) < len(node):
                raise _UnreadableError(f"the JSON has no '{path}': the list has {len(node)} items")
            node = node[int(steps.pop(0))]
            continue
        keys = node if isinstance(node, dict) else {}
        # A key may itself hold dots, as "p99.9" does.
        taken = next((count for count in range(len(steps), 0, -1) if ".".join(steps[:count]) in keys), 0)
        if not taken:
            raise _UnreadableError(f"the JSON has no '{path}'.{did_you_mean(steps[0], keys)}")
        node, steps = keys[".".join(steps[:taken])], steps[taken:]
    return node
