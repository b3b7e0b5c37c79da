"""A set's directory on a cluster, and the shell text that goes into it.

    <work_root>/<experiment>-<set id>/
        .airflow-hpc            the set's id: without it, nothing here is ever deleted
        wrapper.sh  launcher.sh  logs.sh  prelude.sh  profile.sh  pbsdsh.sh  segments.sh  describe.sh  group.sh
        node.<host>@<boot id>
        settings  start  environment  functions  login  secrets  masks  inputs/  needs/  scripts/<variant>/
        container.sh  contained.sh  container  image  image.stamp  prepare.sh  requirements.txt  venv
        worker.sh  dispatch.awk  placing.sh  remote.sh  enter.sh  lane.sh  steps/  board  queue.*    for workers
        attempts/<token>/       job.sh  point  receipt*  claim  started  heartbeat  exit  stdout  stderr  work/
        attempts/job<n>/        turns  lock  ready  stdout  stderr  work/         for all segments of a checkpoint

Jobs in flight outlive an upgrade, so whatever an earlier release wrote here must stay readable.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from shlex import quote

from airflow_hpc.model.base import Scalar, as_text
from airflow_hpc.model.job import Job, Tracked
from airflow_hpc.model.job_set import JobSet
from airflow_hpc.model.launch import Launch
from airflow_hpc.model.shape import Shape
from airflow_hpc.schedulers.base import programs_of

MARKER = ".airflow-hpc"
BATCH_SCRIPT = "job.sh"
_FOR_THE_WRAPPER = ("wrapper.sh", "launcher.sh", "logs.sh", "segments.sh", "describe.sh")
_PROGRAMS = (*_FOR_THE_WRAPPER, "prelude.sh", "profile.sh", "pbsdsh.sh")
_FOR_WORKERS = ("worker.sh", "dispatch.awk", "placing.sh", "remote.sh", "enter.sh", "lane.sh")
SECRETS, MASKS = "secrets", "masks"
_READ_SECRETS = (
    f'[ -n "${{hpc_inherits_secrets-}}" ] || command . "$hpc_root/{SECRETS}" ||'
    ' { echo setup >"$hpc_dir/interrupted"; exit 1; }'
)
_ALWAYS_SET = ("HPC_JOB_ID", "HPC_REPEAT", "PBS_O_WORKDIR", "SLURM_SUBMIT_DIR")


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


def program_texts(for_workers: bool = False) -> dict[str, str]:
    return dict(programs_of(__package__, *_PROGRAMS, *(_FOR_WORKERS if for_workers else ())))


@dataclass(frozen=True)
class WrapperSettings:
    """Each becomes the variable `hpc_<name>`. The first three are shell text, which the scheduler's variables fill."""

    id: str
    index: str = ""
    restarts: str = ""
    heartbeat: int = 60
    enforces: bool = False
    """The wrapper keeps the walltime, and obeys `control`."""
    needs_module: bool = False
    same_folder: bool = False
    """For a job that is requeued."""
    warning: str = ""
    checkpoint: str = ""
    """Its signal."""
    warn_before: int = 0
    segments: int = 0
    unstarted: str = "startup"
    """The cause of an ending that comes before the script has begun."""
    reads_login: bool = False
    first_index: int = 0
    stop_signals: str = ""
    hidden_codes: str = ""
    """Exit statuses that the scheduler would take for an order."""
    compresses: bool = False
    """The script may do that to its own log."""
    submits: bool = False
    """The script may submit a successor."""

    def text(self) -> str:
        values = {name: int(value) if isinstance(value, bool) else value for name, value in vars(self).items()}
        return "".join(f'hpc_{name}="{value}"\n' for name, value in values.items())


