"""The hours that past jobs used."""

from collections import defaultdict
from typing import Any

from airflow_hpc.ledger.usage import PILOT, total_of, usage_by
from airflow_hpc.web.access import Visitor


def usage(visitor: Visitor, days: int) -> list[dict[str, Any]]:
    """A row for each experiment, the largest first, with its outcomes inside. Zero days stands for all time."""
    since = visitor.ledger.now() - days * 86400 if days else 0
    by_experiment, dag_ids = defaultdict(list), sorted(visitor.readable.dag_ids)
    dag_ids += [""] if visitor.may_use_pools("GET") else []  # That of pilots.
    for row in usage_by(visitor.ledger.database, ["experiment", "outcome"], since, dag_ids, visitor.installation):
        by_experiment[row["experiment"]].append(row)
    totals = [
        {"experiment": experiment, "is_pilot": experiment.startswith(PILOT), "outcomes": rows} | total_of(rows)
        for experiment, rows in by_experiment.items()
    ]
    return sorted(totals, key=lambda row: -(row["cpu_hours"] or 0))
