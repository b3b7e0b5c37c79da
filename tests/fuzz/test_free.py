"""Damage to a reply about free nodes gives a `ClusterError`, or numbers that an allocation could be sized by."""

from contextlib import suppress

import pytest

from airflow_hpc.model.errors import ClusterError
from airflow_hpc.model.evidence import Reply
from airflow_hpc.schedulers import dialect_named
from tests.fuzz.damage import damaged
from tests.schedulers.test_free import recorded

CASES = [("slurm", "free_default"), ("pbspro", "free_shared"), ("torque", "free_shared")]


@pytest.mark.parametrize(("name", "case"), CASES)
def test_damage_gives_no_absurd_node(name, case):
    dialect, answers = dialect_named(name), []
    for text in damaged(recorded(name, case).stdout, 1000):
        with suppress(ClusterError):
            answers.append(dialect.read_free(Reply(0, text), None))
            for node in answers[-1]:
                assert 0 < node.cpus < 2**32, text
                assert 0 <= node.gpus < 2**32, text
                assert (node.memory_bytes or 0) >= 0, text
    assert sum(map(bool, answers)) > len(answers) / 2


@pytest.mark.parametrize(("name", "case"), CASES)
def test_a_command_that_failed_shows_no_node(name, case):
    for text in damaged(recorded(name, case).stdout, 20):
        with pytest.raises(ClusterError):
            dialect_named(name).read_free(Reply(1, text), None)
