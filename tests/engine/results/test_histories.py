"""A metric is judged against the runs that are like its own, and against all of those."""

import pytest

from airflow_hpc.engine.planning.choices import failed_points
from airflow_hpc.engine.planning.handover import refuse_parts
from airflow_hpc.model.errors import InputError
from tests.support.repository import Repository
from tests.support.study import Study

TOOK = {"pattern": r"took (\S+)", "better": "lower"}
SOLVE = {"needs": "prepare", "command": "echo took $(cat prepare/mesh)", "metrics": {"t": TOOK}}


def accept(lab, result):
    lab.ledger.samples.accept(result.experiment, None, None)


def test_another_unit_starts_a_new_baseline(lab):
    accept(lab, lab.result("echo took 1000", metrics={"t": TOOK | {"unit": "ms"}}))
    runs = [lab.result("echo took 5", metrics={"t": TOOK | {"unit": unit}}) for unit in ("s", "ms")]
    assert [run.jobs[0].metrics["t"].verdict for run in runs] == ["no_baseline", "improved"]


def test_a_steps_history_goes_by_the_params_of_the_steps_before_it(lab):
    prepare = {"params": {"SIZE": 1000}, "command": "echo $SIZE >mesh", "outputs": ["mesh"]}
    steps = {"prepare": prepare, "solve": SOLVE}
    accept(lab, Study(lab, steps, "small", values={"SIZE": 10}).run())
    assert Study(lab, steps, "large").run().jobs[1].metrics["t"].verdict == "no_baseline"
    prepare["command"] = "echo 20 >mesh"
    regression = Study(lab, steps, "edited", values={"SIZE": 10}).run().jobs[1].metrics["t"].regression
    assert [change.what for change in regression.changed] == ["prepare.script"]


def test_the_commit_of_another_step_does_not_split_a_history(lab):
    repository = Repository(lab.root / "library")
    commits = [repository.commit(version=text) for text in "ab"]
    library = {"source": {"git": str(repository.path), "ref": "{{ COMMIT }}"}, "command": "true"}
    steps = {"library": library, "control": {"command": "echo took 10", "metrics": {"t": TOOK}}}
    keys = {"params": {"COMMIT": "main"}}
    accept(lab, Study(lab, steps, "a", values={"COMMIT": commits[0]}, **keys).run())
    assert Study(lab, steps, "b", values={"COMMIT": commits[1]}, **keys).run().jobs[1].metrics["t"].verdict == "ok"


def test_a_rerun_measures_the_whole_point_and_hands_on_no_part_of_a_sweep(lab):
    command, keys = 'echo took 1; [ "$N$HPC_REPEAT" != 21 ]', {"sweep": {"N": [1, 2]}, "repeat": 2}
    run = lab.result(command, metrics={"t": TOOK}, **keys)
    first, owner = lab.sets[0], lab.owner(run_id="again")
    points = failed_points(lab.ledger, owner, lab.plan(command, metrics={"t": TOOK}, **keys).experiment, run.run_id)
    assert [(point.params["N"], point.repeat) for point in points] == [(2, 0), (2, 1)]
    refuse_parts(lab.ledger, [first], None)
    with pytest.raises(InputError, match="the others' outputs would be missing"):
        refuse_parts(lab.ledger, [first], run.run_id)
