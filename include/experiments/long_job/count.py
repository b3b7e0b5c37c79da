"""Stands for a simulation: it saves its state when it gets USR1, and goes on from there."""

import os
import signal
import sys
import time
from pathlib import Path

state, warnings = Path("state"), []
signal.signal(signal.SIGUSR1, lambda *_: warnings.append("time is nearly up"))
tick = int(state.read_text()) if state.exists() else 0
print(f"segment {os.environ['HPC_SEGMENT']} begins at {tick}", flush=True)
while tick < int(sys.argv[1]):
    if warnings:
        # Under another name first, so that a kill cannot leave half of it.
        (partial := Path("state.partial")).write_text(str(tick))
        partial.replace(state)
        sys.exit(85)
    time.sleep(0.1)
    tick += 1
Path("total.txt").write_text(f"{tick}\n")
