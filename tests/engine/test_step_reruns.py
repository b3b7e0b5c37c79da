"""A run with steps that finishes an earlier one loses none of its work, and hides none of its faults."""

from pathlib import Path

import pytest

from airflow_hpc.model.errors import InputError
from tests.support.study import Study

LONG = {"needs": "first", "command": '[ "$HPC_SEGMENT" = 1 ] || exit 85', "checkpoint": {"segments": 1}}
SPEED = {"v": {"pattern": r"v (\d+)", "better": "higher", "reference": 100}}


def is_resumed(result):
    return (result.state, result.jobs[-1].segments) == ("succeeded", 2)


def test_a_checkpoint_stays_where_it_is_if_the_needs_cannot_be_brought(lab):
    steps = {"first": {"command": "touch m", "outputs": [{"path": "m", "leave_on_cluster": True}]}, "long": LONG}
    kept = Path(Study(lab, steps, "a").run().jobs[0].remote_outputs["m"])
    away = kept.rename(lab.root / "away")
    with pytest.raises(InputError, match="is gone"):
        Study(lab, steps, "b", "a").run()
    away.rename(kept)
    assert is_resumed(Study(lab, steps, "c", "a").run())


def test_a_rerun_that_was_cut_short_hands_on_what_it_did_not_reach(lab):
    steps = {"first": {"command": "true"}, "long": LONG}
    Study(lab, steps, "a").run()
    Study(lab, steps, "b", "a").run("first")
    assert is_resumed(Study(lab, steps, "c", "b").run())


@pytest.mark.parametrize("is_mended", [False, True])
def test_a_tolerated_failure_costs_a_later_checkpoint_only_if_it_is_mended(lab, caplog, is_mended):
    first = {"command": '[ $N = 1 ] || [ -e "$RUNS" ]', "sweep": {"N": [1, 2]}, "tolerate_failures": "50%"}
    Study(lab, {"first": first, "long": LONG}, "a").run()
    if is_mended:
        lab.runs_file.touch()
    assert is_resumed(Study(lab, {"first": first, "long": LONG}, "b", "a").run()) != is_mended
    assert ("does not go on from its checkpoints" in caplog.text) == is_mended


def test_the_repeats_of_both_runs_are_judged_together(lab):
    command = 'if [ -e "$RUNS" ]; then echo v 80; else ! mkdir "$RUNS.once" && echo v 100; fi'
    steps = {"bench": {"command": command, "repeat": 3, "metrics": SPEED}}
    Study(lab, steps, "a").run()
    lab.runs_file.touch()
    result = Study(lab, steps, "b", "a").run()
    assert (result.state, sorted(job.metrics["v"].value for job in result.jobs)) == ("succeeded", [80, 100, 100])
    assert lab.ledger.samples.history("study")[-1].value == 100


def test_a_regression_does_not_turn_green_by_crashing(lab):
    command = '[ $N = 100 ] || [ ! -e "$RUNS" ] && echo v $N'
    steps = {"bench": {"command": command, "sweep": {"N": [100, 50]}, "tolerate_failures": "50%", "metrics": SPEED}}
    assert Study(lab, steps, "a").run().jobs[1].metrics["v"].verdict == "regressed"
    lab.runs_file.touch()
    assert [Study(lab, steps, *runs).run().state for runs in ("ba", "cb")] == ["failed"] * 2


@pytest.mark.parametrize("deck", ["old", "new"])
def test_a_result_of_two_versions_of_an_input_says_so(lab, deck):
    lab.write("deck", "old")
    steps = {"solve": {"inputs": ["deck"], "sweep": {"N": [1, 2]}, "command": '[ $N = 1 ] || [ -e "$RUNS" ]'}}
    Study(lab, steps, "a").run()
    lab.write("deck", deck), lab.runs_file.touch()
    advice = Study(lab, steps, "b", "a").run().advice
    assert ["solve: its inputs changed" in line for line in advice] == [True] * (deck == "new")
