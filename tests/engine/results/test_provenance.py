"""What each job ran with, and what a regression says of that."""

import hashlib
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from airflow_hpc.backends.files import Node
from airflow_hpc.backends.shell.circumstances import read_circumstances
from airflow_hpc.benchmarks.plots import trend_svg
from airflow_hpc.benchmarks.wording import changes_text
from airflow_hpc.engine.results.comparing import compare_runs
from airflow_hpc.model.evidence import Reply
from airflow_hpc.model.result import Change
from tests.conformance.conftest import target  # noqa: F401
from tests.engine.cycle.test_limits import in_groups_of

SPEED = {"speed": {"pattern": r"speed (\d+)", "better": "higher"}}
NVIDIA_SMI = "#!/bin/sh\nfor gpu in 0 1; do echo 'NVIDIA H100, PCIe, 550.54'; done\n"


def sha256(text):
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"


def test_it_needs_no_set_up_and_holds_no_variable(target):  # noqa: F811
    target.write("deck", "one\n")
    keys = {"inputs": ["deck"], "params": {"N": 1}, "resources": {"cpus": 2, "walltime": "5m"}, "env": {"E": "private"}}
    result = target.result("true", secrets={"S": {"variable": "s"}}, secret_values={"S": "private"}, **keys)
    [job], cluster = result.jobs, target.clusters["test"]
    had = dict(job.provenance)
    assert had.pop("cpu") in subprocess.check_output(["lscpu"], text=True)
    has_one = cluster["scheduler"] not in ("local", "saga") or "slurm" in cluster.get("saga_url", "")
    assert bool(re.search(r"\d+\.\d+", had.pop("scheduler") or "")) == has_one
    assert had.pop("resources").items() >= {"nodes": 1, "cpus": 2, "walltime_s": 300}.items()
    assert had == {
        **dict.fromkeys(("gpu", "gpu_driver", "container", "source")),
        "hosts": job.hosts,
        "kernel": f"Linux {os.uname().release}",
        "modules": [],
        "params": {"N": 1},
        "script": sha256("true\n"),
        "inputs": {"deck": sha256("one\n")},
    }
    assert "private" not in Path(result.url).read_text()


def test_a_node_is_described_once_for_all_jobs_of_a_worker(lab, monkeypatch):
    spy = lab.write("bin/nvidia-smi", f"{NVIDIA_SMI}echo asked >>{lab.runs_file}\n", executable=True)
    monkeypatch.setenv("PATH", f"{spy.parent}:{os.environ['PATH']}")
    jobs = lab.result("true", submit_as="packed", sweep={"N": list(range(20))}).jobs
    assert {(job.provenance["gpu"], job.provenance["gpu_driver"]) for job in jobs} == {
        ("2 x NVIDIA H100, PCIe", "550.54")
    }
    assert lab.payload_runs() == ["asked"]


def test_many_inputs_are_taken_together(lab):
    for number in range(30):
        lab.write(f"mesh/{number}", "")
    before = lab.result("true", inputs=["mesh/*"]).jobs[0].provenance["inputs"]
    lab.write("mesh/7", "changed")
    after = lab.result("true", inputs=["mesh/*"]).jobs[0].provenance["inputs"]
    assert list(before) == list(after) == ["mesh"] and before != after


@pytest.mark.fast
def test_each_job_gets_its_own_node_as_it_was_then():
    lines = [
        *("node.n1@a:at 100", "node.n1@a:kernel old", "node.n1@b:at 500", "node.n1@b:kernel new"),
        *(
            "node.n2@c:at 100",
            "node.n2@c:cpu  Other\x00   CPU",
            "attempts/one/started:a/1",
            "attempts/one/started:b/2:c",
        ),
        *(
            f"attempts/{token}/claim:1 x {at} {host} ."
            for token, at, host in [("one", 499, "n1"), ("two", 200, "n1,n2")]
        ),
        *("attempts/three/claim:1 x 200 n2 .", "attempts/four/claim:1 x 200 n3 ."),
    ]
    found = read_circumstances(Reply(0, "\n".join(lines).encode()), ["one", "two", "three", "four"])
    assert [one.node for one in found.values()] == [
        Node(kernel="new"),
        Node(kernel="old"),
        Node(cpu="Other CPU"),
        Node(),
    ]
    assert [one.modules for one in found.values()] == [["b/2", "c"], [], [], []]


