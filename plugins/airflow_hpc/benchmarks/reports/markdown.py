"""A summary that fits a CI job's page or a comment on a pull request."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from airflow_hpc.benchmarks.reports.findings import findings, headline, job_name, outcome, web_link
from airflow_hpc.benchmarks.wording import assignments, number, printable
from airflow_hpc.model.result import RunResult
from airflow_hpc.model.states import State

MAX_ROWS = 40
_MAX_CELL = 300
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$#@]|(?<![^\W_])_|_(?![^\W_])")


def _text(text: str) -> str:
    line = " ".join(printable(text).split())
    return _MARKUP.sub(r"\\\g<0>", line if len(line) <= _MAX_CELL else f"{line[:_MAX_CELL]}…")


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    if not rows:
        return []
    lines = [header, ["---"] * len(header), *([_text(cell) for cell in row] for row in rows[:MAX_ROWS])]
    table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return [table, f"{len(rows) - MAX_ROWS:,} more are in points.csv."] if len(rows) > MAX_ROWS else [table]


def markdown_summary(result: RunResult) -> str:
    found = findings(result)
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
        *_table(["Metric", "Point", "Value", "Baseline", "Change", "Verdict"], metrics),
        *_table(["Job", "Outcome", "Problems"], troubles),
    ]
    return "\n\n".join(paragraphs) + "\n"
