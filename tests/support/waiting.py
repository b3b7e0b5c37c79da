"""Waiting for something to happen, and for a server to listen."""

import socket
import time


def wait_until(condition, timeout=60, what=""):
    """The first truthy value of `condition()`. `what` may be a function, called only on a timeout."""
    deadline, pause = time.monotonic() + timeout, 0.01
    while not (value := condition()):
        if time.monotonic() > deadline:
            subject = what() if callable(what) else what or getattr(condition, "__qualname__", condition)
            raise TimeoutError(f"Waited {timeout} s in vain for {subject}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.25)
    return value


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
