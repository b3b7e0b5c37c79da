"""Steps that read each other's outputs, really run."""

import logging
import re
from pathlib import Path
from xml.etree.ElementTree import fromstring

import pytest

from airflow_hpc.benchmarks.reports import junit_xml
from airflow_hpc.engine.planning.handover import inputs_from
from airflow_hpc.model.errors import InputError
from tests.conformance.conftest import target  # noqa: F401
from tests.support.study import Study

SOLVE = "echo $(($(cat prepare/m/*) * N + $(cat prepare/small))) >out"


def steps(points="N\\n1\\n2\\n3\\n", **solve):
    return {
        "prepare": {
            "command": f"mkdir m; echo 10 >'m/the mesh'; echo 5 >small; printf '{points}' >points.csv",
            "outputs": [{"path": "m", "leave_on_cluster": True}, "small", "points.csv"],
        },
        "solve": {
            "sweep": {"from": "prepare", "file": "points.csv"},
            "command": 'echo $N >>"$RUNS"; [ ! -e "$RUNS.$N" ] && ' + SOLVE,
            "outputs": ["out"],
            **solve,
        },
        "reduce": {"needs": "solve", "command": "find solve/ -name out | sort | xargs -r grep -H ."},
    }


WHOLE = ["solve/0/out:15", "solve/1/out:25", "solve/2/out:35"]


def reduced(result):
    assert result.state == "succeeded", result
    return Path(result.jobs[-1].stdout).read_text().split()


def states(result):
    return [step.state for step in result.steps.values()]


@pytest.fixture
def travelled(caplog):
    caplog.set_level(logging.INFO, "airflow_hpc")
    return lambda: [int(count) for count in re.findall(r"(\d+) had to be sent", caplog.text)]


@pytest.mark.parametrize(
    ("target", "way"),
    [
        ("slurm", {"submit_as": "array"}),
        ("pbspro", {"pilot": "warm"}),
        ("torque", {"submit_as": "packed"}),
        ("gridengine", {"submit_as": "array"}),
        ("saga-fork", {}),
    ],
    indirect=["target"],
)
def test_on_one_cluster_nothing_travels_and_all_is_cleaned(target, way, travelled):  # noqa: F811
    target.configure(pilots={"warm": {}})
    study = Study(target, steps(**way))
    result = study.run()
    assert (reduced(result), travelled()) == (WHOLE, [0, 0])
    assert [job.step for job in result.jobs] == ["prepare", "solve", "solve", "solve", "reduce"]
    assert not any(target.directory(job_set).exists() for job_set in study.sets.values())


def test_across_clusters_they_travel_also_those_left_on_one(lab, travelled):
    lab.configure("other", scheduler="local", work_root=str(lab.root / "other"))
    assert (reduced(Study(lab, steps(cluster="other")).run()), travelled()) == (WHOLE, [3, 3])


def test_a_directory_stays_for_its_readers_while_the_run_lasts(lab):
    study = Study(lab, steps())
    study.run("prepare")
    directory = lab.directory(study.sets["prepare"])
    lab.reap()
    assert directory.exists()
    lab.reap({"study": "failed"})
    assert not directory.exists()


def test_a_step_that_runs_again_gets_its_inputs_from_the_store_and_outdates_those_after_it(lab, travelled):
    study = Study(lab, steps())
    study.run()
    result = study.run("solve")
    assert (result.state, states(result), travelled()[-1]) == ("failed", ["succeeded", "succeeded", "not_run"], 2)
    assert reduced(study.run("reduce")) == WHOLE


def test_a_failed_step_stops_its_readers_and_a_later_run_does_only_what_is_left(lab):
    (broken := Path(f"{lab.runs_file}.2")).touch()
    first = Study(lab, steps(), params={"P": 1}, values={"P": 7})
    result = first.run("prepare", "solve")
    with pytest.raises(InputError, match="needs solve, which has not succeeded"):
        first.submit("reduce")
    assert (result.state, states(result)) == ("failed", ["succeeded", "failed", "not_run"])
    cases = fromstring(junit_xml(result)).iter("testcase")
    assert [(case.get("classname"), case[0].tag) for case in cases if case[0].tag != "system-out"] == [
        ("study.solve.jobs", "failure"),
        ("study.reduce.jobs", "skipped"),
    ]

    assert Study(lab, steps(), "second", "study", params={"P": 1}).run("prepare", "solve").state == "failed"
    broken.unlink()
    result = Study(lab, steps(), "third", "second", params={"P": 1}).run()
    assert (reduced(result), sorted(lab.payload_runs())) == (WHOLE, ["1", "2", "2", "2", "3"])
    assert {job.params["P"] for job in result.jobs} == {7}
    solve = result.steps["solve"]
    assert {job.id.rpartition("-")[0] for job in result.jobs[1:4]} == {solve.set_id, solve.earlier_set_ids[1]}
    files, _ = inputs_from(lab.ledger, [lab.ledger.sets.get(solve.set_id)], ["test"], lab.root)
    assert [f"solve/{name}:{path.read_text().strip()}" for name, path in files.items()] == WHOLE
    with pytest.raises(InputError, match="every job of the run 'third' succeeded"):
        Study(lab, steps(), "fourth", "third").submit("prepare")


