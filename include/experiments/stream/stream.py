#!/usr/bin/env python3
"""STREAM's four kernels on N 64-bit integers, shared among THREADS processes, with no compiler.

Copy is a memcpy, and runs at the speed of the memory. For the other kernels an array is packed into one
long integer, so that the loop runs in C. They allocate their results, and so reach only a part of the
bandwidth: compare them with earlier runs, not with the official STREAM.
"""

import multiprocessing
import os
import sys
import time
from array import array
from concurrent.futures import ProcessPoolExecutor

ROUNDS = 20
SCALAR = 3
ARRAYS_MOVED = {"Copy": 2, "Scale": 2, "Add": 3, "Triad": 3}


def packed(values):
    return int.from_bytes(array("Q", values), sys.byteorder)


def meet_at(barrier):
    global everyone
    everyone = barrier


def work(length):
    """The start and end of each kernel in each round, and whether every result was right."""
    b, c = packed(range(1, length + 1)), packed(range(2, 2 * length + 1, 2))
    source = memoryview(b.to_bytes(8 * length, sys.byteorder))
    target = bytearray(8 * length)
    target_view = memoryview(target)

    def copy():
        target_view[:] = source
        return target

    def multiples(of):
        return packed(range(of, of * length + 1, of))

    kernels = {
        "Copy": (copy, source.obj),
        "Scale": (lambda: SCALAR * c, multiples(2 * SCALAR)),
        "Add": (lambda: b + c, multiples(3)),
        "Triad": (lambda: b + SCALAR * c, multiples(1 + 2 * SCALAR)),
    }
    spans, valid = {name: [] for name in kernels}, True
    for _ in range(ROUNDS):
        for name, (kernel, expected) in kernels.items():
            everyone.wait(timeout=120)
            start = time.clock_gettime(time.CLOCK_MONOTONIC)
            result = kernel()
            spans[name].append((start, time.clock_gettime(time.CLOCK_MONOTONIC)))
            valid = valid and result == expected
    return spans, valid


def main():
    size, workers = int(os.environ.get("N", "2000000")), int(os.environ.get("THREADS", "1"))
    if not 1 <= workers <= size:
        sys.exit("THREADS must be from 1 to N.")
    length = size // workers
    barrier = multiprocessing.Barrier(workers)
    with ProcessPoolExecutor(workers, initializer=meet_at, initargs=(barrier,)) as pool:
        reports = list(pool.map(work, [length] * workers))

    print(f"STREAM-like kernels in Python: {length * workers} elements, {workers} processes")
    print("Function    Best Rate MB/s  Avg time     Min time     Max time")
    for name, arrays in ARRAYS_MOVED.items():
        rounds = [[spans[name][index] for spans, _ in reports] for index in range(ROUNDS)]
        times = [max(end for _, end in each) - min(start for start, _ in each) for each in rounds]
        rate = arrays * 8 * length * workers / max(min(times), 1e-9) / 1e6
        print(f"{name + ':':<9}{rate:14.1f}{sum(times) / ROUNDS:13.6f}{min(times):13.6f}{max(times):13.6f}")
    print("Solution Validates" if all(valid for _, valid in reports) else "Failed Validation")


if __name__ == "__main__":
    main()
