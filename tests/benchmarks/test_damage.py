"""A row, column or heading that is absent or odd costs only itself, and never yields a wrong number."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from airflow_hpc.benchmarks.reading import read_job
from airflow_hpc.model.measures import PARSER_NAMES, Check, Metric
from tests.benchmarks import outputs as o
from tests.benchmarks.files import Files
from tests.benchmarks.test_parsers import VALID, figures, parse

# Laid out as the programs' format strings do it. No figure occurs twice.
IMB = """\
# Benchmarking Sendrecv
# #processes = 2
       #bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]   Mbytes/sec
            1         1000         1.11         1.33         1.22         1.50
         4096         1000         4.11         4.33         4.22      1891.92
      4194304           10       800.11       800.33       800.22     10481.44
# Benchmarking Bcast
# #processes = 2
       #bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]
            1         1000         2.11         2.33         2.22
         4096         1000         6.11         6.33         6.22
# Benchmarking Bcast
# #processes = 4
       #bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]
            1         1000         3.11         3.33         3.22
         4096         1000         7.11         7.33         7.22
# All processes entering MPI_Finalize
"""
OSU = """\
# OSU MPI Allreduce Latency Test v7.4
# Datatype: MPI_INT.
# Size         Avg Latency(us)     Min Latency(us)     Max Latency(us)  Iterations
4                         6.55                6.11                7.11        1000
8                         8.55                8.11                9.11        1000
# OSU MPI Broadcast Latency Test v7.4
# Size         Avg Latency(us)    P50 Tail Lat(us)
4                         2.55                2.11
8                         3.55                3.11
16                        4.55                4.11
# OSU MPI Multiple Bandwidth / Message Rate Test v7.4
# Size                    MB/s          Messages/s
1                         5.25          5250000.01
1024                    900.25           879150.39
"""
STREAM = """\
Function    Best Rate MB/s  Avg time     Min time     Max time
Copy:           18514.5     0.008711     0.008642     0.008801
Scale:          18333.8     0.008812     0.008727     0.008902
Triad:          23314.1     0.010413     0.010294     0.010503
Solution Validates: avg error less than 1.000000e-13 on all three arrays
"""
HPL = """\
T/V                N    NB     P     Q               Time                 Gflops
WR11C2R4       20000   192     2     4              25.41             2.1001e+02
||Ax-b||_oo/(eps*(||A||_oo*||x||_oo+||b||_oo)*N)=   1.10000000e-03 ...... PASSED
T/V                N    NB     P     Q               Time                 Gflops
WR11C2R4       90000   192     2     4            2430.12             1.9999e+02
||Ax-b||_oo/(eps*(||A||_oo*||x||_oo+||b||_oo)*N)=   1.20000000e-03 ...... PASSED
"""
IOR = """\
access    bw(MiB/s)  IOPS       Latency(s)  block(KiB) xfer(KiB)  open(s)
write     300.11     99999.12   0.031       1024.00    4.00       0.001
Summary of all tests:
Operation   Max(MiB)   Min(MiB)  Mean(MiB)     StdDev   Max(OPs)   API
write         300.11     200.11     250.11      50.11   76828.16 POSIX
read          500.11     400.11     450.11      50.12  128028.16 POSIX
Finished            : Mon Jan  5 10:00:09 2026
"""
SKIPPED = '      4194304 out-of-mem.; needed X=   1.001 GB; use flag "-mem X" or MAX_MEM_USAGE>=X (IMB_mem_info.h)'
LARGEST = IMB.splitlines()[5]
OUTPUTS = [("imb", IMB), ("osu", OSU), ("stream", STREAM), ("hpl", HPL), ("ior", IOR), ("hpcg", o.HPCG)]
ODD_CELLS = ["nan", "-nan", "inf", "n/a", "********", "1,5", "-1.00", "7.7err:", "?"]
NOISE = ["[node1:77] UCX WARN 3 events lost", "42", "3 errors ago", "2 7", "", "write failed", "12.5 % done"]
NOISE += ["copy: cannot stat 3 files", "w01 is done"]


def everything(parser, text):
    parsed = parse(parser, text)
    return {name: each.value for name, each in (parsed.values | parsed.aliases).items()}


def damaged_forms(line):
    """Each way to spoil one line, with the figure that it spoils if it is only one."""
    yield None, None
    for cell in re.finditer(r"\S+", line):
        before, after = line[: cell.start()], line[cell.end() :]
        if re.fullmatch(r"\d+\.\d+(e.*)?", cell[0]):
            for odd in [*ODD_CELLS, ""]:
                yield (before.rstrip() + " " + odd.rjust(cell.end() - len(before.rstrip()) - 1) + after), float(cell[0])
        yield before.rstrip() + after, None
        yield f"{before}?{after}", None
        yield f"{before}warning: {cell[0]}{after}", None
        yield f"{before}rank 3", None


@pytest.mark.parametrize(("parser", "text"), OUTPUTS, ids=dict(OUTPUTS))
def test_no_damage_to_a_line_yields_a_wrong_number(parser, text):
    whole, lines = everything(parser, text), text.splitlines()
    # A peak is over the rows that are left.
    others = {"gflops": {199.99}, "time": {2430.12}, "bandwidth": {1891.92, 5.25}, "message_rate": {879150.39}}
    for number, line in enumerate(lines):
        for damaged, _ in damaged_forms(line):
            changed = [*lines[:number], *([] if damaged is None else [damaged]), *lines[number + 1 :], ""]
            if parse(parser, "\n".join(changed)).problems:
                continue
            for name, value in everything(parser, "\n".join(changed)).items():
                kind = name.rpartition(".")[2]
                lost_its_size = kind == "latency" and not (damaged or "").startswith(re.match(r"\s*\S+ ?", line)[0])
                assert value == whole.get(name, value) or value in others.get(kind, ()) or lost_its_size, damaged
                assert value in {*whole.values(), 199.99, 2430.12}, damaged


@pytest.mark.parametrize(("parser", "text"), OUTPUTS[:-1], ids=list(dict(OUTPUTS))[:-1])
def test_an_odd_cell_costs_only_itself(parser, text):
    whole, lines = everything(parser, text), text.splitlines()
    for number, line in enumerate(lines):
        for damaged, spoilt in damaged_forms(line):
            is_blank = spoilt and len(damaged.split()) < len(line.split())
            if not spoilt or (is_blank and (parser == "stream" or damaged.endswith(" "))):
                continue  # Nothing tells which cell is absent.
            changed = "\n".join([*lines[:number], damaged, *lines[number + 1 :], ""])
            rest = {n: v for n, v in whole.items() if v != spoilt and (n, spoilt) != ("time", 210.01)}
            if parser == "stream" and spoilt in whole.values():
                assert everything(parser, changed) == rest
            assert (parse(parser, changed).problems, figures(parse(parser, changed), rest)) == ([], rest), damaged


@pytest.mark.parametrize(("parser", "text"), OUTPUTS, ids=dict(OUTPUTS))
def test_a_stray_line_costs_nothing(parser, text):
    whole, lines = everything(parser, text), text.splitlines()
    for number, line in enumerate(lines):
        for noise in NOISE:
            if noise[:1].isdigit() and line.startswith("# Size"):
                continue  # It may be the smallest size, spoilt.
            changed = "\n".join([*lines[: number + 1], noise, *lines[number + 1 :], ""])
            assert (parse(parser, changed).problems, everything(parser, changed)) == ([], whole), (line, noise)


def without_columns(text, start, end):
    return "".join(line if len(line) < end else line[:start] + line[end:] for line in text.splitlines(True))


@pytest.mark.parametrize(
    ("parser", "text", "expected"),
    [
        ("imb", IMB.replace(LARGEST, SKIPPED), {"bandwidth": 1891.92, "bandwidth_4194304": None, "latency_4096": None}),
        ("imb", IMB.replace(LARGEST, "      4194304 time-out.; Time limit"), {"sendrecv.latency_4096": 4.22}),
        ("imb", IMB.replace(LARGEST, "      4194304 int-overflow; The production"), {"sendrecv.latency": 1.22}),
        ("imb", IMB + IMB.replace(LARGEST, SKIPPED), {"sendrecv.latency_4194304": None, "bandwidth_1": 1.5}),
        ("imb", IMB.replace(IMB.splitlines()[3], "  1 time-out."), {"sendrecv.latency": None, "bandwidth": 10481.44}),
        ("imb", o.IMB_GROUPS.replace("2         0.40        20.00", "out-of-mem."), {"bandwidth_8": None}),
        ("imb", IMB.replace("t_avg[usec]", "t_avg[msec]"), {"sendrecv.latency": None, "bandwidth": 10481.44}),
        ("imb", without_columns(IMB, 39, 52), {"bcast.np4.latency": 3.22, "bandwidth": 10481.44}),
        ("imb", IMB.replace("# Benchmarking Bcast\n", ""), {"sendrecv.latency": 1.22, "table2.latency": 2.22}),
        ("imb", IMB.replace("#bytes", "#items", 1), {"sendrecv.latency": None, "bcast.np2.latency": 2.22}),
        ("imb", IMB.replace("# Benchmarking Bcast\n# #processes = 4", "# MODE: X"), {"bcast.np2.x.latency": 3.22}),
        ("osu", OSU.replace("Min Latency(us)", "          Novel"), {"allreduce_latency.latency": 6.55}),
        ("osu", OSU.replace("Messages/s", "Messages/h"), {"bandwidth": 900.25, "message_rate": None}),
        ("osu", OSU.replace("# OSU MPI Broad", ""), {"allreduce_latency.latency": 6.55, "osu.latency": 2.55}),
        ("osu", o.OSU_LATENCY.replace("Pass", ""), {"latency": 2.25}),
        ("osu", o.OSU_LATENCY.replace("2.25", "-nan"), {"latency": None, "latency_8": 2}),
        ("osu", OSU.partition("50.39")[0], {"message_rate_1024": None, "bandwidth_1024": 900.25}),
        ("stream", re.sub(r"  Max time| +0\.\d+$", "", STREAM, flags=re.MULTILINE), {"copy": 18514.5}),
        ("stream", STREAM.partition("\n")[2], {"copy": 18514.5}),
        ("stream", STREAM + STREAM.replace("Copy", "Add"), {"copy": None, "add": 18514.5}),
        ("hpl", re.sub(r"T/V.*", "", HPL), {"gflops": 210.01, "time": 25.41}),
        ("hpl", without_columns(HPL, 38, 57).replace("||b", ""), {"gflops": 210.01, "time": None}),
        (
            "hpl",
            HPL.replace("Time  ", "Time CPU").replace(".41 ", ".41 900.5").replace(".12 ", ".12 9.5"),
            {"gflops": 210.01},
        ),
        ("hpl", re.sub(r"\|\|.*", "", HPL, count=1), {"gflops": 199.99, "time": 2430.12}),
        ("hpl", o.LINPACK.replace("133.2500 3", "nan 3"), {"gflops": 66.5, "time": 0.01}),
        ("hpcg", o.HPCG.replace("40.5", "-nan"), {"gflops": 5.25, "bandwidth": None}),
        ("hpcg", o.HPCG.replace("5.25", ""), {"gflops": None, "bandwidth": 40.5}),
        (
            "ior",
            without_columns(IOR.partition("tests:")[2], 20, 31).replace("Fin", "\nFin"),
            {"write": 300.11, "read_mean": 450.11},
        ),
        ("ior", re.sub(r"Operation.*", "", IOR), {"write": 300.11, "read_mean": 450.11}),
        ("ior", IOR.replace("(MiB)", " (MiB)").replace("POSIX", "POSIX EXCEL"), {"write": 300.11, "read_mean": 450.11}),
    ],
    ids=lambda value: value if value in PARSER_NAMES else "",
)
def test_what_is_left_counts(parser, text, expected):
    parsed = parse(parser, text)
    assert (parsed.problems, figures(parsed, expected)) == ([], expected)


def test_a_skipped_size_is_named_and_fails_only_its_metric():
    metrics = {"peak": Metric(parser="imb", key="bandwidth"), "large": Metric(parser="imb", key="bandwidth_4194304")}
    reading = read_job([], metrics, Files(IMB.replace(LARGEST, SKIPPED)))
    assert (reading.problems, reading.values["peak"].value, reading.values["large"].value) == ([], 1891.92, None)
    assert reading.notes[-1] == "left out of stdout: sendrecv.np2 at 4194304 bytes: IMB skipped it (out-of-mem)"


LINES = sorted({line for text in [*dict(OUTPUTS).values(), *(case[1] for case in VALID)] for line in text.split("\n")})
WORDS = sorted({word for line in LINES for word in line.split()} | {*ODD_CELLS, "\0", "²", "٣", "9" * 5000, "1e999"})
SOUP = st.lists(st.sampled_from(LINES) | st.lists(st.sampled_from(WORDS), max_size=6).map(" ".join), max_size=25)
DOCUMENTS = st.recursive(
    st.none() | st.floats() | st.integers() | st.sampled_from(["1", "\0", "\ud800", "²"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["a", "0", "a.0", "a\ud800"]), inner),
    max_leaves=5,
)


@settings(max_examples=300)
@given(st.sampled_from([case[1] for case in VALID]), SOUP, st.integers(0, 20), DOCUMENTS)
def test_any_output_gives_a_reading_that_can_be_stored(text, soup, position, document):
    lines = text.split("\n")
    files = Files("\n".join([*lines[:position], *soup, *lines[position:]]), outputs={"r": json.dumps(document)})
    metrics = {parser: Metric(parser=parser, key="latency") for parser in PARSER_NAMES}
    metrics |= {key: Metric(source="r", key=key) for key in ("a", "a.0", "0", "-1.a")}
    reading = read_job([Check(absent=r"\0.*")], metrics | {"p": Metric(pattern=r"(\S+)$")}, files)
    assert b"\0" not in "".join(reading.problems + reading.notes).encode()
    json.dumps([each.value for each in reading.values.values()], allow_nan=False)
