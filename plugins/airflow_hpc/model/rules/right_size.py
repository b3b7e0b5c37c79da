"""Whether jobs have asked for several times what they used."""

from collections.abc import Iterator
from dataclasses import dataclass

from airflow_hpc.model.attempt import Attempt
from airflow_hpc.model.job_set import Variant
from airflow_hpc.model.units import format_duration, format_size

_SEVERAL = 3
_WORTH_SAYING = {"walltime": 600, "memory": 2**30}


@dataclass
class Peak:
    """The most that the successful jobs of one request have used."""

    variant: Variant
    jobs: int = 0
    walltime_s: int | None = 0
    memory_bytes: int | None = 0
    """Per node. Each is `None` once a job's figure is unknown."""

    def add(self, attempt: Attempt) -> None:
        variant, walltime, memory = self.variant, attempt.walltime_s, attempt.memory_bytes
        # Slurm reports its largest task, so every task is taken to be as large.
        tasks = variant.ranks or max(1, (attempt.cpus or 1) // (variant.cpus or 1))
        self.jobs += 1
        self.walltime_s = None if None in (walltime, self.walltime_s) else max(walltime or 0, self.walltime_s or 0)
        self.memory_bytes = max(memory * tasks, self.memory_bytes) if memory and self.memory_bytes is not None else None

    def remarks(self, of_walltime: bool) -> Iterator[str]:
        for name, asked, used, words in (
            ("memory", self.variant.memory_bytes, self.memory_bytes, format_size),
            ("walltime", self.variant.walltime_s if of_walltime else None, self.walltime_s, format_duration),
        ):
            if asked and used is not None and asked >= _SEVERAL * used and asked - used >= _WORTH_SAYING[name]:
                yield f"{self.jobs:,} job(s) asked for {words(asked)} of {name}, and used at most {words(used)}."