def test_a_steps_checkpoint_is_resumed_by_a_later_run(lab):
    long = {"command": 'echo x >>state; [ "$HPC_SEGMENT" = 1 ] || exit 85', "checkpoint": {"segments": 1}}
    both = {"long": long | {"outputs": ["state"]}, "count": {"needs": "long", "command": "wc -l <long/state"}}
    assert Study(lab, both).run("long").jobs[0].reason == "out_of_segments"
    assert reduced(Study(lab, both, "again", "study").run()) == ["2"]


@pytest.mark.parametrize(("points", "lines"), [("", []), ("N\\n", []), ("N\\r\\n1\\r\\n", WHOLE[:1])])
def test_an_empty_sweep_is_no_error_and_one_of_one_row_is_numbered(lab, points, lines):
    assert reduced(Study(lab, steps(points, submit_as="packed")).run()) == lines


def test_a_written_sweep_stays_text(lab):
    text = "$(touch hit) {{ 7*7 }} `touch hit`"
    lab.write("points.csv", f"N\n{text}\n")
    prepare = {"command": "true", "inputs": "points.csv", "outputs": "points.csv"}
    study = Study(lab, steps(command="echo {{ N }} >out; ! ls hit") | {"prepare": prepare})
    assert Path(study.run("prepare", "solve").jobs[-1].outputs["out"]).read_text() == f"{text}\n"


@pytest.mark.parametrize(
    ("points", "words"),
    [
        ("N\\n1\\n2,3\\n", r"jobs/0/outputs/points.csv:3: this row has more values"),
        ("LD_PRELOAD\\nx\\n", "changes how programs start"),
        ("RUNS\\nx\\n", "'RUNS' is already set"),
        ("N\\n1\\n2\\n3\\n", "The limit is 100,000"),
    ],
)
def test_a_written_sweep_is_checked_as_any_other(lab, points, words):
    study = Study(lab, steps(points, repeat=40_000))
    study.run("prepare")
    with pytest.raises(InputError, match=words):
        study.submit("solve")


def test_each_step_has_its_own_series_and_accept_takes_them_all(lab):
    metrics = {"time": {"pattern": r"(\d+)"}}
    Study(lab, {name: {"command": f"echo {n}", "metrics": metrics} for n, name in enumerate("ab")}).run()
    assert {sample.metric: sample.value for sample in lab.ledger.samples.history("study")} == {"a.time": 0, "b.time": 1}
    assert lab.ledger.samples.accept("study", None, None) == 2
    step = lab.ledger.sets.get(lab.ledger.jobs.newest(None, "study", None, 1)[0].set_id)
    assert {job.set_id for job in lab.ledger.jobs.newest(None, f"study/{step.step.name}", None, 9)} == {step.id}


def test_failures_that_a_step_tolerates_are_tolerated_when_it_is_continued(lab):
    Path(f"{lab.runs_file}.2").touch()
    Study(lab, steps(tolerate_failures="40%")).run("prepare", "solve")
    assert reduced(Study(lab, steps(tolerate_failures="40%"), "again", "study").run()) == [WHOLE[0], WHOLE[2]]


def test_a_step_is_not_continued_with_other_ranges(lab):
    Study(lab, {"only": {"command": "false", "ranges": {"items": 1, "per_job": 1}}}).run()
    with pytest.raises(InputError, match="ranges of the step only have changed"):
        Study(lab, {"only": {"command": "true", "ranges": {"items": 2, "per_job": 1}}}, "again", "study").run()


def test_a_program_that_a_step_has_built_runs_after_travelling(lab):
    lab.configure("other", scheduler="local", work_root=str(lab.root / "other"))
    build = {"command": "echo 'echo ran' >solver; chmod +x solver", "outputs": "solver", "cluster": "other"}
    assert reduced(Study(lab, {"build": build, "use": {"needs": "build", "command": "build/solver"}}).run()) == ["ran"]
