"""The peak memory of those of Airflow's processes that run our code."""

import re
import threading
from collections import defaultdict
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil


@contextmanager
def peak_megabytes(airflow, every_s):
    """Yields a dict that fills: the largest process of the triggerer, of the API server, and of each task by its id."""
    peaks, task_ids, done = defaultdict(float), {}, threading.Event()

    def note(name, process):
        # The kernel's own high-water mark, so a peak between two samples counts.
        with suppress(OSError):
            if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
                peaks[name] = max(peaks[name], int(found[1]) * 1024 / 1e6)

    servers = {name: airflow._components[name].tree() for name in ("triggerer", "api-server")}
    scheduler = airflow._components["scheduler"].process

    def sample():
        while not done.wait(every_s):
            for process in scheduler.children(recursive=True):
                with suppress(psutil.Error):
                    if process.ppid() != scheduler.pid and (task_id := task_ids.get(process) or _task_id(process)):
                        task_ids[process] = task_id
                        note(task_id, process)

    (sampler := threading.Thread(target=sample)).start()
    try:
        yield peaks
    finally:
        done.set()
        sampler.join()
    for name, processes in servers.items():
        for process in processes:
            note(name, process)


def _task_id(process):
    """The worker that supervises a task has its log open."""
    logs = (re.search(r"/task_id=([^/]+)/", file.path) for file in process.parent().open_files())
    return next((found[1] for found in logs if found), None)
