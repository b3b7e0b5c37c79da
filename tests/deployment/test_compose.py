"""As much of docker-compose.yaml as can be checked without a Docker engine."""

import configparser
import getpass
import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from cryptography.fernet import Fernet
from sqlalchemy import make_url

from airflow_hpc.config.clusters import read_clusters
from airflow_hpc.config.settings import load_settings
from airflow_hpc.config.topology import topology_warnings
from airflow_hpc.model.errors import LoginError
from tests.support.processes import Daemon, is_alive
from tests.support.programs import require
from tests.support.waiting import free_port, is_listening, wait_until

REPOSITORY = Path(__file__).parents[2]
DOCKER = REPOSITORY / "docker"
# What a container sees on such a host, in a mount namespace of its own.
WITH_CGROUP_V2 = 'mount -t cgroup2 none /sys/fs/cgroup && mount -o remount,bind,ro /sys/fs/cgroup && exec "$@"'


@pytest.fixture(scope="module")
def services():
    command = [require("docker-compose"), "config", "--format", "json"]
    done = subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


def make_secrets(folder):
    folder.mkdir(exist_ok=True)
    subprocess.run(["sh", DOCKER / "make-secrets.sh", folder, f"{os.getuid()}:{os.getgid()}"], check=True)
    return {str(path.relative_to(folder)): path.read_text() for path in folder.glob("*/*")}


def test_one_port_is_published_on_loopback(services):
    ports = [(name, port["host_ip"]) for name, service in services.items() for port in service.get("ports", [])]
    assert ports == [("api-server", "127.0.0.1")]


def test_every_server_has_a_health_check_and_airflow_waits_for_its_migration(services):
    def waits_for(name):
        return {other for first in services[name].get("depends_on", {}) for other in (first, *waits_for(first))}

    assert {name for name, service in services.items() if "healthcheck" not in service} == {"secrets", "migrate"}
    for name in ("api-server", "scheduler", "dag-processor", "triggerer", "worker"):
        assert {"secrets", "postgres", "redis", "migrate"} <= waits_for(name)


def test_what_is_mounted_from_the_checkout_exists_and_is_read_only(services):
    binds = [mount for service in services.values() for mount in service["volumes"] if mount["type"] == "bind"]
    assert binds
    assert [mount for mount in binds if not (Path(mount["source"]).exists() and mount.get("read_only"))] == []


def test_the_image_is_of_the_pinned_airflow():
    [pinned] = re.findall(r"^apache-airflow==(\S+)", (REPOSITORY / "requirements.txt").read_text(), re.MULTILINE)
    assert f"FROM apache/airflow:slim-{pinned}-" in (REPOSITORY / "Dockerfile").read_text()


def test_secrets_are_private_made_once_and_differ_between_installations(tmp_path):
    first, other = make_secrets(tmp_path / "a"), make_secrets(tmp_path / "b")
    assert make_secrets(tmp_path / "a") == first
    assert not set(first.values()) & set(other.values())
    readable = {name for name in first if (tmp_path / "a" / name).stat().st_mode & 0o077}
    assert {name for name in readable if not name.endswith(".pub")} == {"cluster/authorized_keys"}
    config = configparser.ConfigParser()
    config.read_string(first["airflow/airflow.cfg"])
    Fernet(config["core"]["fernet_key"])
    assert make_url(config["hpc"]["ledger_url"]).password == first["servers/postgres"]
    assert make_url(config["celery"]["broker_url"]).password == first["servers/redis"]
    assert len(json.loads(first["airflow/passwords.json"])["admin"]) == 16


def test_its_settings_draw_no_warning(services, tmp_path, monkeypatch):
    make_secrets(tmp_path)
    for name, value in services["worker"]["environment"].items():
        monkeypatch.setenv(name, value.replace("/secrets", str(tmp_path)))
    assert topology_warnings(load_settings(), read_clusters(DOCKER / "clusters.yaml", tmp_path)) == []


def test_the_demo_cluster_runs_a_job_over_ssh_with_its_host_key_checked(services, lab, tmp_path, monkeypatch):
    for name in ("munged", "slurmctld", "slurmd", "sshd"):
        require(name)
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)
    secrets, state, port, user = tmp_path / "secrets", tmp_path / "state", free_port(), getpass.getuser()
    keys = make_secrets(secrets)
    connection = services["worker"]["environment"]["AIRFLOW_CONN_DEMO"].replace("/secrets", str(secrets))
    here = {"host": "127.0.0.1", "port": port, "login": user}
    monkeypatch.setenv("AIRFLOW_CONN_DEMO", json.dumps(json.loads(connection) | here))
    demo = read_clusters(DOCKER / "clusters.yaml", tmp_path)["local"]
    lab.configure(scheduler=demo.scheduler, ssh_conn_id=demo.ssh_conn_id)
    start = ["bash", DOCKER / "cluster" / "start.sh", state, secrets / "cluster", user, f"127.0.0.1:{port}"]
    in_a_container = ["unshare", "--mount", "sh", "-c", WITH_CGROUP_V2, "sh"]
    if subprocess.call([*in_a_container, "true"]) == 0:
        start = [*in_a_container, *start]
    cluster = Daemon([*start, free_port(), free_port()], tmp_path / "cluster.log")
    try:
        check = services["cluster"]["healthcheck"]["test"][1].replace("$$", "$")
        env = os.environ | {"SLURM_CONF": str(state / "slurm.conf")}
        cluster.wait_until(lambda: is_listening(port) and subprocess.call(check, shell=True, env=env) == 0, 180)

        known_hosts = secrets / "airflow" / "known_hosts"
        known_hosts.write_text(f"[127.0.0.1]:{port} {keys['airflow/ssh_key.pub']}")
        with pytest.raises(LoginError, match="host key"):
            lab.submit("true")
        known_hosts.write_text(keys["airflow/known_hosts"].replace(json.loads(connection)["host"], "127.0.0.1", 1))
        [job] = lab.result("srun printenv SLURM_CLUSTER_NAME").jobs
        assert (job.state, Path(job.stdout).read_text()) == ("succeeded", "demo\n")

        # When one daemon dies the container must end, so that it is started again.
        daemons = cluster.process.children()
        next(daemon for daemon in daemons if daemon.name() == "slurmctld").kill()
        assert cluster.process.wait(120) != 0
        wait_until(lambda: not any(map(is_alive, daemons)), what="the other daemons to end")
    finally:
        cluster.stop()
