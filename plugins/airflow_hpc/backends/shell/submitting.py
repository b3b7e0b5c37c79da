"""The shell text that hands allocations to a scheduler, and packed jobs to their workers."""

import re
from collections.abc import Iterable, Sequence
from shlex import quote

from airflow_hpc.backends.base import Submission
from airflow_hpc.backends.shell.layout import (
    BATCH_SCRIPT,
    attempt_folder,
    batch_script_text,
    point_text,
    room_text,
    write_command,
)
from airflow_hpc.backends.shell.login import Login
from airflow_hpc.model.allocation import Cargo
from airflow_hpc.model.job import Tracked
from airflow_hpc.model.tokens import batch_name
from airflow_hpc.schedulers.base import Envelope
from airflow_hpc.schedulers.dialect import Dialect

_OF_A_NODE = re.compile(r"HOST(?:NAME)?|TMP(?:DIR)?|(?:CUDA|ROCR)_VISIBLE_DEVICES|(?:SSH|XDG|DBUS)_\w+|DISPLAY")


def envelope(submission: Submission, dialect: Dialect) -> Envelope:
    job_set, variant = submission.job_set, submission.variant
    return Envelope(
        variant.name or batch_name(job_set.experiment, submission.token, dialect.name_length),
        attempt_folder(submission.directory, submission.token),
        submission.allocation.indices,
        job_set.policy.rerunnable or (None if variant.site_may_requeue else False),
        variant.throttle,
    )


def batch_script(submission: Submission, dialect: Dialect) -> str:
    cargo = submission.allocation.cargo
    mode = "indices" if cargo is Cargo.ARRAY and submission.variant.index_variable else cargo.value
    header = dialect.header(envelope(submission, dialect), submission.variant.directives)
    return batch_script_text(header, submission.directory, mode, submission.token)


def prepare_command(submission: Submission, dialect: Dialect) -> str:
    """Ends in the allocation's folder. Fails where that exists, as it does once we have given the token up."""
    token, steps = submission.token, [f"cd {quote(submission.directory)}/attempts"]
    if submission.allocation.cargo is Cargo.ARRAY:
        steps += [f"mkdir {token}", write_command(f"{token}/members", _members_text(submission))]
    script = write_command(BATCH_SCRIPT, batch_script(submission, dialect))
    room = room_text(submission.variant.shape) if submission.allocation.cargo is Cargo.WORKER else ""
    return " &&\n".join([*steps, _attempts_command(submission.members, room), f"cd {token}", script])


def _members_text(array: Submission) -> str:
    """A script's own array has the script's indices. In any other, a member's index is its line."""
    is_own = bool(array.variant.index_variable)
    return "".join(f"{job.attempt.array_index} " * is_own + f"{job.token}\n" for job in array.members)


def login_script(directories: Iterable[str], login: Login, dialect: Dialect) -> str:
    """Leaves what the scheduler does not hand on of a login. Once for each set, since its jobs may be reading it."""
    texts = {"functions": login.as_functions()}
    if not dialect.hands_on_login:
        every = {**login.session, **login.variables}
        own = [name for name in every if _OF_A_NODE.fullmatch(name) or dialect.reserved_variables.fullmatch(name)]
        texts["login"] = Login(every).without(own).as_commands()
    files = [(f"{quote(folder)}/{name}", text) for folder in directories for name, text in texts.items() if text]
    return "\n".join(["umask 077", *(f"[ -e {path} ] || {write_command(path, text)}" for path, text in files)])


def submit_script(submissions: Sequence[Submission], dialect: Dialect, submit_command: str) -> str:
    """Prints the token of each that it has tried, and stops at the first that fails."""
    submit = f"""hpc_submit() {{
        echo started >receipt || return
        (unset hpc_code $2; {submit_command} {dialect.submit_arguments} {BATCH_SCRIPT}) >receipt.out 2>receipt.err
        hpc_code=$?
        echo "$hpc_code ." >>receipt
        echo "$1"
        [ "$hpc_code" = 0 ] || exit 0
    }}"""
    steps = (
        f"{prepare_command(one, dialect)} && hpc_submit {one.token} '{' '.join(one.variant.overruled)}' || exit"
        for one in submissions
    )
    return "\n".join([submit, *steps])


def offer_script(directory: str, jobs: Sequence[Tracked]) -> str:
    return f"cd {quote(directory)}/attempts && {_attempts_command(jobs)}"


def _attempts_command(jobs: Sequence[Tracked], more: str = "") -> str:
    folders = " ".join(f"{job.token} {job.token}/work" for job in jobs)
    make = f"mkdir {folders}" if len(jobs) <= 1000 else f"echo {folders} | xargs mkdir"
    points = "\n".join(f"{write_command(f'{job.token}/point', point_text(job) + more)} || exit" for job in jobs)
    return f"{make} && {{ {points}\n}}"
