"""A set's directory on a cluster, and the shell text that goes into it.

    <work_root>/<experiment>-<set id>/
        .airflow-hpc            the set's id: without it, nothing here is ever deleted
        wrapper.sh  settings  start  inputs/  scripts/<variant>/  queue
        attempts/<token>/       job.sh  point  receipt*  claim  heartbeat  exit  stdout  stderr  work/

Jobs in flight outlive an upgrade, so whatever an earlier release wrote here must stay readable.
"""

import math
from collections.abc import Mapping, Sequence
from importlib.resources import files
from shlex import quote

from airflow_hpc.model.base import Scalar, as_text
from airflow_hpc.model.job import Job, JobSet

MARKER = ".airflow-hpc"
BATCH_SCRIPT = "job.sh"


def marker_text(set_id: str) -> str:
    return f"1 {set_id}"


def set_folder_name(job_set: JobSet) -> str:
    return f"{job_set.experiment}-{job_set.id}"


def attempt_folder(directory: str, token: str | None) -> str:
    return f"{directory}/attempts/{token}"


def shell_path(path: str) -> str:
    """Quoted, but with `~/` left for the cluster to fill in."""
    return f'"$HOME"/{quote(path[2:])}' if path.startswith("~/") else quote(path)


def write_command(path: str, text: str) -> str:
    """`path` is shell text. A builtin does it, so that ten thousand of them start no process."""
    return f"printf %s {quote(text)} >{path}"


def wrapper_text() -> str:
    return files(__package__).joinpath("wrapper.sh").read_text()


def settings_text(
    id_expression: str, index_expression: str | None, heartbeat: float, policed: bool, login: bool, lanes: int
) -> str:
    return (
        f'hpc_id="{id_expression}" hpc_index="{index_expression or ""}"\n'
        f"hpc_heartbeat={math.ceil(heartbeat)} hpc_policed={policed:d} hpc_login={login:d} hpc_lanes={lanes}\n"
    )


def start_text(has_inputs: bool, remote_inputs: Sequence[str], modules: Sequence[str], env: Mapping[str, str]) -> str:
    """Readies the working directory and starts the user's script. It may hold secrets."""
    steps = ['cp -Rp "$hpc_root/inputs/." "$hpc_dir/work"'] if has_inputs else []
    steps.append('cd "$hpc_dir/work"')
    steps += [f"ln -s {shell_path(path)} ." for path in remote_inputs]
    steps += [f"module load {' '.join(map(quote, module.split()))}" for module in modules]
    return "\n".join(
        [
            "hpc_root=$1 hpc_dir=$2 hpc_point=$3",
            *(f'{step} || {{ echo setup >"$hpc_dir/interrupted"; exit 1; }}' for step in steps),
            'export PBS_O_WORKDIR="$PWD" SLURM_SUBMIT_DIR="$PWD"',
            *_exports(env),
            '. "$hpc_point"',
            '. "$hpc_root/scripts/$hpc_variant.sh"\n',
        ]
    )


def launch_text(script: str, path: str, shell: str | None) -> str:
    """The shebang is followed by hand, because scratch file systems are often mounted noexec."""
    first_line = script.partition("\n")[0]
    words = first_line[2:].strip().split(maxsplit=1) if first_line.startswith("#!") else []
    target = f'"$hpc_root"/{quote(path)}'
    if not words and path.lower().endswith(".py"):
        words = ["python3"]
    if words or shell:
        return f"exec {' '.join(map(quote, words or [shell or '']))} {target}\n"
    return f"command -v bash >/dev/null && exec bash {target}\nexec /bin/sh {target}\n"


def point_text(job: Job) -> str:
    """The wrapper reads the walltime from the first line, and `start` runs the rest."""
    values = {**job.params, "HPC_JOB_ID": job.id, "HPC_REPEAT": job.repeat}
    return "\n".join([f"# {job.walltime_limit_s or 0}", f"hpc_variant={job.variant}", *_exports(values), ""])


def batch_script_text(header: Sequence[str], directory: str, mode: str, carrier: str) -> str:
    # Everything after the directives is one line that any shell reads, whichever the site starts.
    command = f"exec /bin/sh {quote(directory + '/wrapper.sh')} {mode} {carrier}"
    return "\n".join(["#!/bin/sh", *header, command, ""])


def _exports(values: Mapping[str, Scalar]) -> list[str]:
    return [f"export {name}={quote(str(as_text(value)))}" for name, value in values.items()]
