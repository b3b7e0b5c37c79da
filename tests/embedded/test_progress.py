"""From the timeline, through the waiting task's log, to the terminal."""

import asyncio
import io
import logging
from collections import Counter
from types import SimpleNamespace

import pytest
from rich.console import Console

from airflow_hpc.backends.files import LogFile
from airflow_hpc.embedded.progress import Narrator
from airflow_hpc.engine.cycle.timeline import Timeline
from airflow_hpc.model.states import State
from airflow_hpc.triggers import job


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_lines_topic_decides_where_it_is_shown_whatever_its_words(is_terminal, monkeypatch, caplog):
    screen, timeline, statuses = io.StringIO(), Timeline(2, []), []
    narrator = Narrator(Console(file=screen, force_terminal=is_terminal))
    event = SimpleNamespace(id=1, job_id="j1", from_state=State.QUEUED, to_state=State.RUNNING, why="it began")
    output = SimpleNamespace(start=0, content=b"hello\n")

    async def wait(_):
        for line in (
            *timeline.tell_events([event]),
            *timeline.tell_counts(Counter({State.RUNNING: 2})),
            *timeline.tell_output(LogFile("folder", "token", "stdout"), "Jobs: ", output, complete=True),
        ):
            yield line
            statuses.append(narrator.live.tasks[0].description)

    caplog.set_level(logging.INFO, job.log.name)
    monkeypatch.setattr(job.log, "handlers", [narrator])
    monkeypatch.setattr(job, "shared_poller", lambda: SimpleNamespace(wait=wait))
    asyncio.run(job.follow(["set"]))
    news, counts = "Job j1 running: it began", "Jobs: 2 running"
    assert statuses == [news, counts, counts]
    assert screen.getvalue().splitlines() == [news, *([] if is_terminal else [counts]), "Jobs:  | hello"]
