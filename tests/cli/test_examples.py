"""The examples of studies, through `airflow-hpc run`."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.deployment import REPOSITORY
from tests.support.images import Registry
from tests.support.waiting import wait_until


def run(lab, name, *options, **env):
    done = lab.cli("run", REPOSITORY / "include/experiments" / name, "--json", *options, **env)
    return done, json.loads(done.stdout or "null")


@pytest.mark.thorough
def test_long_job(lab):
    done, result = run(lab, "long_job")
    [job] = result["jobs"]
    assert (done.returncode, job["segments"] > 1, Path(job["outputs"]["total.txt"]).read_text()) == (0, True, "40\n")


@pytest.mark.thorough
def test_growing(lab):
    done, result = run(lab, "growing")
    assert (done.returncode, result["jobs"][0]["attempts"]) == (0, 2)


@pytest.mark.thorough
def test_study(lab):
    done, result = run(lab, "study", "-p", "POINTS=2")
    assert (done.returncode, [job["step"] for job in result["jobs"]]) == (0, ["prepare", "solve", "solve", "reduce"])
    assert result["jobs"][-1]["metrics"]["total"]["value"] == 5050 * 3
    assert json.loads(Path(result["url"]).read_text()) == result
    assert list((lab.root / "hpc-work").iterdir()) == []
    assert "study/solve" in lab.cli("jobs").stdout
    study = REPOSITORY / "include/experiments/study"
    assert "with --step: prepare, solve, reduce" in lab.cli("render", study).stderr
    assert "seq 100" in lab.cli("render", study, "--step", "prepare").stdout


@pytest.mark.thorough
def test_shared_mesh(lab):
    done, result = run(lab, "shared_mesh")
    assert [Path(job["outputs"]["sum.txt"]).read_text() for job in result["jobs"]] == ["3\n", "4\n", "3\n"]
    assert "The shared input mesh.dat was sent" in done.stderr


@pytest.mark.thorough
def test_in_container(lab, images):
    """With an image from a registry of our own in place of Debian's. The pull is slow enough for the task to defer."""
    lab.configure("local", scheduler="local", command_timeout=8)
    text = (REPOSITORY / "include/experiments/in_container/experiment.yaml").read_text()
    with Registry(images) as registry:
        file = lab.write("experiment.yaml", text.replace("docker://debian:12-slim", f"{registry.address}/solver:1"))
        registry.is_open.clear()
        with ThreadPoolExecutor(1) as background:
            running = background.submit(lab.cli, "run", file, "--json", "-p", "GREETING=Hi", **images.env)
            logs = lab.root / "hpc-run"
            wait_until(
                lambda: any(f"{registry.address}/solver:1. Its log" in log.read_text() for log in logs.glob("*.log")),
                200,
            )
            registry.is_open.set()
        done = running.result()
    assert done.returncode == 0, done.stderr
    [job] = json.loads(done.stdout)["jobs"]
    assert Path(job["outputs"]["greeting.txt"]).read_text().startswith("Hi from image.sif on ")
    assert job["provenance"]["container"]["digest"] == registry.digest
    assert "--quiet exec --bind" in lab.cli("render", file).stdout


@pytest.mark.thorough
def test_with_secret(lab):
    """The variable is in the user's own Airflow, which `run` does not otherwise use."""
    done, result = run(lab, "with_secret")
    assert (done.returncode, result, lab.ledger.jobs.newest(None, None, None, 1)) == (2, None, [])
    assert "experiment.yaml:5: secrets.API_TOKEN: Airflow has no variable 'example_token'" in done.stderr

    [empty] = (lab.root / "hpc-run").glob("airflow-*.db")
    (lab.root / "airflow.db").write_bytes(empty.read_bytes())
    store = [sys.executable, "-m", "airflow", "variables", "set", "example_token", "s3cret-of-you"]
    subprocess.run(store, env=lab.env, check=True, capture_output=True)
    done, result = run(lab, "with_secret")
    shown = "The token is *************, which has 13 characters."
    assert (Path(result["jobs"][0]["stdout"]).read_text(), shown in done.stderr) == (f"{shown}\n", True)
    kept = [*(lab.root / "hpc-run").glob("*.log"), *lab.root.glob("hpc-ledger.db*")]
    assert not any(b"s3cret" in path.read_bytes() for path in kept)
