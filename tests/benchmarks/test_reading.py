import io
import tracemalloc

import pytest

from airflow_hpc.benchmarks import reading, text
from airflow_hpc.benchmarks.measurement import Measurement
from airflow_hpc.benchmarks.reading import read_job
from airflow_hpc.model.measures import Check, Metric
from tests.benchmarks import outputs
from tests.benchmarks.files import Files

FILES = Files(
    stdout="\ufefft = 1\r\nt = 2.5D+01\r\nbad = nan\r\nbig = 1e999\r\nn = 1,234\r\n"
    "Result\r\n  7\r\n\x1b[1mdone\x1b[0m\r\n",
    stderr="Warning: slow",
    outputs={
        "b.log": "t = 4",
        "a.log": "t = 3\nfirst",
        "r.json": '\ufeff{"runs": [{"p99.9": 5}, {"t": "6"}], "ok": true, "nan": NaN}',
        "stdout": "a file that has a stream's name",
        "stream.txt": outputs.STREAM,
        "imb.txt": outputs.IMB,
    },
    remote_outputs=("big.h5",),
)


@pytest.mark.parametrize(
    ("check", "problem"),
    [
        ({"pattern": "^done$"}, None),
        ({"pattern": "slow"}, "'slow' does not appear in stdout"),
        ({"pattern": "slow", "source": "stderr"}, None),
        ({"pattern": "first", "source": "*.log"}, None),
        ({"pattern": "a file", "source": "./stdout"}, None),
        ({"absent": "slow"}, None),
        ({"absent": "Warn.*", "source": "stderr"}, "which has 'Warning: slow'"),
        ({"absent": "x", "source": "*.err"}, "no output matches '*.err'"),
        ({"absent": "x", "source": "*.h5"}, "left on the cluster"),
        ({"file": "*.h5"}, None),
        ({"file": "r.jsn"}, "Did you mean 'r.json'"),
        ({"parser": "stream", "source": "stream.txt"}, None),
        ({"parser": "hpl"}, "stdout is not a valid hpl result"),
    ],
)
def test_checks(check, problem):
    problems = read_job([Check(**check)], {}, FILES).problems
    assert [problem in found for found in problems] == ([True] if problem else [])


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        ({"pattern": r"^t = (\S+)"}, 25),
        ({"pattern": r"t = (\S+)", "source": "*.log"}, 4),
        ({"pattern": r"Result\n\s*(\S+)"}, 7),
        ({"key": "runs.0.p99.9", "source": "r.json"}, 5),
        ({"key": "runs.-1.t", "source": "r.json"}, 6),
        ({"parser": "stream", "source": "stream.txt"}, 130),
        ({"parser": "imb", "source": "imb.txt", "key": "PingPong.bandwidth"}, 1024),
        ({"pattern": r"bad = (\S+)"}, "'nan' is not a finite number"),
        ({"pattern": r"big = (\S+)"}, "not a finite number"),
        ({"pattern": r"n = (\S+)"}, "'1,234' is not"),
        ({"pattern": r"none = (\S+)"}, "does not appear"),
        ({"key": "ok", "source": "r.json"}, "not a finite number"),
        ({"key": "nan", "source": "r.json"}, "not a finite number"),
        ({"key": "runs.2", "source": "r.json"}, "has 2 items"),
        ({"key": "run.0", "source": "r.json"}, "Did you mean 'runs'"),
        ({"key": "t"}, "stdout is not JSON"),
        ({"parser": "stream", "source": "stream.txt", "key": "traid"}, "Did you mean 'triad'"),
        ({"parser": "stream", "source": "stream.txt", "unit": "GB/s"}, "gives MB/s, not GB/s"),
        ({"parser": "imb", "source": "imb.txt", "key": "latency"}, "pingpong.latency"),
    ],
)
def test_metrics(metric, expected):
    read = read_job([], {"triad": Metric(**metric)}, FILES)
    assert read.problems == []
    if isinstance(expected, str):
        assert read.values["triad"].value is None
        assert expected in read.notes[0]
    else:
        assert (read.values["triad"].value, read.notes) == (expected, [])


def test_a_parser_brings_its_unit_direction_and_validity():
    metrics = {"triad": Metric(parser="stream"), "copy": Metric(parser="stream")}
    assert read_job([], metrics, Files(outputs.STREAM)).values["triad"] == Measurement(130, "MB/s", "higher")
    invalid = read_job([], metrics, Files(outputs.STREAM.partition("Solution")[0]))
    assert (len(invalid.problems), invalid.values["triad"].value) == (1, None)


def test_a_log_that_was_not_collected_proves_no_absence():
    assert read_job([Check(absent="error")], {}, Files(stdout=None)).problems == ["stdout was not collected"]


def test_json_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(reading, "MAX_JSON_BYTES", 5)
    assert "limit" in read_job([], {"t": Metric(key="t")}, Files('{"t": 1}')).notes[0]


@pytest.mark.parametrize("filler", ["x", "x\n"])
def test_block_boundaries_change_no_match(filler, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_SIZE", 40)
    monkeypatch.setattr(text, "MAX_SPAN", 20)
    for length in range(130):
        log = io.BytesIO(f"{filler * length}t =\n 12345 {filler * 70}".encode())
        assert text.last_matches(log, [r"t =\s+(\d+)", r"^\d"]) == {r"t =\s+(\d+)": "12345"}


def test_a_large_log_is_not_held_whole():
    log = io.BytesIO(b"." * 40_000_000 + b"\nt = 9\n")
    tracemalloc.start()
    try:
        found = text.last_matches(log, [r"t = (\d)"])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert list(found.values()) == ["9"]
    assert peak < 10_000_000
