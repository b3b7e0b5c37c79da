"""Replies that OpenPBS and Torque really gave, and a way to run a dialect's commands."""

import json
import os
import subprocess
from pathlib import Path

from airflow_hpc.model.evidence import Reply
from airflow_hpc.schedulers.pbs.pbspro import PbsPro
from airflow_hpc.schedulers.pbs.torque import Torque

DIALECTS = {"pbspro": PbsPro(), "torque": Torque()}
FOLDERS = {"pbspro": "openpbs", "torque": "torque"}


def transcript(dialect, case):
    return json.loads((Path(__file__).parents[2] / "transcripts" / FOLDERS[dialect] / f"{case}.json").read_text())


def recorded(dialect, case):
    said = transcript(dialect, case)
    return Reply(said["exit_code"], said["stdout"].encode(), said["stderr"].encode())


def edited(dialect, case, *changes):
    """The one job of a recorded reply, after each (old, new) of `changes`."""
    text = recorded(dialect, case).stdout.decode()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    (status,) = DIALECTS[dialect].read_status(Reply(0, text.encode()))
    return status


def run(command, bin_dir, cwd=None, prologue="", **environment):
    environment = {**os.environ, "PATH": f"{bin_dir}:/usr/bin:/bin", **environment}
    script = f"{prologue}\n(\n{command}\n) </dev/null\n".encode()
    done = subprocess.run(["sh"], input=script, capture_output=True, cwd=cwd, env=environment)
    return Reply(done.returncode, done.stdout, done.stderr)
