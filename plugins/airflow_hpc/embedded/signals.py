"""The signals that ask a command to stop."""

import signal

INTERRUPTED = 130
"""The exit code after one."""


def stop_signals() -> list[signal.Signals]:
    """A hang-up is one, except under `nohup`."""
    hang_up = [] if signal.getsignal(signal.SIGHUP) is signal.SIG_IGN else [signal.SIGHUP]
    return [signal.SIGINT, signal.SIGTERM, *hang_up]