def start_text(
    has_inputs: bool, links: Mapping[str, str], has_segments: bool = False, first: Sequence[str] = ()
) -> str:
    """Readies the working directory, and goes on to the job's variant."""
    steps = ['[ -n "$hpc_resumed" ] || cp -Rp "$hpc_root/inputs/." .'] if has_inputs else []
    steps += [f"hpc_link {shell_path(target)} {quote(f'./{path}')}" for path, target in links.items()]
    steps += ['echo >"$hpc_logs/ready"'] if has_segments else []
    lines = _or_give_up([*first, 'cd "$hpc_work"', *steps])
    return "\n".join([*lines, '. "$hpc_point"', '. "$hpc_root/scripts/$hpc_variant.sh"\n'])


def environment_text(
    modules: Sequence[str], env: Mapping[str, str], params: Iterable[str], secrets: Collection[str] = ()
) -> str:
    """For the prelude. `secrets` are their names."""
    return "\n".join(
        [
            *(f"hpc_load {' '.join(map(quote, module.split()))}" for module in modules),
            'export PBS_O_WORKDIR="$PWD" SLURM_SUBMIT_DIR="$PWD"',
            *_exports(env),
            *[_READ_SECRETS] * bool(secrets),
            f"hpc_names='{' '.join(variable_names(env, params, secrets))}'\n",
        ]
    )


def variable_names(*groups: Iterable[str]) -> list[str]:
    return [name for group in (*groups, _ALWAYS_SET) for name in group]


def secrets_text(secrets: Mapping[str, str]) -> str:
    return "\n".join([*_exports(secrets), ""])


def launch_text(launch: Launch, script: str, copy: str | None, command: str, keeps_apart: bool = False) -> str:
    """`script` is its path in the set's directory, and `copy` that in the working directory."""
    steps = [f"hpc_copy_script {quote(script)} {quote(f'./{copy}')}"] if copy else []
    for stream, path in (("stdout", launch.stdout), ("stderr", launch.stderr)):
        is_in_doubt = stream == "stderr" and launch.may_be_joined
        same = f"hpc_is_stdout {path} {'apart' if keeps_apart else 'join'} || " * is_in_doubt
        steps += [f"{same}hpc_log {stream} {path}{' append' * launch.append}"] if path else []
    steps += ["exec 2>&1"] if launch.joined else []
    steps += [f"command exec <{launch.stdin}"] if launch.stdin else []
    exports = [f"unset {name}" if word is None else f"export {name}={word}" for name, word in launch.variables.items()]
    exports += [f'export {launch.script_variable}="$hpc_root"/{quote(script)}'] if launch.script_variable else []
    return "\n".join([*exports, *_or_give_up(steps), command, ""])


def _or_give_up(steps: Iterable[str]) -> list[str]:
    return [f"{step} || hpc_give_up" for step in steps]


def point_text(job: Tracked) -> str:
    """The wrapper reads the comments, and the rest is shell text."""
    values = {**job.params, "HPC_JOB_ID": job.id, "HPC_REPEAT": job.repeat} if isinstance(job, Job) else {}
    comments = [f"# {job.attempt.walltime_limit_s or 0}"]
    if isinstance(job, Job) and job.segment is not None:
        comments.append(f"# {job.folder} {job.attempt.number} {job.segment} {job.first_segment}")
    return "\n".join([*comments, f"hpc_variant={job.variant}", *_exports(values), ""])


def room_text(shape: Shape) -> str:
    """For the end of a worker's point."""
    room = {"nodes": shape.nodes, "cpus": shape.cpus, "gpus": shape.gpus, "memory": shape.memory_mb}
    return "".join(f"hpc_worker_{name}={figure}\n" for name, figure in room.items())


def batch_script_text(header: Sequence[str], directory: str, mode: str, allocation: str) -> str:
    # Everything after the directives is one line that any shell reads, whichever the site starts.
    command = f"exec /bin/sh {quote(directory + '/wrapper.sh')} {mode} {allocation}"
    return "\n".join(["#!/bin/sh", *header, command, ""])


def _exports(values: Mapping[str, Scalar]) -> list[str]:
    return [f"export {name}={quote(str(as_text(value)))}" for name, value in values.items()]
