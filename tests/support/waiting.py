"""Waiting for something to happen, and for a server to listen."""

import socket
import time


def wait_until(condition, timeout=60, what=""):
    """The first truthy value of `condition()`. `what` may be a function, called only on a timeout."""
    began = time.monotonic()
    while not (value := condition()):
        if time.monotonic() > began + timeout:
            subject = what() if callable(what) else what or getattr(condition, "__qualname__", condition)
            raise TimeoutError(f"Waited {timeout} s in vain for {subject}")
        pause_after(began)
    return value


def pause_after(began):
    """Asking takes CPU from what is waited for, so a long wait asks less often."""
    time.sleep(min(0.01 + (time.monotonic() - began) / 8, 1))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
