import pytest

from airflow_hpc.config.clusters import find_cluster, load_clusters
from airflow_hpc.config.settings import Settings
from airflow_hpc.model.errors import InputError

START = "big:\n  scheduler: Slurm\n  work_root: /scratch/me\n"


@pytest.fixture
def settings(tmp_path):
    return Settings(tmp_path, tmp_path / "clusters.yaml", "", "", "")


@pytest.mark.parametrize("text", [None, "", "# nothing yet\n", "local: {limits: {max_active: 2}}"])
def test_local_is_always_there(settings, text):
    if text is not None:
        settings.clusters_file.write_text(text)
    assert load_clusters(settings)["local"].work_root == f"{settings.home}/hpc-work"


def test_an_edit_is_seen(settings):
    for account in ("0123", "1.10000"):
        settings.clusters_file.write_text(f"{START}  defaults: {{account: {account}}}")
        assert find_cluster(settings, "big").defaults.account == account


def test_an_unknown_cluster_gets_a_suggestion(settings):
    settings.clusters_file.write_text(START)
    with pytest.raises(InputError, match="Did you mean 'big'"):
        find_cluster(settings, "Bigg")


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (START + "  pol_interval: 5s", 4, "Did you mean 'poll_interval'"),
        (START.replace("Slurm", "pbs"), 2, "Did you mean 'pbspro'"),
        (START.replace("/scratch", "scratch"), 3, "absolute path"),
        (START + "  defaults:\n    memory: 2", 5, "Give a unit"),
        (START + "  keep: {failed: soon}", 4, "not a duration"),
        ("big:\n  scheduler: slurm", 1, "'work_root' is required"),
        ("- big", 1, "expected keys with values"),
        ("big:", 1, "expected keys with values"),
    ],
)
def test_an_error_has_the_file_the_line_and_the_cause(settings, text, line, words):
    settings.clusters_file.write_text(text)
    with pytest.raises(InputError, match=rf"clusters\.yaml:{line}: .*{words}"):
        load_clusters(settings)
