"""What the result of a run with steps says: of its commits, its items and its changes."""

from pathlib import Path

import pytest

from airflow_hpc.benchmarks.comparing import compare
from airflow_hpc.benchmarks.reports.items import items_table
from tests.support.repository import Repository
from tests.support.study import Study


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path / "repository")


def printed(result):
    return {job.step: Path(job.stdout).read_text() for job in result.jobs}


def shows_version(repository, **keys):
    return {"source": {"git": str(repository.path), "ref": "main"}, "command": "cat v", **keys}


def test_a_step_measures_the_commit_that_an_earlier_one_has_built(lab, repository):
    source, metric = {"git": str(repository.path), "ref": "{{ COMMIT }}"}, {"pattern": r"(\d+)", "better": "lower"}
    steps = {
        "build": {"source": source, "command": "true", "outputs": "v"},
        "bench": {"needs": "build", "command": "cat build/v", "metrics": {"t": metric}},
    }
    commits = [repository.commit(v=time) for time in ("10", "10", "10", "100")]
    *_, last = [Study(lab, steps, one, values={"COMMIT": one}, params={"COMMIT": "main"}).run() for one in commits]
    judged = last.jobs[1].metrics["t"]
    assert (last.state, judged.verdict, judged.baseline) == ("failed", "regressed", 10)
    assert ("source.commit", *commits[2:]) in [(one.what, one.a, one.b) for one in judged.regression.changed]


def test_a_step_records_the_commits_of_all_that_it_reads(lab, repository):
    data = Repository(lab.root / "data")
    commits = repository.commit(v="code"), data.commit(v="data")
    steps = {"a": shows_version(repository), "b": shows_version(data), "c": {"needs": ["a", "b"], "command": "true"}}
    source = Study(lab, steps).run().jobs[-1].provenance["source"]
    assert (source["commit"], *source["other_commits"]) == commits


def test_steps_side_by_side_share_a_commit(lab, repository):
    repository.commit(v="old")
    study = Study(lab, {"a": shows_version(repository), "b": shows_version(repository)})
    study.run("a")
    repository.commit(v="new")
    assert printed(study.run("b")) == {"a": "old", "b": "old"}


def test_a_step_that_runs_again_is_not_held_to_the_commit_of_those_after_it(lab, repository):
    repository.commit(v="old")
    study = Study(lab, {"a": shows_version(repository), "b": shows_version(repository, needs="a")})
    study.run()
    repository.commit(v="new")
    assert printed(study.run()) == {"a": "new", "b": "new"}


def test_a_result_says_when_its_steps_have_different_commits(lab, repository, monkeypatch):
    monkeypatch.setattr("tests.support.study.pinned_sources", lambda *_: ())  # As if they had started together.
    old = repository.commit(v="old")
    study = Study(lab, {"a": shows_version(repository), "b": shows_version(repository)})
    assert study.run("a").advice == []
    new = repository.commit(v="new")
    assert study.run("b").advice == [f"The steps have different commits of main: a {old[:10]}, b {new[:10]}."]


def test_the_commit_holds_over_several_reruns(lab, repository):
    repository.commit(v="old")
    middle = {"needs": "a", "command": 'test -e "$RUNS"'}
    steps = {"a": shows_version(repository), "b": middle, "c": shows_version(repository, needs="b")}
    Study(lab, steps, "first").run("a", "b")
    repository.commit(v="new")
    Study(lab, steps, "second", "first").run("a", "b")
    lab.runs_file.touch()
    assert printed(Study(lab, steps, "third", "second").run()) == {"a": "old", "b": "", "c": "old"}


def test_the_items_of_a_step_are_told_over_all_its_runs(lab):
    steps = {"work": {"command": '[ $HPC_FIRST = 0 ] || test -e "$RUNS"', "ranges": {"items": 4, "per_job": 2}}}
    assert items_table(Study(lab, steps).run().ranges)[1] == [["work", "0-1", "2-3"]]
    lab.runs_file.touch()
    assert items_table(Study(lab, steps, "again", "study").run().ranges)[1] == [["work", "0-3", "none"]]


def test_a_job_keeps_its_number_when_the_earlier_run_is_collected_again(lab):
    step = {"command": '[ $N = 3 ] || [ -e "$RUNS" ] && touch o; true', "sweep": {"N": [1, 2, 3]}, "outputs": "o"}
    (first := Study(lab, {"s": step})).run()
    lab.runs_file.touch()
    (second := Study(lab, {"s": step}, "again", "study")).run()
    (lab.attempt_folder(lab.jobs(first.sets["s"])[0]) / "work" / "o").touch()
    assert lab.collect(first.sets["s"]).jobs[0].passed
    assert [job.params["N"] for job in second.result().jobs] == [1, 2, 3]


def test_a_change_in_one_step_does_not_hide_among_the_others(lab):
    def run(walltime, value):
        times = {"a": 60, "b": walltime, "c": 120}
        steps = {name: {"command": "true", "resources": {"walltime": time}} for name, time in times.items()}
        return Study(lab, steps, f"run{value}", params={"P": value}).run()

    changed = compare(run(60, 1), run(120, 2), {}).changed
    assert [(one.what, one.a, one.b) for one in changed] == [("params.P", 1, 2), ("b.resources.walltime_s", 60, 120)]


@pytest.mark.parametrize(
    ("pattern", "outputs"),
    [("*", ["own"]), ("**/mesh", []), ("prepare/*", ["prepare/mesh"]), ("prepare/", ["prepare/mesh"])],
)
def test_what_a_step_has_read_is_its_output_only_if_it_names_that_step(lab, pattern, outputs):
    steps = {
        "prepare": {"command": "touch mesh", "outputs": "mesh"},
        "solve": {"needs": "prepare", "command": "touch own", "outputs": [{"path": pattern, "optional": True}]},
    }
    assert list(Study(lab, steps).run().jobs[1].outputs) == outputs


def test_a_written_sweep_is_warned_of_as_any_other(lab):
    steps = {
        "choose": {"command": r"printf 'V\n3.9\n3.10\n' >p.csv", "outputs": "p.csv"},
        "use": {"sweep": {"from": "choose", "file": "p.csv"}, "command": "true"},
    }
    (study := Study(lab, steps)).run()
    assert ["3.10 is a number, so the job gets 3.1" in warning for warning in study.plans["use"].warnings] == [True]


def test_a_scripts_array_of_one_index_is_numbered_as_a_larger_one_is(slurm_lab):
    steps = {
        "a": {"command": "#SBATCH --array=1\necho x >o", "outputs": "o"},
        "b": {"needs": "a", "command": "cat a/0/o"},
    }
    assert printed(Study(slurm_lab, steps).run())["b"] == "x\n"
