"""Which items of a run with ranges are done, in words and as a table."""

from collections.abc import Sequence

from airflow_hpc.benchmarks.wording import assignments
from airflow_hpc.model.ranges import Coverage, Span

_MOST_SPANS = 6


def item_counts(ranges: Sequence[Coverage]) -> tuple[int, int]:
    """Done and not done, over all sweep points and repeats."""
    done = sum(span.count for coverage in ranges for span in coverage.done)
    return done, sum(span.count for coverage in ranges for span in coverage.not_done)


def items_sentence(ranges: Sequence[Coverage]) -> str:
    done, not_done = item_counts(ranges)
    rest = " It says nothing of the items that it left out." if any(each.left_out for each in ranges) else ""
    return f"This run's items: {done:,} done, {not_done:,} not done.{rest}"


def items_table(ranges: Sequence[Coverage]) -> tuple[list[str], list[list[str]]]:
    """The header and the rows. Unfinished points come first, so that a table which is cut short still shows them."""
    worst_first = sorted(ranges, key=lambda each: not each.not_done)
    columns = {
        "Step": [each.step or "" for each in worst_first],
        "Point": [_point(each) for each in worst_first],
        "Items done": [_spans(each.done) or "none" for each in worst_first],
        "Not done": [_spans(each.not_done) or "none" for each in worst_first],
        "Left out": [_spans(each.left_out) for each in worst_first],
    }
    filled = {title: cells for title, cells in columns.items() if any(cells)}
    return list(filled), [list(row) for row in zip(*filled.values(), strict=True)]


def _point(coverage: Coverage) -> str:
    return (assignments(coverage.params) + (f" (repeat {coverage.repeat})" if coverage.repeat else "")).strip()


def _spans(spans: Sequence[Span]) -> str:
    more = f" and {len(spans) - _MOST_SPANS:,} more in result.json" if len(spans) > _MOST_SPANS else ""
    return ", ".join(map(str, spans[:_MOST_SPANS])) + more
