"""Records what this release stores, for every later one to open. Run it once for each release:

    python -m tests.compatibility.record

It makes releases/<version>/, which is never changed afterwards:

    ledger.sql      a collected set `ended`, and a set `in_flight` with a running and a waiting job
    hpc-results/    the results of `ended`
    scratch/        the directory of `in_flight` on a Slurm cluster
"""

import re
import socket
import sqlite3
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from tests.support.lab import COUNT_RUN, Lab
from tests.support.slurm import SlurmCluster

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
    lab.poll_until(lambda: lab.jobs(in_flight)[0].heartbeat > 0)


def _save(root, target):
    def write(name, text):
        text = re.sub(rf"\b{re.escape(socket.gethostname())}\b", HOST, text.replace(str(root), ROOT))
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (target / name).write_text(text)

    target.mkdir(parents=True)
    with closing(sqlite3.connect(root / "hpc-ledger.db")) as ledger:
        write("ledger.sql", "".join(f"{line}\n" for line in ledger.iterdump()))
    for pattern in ("hpc-results/*/*/result.json", "hpc-results/*/*/jobs/**/*", "scratch/**/*"):
        for path in root.glob(pattern):
            if path.is_file():
                write(path.relative_to(root), path.read_text())
            elif not any(path.iterdir()):
                write(path.relative_to(root) / EMPTY, "")


def record():
    with (
        tempfile.TemporaryDirectory() as folder,
        SlurmCluster(Path(folder, "slurm")) as slurm,
        Lab(Path(folder, "project")) as lab,
    ):
        configure(lab, slurm)
        lab.configure(keep={"failed": 0})
        _run(lab)
        _save(lab.root, RELEASES / version("airflow-provider-hpc"))


if __name__ == "__main__":
    record()
