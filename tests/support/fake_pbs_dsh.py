"""The stand-in's pbsdsh: `python -S fake_pbs_dsh.py DIALECT SPOOL ARGUMENT...`.

A task has a session of its own, which ends with it. It starts at home, with the variables that the job started with
and the number of its node, and prints into the job's own log.
"""

import contextlib
import getopt
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

TASK_OF = "FAKE_PBS_TASK_OF"


def start(job, variables, hosts, slot, command, torque):
    node = list(dict.fromkeys(hosts)).index(hosts[slot % len(hosts)])
    own = {"PBS_NODENUM": str(node), "PBS_VNODENUM": str(slot), TASK_OF: job}
    # OpenPBS leaves it out on the first node, and Torque on the others.
    if torque == bool(node):
        variables = {name: value for name, value in variables.items() if name != "PBS_NODEFILE"}
    with Path(f"{job}.0").open("ab") as stdout, Path(f"{job}.1").open("ab") as stderr:
        streams = {"stdin": subprocess.DEVNULL, "stdout": stdout, "stderr": stderr}
        home = variables["HOME"]
        return subprocess.Popen(command, env=variables | own, cwd=home, umask=0o077, start_new_session=True, **streams)


def send(task, number):
    with contextlib.suppress(ProcessLookupError):
        os.killpg(task.pid, number)


def main(dialect, spool, *words):
    options, command = getopt.getopt(words, "c:e:h:n:osuv")
    job, torque, tasks = f"{spool}/{os.environ['PBS_JOBID']}", dialect == "torque", {}
    variables = json.loads(Path(f"{job}.variables").read_text())
    hosts = Path(variables["PBS_NODEFILE"]).read_text().split()
    slots = [int(value) for flag, value in options if flag == "-n"] or range(len(hosts))
    if torque:
        if os.environ["PBS_NODENUM"] != "0":
            sys.exit("pbsdsh(): the real one would wait for ever on this node")
        if slots[-1] >= len(hosts):
            sys.exit(f"pbsdsh(): only {len(hosts)} nodes available")

    def pass_on(number, _):
        for task in tasks.values():
            send(task, number)
        os._exit(1)

    # What the caller ignores does not reach a task, which another process starts.
    for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP, signal.SIGCHLD}:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(number, pass_on)
    Path(f"{job}.tasks").touch()
    for slot in slots:
        tasks[slot] = start(job, variables, hosts, slot, command, torque)
    for slot, task in list(tasks.items()):
        code = task.wait()
        send(tasks.pop(slot), signal.SIGKILL)
        if code and torque:
            sys.stderr.write(f"pbsdsh(): task {slot} exit status {code}\n")
        elif code:
            sys.stdout.write(f"pbsdsh: task 0x00000000 exit status {code}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
