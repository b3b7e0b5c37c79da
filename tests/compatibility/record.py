"""Records what this release stores, for every later one to open. Run it once for each release:

    python -m tests.compatibility.record

It makes releases/<version>/, which is never changed afterwards:

    ledger.sql      a collected set `ended`, and a set `in_flight` with a running and a waiting job
    hpc-results/    the results of `ended`
    scratch/        the directory of `in_flight` on a Slurm cluster
    every_kind.sql  a ledger with separate, array and packed jobs: ended, tried again, running, queued and held.
                    It also has a pilot, a checkpoint and steps.
    every_kind.json what the release's own commands printed about it
"""

import json
import re
import socket
import sqlite3
import tempfile
from contextlib import closing, contextmanager
from importlib.metadata import version
from pathlib import Path

from tests.support.lab import COUNT_RUN, Lab
from tests.support.slurm import SlurmCluster
from tests.support.study import Study

RELEASES = Path(__file__).with_name("releases")
ROOT, HOST = "/recorded", "node01"
EMPTY = ".empty"
"""Stands in an empty folder, which git would drop."""
_MEASURED = {"outputs": ["n.txt"], "metrics": {"speed": {"pattern": r"speed (\d+)", "unit": "MB/s"}}}
_MEASURE = 'echo "speed $((N * 100))"; echo "$N" >n.txt\n'


def configure(lab, slurm):
    lab.configure(
        scheduler="slurm", bin_dir=str(slurm.bin_dir), work_root=str(lab.root / "scratch"), limits={"max_active": 1}
    )


def _run(lab):
    ended = lab.submit(_MEASURE + '[ "$N" = 1 ] || exit 3', name="ended", sweep={"N": [1, 2]}, **_MEASURED)
    lab.finish(ended)
    lab.collect(ended)
    lab.clean_up(ended)
    command = COUNT_RUN + 'until [ -e "$RUNS.go" ]; do sleep 0.2; done\n' + _MEASURE
    in_flight = lab.submit(command, name="in_flight", sweep={"N": [3, 4]}, **_MEASURED)
    lab.poll_until(lambda: lab.jobs(in_flight)[0].attempt.heartbeat > 0)


def _run_every_kind(lab):
    lab.configure(limits={"max_active": 100})
    second_try = _MEASURE + 'sleep 1; [ "$N" = 1 ] || ! mkdir "$RUNS.$HPC_JOB_ID"'
    retry = {"attempts": 2, "on": ["exit_code"]}
    for way in ("separate", "array", "packed"):
        keys = {"sweep": {"N": [1, 2]}, "submit_as": way}
        ended = lab.submit(second_try, name="measured", retry=retry, **keys, **_MEASURED)
        lab.finish(ended)
        lab.collect(ended)
        running = lab.submit("sleep 600", name="running", **keys)
        lab.poll_until(lambda running=running: lab.jobs(running)[0].state == "running")
        queued = lab.submit("true", name="queued", scheduler_args=["--begin=now+1hour"], **keys)
        lab.control("hold", lab.wait_for(queued, "queued")[:1])
    lab.control("cancel", lab.jobs(lab.stage("true", name="cancelled")))
    lab.configure(pilots={"warm": {}})
    keys = {"checkpoint": {"segments": 3}, "retry": {"grow": 2}, "resources": {"walltime": "10m"}, "pilot": "warm"}
    long = lab.submit('[ "$HPC_SEGMENT" = 1 ] || exit 85; sleep 600', name="long", **keys)
    lab.poll_until(lambda: (lab.job(long).segment, lab.job(long).state) == (1, "running"))
    Study(lab, {"first": {"command": "true"}, "second": {"command": "true", "needs": "first"}}).run()


def shown_by(lab):
    """What the commands say of the ledger."""
    shown = {command: json.loads(lab.cli(*command.split()).stdout) for command in ("jobs --json", "usage --json")}
    return shown | {"history": lab.cli("history", "measured").stdout.splitlines()}


def _on_another_host(text):
    return re.sub(rf"\b{re.escape(socket.gethostname())}\b", HOST, text)


def _write(root, path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_name(_on_another_host(path.name)).write_text(_on_another_host(text.replace(str(root), ROOT)))


def _dump(root):
    with closing(sqlite3.connect(root / "hpc-ledger.db")) as ledger:
        return "".join(f"{line}\n" for line in ledger.iterdump())


def _save(root, target):
    def write(name, text):
        _write(root, target / name, text)

    target.mkdir(parents=True)
    write("ledger.sql", _dump(root))
    for pattern in ("hpc-results/*/*/result.json", "hpc-results/*/*/jobs/**/*", "scratch/**/*"):
        for path in root.glob(pattern):
            if path.name == "functions":  # Those of whoever records.
                continue
            if path.is_file():
                write(path.relative_to(root), path.read_text())
            elif not any(path.iterdir()):
                write(path.relative_to(root) / EMPTY, "")


@contextmanager
def _project():
    with (
        tempfile.TemporaryDirectory() as folder,
        SlurmCluster(Path(folder, "slurm")) as slurm,
        Lab(Path(folder, "project")) as lab,
    ):
        configure(lab, slurm)
        lab.configure(keep={"failed": 0})
        yield lab


def record_in_flight(target):
    with _project() as lab:
        _run(lab)
        _save(lab.root, target)


def record_every_kind(target):
    with _project() as lab:
        _run_every_kind(lab)
        _write(lab.root, target / "every_kind.sql", _dump(lab.root))
        _write(lab.root, target / "every_kind.json", json.dumps(shown_by(lab), indent=1) + "\n")


if __name__ == "__main__":
    for record in (record_in_flight, record_every_kind):
        record(RELEASES / version("airflow-provider-hpc"))
