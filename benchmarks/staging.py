"""Staging a sweep with a shared input, against `scp` of that input."""

import os
import statistics
import subprocess

import psutil

from benchmarks.rig import ratio, timed

ROUNDS = 3


def shared_input(rig, scale):
    points, megabytes = round(1000 * scale), round(200 * scale)
    rounds = [_one_round(rig, points, megabytes) for _ in range(ROUNDS)]
    copy, without, first, second, sent = map(statistics.median, zip(*rounds, strict=True))
    yield (
        f"{points} points, {megabytes} MB: staged in {first:.2f} s; scp {copy:.2f} s, the sweep without it "
        f"{without:.2f} s: {ratio(first / (copy + without), at_most=1.5)}"
    )
    verdict = "met" if sent < megabytes / 20 else "NOT met"
    yield f"a second run: {second:.2f} s, and {sent:.2f} MB over the connection (goal: none of the input, {verdict})"


def _one_round(rig, points, megabytes):
    with rig.lab() as lab:
        mesh = lab.write("mesh", os.urandom(megabytes * 10**6))
        _, *options, _, port, host = rig.ssh_command()
        command = ["scp", "-q", "-O", *options, "-P", port, mesh, f"{host}:{(copy := rig.folder() / 'mesh')}"]
        peer = timed(lambda: subprocess.run(command, check=True))
        copy.unlink()

        def stage(**keys):
            # As in a task, the time includes the login.
            lab.run(lab.engine.__aexit__())
            return timed(lambda: lab.stage("true", sweep={"N": list(range(points))}, **keys))

        inputs = [{"path": "mesh", "shared": True}]
        without, first, before = stage(), stage(inputs=inputs), _loopback_bytes()
        return peer, without, first, stage(inputs=inputs), (_loopback_bytes() - before) / 1e6


def _loopback_bytes():
    return psutil.net_io_counters(pernic=True)["lo"].bytes_sent
