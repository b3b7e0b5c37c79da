"""Jobs on real Slurm, whose login node fails at the worst moment."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest

from airflow_hpc.backends.base import NodeLostError
from airflow_hpc.engine.planning import recording
from tests.support.lab import COUNT_RUN
from tests.support.waiting import wait_until

TAR = shutil.which("tar")


def held(node):
    """Shell text that stays until the node wakes."""
    return f"touch {node.root}/held {node.root}/hang; while [ -e {node.root}/hang ]; do sleep 0.1; done"


@contextmanager
def dying_when_held(node):
    with ThreadPoolExecutor() as pool:
        death = pool.submit(lambda: wait_until((node.root / "held").exists) and node.stop())
        yield
        death.result()


def submit_through(lab, slurm, nodes, on_one):
    """Returns the file that names the node of each submit command."""
    one, two = nodes
    calls, sbatch = lab.root / "submits", f'{slurm.bin_dir}/sbatch "$@"'
    for node, text in ((one, on_one.format(sbatch=sbatch, held=held(one))), (two, sbatch)):
        node.install("submit", f"#!/bin/sh\necho $NODE >>{calls}\n{text}\n")
    lab.configure(submit_command=f'{lab.root}/"$NODE"/submit')
    return calls


@pytest.mark.parametrize("way", ["ssh_conn_id", "ssh_host"])
def test_a_submit_whose_reply_is_lost_is_not_repeated(lab, slurm, slurm_nodes):
    calls = submit_through(lab, slurm, slurm_nodes, "{sbatch} >/dev/null; {held}")
    with dying_when_held(slurm_nodes.nodes[0]):
        job_set = lab.submit(COUNT_RUN)
    assert lab.job(job_set).state == "submitting"
    assert "one was lost" in lab.ledger.leases.state("test").error
    [job] = lab.finish(job_set)
    assert (job.state, lab.payload_runs(), calls.read_text()) == ("succeeded", [job.id], "one\n")
    assert slurm_nodes.health.in_use == "two"


def test_a_slow_submit_is_waited_for_and_runs_nothing_once_it_is_given_up(lab, slurm, slurm_nodes):
    one, _ = slurm_nodes
    calls = submit_through(lab, slurm, slurm_nodes, f"{{held}}; {{sbatch}} --wait; touch {one.root}/submitted")
    job_set = lab.stage(COUNT_RUN)
    lab.run(lab.engine.backend("test").login())
    lab.configure(command_timeout=5)
    lab.run(recording.submit_now(lab.engine, job_set))
    lab.configure(command_timeout=60)
    lab.poll_until(lambda: lab.ledger.leases.state("test").clock > 0.5 and slurm_nodes.health.in_use == "two")
    assert (lab.job(job_set).state, calls.read_text()) == ("submitting", "one\n")

    lab.configure(reaper={"submitting_after": 0.1})
    [job] = lab.finish(job_set)
    one.wake()
    wait_until((one.root / "submitted").exists)
    assert (job.state, lab.payload_runs(), calls.read_text()) == ("succeeded", [job.id], "one\ntwo\n")


@pytest.mark.parametrize("way", ["ssh_conn_id", "ssh_host"])
def test_files_arrive_whole_although_a_node_dies_in_each_transfer(lab, slurm_nodes):
    slurm_nodes.keep_logins()
    one, two = slurm_nodes
    content = lab.write("data/big", os.urandom(2**21)).read_bytes()
    one.install("tar", f'#!/bin/sh\nhead -c 1000000 | {TAR} "$@"; {held(one)}\n')
    with dying_when_held(one):
        job_set = lab.submit("cp data/big copy", inputs=["data"], outputs=["copy"])
    lab.finish(job_set)

    (one.root / "tar").unlink(), one.wake(), one.start()
    two.install("tar", f'#!/bin/sh\n{TAR} "$@" | head -c 1000000; {held(two)}\n')
    with dying_when_held(two), pytest.raises(NodeLostError, match="two was lost"):
        lab.collect(job_set)
    [job] = lab.collect(job_set).jobs
    assert (job.state, Path(job.outputs["copy"]).read_bytes() == content) == ("succeeded", True)


def test_a_node_that_wakes_with_half_an_upload_spoils_nothing(lab, nodes):
    one, _ = nodes
    content, half = lab.write("big", os.urandom(2**21)).read_bytes(), one.root / "half"
    late = f"exec >/dev/null 2>&1; {held(one)}; {TAR} -xf {half}; touch {one.root}/unpacked"
    one.install("tar", f"#!/bin/sh\nhead -c 1000000 >{half}; {late}\n")
    lab.configure(command_timeout=5)
    directory = lab.directory(lab.stage("true", inputs=["big"]))
    one.wake()
    wait_until((one.root / "unpacked").exists)
    assert (directory / "inputs" / "big").read_bytes() == content
    assert not (directory / "arriving").exists()
    lab.sets.clear()


def test_a_node_that_wakes_before_its_upload_clears_nothing(lab, nodes):
    one, _ = nodes
    late = f'exec >/dev/null 2>&1; {held(one)}; /bin/mkdir "$@"'
    one.install("mkdir", f'#!/bin/sh\n[ "$2" != attempts ] || {{ {late}; exit; }}\nexec /bin/mkdir "$@"\n')
    lab.configure(command_timeout=5)
    directory = lab.directory(lab.stage("true"))
    (directory / "needs").mkdir()
    one.wake()
    wait_until(lambda: not any(one.info["cwd"] == str(directory) for one in psutil.process_iter(["cwd"])))
    assert (directory / "needs").exists()
    lab.sets.clear()


def test_a_node_that_does_not_see_the_jobs_judges_none(lab, slurm_nodes):
    one, two = slurm_nodes
    job_set = lab.submit(COUNT_RUN)
    two.lose(lab.work_root), one.stop()
    lab.poll_until(
        lambda: "two: It sees none of the runs' directories" in (lab.ledger.leases.state("test").error or "")
    )
    assert not lab.job(job_set).state.is_final
    one.start()
    assert [job.state for job in lab.finish(job_set)] == ["succeeded"]


@pytest.mark.parametrize("below_the_mount", ["mine", ""])
def test_a_node_that_loses_the_file_system_is_left(lab, nodes, below_the_mount):
    lab.configure(work_root=str(lab.work_root / below_the_mount))
    lab.stage("true")
    nodes.nodes[0].lose(lab.work_root)
    assert (nodes.run(), list(nodes.health.failures)) == ("two", ["one"])
    lab.sets.clear()


def test_jobs_get_the_login_of_the_node_in_use(lab, nodes):
    for node in nodes:
        (node.home / ".bash_profile").write_text(f"export AGENT=of-{node.name}\n")
    backend = lab.engine.backend("test")
    assert lab.run(backend.login()).variables["AGENT"] == "of-one"
    nodes.nodes[0].stop(), nodes.run()
    assert lab.run(backend.login()).variables["AGENT"] == "of-two"


@pytest.mark.skipif(not find_spec("radical"), reason="needs the saga extra")
def test_saga_submits_through_the_next_node(lab, slurm_nodes):
    lab.configure(scheduler="saga", saga_url="slurm+ssh://127.0.0.1", work_root=str(lab.root / "work"))
    job_set = lab.stage(COUNT_RUN)
    slurm_nodes.nodes[0].stop()
    [job] = lab.finish(job_set)
    assert (job.state, lab.payload_runs(), slurm_nodes.health.in_use) == ("succeeded", [job.id], "two")


@pytest.mark.parametrize(
    ("keys", "server"),
    [
        ({"scheduler": "slurm"}, "SLURM_CLUSTERS"),
        ({"scheduler": "torque"}, "PBS_DEFAULT"),
        ({"scheduler": "gridengine"}, "SGE_CELL"),
        ({"scheduler": "saga", "saga_url": "slurm+ssh://127.0.0.1"}, "SLURM_CLUSTERS"),
    ],
)
def test_a_login_does_not_choose_the_server(lab, nodes, keys, server):
    lab.configure(**keys, work_root=str(lab.root / "work"))
    (nodes.nodes[0].home / ".bash_profile").write_text(f"export {server}=elsewhere AGENT=mine\n")
    assert {server, "AGENT"} & lab.run(lab.engine.backend("test").login()).variables.keys() == {"AGENT"}
