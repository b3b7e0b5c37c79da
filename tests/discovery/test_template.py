"""`airflow-hpc init DIR`, with no cluster and no script."""

import re
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[2]


def test_a_new_project_is_valid_and_has_the_repositorys_dags(cli, monkeypatch):
    done = cli("init", "deep/my project")
    assert done.exit_code == 0
    assert "airflow-hpc run 'deep/my project/include/experiments/hello'" in done.output
    monkeypatch.chdir("deep/my project")
    assert cli("validate").output == "hello: ok, 2 job(s)\n"
    dags = sorted(Path("dags").iterdir())
    assert [dag.name for dag in dags] == ["experiment_errors.py", "experiments.py", "hpc_reaper.py"]
    assert all(not dag.is_symlink() and dag.read_bytes() == (REPOSITORY / dag).read_bytes() for dag in dags)


def test_each_yaml_file_points_at_its_schema(cli):
    cli("init", ".")
    files = sorted(Path("include").rglob("*.yaml"))
    assert len(files) == 2
    for file in files:
        [target] = re.findall(r"^# yaml-language-server: \$schema=(.+)", file.read_text())
        assert (file.parent / target).samefile(f"schemas/{file.stem}.schema.json")


def test_nothing_is_overwritten_not_even_through_a_link(cli):
    Path("include").mkdir()
    Path("include/clusters.yaml").write_text("# mine\n")
    Path("dags").mkdir()
    Path("dags/experiments.py").symlink_to("elsewhere.py")
    done = cli("init", ".")
    assert done.exit_code == 0
    assert re.findall(r"kept +(\S+)", done.output) == ["dags/experiments.py", "include/clusters.yaml"]
    assert Path("include/clusters.yaml").read_text() == "# mine\n"
    assert not Path("dags/elsewhere.py").exists()
    assert Path("dags/hpc_reaper.py").exists()


@pytest.mark.parametrize(("file", "folder"), [("taken", "taken"), ("dags", ".")])
def test_a_file_in_a_folders_place_is_named(cli, file, folder):
    Path(file).write_text("mine")
    done = cli("init", folder)
    assert (done.exit_code, Path(file).read_text()) == (2, "mine")
    assert done.output.startswith(f"Cannot create {file}/")
    assert [path.name for path in Path().iterdir()] == [file]
