"""The manual's examples are loaded or run, and its links lead somewhere."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from ruamel.yaml import YAML
from typer.main import get_command

from airflow_hpc.cli.main import app
from airflow_hpc.config.clusters import read_clusters
from airflow_hpc.config.experiments import load_experiment
from airflow_hpc.engine.planning.plan import check_plans
from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.result import JobResult, MetricResult, Regression, RunResult, Usage
from airflow_hpc.model.states import Reason, State
from tests.support.deployment import REPOSITORY

PAGES = [REPOSITORY / "README.md", REPOSITORY / "CONTRIBUTING.md", *sorted((REPOSITORY / "docs").rglob("*.md"))]


def blocks(language):
    return [
        pytest.param(text, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, text in enumerate(re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S))
    ]


@pytest.mark.parametrize("text", blocks("yaml"))
def test_yaml_examples_load(text, tmp_path):
    file, keys = tmp_path / "example.yaml", YAML(typ="safe").load(text)
    file.write_text(text)
    if text.startswith("# clusters.yaml"):
        assert read_clusters(file, tmp_path).keys() == keys.keys()
    elif re.match(r"# \S+\.ya?ml", text) and "experiment.yaml" not in text.partition("\n")[0]:
        assert isinstance(keys, dict)
    else:
        inputs = [one["path"] if isinstance(one, dict) else one for one in keys.get("inputs", [])]
        for name in [keys.get("script", "script"), *inputs]:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name.replace("*", "x")).touch()
        definition = load_experiment(file)
        slurm = Cluster(scheduler="slurm", work_root="/scratch/me", pilots={"small": {"resources": {"cpus": 32}}})
        assert check_plans(definition, dict.fromkeys(definition.experiment.allowed_clusters, slurm))[0].points


def test_python_examples_are_dags(tmp_path):
    examples = blocks("python")
    for example in examples:
        (tmp_path / f"{example.id.replace('-', '_')}.py").write_text(example.values[0])
    load = "from airflow.dag_processing.dagbag import DagBag as B; b = B('.'); print(len(b.dags), b.import_errors)"
    done = subprocess.run([sys.executable, "-c", load], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-1] == f"{len(examples)} {{}}"


def test_the_first_experiment_runs_as_it_says(tmp_path):
    guide, folder = (REPOSITORY / "docs/guides/experiments.md").read_text(), tmp_path / "include/experiments/greet"
    folder.mkdir(parents=True)
    (folder / "experiment.yaml").write_text(re.search(r"```yaml\n(.*?)```", guide, re.S)[1])
    words = shlex.split(re.search(r"^airflow-hpc run .*", guide, re.M)[0], comments=True)
    command = [Path(sys.executable).with_name(words[0]), *words[1:], "--json"]
    env = os.environ | {"AIRFLOW_HOME": str(tmp_path / "airflow")}
    done = subprocess.run(command, cwd=tmp_path, env=env, stdout=subprocess.PIPE, check=True)
    greetings = [Path(job["outputs"]["greeting.txt"]).read_text() for job in json.loads(done.stdout)["jobs"]]
    assert greetings == [f"Hi from {os.uname().nodename}, point {n}\n" for n in (1, 2, 3)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_commands_and_their_options_exist(page):
    commands = get_command(app).commands
    for name, rest in re.findall(r"airflow-hpc ([a-z][a-z-]+)([^`|#\n]*)", page.read_text().replace("\\\n", " ")):
        command = getattr(commands[name], "commands", {}).get(next(iter(rest.split()), ""), commands[name])
        options = {option for parameter in command.params for option in parameter.opts + parameter.secondary_opts}
        assert set(re.findall(r"(?<= )--?[a-z][a-z-]*", rest)) <= options | {"--help"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_results_page_has_every_key_state_and_reason():
    keys = [key for model in (RunResult, JobResult, Usage, MetricResult, Regression) for key in model.model_fields]
    named = re.findall(r"`(\w+)`", (REPOSITORY / "docs/reference/results.md").read_text())
    assert {*keys, *State, *Reason} - set(named) == set()


def test_the_site_loads_nothing_from_other_hosts(tmp_path):
    build = [sys.executable, "-m", "mkdocs", "build", "--quiet", "--site-dir", tmp_path]
    subprocess.run(build, cwd=REPOSITORY, check=True)
    text = "".join(file.read_text() for pattern in ("*.html", "*.css") for file in tmp_path.rglob(pattern))
    loaded = re.findall(r"""(?:<link [^>]*href=|<\w+ [^>]*src=|url\(|@import )["']?([^"')> ]+)""", text)
    assert "images/jobs.png" in {address.removeprefix("../") for address in loaded}
    assert [address for address in loaded if re.match(r"(https?:)?//", address)] == []
