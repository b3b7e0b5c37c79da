import pytest
from typer.testing import CliRunner

from airflow_hpc.cli.main import app


def test_a_project_is_checked_whole_and_every_broken_file_is_named(lab):
    lab.write("experiment.yaml", "name: good\ncommand: run\nsweep: {N: [1, 2]}\nresources: {walltime: 30}")
    lab.write("../typo/experiment.yaml", "name: typo\ncomand: run")
    lab.write("../lost/experiment.yaml", "name: lost\ncommand: run\ncluster: tset")
    lab.write("../template/experiment.yaml", "name: template\ncommand: run {{ M }}")
    done = lab.cli("validate")
    assert (done.returncode, done.stdout) == (2, "good: ok, 2 job(s)\n")
    for words in (
        "typo/experiment.yaml:2: comand: unknown key 'comand'. Did you mean 'command'?",
        "lost/experiment.yaml:3: cluster: there is no cluster 'tset' in clusters.yaml. Did you mean 'test'?",
        "template/experiment.yaml:2: command: 'M' is undefined.",
        "test/experiment.yaml:4: resources.walltime: 30 is read as 30s.",
    ):
        assert words in done.stderr


def test_a_directive_is_checked_for_each_cluster_that_the_experiment_lists(lab):
    lab.configure(scheduler="pbspro")
    lab.write("job.sh", "#!/bin/sh\n#PBS -I\n")
    done = lab.cli("validate", lab.write("experiment.yaml", "name: a\nscript: job.sh\nclusters: [test]"))
    assert done.returncode == 2
    assert "job.sh:2: -I asks for an interactive job" in done.stderr


def test_a_folder_without_experiments_does_not_pass(lab):
    done = lab.cli("validate", lab.folder)
    assert (done.returncode, "no experiment.yaml" in done.stderr) == (2, True)


def test_files_outside_a_project_are_told_apart_by_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AIRFLOW__HPC__CLUSTERS_FILE", "Clusters.yaml")
    (tmp_path / "Clusters.yaml").write_text("big: {scheduler: slurm, work_root: /scratch/me}")
    (tmp_path / "clusters").mkdir()
    (tmp_path / "clusters" / "experiment.yaml").write_text("name: a\ncommand: run\ncluster: big")
    done = CliRunner().invoke(app, ["validate", "Clusters.yaml", "clusters"], catch_exceptions=False)
    assert (done.exit_code, done.output) == (0, "Clusters.yaml: ok, 1 cluster(s)\na: ok, 1 job(s)\n")


@pytest.mark.parametrize("command", ["--help", "validate", "render"])
def test_nothing_slow_is_imported(lab, command):
    path = lab.write("experiment.yaml", "name: a\ncommand: run\nschedule: '0 2 * * *'")
    done = lab.cli(command, path, PYTHONPROFILEIMPORTTIME="1")
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert (done.returncode, "typer" in imported) == (0, True)
    assert not imported & {"airflow", "sqlalchemy", "asyncssh", "fsspec", "alembic"}
