"""How often the history rule catches a 10% slowdown, and how often it raises a false alarm."""

import random

from airflow_hpc.benchmarks.judging import judge
from airflow_hpc.benchmarks.measurement import Measurement
from airflow_hpc.model.measures import Metric
from airflow_hpc.model.result import Verdict

SLOWDOWN = {"higher": 0.9, "lower": 1.1}


def rates(better: str, runs: int, noise: float, trials: int) -> tuple[float, float]:
    """The share of slowdowns caught, and of unchanged runs called regressed, over seeded series."""
    generator = random.Random(f"{better} {runs} {noise}")
    metric = Metric.model_validate({"key": "x", "better": better})
    caught = alarms = 0
    for _ in range(trials):
        value, *history = (generator.gauss(100, 100 * noise) for _ in range(runs + 1))
        slow, same = (
            judge(metric, [Measurement(value * factor)], "local", {}, history)[0].verdict
            for factor in (SLOWDOWN[better], 1)
        )
        caught += slow is Verdict.REGRESSED
        alarms += same is Verdict.REGRESSED
    return caught / trials, alarms / trials


if __name__ == "__main__":
    print("| Noise | Earlier runs | Rate: caught | Rate: false alarms | Time: caught | Time: false alarms |")
    print("|---|---|---|---|---|---|")
    for noise, runs in [
        *((0.02, n) for n in (3, 4, 5, 10, 30)),
        (0.03, 30),
        *((0.05, n) for n in (5, 10, 30)),
    ]:
        shares = [f"{share:.2%}" for better in SLOWDOWN for share in rates(better, runs, noise, 50_000)]
        print(f"| {noise:.0%} | {runs} | {' | '.join(shares)} |")
