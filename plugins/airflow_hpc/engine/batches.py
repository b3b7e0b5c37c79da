"""The shell text that hands jobs to a scheduler, or to their workers."""

from collections.abc import Sequence
from dataclasses import dataclass
from shlex import quote

from airflow_hpc.model.job import Job, JobSet, Kind, Variant, batch_name
from airflow_hpc.remote.layout import (
    BATCH_SCRIPT,
    attempt_folder,
    batch_script_text,
    point_text,
    write_command,
)
from airflow_hpc.schedulers.base import Dialect, Envelope


@dataclass(frozen=True)
class Batch:
    """What one submit command carries: a job, a worker, or the members of an array."""

    job_set: JobSet
    directory: str
    variant: Variant
    carrier: str
    jobs: Sequence[Job]

    @property
    def folder(self) -> str:
        return attempt_folder(self.directory, self.carrier)

    @property
    def is_array(self) -> bool:
        return self.jobs[0].slot is not None

    def name(self, dialect: Dialect) -> str:
        return batch_name(self.job_set.experiment, self.carrier, dialect.name_length)

    def envelope(self, dialect: Dialect) -> Envelope:
        size = len(self.jobs) if self.is_array else None
        return Envelope(self.name(dialect), self.folder, size, self.job_set.handling.rerunnable)

    def script(self, dialect: Dialect) -> str:
        mode = "worker" if self.jobs[0].kind is Kind.WORKER else "array" if self.is_array else "job"
        header = dialect.header(self.envelope(dialect), self.variant.directives)
        return batch_script_text(header, self.directory, mode, self.carrier)


def prepare_command(batch: Batch, dialect: Dialect) -> str:
    """Ends in the batch's folder. Fails where that exists, as it does once we have given the token up."""
    steps = [f"cd {quote(batch.directory)}/attempts"]
    if batch.is_array:
        members = "".join(f"{job.token}\n" for job in batch.jobs)
        steps += [f"mkdir {batch.carrier}", write_command(f"{batch.carrier}/members", members)]
    steps += [
        _attempts_command(batch.jobs),
        f"cd {batch.carrier}",
        write_command(BATCH_SCRIPT, batch.script(dialect)),
    ]
    return " &&\n".join(steps)


def submit_script(batches: Sequence[Batch], dialect: Dialect, submit_command: str) -> str:
    """Prints the carrier of each batch that it has tried, and stops at the first that fails."""
    submit = f"""hpc_submit() {{
        echo started >receipt || return
        {submit_command} {dialect.submit_arguments} {BATCH_SCRIPT} >receipt.out 2>receipt.err
        hpc_code=$?
        echo "$hpc_code ." >>receipt
        echo "$1"
        [ "$hpc_code" = 0 ] || exit 0
    }}"""
    return "\n".join([submit, *(f"{prepare_command(b, dialect)} && hpc_submit {b.carrier} || exit" for b in batches)])


def offer_script(directory: str, jobs: Sequence[Job]) -> str:
    """Adds packed jobs to the queue that their workers read."""
    lines = "".join(f"{job.token} {job.walltime_limit_s or 0}\n" for job in jobs)
    return f"cd {quote(directory)}/attempts && {_attempts_command(jobs)} &&\nprintf %s {quote(lines)} >>../queue"


def _attempts_command(jobs: Sequence[Job]) -> str:
    folders = " ".join(f"{job.token} {job.token}/work" for job in jobs)
    make = f"mkdir {folders}" if len(jobs) <= 1000 else f"echo {folders} | xargs mkdir"
    points = "\n".join(f"{write_command(f'{job.token}/point', point_text(job))} || exit" for job in jobs)
    return f"{make} && {{ {points}\n}}"
