import io
import math
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from airflow_hpc.benchmarks.parsers import PARSERS, parse_output, size_tables
from airflow_hpc.model.measures import PARSER_NAMES
from tests.benchmarks import outputs as o

SHARED = Path(__file__).parents[3] / "shared" / "benchmark-outputs"
VALID = [
    ("stream", o.STREAM, {"copy": 100.5, "triad": 130}),
    ("stream", o.STREAM_FORTRAN, {"triad": 2418.5756}),
    ("hpl", o.HPL, {"gflops": 210, "time": 2.5}),
    ("hpl", o.HPL.replace("2.1000e+02", "2.1000e+02 ( 5.25e+01)"), {"gflops": 210}),
    ("hpl", o.HPL_1, {"gflops": 1.3}),
    ("hpl", o.LINPACK, {"gflops": 133.25, "time": 0.04}),
    ("hpcg", o.HPCG, {"gflops": 5.25, "bandwidth": 40.5}),
    ("hpcg", o.HPCG_YAML, {"gflops": 7.5}),
    ("osu", o.OSU_LATENCY, {"latency": 2.25, "latency_8": 2, "latency.latency_8": 2}),
    ("osu", o.OSU_RATE, {"bandwidth": 900, "bandwidth_2048": 800, "message_rate": 5e6}),
    ("osu", o.OSU_ALLREDUCE, {"latency": 6.5}),
    ("osu", o.OSU_NON_BLOCKING, {"latency_4": 4, "overlap": 25}),
    ("osu", o.OSU_BARRIER, {"latency": 1.75}),
    ("osu", o.OSU_LATENCY + o.OSU_ALLREDUCE, {"latency": None, "allreduce_latency.latency": 6.5}),
    ("imb", o.IMB, {"pingpong.latency": 1.25, "bandwidth": 1024, "barrier.latency": 8}),
    ("imb", o.IMB, {"latency": None, "allreduce.latency_8": None, "allreduce.np4.latency_8": 5}),
    ("imb", o.IMB_GROUPS, {"multi_pingpong.np2.group1.latency": 0.3, "bandwidth_8": 20}),
    ("ior", o.IOR, {"write": 300, "write_mean": 250, "read": 500}),
    ("ior", o.IOR_2, {"write": 95.5, "read": None}),
]
SAVED_AS = {
    "clean": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "coloured": lambda text: "".join(f"\x1b[1;32m{line}\x1b[0m\n" for line in text.splitlines()),
    "upper case": str.upper,
    "srun --label": lambda text: "".join(f" 0: {line}" for line in text.splitlines(keepends=True)),
    "tagged": lambda text: "".join(f"[1,0]<stdout>:{line}" for line in text.splitlines(keepends=True)),
    "in a job's log": lambda text: f"Loading modules\n3 errors ago\n{text}Job 12 done\n42\n",
}


def parse(parser, text):
    return parse_output(parser, io.BytesIO(text.encode()))


def figures(parsed, names):
    return {name: getattr((parsed.values | parsed.aliases).get(name), "value", None) for name in names}


def test_the_model_knows_every_parser():
    assert tuple(PARSERS) == PARSER_NAMES


@pytest.mark.parametrize(("parser", "text", "expected"), VALID, ids=[row[0] for row in VALID])
def test_valid_outputs(parser, text, expected):
    for form, save in SAVED_AS.items():
        parsed = parse(parser, save(text))
        assert (parsed.problems, figures(parsed, expected)) == ([], expected), form


