"""Collecting many small files and one large one, against `ssh … tar`."""

import os
import shlex
import shutil
import statistics
import subprocess
import threading

import psutil

from airflow_hpc.engine.results.collect import collect as engine_collect
from benchmarks.rig import ratio, timed


def collect(rig, scale):
    files, megabytes = round(10_000 * scale), round(2000 * scale)
    small = f"mkdir out; head -c {files}000 /dev/urandom | split -b 1000 -a 4 - out/"
    large = f"mkdir out; head -c {megabytes}000000 /dev/urandom >out/large"
    for title, command, rounds in ((f"{files} files of 1 kB", small, 5), (f"one file of {megabytes} MB", large, 1)):
        *times, added = zip(*(_one_round(rig, command) for _ in range(rounds)), strict=True)
        ours, peer = map(statistics.median, times)
        figures = f"{ours:.2f} s, ssh and tar {peer:.2f} s: {ratio(ours / peer, at_most=2)}"
        yield f"{title}: {figures}; adds {max(added):.0f} MB"


def _one_round(rig, command):
    with rig.lab() as lab:
        job_set = lab.submit(command, outputs=["out"])
        [job] = lab.finish(job_set, timeout=600)
        remote = shlex.quote(f"tar -cf - -C {shlex.quote(str(lab.attempt_folder(job)))} work")
        pipeline = f"{shlex.join(rig.ssh_command())} {remote} | tar -xf - -C {(copy := rig.folder())}"
        peer = timed(lambda: subprocess.run(pipeline, shell=True, check=True))
        # As in a task, the time includes the login.
        lab.run(lab.engine.__aexit__())
        ours, added = _with_peak_memory(lambda: lab.run(_collect(lab, job_set)))
        assert lab.ledger.sets.get(job_set.id).result_state == "succeeded"
    # Only now, or the file system would still be busy with it while we are timed.
    shutil.rmtree(copy)
    shutil.rmtree(lab.root)
    os.sync()
    return ours, peer, added


async def _collect(lab, job_set):
    """Like the task, it does not return the result, of which asyncio would take the repr."""
    await engine_collect(lab.engine, job_set.id)


def _with_peak_memory(work):
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def sample():
        while not done.wait(0.02):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=sample).start()
    try:
        return timed(work), (max(sizes) - sizes[0]) / 1e6
    finally:
        done.set()
