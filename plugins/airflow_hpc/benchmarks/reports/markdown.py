"""A summary that fits a CI job's page or a comment on a pull request."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from airflow_hpc.benchmarks.reports.items import items_table
from airflow_hpc.benchmarks.reports.summary import headline, job_name, outcome, point_metrics, regressions, web_link
from airflow_hpc.benchmarks.wording import assignments, number, printable
from airflow_hpc.model.result import RunResult
from airflow_hpc.model.states import State

MAX_ROWS = 40
_MAX_CELL, _MAX_PARAGRAPH = 300, 1500
_MOST_EXPLAINED = 5
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$#@]|(?<![^\W_])_|_(?![^\W_])")


def _text(text: str, longest: int = _MAX_CELL) -> str:
    line = " ".join(printable(text).split())
    return _MARKUP.sub(r"\\\g<0>", line if len(line) <= longest else f"{line[:longest]}…")


def _table(header: Sequence[str], rows: Sequence[Sequence[str]], rest_in: str = "points.csv") -> list[str]:
    if not rows:
        return []
    lines = [header, ["---"] * len(header), *([_text(cell) for cell in row] for row in rows[:MAX_ROWS])]
    table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return [table, f"{len(rows) - MAX_ROWS:,} more are in {rest_in}."] if len(rows) > MAX_ROWS else [table]


def markdown_summary(result: RunResult) -> str:
    found = point_metrics(result)
    run = _text(result.run_id)
    if link := web_link(result):
        run = f"[{run}]({quote(printable(link), safe=':/?&=%#+@')})"
    labels = f" ({_text(assignments(result.labels))})" if result.labels else ""
    metrics = [[f.metric, f.point, f.value, number(f.judged.baseline), f.change, f.judged.verdict] for f in found]
    troubles = [
        [job_name(job), outcome(job), "; ".join(job.problems)]
        for job in result.jobs
        if job.state is not State.SUCCEEDED or job.problems
    ]
    paragraphs = [
        f"## {_text(result.experiment)}: {result.state}",
        f"Run {run}{labels}. {headline(result, found)}",
        *map(_text, result.advice),
        *_table(*items_table(result.ranges), rest_in="result.json"),
        *_table(["Metric", "Point", "Value", "Baseline", "Change", "Verdict"], metrics),
        *(_text(line, _MAX_PARAGRAPH) for line in regressions(result)[:_MOST_EXPLAINED]),
        *_table(["Job", "Outcome", "Problems"], troubles),
    ]
    return "\n\n".join(paragraphs) + "\n"
