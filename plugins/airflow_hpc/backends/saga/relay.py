"""Stands in for the ssh, scp or shell that SAGA starts, and connects it to our own session on the cluster.

Run as a script: `relay.py SOCKET PROGRAM ARGUMENTS...`. The first line on the socket is the command to run.
"""

import json
import os
import select
import shlex
import socket
import sys
import termios
import tty
from pathlib import Path

# A hang-up ends SAGA's helpers and spares its jobs, as it would on a terminal. In a session of their own, the
# jobs also outlive a transport that kills what it started.
_SHELL = """\
env --default-signal=HUP true 2>/dev/null && fresh='env --default-signal=HUP' || fresh=
cd; $fresh $(command -v setsid) /bin/sh -c '{ cat; kill -HUP 0; } |
    { ENV= HISTFILE= PS1="PROMPT-\\$?->" PS2= /bin/sh -i 2>&1; kill -HUP 0; }'
true"""
_COPIED = b"copied\n"


def _start(address: str, command: str) -> socket.socket:
    session = socket.socket(socket.AF_UNIX)
    session.connect(address)
    session.sendall(json.dumps(command).encode() + b"\n")
    return session


def _shell(address: str) -> None:
    tty.setraw(0, termios.TCSANOW)
    session = _start(address, _SHELL)
    other_end = {0: session.fileno(), session.fileno(): 1}
    while True:
        for ready in select.select(list(other_end), [], [])[0]:
            if not (data := os.read(ready, 2**16)):
                return
            while data:
                data = data[os.write(other_end[ready], data) :]


def _copy(address: str, source: str, target: str) -> None:
    sending = Path(source).exists()
    remote = shlex.quote((target if sending else source).rpartition(":")[2])
    session = _start(address, f"cd && cat {'>' if sending else '<'}{remote} && echo copied")
    session.sendall(Path(source).read_bytes() if sending else b"")
    session.shutdown(socket.SHUT_WR)
    reply = session.makefile("rb").read()
    if not reply.endswith(_COPIED):
        sys.exit(f"cannot copy {source} to {target}")
    if not sending:
        Path(target).write_bytes(reply.removesuffix(_COPIED))


if __name__ == "__main__":
    if sys.argv[2].endswith("scp"):
        _copy(sys.argv[1], *sys.argv[-2:])
    else:
        _shell(sys.argv[1])
