"""Runs each piece of work beside its peer, on real Slurm over SSH, and prints the ratios."""

import argparse

from benchmarks import collecting, functions, parsing, pilots, polling, runs, staging
from benchmarks.rig import Rig

MEASURES = {
    "one-job": runs.one_job,
    "sweep": runs.sweep,
    "pilot": pilots.trivial,
    "large": pilots.large,
    "warm": pilots.warm,
    "busy": pilots.busy,
    "calls": functions.mapped,
    "poll": polling.poll_cycle,
    "collect": collecting.collect,
    "shared": staging.shared_input,
    "parse": parsing.parse,
}
OF_ONE_SIZE = ("one-job", "warm")

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", help=f"of {', '.join(MEASURES)}; by default, all")
parser.add_argument("--scales", type=float, nargs="+", default=[0.1, 1], help="fractions of the full size")
arguments = parser.parse_args()
if unknown := set(arguments.names) - set(MEASURES):
    parser.error(f"no such benchmark: {', '.join(unknown)}")

with Rig() as rig:
    for name in arguments.names or MEASURES:
        for scale in [1] if name in OF_ONE_SIZE else arguments.scales:
            for line in MEASURES[name](rig, scale):
                print(f"{name:8} {line}", flush=True)
