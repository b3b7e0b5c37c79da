"""What is free now, read from what Slurm 22.05, OpenPBS 23.06 and Torque 6.1 told an ordinary user."""

from dataclasses import replace

import pytest

from airflow_hpc.backends.saga.dialect import Saga
from airflow_hpc.model.errors import ClusterError
from airflow_hpc.model.shape import MEGABYTE, FreeNode
from airflow_hpc.schedulers import dialect_named
from tests.schedulers.pbs import replies as pbs_replies
from tests.schedulers.slurm import test_dialect as slurm_replies


def recorded(name, case):
    return slurm_replies.recorded(case) if name == "slurm" else pbs_replies.recorded(name, case)


def free(name, case, queue=None, old=b"", new=b""):
    reply = recorded(name, f"free_{case}")
    assert old in reply.stdout
    return dialect_named(name).read_free(replace(reply, stdout=reply.stdout.replace(old, new)), queue)


def nodes(*rows):
    return [FreeNode(cpus, gpus, megabytes and megabytes * MEGABYTE) for cpus, gpus, megabytes in rows]


@pytest.mark.parametrize(
    ("name", "case", "queue", "expected"),
    [
        ("slurm", "default", None, [(5, 2, 14000), (8, 3, 16000)]),
        ("slurm", "two_partitions", "debug,gpu", [(5, 2, 14000), (8, 3, 16000)]),
        ("slurm", "hidden_partition", "secret", [(8, 3, 15000)]),
        ("slurm", "drained_partition", "closed", []),
        ("pbspro", "shared", None, [(5, 1, 14336), (7, 2, 7168)]),
        ("pbspro", "shared", "big@head", [(5, 1, 14336)]),
        ("pbspro", "shared", "absent", []),
        ("pbspro", "own_nodes", None, [(8, 2, 8192)]),
        ("pbspro", "own_nodes", "gpu", [(8, 2, 16384)]),
        ("pbspro", "own_nodes", "route", [(8, 2, 16384)]),
        ("pbspro", "none", None, []),
        ("torque", "shared", None, [(5, 0, None), (4, 0, None)]),
        ("torque", "shared", "ib", [(4, 0, None)]),
        ("torque", "shared", "stopped", []),
        ("torque", "exclusive", None, [(5, 0, None)]),
        ("torque", "offline", None, [(8, 2, None)]),
    ],
)
def test_what_is_free(name, case, queue, expected):
    assert free(name, case, queue) == nodes(*expected)
    assert Saga(f"{name}://host").read_free(recorded(name, f"free_{case}"), queue) == nodes(*expected)


@pytest.mark.parametrize(("state", "count"), [("idle~", 2), ("idle#", 2), ("idle*", 1), ("idle$", 1), ("planned", 1)])
def test_slurm_starts_a_node_that_is_powered_down(state, count):
    assert len(free("slurm", "default", None, b"|idle|", f"|{state}|".encode())) == count


def test_a_slurm_node_without_configured_memory():
    assert free("slurm", "hidden_partition", "secret", b"|16000|", b"|1|") == nodes((8, 3, None))


def test_a_torque_manager_is_shown_what_a_queue_needs():
    shown = b"Queue: fat\n    resources_default.neednodes = bigmem\n"
    assert free("torque", "shared", "fat", b"Queue: fat\n", shown) == nodes((4, 0, None))


def test_routes_that_go_in_a_circle():
    assert free("pbspro", "own_nodes", "route", b"destinations = gpu", b"destinations = route,big@far") == []


@pytest.mark.parametrize(
    ("name", "case"),
    [("slurm", "squeue_controller_down"), ("pbspro", "qstat_f_server_down"), ("torque", "qstat_f_server_down")],
)
def test_an_outage_is_not_a_full_cluster(name, case):
    with pytest.raises(ClusterError):
        dialect_named(name).read_free(recorded(name, case), None)


def test_saga_asks_only_a_scheduler_that_we_know():
    assert Saga("torque://host").free_commands("long") == dialect_named("torque").free_commands("long")
    assert Saga("lsf://host").free_commands("long") == []
