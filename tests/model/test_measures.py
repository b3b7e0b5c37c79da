import json

import pytest
from pydantic import ValidationError

from airflow_hpc.model.base import STORED
from airflow_hpc.model.measures import Check, Metric


@pytest.mark.parametrize(
    "spec",
    [
        Check(pattern="Solution Validates"),
        Check(absent="(?i)error", source="stderr"),
        Check(file="out/*.h5"),
        Check(parser="HPL"),
        Metric(pattern=r"T:\s+(\S+)", unit="MB/s", better="Higher", reference=23000, tolerance="10%"),
        Metric(key="a.0", source="r.json", reference=[1, {"value": 2, "cluster": "c", "params": {"N": 2}}]),
        *(Metric(parser="osu", tolerance=share) for share in ("0%", "0.001%", "7%", "100%", "400%")),
    ],
)
def test_survives_the_ledger(spec):
    stored = json.dumps(spec.model_dump(mode="json", exclude_unset=True))
    assert type(spec).model_validate(json.loads(stored), context=STORED) == spec


@pytest.mark.parametrize(
    ("kind", "data", "message"),
    [
        (Check, {}, "exactly one of"),
        (Check, {"pattern": "a", "absent": "b"}, "exactly one of"),
        (Check, {"pattern": "*** done"}, r"Did you mean the plain text, '\*\*\*\ done'"),
        (Check, {"pattern": ""}, "at least 1"),
        (Check, {"patern": "a"}, "Did you mean 'pattern'"),
        (Check, {"file": "a", "source": "stderr"}, "no meaning"),
        (Check, {"pattern": "a", "source": "../log"}, "inside the job's working directory"),
        (Metric, {"unit": "s"}, "either"),
        (Metric, {"pattern": "(a)", "parser": "hpl"}, "either"),
        (Metric, {"pattern": "Triad:"}, r"Did you mean 'Triad:\s*(\S+)'"),
        (Metric, {"pattern": r"(\d+(\.\d+)?)"}, "2 groups"),
        (Metric, {"parser": "steam"}, "Did you mean 'stream'"),
        (Metric, {"parser": "gromacs"}, "The parsers are"),
        (Metric, {"key": "a", "reference": float("nan")}, "finite"),
        (Metric, {"key": "a", "tolerance": 10}, "ambiguous"),
    ],
)
def test_mistakes_are_explained(kind, data, message):
    with pytest.raises(ValidationError) as caught:
        kind.model_validate(data)
    assert message in caught.value.errors()[0]["msg"]


def test_the_most_specific_reference_applies():
    specific = [{"value": 2, "cluster": "big"}, {"value": 3, "cluster": "big", "params": {"T": 4}}]
    metric = Metric(key="a", reference=[1, *specific])
    points = [
        ("small", {"T": 4}),
        ("big", {"T": 1}),
        ("big", {}),
        ("big", {"T": 4, "N": 9}),
        ("big", {"T": "4"}),
    ]
    assert [metric.reference_for(*point) for point in points] == [1, 2, 2, 3, 3]
    assert Metric(key="a", reference=specific).reference_for("small", {}) is None
