"""Showing a run's timeline on the terminal, while Airflow's own output goes to a file."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from airflow_hpc.engine.cycle.timeline import Topic


class Narrator(logging.Handler):
    def __init__(self, console: Console) -> None:
        super().__init__(logging.INFO)
        self.bad_input = False
        self._console = console
        columns = (SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False))
        self.live = Progress(
            *columns,
            console=console,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
            disable=not console.is_terminal,
        )
        self._status = self.live.add_task("Starting Airflow")

    def emit(self, record: logging.LogRecord) -> None:
        self.bad_input = self.bad_input or getattr(record, "bad_input", False)
        message, topic = record.getMessage(), getattr(record, "topic", Topic.OTHER)
        if topic in (Topic.JOB, Topic.COUNTS):
            self.live.update(self._status, description=message[:100])
        if topic is not Topic.NODES and not (topic is Topic.COUNTS and self._console.is_terminal):
            self.say(message, {logging.WARNING: "yellow", logging.ERROR: "red"}.get(record.levelno))

    def say(self, message: str, style: str | None = None) -> None:
        self._console.print(message, style=style, markup=False, highlight=False, emoji=False, soft_wrap=True)


@contextmanager
def narrating(log: Path) -> Iterator[Narrator]:
    saved, streams = [os.dup(1), os.dup(2)], (sys.stdout, sys.stderr)
    logger = logging.getLogger("airflow_hpc")
    with log.open("w") as file, os.fdopen(os.dup(2), "w", errors="replace") as terminal:
        narrator = Narrator(Console(file=terminal))
        logger.addHandler(narrator)
        logger.setLevel(logging.INFO)
        for descriptor in (1, 2):
            os.dup2(file.fileno(), descriptor)
        try:
            with narrator.live:
                yield narrator
        finally:
            logger.removeHandler(narrator)
            sys.stdout, sys.stderr = streams
            for descriptor, (stream, original) in enumerate(zip(streams, saved, strict=True), start=1):
                stream.flush()
                os.dup2(original, descriptor)
                os.close(original)
