import json
from pathlib import Path

import pytest

from airflow_hpc.schedulers import dialect_named
from airflow_hpc.schedulers.base import Queue, Signs

TRANSCRIPTS = Path(__file__).parents[1] / "transcripts"


@pytest.mark.parametrize(
    ("scheduler", "folder", "queues"),
    [
        ("pbspro", "openpbs", [Queue("workq", is_default=True), Queue("gpu"), Queue("big"), Queue("route")]),
        ("torque", "torque", [Queue("batch", True), Queue("fat"), Queue("stopped", is_open=False), Queue("ib")]),
    ],
)
def test_pbs_queues_are_read_from_a_real_servers_reply(scheduler, folder, queues):
    recorded = json.loads((TRANSCRIPTS / folder / "free_shared.json").read_text())
    assert dialect_named(scheduler).signs.read_queues(recorded["stdout"]) == queues


def test_slurm_marks_its_default_partition():
    queues = dialect_named("slurm").signs.read_queues("CLUSTER: other\ndebug*|up\nclosed|drain\n")
    assert queues == [Queue("debug", is_default=True), Queue("closed", is_open=False)]


def test_a_dialect_may_simply_list_names():
    assert Signs(["qsub"], "", "").read_queues("all.q\nlong.q\n") == [Queue("all.q"), Queue("long.q")]
