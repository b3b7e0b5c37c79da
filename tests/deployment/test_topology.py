from dataclasses import replace
from pathlib import Path

import pytest

from airflow_hpc.config.settings import Settings
from airflow_hpc.config.topology import topology_warnings
from airflow_hpc.model.cluster import Cluster

SHARED = Settings(Path("/home"), Path("clusters.yaml"), "postgresql://u:hush@db/hpc", "s3://results", "production")
ALONE = replace(SHARED, ledger_url="sqlite:////home/ledger.db", results_url="/home/results", installation="/home")


def cluster(scheduler, **keys):
    return {"c": Cluster(scheduler=scheduler, work_root="/scratch", **keys)}


@pytest.mark.parametrize(
    ("executor", "remote"),
    [
        ("", None),
        ("LocalExecutor", None),
        ("quick:airflow.executors.local_executor.LocalExecutor", None),
        ("LocalExecutor;physics=LocalExecutor", None),
        ("CeleryExecutor", "CeleryExecutor"),
        ("LocalExecutor , KubernetesExecutor", "KubernetesExecutor"),
        ("CeleryExecutor;physics=LocalExecutor", "CeleryExecutor"),
        ("edge:airflow.providers.edge3.executors.EdgeExecutor", "EdgeExecutor"),
    ],
)
def test_only_a_remote_executor_is_warned_of(executor, remote, monkeypatch):
    monkeypatch.setenv("AIRFLOW__CORE__EXECUTOR", executor)
    warnings = topology_warnings(ALONE, cluster("local"))
    assert [warning.split()[0] for warning in warnings] == ([remote] * 4 if remote else [])


@pytest.mark.parametrize(
    ("changes", "clusters", "advice"),
    [
        ({}, cluster("slurm", ssh_conn_id="c"), None),
        ({}, cluster("local", ssh_host="box"), None),
        ({"results_url": "file:///mnt/results"}, {}, None),
        ({"ledger_url": ALONE.ledger_url}, {}, "Set [hpc] ledger_url"),
        ({"results_url": ALONE.results_url}, {}, "Set [hpc] results_url"),
        ({"installation": ALONE.installation}, {}, "Set [hpc] installation"),
        ({}, cluster("local"), "'c' is whichever machine"),
        ({}, cluster("pbspro"), "one of its login nodes"),
    ],
)
def test_each_risk_has_its_own_advice(changes, clusters, advice, monkeypatch):
    monkeypatch.setenv("AIRFLOW__CORE__EXECUTOR", "CeleryExecutor")
    warnings = topology_warnings(replace(SHARED, **changes), clusters)
    assert [advice in warning for warning in warnings] == ([True] if advice else [])


def test_validate_warns_from_airflow_cfg_and_still_passes(lab):
    file = lab.write("experiment.yaml", "name: test\ncommand: 'true'\n")
    assert lab.cli("validate", file).stderr == ""
    (lab.root / "airflow.cfg").write_text("[core]\nexecutor = CeleryExecutor\n")
    done = lab.cli("validate", file)
    assert done.returncode == 0
    assert " ".join(done.stderr.split()).count("CeleryExecutor runs tasks on several machines") == 4