def test_a_regression_says_against_what_and_what_changed_in_every_report(lab):
    def night(speed, modules):
        lab.write("deck", f"speed {speed}\n")
        return lab.result("cat deck", inputs=["deck"], metrics=SPEED, env={"LOADEDMODULES": modules})

    runs = [night(*one) for one in [*[(100, "gcc/12:mpi")] * 3, (70, "gcc/12:mpi"), (100, "gcc/12:mpi")]]
    first, second = night(80, "gcc/13:mpi"), night(80, "gcc/13:mpi")
    regression = second.jobs[0].metrics["speed"].regression
    assert (first.jobs[0].metrics["speed"].regression.runs, regression.runs) == (1, 2)
    assert (regression.last_good_run, [one.what for one in regression.changed]) == (
        runs[-1].run_id,
        ["inputs.deck", "modules"],
    )
    findings = [finding.action for finding in lab.reap() if finding.rule == "regressed" and finding.needs_attention]
    reports = [Path(second.url).with_name(name).read_text() for name in ("junit.xml", "summary.md", "report.html")]
    for text in (findings[-1], *reports):
        for words in ("-20.0%", "the median of 4 good runs", "lasted 2 runs", "modules from gcc/12 to gcc/13"):
            assert words in text
    plot = trend_svg(lab.ledger.samples.history("test"))
    marks = ('class="changed software"', 'class="changed hardware"', 'class="lasting"', "One bad run")
    assert [plot.count(mark) for mark in marks] == [1, 0, 1, 1]


def test_points_are_matched_by_what_is_swept_and_a_result_without_provenance_compares(lab):
    def run(size, speeds):
        keys = {"params": {"SIZE": size}, "sweep": {"N": list(speeds)}, "repeat": 2, "metrics": SPEED}
        cases = " ".join(f"{n}:{repeat}) echo speed {speeds[n][repeat]} ;;" for n in speeds for repeat in (0, 1))
        return lab.result(f"case $N:$HPC_REPEAT in {cases} esac", **keys), lab.ledger.sets.get(lab.sets[-1].id)

    older, a = run(1, {1: (100, 100), 2: (100, 100), 3: (50, 150), 4: (1, 1)})
    _, b = run(2, {1: (103, 103), 2: (120, 120), 3: (60, 100)})
    found = compare_runs(lab.engine, a, b)
    assert [(one.params["N"], one.verdict) for one in found.metrics] == [
        (2, "better"),
        (4, "unmatched"),
        (1, "same"),
        (3, "same"),
    ]
    assert [one.what for one in found.changed] == ["params.N", "params.SIZE", "script"]

    stored = json.loads(Path(older.url).read_text())
    stored["jobs"] = [{key: value for key, value in job.items() if key != "provenance"} for job in stored["jobs"]]
    Path(older.url).write_text(json.dumps(stored))
    found = compare_runs(lab.engine, a, b)
    assert ([one.what for one in found.changed], len(found.metrics)) == (["params.N", "params.SIZE"], 4)
    assert f"{older.run_id} has no provenance" in found.notes[0]


def test_a_slowdown_on_one_of_two_clusters_is_not_taken_for_noise(lab):
    for name in ("test", "other"):
        lab.configure(name, scheduler="local", limits={"max_active": 1})
    for speed in (10, 5):
        there = {"test": {"env": {"SPEED": speed}}, "other": {"env": {"SPEED": 100}}}
        lab.result(in_groups_of(2) + "echo speed $SPEED", cluster=list(there), clusters=there, repeat=2, metrics=SPEED)
    found = compare_runs(lab.engine, *(lab.ledger.sets.get(job_set.id) for job_set in lab.sets))
    assert [(one.params, one.verdict) for one in found.metrics] == [
        ({"cluster": "test"}, "worse"),
        ({"cluster": "other"}, "same"),
    ]


@pytest.mark.fast
def test_a_module_that_is_added_is_not_told_as_if_there_had_been_none():
    more, fewer = Change(what="modules", a=["gcc"], b=["gcc", "cuda"]), Change(what="hosts", a=["n1", "n2"], b=["n1"])
    assert changes_text([more, fewer]) == "modules now with cuda; hosts no longer with n2"
