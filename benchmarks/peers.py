"""Other ways to run one script many times on this machine's cores. Each is timed once its workers are up."""

import os
import subprocess
import sys
from functools import cache

from benchmarks.rig import timed

PARSL, HYPERQUEUE = "parsl==2026.10.26", "hyperqueue==0.27.0"
_PARSL_PROGRAM = """
import sys, time
import parsl
from parsl.executors import HighThroughputExecutor
from parsl.providers import LocalProvider

script, count, cores = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])

@parsl.bash_app
def job(path):
    return f"exec bash {path}"

executor = HighThroughputExecutor(
    address="127.0.0.1", max_workers_per_node=cores, prefetch_capacity=64, provider=LocalProvider(max_blocks=1)
)
with parsl.load(parsl.Config(executors=[executor], usage_tracking=0, initialize_logging=False)):
    job(script).result()
    began = time.perf_counter()
    for future in [job(script) for _ in range(count)]:
        future.result()
    print("seconds", time.perf_counter() - began)
"""
_HYPERQUEUE_PROGRAM = """
import os, sys, time
from hyperqueue import Job, LocalCluster
from hyperqueue.cluster import WorkerConfig

script, count, cores = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])

def run(client, count):
    job = Job()
    for _ in range(count):
        job.program(["bash", script])
    assert client.wait_for_jobs([client.submit(job)])

with LocalCluster(os.getcwd(), WorkerConfig(cores)) as cluster:
    run(client := cluster.client(), 1)
    began = time.perf_counter()
    run(client, count)
    print("seconds", time.perf_counter() - began)
"""
# HyperQueue's server has no setting for the address that it listens on, so it gets a network of loopback alone.
_ON_LOOPBACK = [
    *("unshare", "--user", "--map-root-user", "--net", "--uts"),
    *("sh", "-ec", 'PATH=$PATH:/usr/sbin:/sbin; ip link set lo up; hostname localhost; exec "$@"', "sh"),
]


def quietly(command, **options):
    """Its output. What it complains of is shown only if it fails."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    if done.returncode:
        raise RuntimeError(f"{command[0]} exited {done.returncode}:\n{(done.stdout + done.stderr)[-3000:]}")
    return done.stdout


@cache
def python_with(rig, requirement):
    """In an environment of its own, since a peer's pins may clash with Airflow's."""
    quietly([sys.executable, "-m", "venv", folder := rig.folder()])
    quietly([folder / "bin" / "pip", "install", requirement])
    return folder / "bin" / "python"


def xargs_seconds(rig, text, arguments, cores):
    """The script gets one of the arguments each time. Nothing is kept of its output."""
    command, lines = ["xargs", "-P", cores, "-n", 1, "bash", _script(rig, text)], "\n".join(map(str, arguments))
    return timed(lambda: quietly(command, input=lines, env={"PATH": os.defpath}))


def parsl_seconds(rig, text, count, cores):
    return _seconds(rig, [], PARSL, _PARSL_PROGRAM, _script(rig, text), count, cores)


def hyperqueue_seconds(rig, text, count, cores):
    """`None` where we may not make a network namespace."""
    try:
        quietly([*_ON_LOOPBACK, "true"])
    except (OSError, RuntimeError):
        return None
    return _seconds(rig, _ON_LOOPBACK, HYPERQUEUE, _HYPERQUEUE_PROGRAM, _script(rig, text), count, cores)


def _script(rig, text):
    (script := rig.folder() / "job.sh").write_text(text)
    return script


def _seconds(rig, prefix, requirement, program, *arguments):
    python, folder = python_with(rig, requirement), rig.folder()
    (folder / "peer.py").write_text(program)
    env = {"PATH": f"{python.parent}:{os.defpath}", "HOME": str(folder)}
    output = quietly([*prefix, python, "peer.py", *arguments], cwd=folder, env=env)
    return float(output.rpartition("seconds ")[2].split()[0])
