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
        (START + "  ssh_host: []", 4, "name each login node"),
        (START + "  ssh_conn_id: [a, '']", 4, "name each login node"),
        (START + "  ssh_conn_id: [a, b, a]", 4, "'a' is given twice"),
        (START + "  ssh_host:\n    - a\n    - -v", 6, "'-v' is not a valid name"),
        (START + "  ssh_host: a, b", 4, "Write several as a list"),
        (START + "  ssh_host:\n    - a\n    - b,c", 6, "Write several as a list"),
        (START + "  ssh_conn_id: a, b", 4, "Write several as a list"),
        (START + "  ssh_host:\n    - a\n    -", 6, "the value is missing"),
        (START + "  scheduler_options:\n    memory:", 5, "the value is missing"),
        (START + "  ssh_host: [a, [b]]", 4, "expected text"),
        (START + "  ssh_host: [a, b]\n  ssh_conn_id: [a, b]", 4, "not both"),
        (START.replace("Slurm", "local") + "  ssh_host: [a, b]", 4, "plain processes on one host"),
        (START.replace("Slurm", "saga") + "  ssh_conn_id: [a, b]\n  saga_url: ssh://a", 4, "plain processes"),
        ("- big", 1, "expected keys with values"),
        ("big:", 1, "expected keys with values"),
    ],
)
def test_an_error_has_the_file_the_line_and_the_cause(settings, text, line, words):
    settings.clusters_file.write_text(text)
    with pytest.raises(InputError, match=rf"clusters\.yaml:{line}: .*{words}"):
        load_clusters(settings)
