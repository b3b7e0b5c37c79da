"""`python -m tests.simulation FIRST LAST` runs those seeds, and names the ones that break a promise."""

import logging
import sys
import tempfile
from pathlib import Path

from tests.simulation.world import Simulator

logging.disable()
with tempfile.TemporaryDirectory() as folder:
    simulator, seeds, failures = Simulator(Path(folder)), range(int(sys.argv[1]), int(sys.argv[2]) + 1), 0
    for seed in seeds:
        try:
            simulator.run(seed)
        except AssertionError as error:
            failures += 1
            print(error, flush=True)
    print(f"{failures} of {len(seeds)} histories broke a promise.")
sys.exit(bool(failures))
