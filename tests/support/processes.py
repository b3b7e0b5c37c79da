"""What the test servers have in common."""

import contextlib
import signal
import subprocess
import time
from pathlib import Path

import psutil

from tests.support.waiting import wait_until

STARTUP = Path(__file__).with_name("startup")
"""For PYTHONPATH."""


class Server:
    """A context manager around `start()` and `stop()`."""

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_):
        self.stop()


class Daemon:
    """A child process in a session of its own, with its output in a file."""

    def __init__(self, command, log, **options):
        self.log = log
        with log.open("ab") as output:
            self.process = psutil.Popen(
                [str(word) for word in command],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                **options,
            )

    def wait_until(self, ready, timeout=60):
        wait_until(
            lambda: self.process.poll() is not None or ready(),
            timeout,
            lambda: f"a server to start.\n{tail(self.log)}",
        )
        if self.process.poll() is not None:
            raise RuntimeError(f"A server ended as it started.\n{tail(self.log)}")

    def tree(self):
        with contextlib.suppress(psutil.NoSuchProcess):
            return [self.process, *self.process.children(recursive=True)]
        return []

    def stop(self, sig=signal.SIGTERM, grace=10):
        """Ask the daemon to end, then kill what is left of it and its children."""
        tree = self.tree()
        send_signal(tree, signal.SIGCONT)
        send_signal(tree[:1], sig)
        deadline = time.monotonic() + grace
        while self.process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.02)
        kill(tree + self.tree())
        self.process.poll()


def send_signal(processes, sig):
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.send_signal(sig)


def kill(processes):
    send_signal(processes, signal.SIGKILL)
    wait_until(lambda: not any(map(is_alive, processes)), what="killed processes to end")


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def processes_with(variable, value):
    """The processes that inherited a variable, which finds those that have left their parent's tree."""
    return [
        process
        for process in psutil.process_iter(["environ"])
        if (process.info["environ"] or {}).get(variable) == value and process != psutil.Process()
    ]


def tail(log, lines=30):
    text = log.read_text(errors="replace") if log.exists() else ""
    return "\n".join([f"--- {log}", *(line[:400] for line in text.splitlines()[-lines:])])
