"""Python functions as jobs: a mapped task throws darts, and an ordinary one makes an estimate of pi from the hits."""

from typing import Any

from airflow.sdk import DAG, task

DARTS = 100_000

with DAG("python_functions", tags={"hpc"}):

    @task.hpc(cluster="local", resources={"cpus": 1, "walltime": "5m"})
    def throw(darts: int, seed: int) -> int:
        import random

        random.seed(seed)
        print(f"Throwing {darts:,} darts.")
        return sum(random.random() ** 2 + random.random() ** 2 < 1 for _ in range(darts))

    @task
    def estimate(hits: Any) -> float:
        return 4 * sum(hits) / (DARTS * len(hits))

    estimate(throw.partial(darts=DARTS).expand(seed=[1, 2, 3]))
