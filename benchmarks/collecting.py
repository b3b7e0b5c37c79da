"""Collecting many small files and one large one, against `ssh … tar`."""

import shlex
import shutil
import subprocess
import threading

import psutil

from airflow_hpc.engine.collect import collect as engine_collect
from benchmarks.rig import ratio, timed


def collect(rig, scale):
    files, megabytes = round(10_000 * scale), round(2000 * scale)
    commands = {
        f"{files} files of 1 kB": f"mkdir out; head -c {files}000 /dev/urandom | split -b 1000 -a 4 - out/",
        f"one file of {megabytes} MB": f"mkdir out; head -c {megabytes}000000 /dev/urandom >out/large",
    }
    for title, command in commands.items():
        with rig.lab() as lab:
            job_set = lab.submit(command, outputs=["out"])
            [job] = lab.finish(job_set, timeout=600)
            remote = shlex.quote(f"tar -cf - -C {shlex.quote(str(lab.attempt_folder(job)))} work")
            pipeline = f"{shlex.join(rig.ssh_command())} {remote} | tar -xf - -C {(copy := rig.folder())}"
            peer = timed(lambda pipeline=pipeline: subprocess.run(pipeline, shell=True, check=True))
            shutil.rmtree(copy)
            # As in a task, the time includes the login.
            lab.run(lab.engine.__aexit__())
            ours, added = _with_peak_memory(lambda lab=lab, job_set=job_set: lab.run(_collect(lab, job_set)))
            assert lab.ledger.sets.get(job_set.id).result_state == "succeeded"
        shutil.rmtree(lab.root)
        yield f"{title}: {ours:.2f} s, ssh and tar {peer:.2f} s: {ratio(ours / peer, at_most=2)}; adds {added:.0f} MB"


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