@pytest.mark.parametrize(
    ("parser", "text", "problem"),
    [
        ("stream", o.STREAM.replace("Solution Validates", "Failed Validation"), "Failed Validation"),
        ("stream", o.STREAM + o.STREAM.partition("Solution")[0], "does not follow"),
        ("stream", o.STREAM_FORTRAN.replace("2418.5756", "inf"), "triad is 'inf'"),
        ("hpl", o.HPL.replace("PASSED", "FAILED", 1), "residual check failed"),
        ("hpl", o.HPL.partition("||")[0], "no residual check"),
        ("hpl", o.HPL.replace("0 tests", "1 tests"), "1 tests completed and failed"),
        ("hpl", o.LINPACK.replace("pass\n", "FAIL\n", 1), "residual check failed"),
        ("hpcg", o.HPCG.replace("VALID", "INVALID"), "INVALID"),
        ("hpcg", "Final Summary::HPCG result is=INVALID.\n", "INVALID"),
        ("hpcg", o.HPCG.replace("PASSED", "FAILED"), "FAILED"),
        ("osu", o.OSU_LATENCY.replace("Pass", "Fail", 1), "validation failed"),
        ("osu", o.OSU_BARRIER.replace("1.75", "-nan"), "latency is '-nan'"),
        ("osu", o.OSU_RATE + o.OSU_ALLREDUCE.partition("\n4")[0], "allreduce_latency test has no results"),
        ("osu", o.OSU_RATE + "[n1:7] *** Process received signal ***\n", "received signal"),
        ("imb", o.IMB.partition("# All p")[0], "ends before"),
        ("imb", o.IMB.replace("1024.00         0.00", "1024.00         0.50"), "defects"),
        ("imb", o.IMB.replace("1024.00         0.00", "1024.00          nan"), "defects"),
        ("imb", o.IMB.replace("# All", "1: Error Barrier,size = 8,sample #0\n# All"), "error barrier"),
        ("ior", o.IOR.partition("Finished")[0], "ends before"),
        ("ior", "WARNING: Incorrect data on read (4 errors found).\n" + o.IOR, "Incorrect data"),
        ("ior", "ior ERROR: write() failed\n" + o.IOR, "write() failed"),
    ],
    ids=lambda value: value[:12],
)
def test_invalid_outputs(parser, text, problem):
    assert problem in " ".join(parse(parser, text).problems)


@pytest.mark.parametrize("parser", PARSER_NAMES)
def test_no_parser_accepts_another_benchmark_or_nothing(parser):
    for text in ["", *(text for owner, text, _ in VALID if owner != parser)]:
        assert parse(parser, text).problems


def test_too_many_figures_are_refused(monkeypatch):
    monkeypatch.setattr(size_tables, "MAX_FIGURES", 4)
    assert parse("osu", o.OSU_RATE).problems == ["the output has more than 4 figures"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from(VALID), st.integers(0, 900), st.integers(0, 40), st.text("0.e-# \n\x00²nan", max_size=6))
def test_a_damaged_output_is_invalid_or_has_finite_values(case, start, length, insert):
    parser, text, _ = case
    start %= len(text)
    parsed = parse(parser, text[:start] + insert + text[start + length :])
    assert parsed.problems or all(math.isfinite(each.value) for each in parsed.values.values())


@pytest.mark.skipif(not SHARED.is_dir(), reason="needs the public sample outputs")
@pytest.mark.parametrize(
    ("parser", "name", "expected"),
    [
        ("stream", "stream_5.10.txt", {"copy": 18514.5, "scale": 18333.8, "add": 23043.7, "triad": 23314}),
        ("hpl", "hpl.txt", {"gflops": 832.95}),
        ("hpcg", "hpcg_3.1.txt", {"gflops": 1.94783}),
        ("osu", "osu_latency_5.6.2.txt", {"latency_8": 1.5}),
        ("osu", "osu_bw_5.6.2.txt", {"bandwidth": 10865.8}),
        ("imb", "imb_pingpong_2019u5.txt", {"latency": 1.03, "bandwidth": 11892.6}),
    ],
)
def test_public_outputs(parser, name, expected):
    parsed = parse_output(parser, (SHARED / name).open("rb"))
    assert (parsed.problems, figures(parsed, expected)) == ([], expected)
