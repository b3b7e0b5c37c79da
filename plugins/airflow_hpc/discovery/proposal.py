"""What `init` would add to a project for a host and a job script. It is checked, and not yet written."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from airflow_hpc.backends.registry import dialect_for
from airflow_hpc.config.clusters import read_clusters
from airflow_hpc.config.experiments import FILE_NAMES, MAX_SCRIPT_BYTES, Definition, definition_from, load_all
from airflow_hpc.config.settings import airflow_home
from airflow_hpc.config.text_file import read_text
from airflow_hpc.discovery import naming, texts
from airflow_hpc.discovery.inputs import find_inputs
from airflow_hpc.discovery.layout import Layout
from airflow_hpc.discovery.queues import closed_queue, missing_queue
from airflow_hpc.discovery.site import Site, cluster_from, discover, hosts_of
from airflow_hpc.engine.planning.plan import check_plans
from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.resources import Resources
from airflow_hpc.schedulers.base import Request

CLUSTERS_FILE = Path("include", "clusters.yaml")
EXPERIMENTS = Path("include", "experiments")


@dataclass(frozen=True)
class Wishes:
    project: Path
    keys: Mapping[str, Any]
    """Those of the cluster's entry that the user has settled."""
    resources: Mapping[str, str]
    """The queue and the account, where the user has named them."""
    script: Path | None = None
    cluster: str | None = None
    experiment: str | None = None


@dataclass
class Proposal:
    cluster: str
    layout: Layout = field(default_factory=Layout)
    experiment: Path = EXPERIMENTS / "hello"
    names_cluster: bool = False
    """The experiment runs on that cluster without being told to."""
    findings: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


async def propose(wishes: Wishes) -> Proposal:
    cluster_from({"defaults": wishes.resources})
    file, script = wishes.project / CLUSTERS_FILE, wishes.script
    text = _script_text(script) if script else ""
    existing = _existing_experiment(wishes, script, text) if script else None
    clusters = read_clusters(file, airflow_home()) if os.path.lexists(file) else {}
    name = _cluster_name(wishes, clusters)
    is_new = name not in clusters
    if not is_new:
        _require_same(wishes, name, clusters[name])
    keys = wishes.keys or ({"scheduler": "local"} if name == "local" else {})
    site = await discover(keys, text) if is_new else Site({})
    if is_new and site.keys == {"scheduler": "local"} and wishes.cluster in (None, "local"):
        name, is_new = "local", False
    cluster = clusters.get(name) or cluster_from(site.keys)
    proposal = Proposal(name, findings=site.findings, warnings=site.warnings)

    request = dialect_for(cluster).request(text, script.name, Resources(), Resources(), []) if script else None
    in_script = request.resources.model_dump(include={"queue", "account"}, exclude_none=True) if request else {}
    asked = in_script | dict(wishes.resources)
    _check_queue(wishes, asked.get("queue"), site, proposal)
    if is_new:
        # The doctor's job has no script, and many sites take none without these.
        site.keys |= {"defaults": asked} if asked else {}
        entry = texts.cluster_entry(name, site)
        if os.path.lexists(file):
            proposal.layout.additions[CLUSTERS_FILE] = texts.addition_to(file, name, entry)
        else:
            proposal.layout.files[CLUSTERS_FILE] = f"{texts.CLUSTERS_HEADING}\n{entry}".encode()
        cluster = cluster_from(site.keys)
    otherwise = cluster.defaults.model_dump(exclude_none=True) | in_script
    overruling = {key: value for key, value in wishes.resources.items() if otherwise.get(key) != value}
    if existing:
        proposal.experiment = existing.folder.relative_to(wishes.project.absolute())
        proposal.names_cluster = existing.experiment.cluster == [name]
        for key in (key for key, value in overruling.items() if existing.experiment.resources.get(key) != value):
            proposal.warnings.append(f"--{key} has no effect on the experiment, which exists. Add it to `resources`.")
    elif script and request:
        _add_experiment(wishes, script, text, request, overruling, cluster, proposal)
    return proposal


def _script_text(script: Path) -> str:
    if not os.path.lexists(script):
        raise InputError(f"There is no {script} on this machine. If the script is on the cluster, fetch it with scp.")
    text = read_text(script, MAX_SCRIPT_BYTES, "surrogateescape")
    if "\0" in text or script.name.lower() in FILE_NAMES or not script.name.isprintable():
        raise InputError(f"{script} is not a job script in UTF-8 text.")
    return text


def _experiment_name(wishes: Wishes, script: Path) -> str:
    return naming.check_name(wishes.experiment, "--name") if wishes.experiment else naming.experiment_name(script)


def _existing_experiment(wishes: Wishes, script: Path, text: str) -> Definition | None:
    """The one that an earlier `init` made of this script. Any other in its place is an error."""
    name, experiments = _experiment_name(wishes, script), wishes.project / EXPERIMENTS
    folder = experiments / name
    found, _ = load_all([experiments], name) if experiments.is_dir() else ([], [])
    if found and found[0].experiment.script and found[0].script_text() == text:
        return found[0]
    is_occupied = any(os.path.lexists(folder / one) for one in FILE_NAMES)
    # The script may lie there already, waiting for its experiment.
    has_another = os.path.lexists(folder / script.name) and _script_text(folder / script.name) != text
    if found or is_occupied or has_another:
        raise InputError(
            f"{found[0].folder if found else folder} holds another experiment or script. Edit that one, or give "
            "the new one a name with --name."
        )
    return None


def _cluster_name(wishes: Wishes, clusters: Mapping[str, Cluster]) -> str:
    if wishes.cluster:
        return naming.check_name(wishes.cluster, "--cluster")
    if hosts := hosts_of(wishes.keys):
        same = (name for name, one in clusters.items() if set(hosts) & set(one.login_nodes))
        return next(same, naming.cluster_name(hosts[0]))
    if len(clusters) > 1:
        raise InputError(f"Choose one of the project's clusters with --cluster: {', '.join(clusters)}.")
    return next(iter(clusters), naming.UNNAMED_CLUSTER)


def _require_same(wishes: Wishes, name: str, cluster: Cluster) -> None:
    """An entry is never changed, so an option that differs from it would be dropped."""
    wanted, there = cluster_from(wishes.keys).model_dump(), cluster.model_dump()
    differing = [key for key in wishes.keys if wanted[key] != there[key]]
    if set(hosts_of(wanted)) <= set(hosts_of(there)):
        differing = [key for key in differing if key != "ssh_host"]
    if (wanted["setup"] or "") in (there["setup"] or ""):
        differing = [key for key in differing if key != "setup"]
    if not wishes.script:
        differing += [f"defaults.{key}" for key, value in wishes.resources.items() if there["defaults"][key] != value]
    if differing:
        raise InputError(
            f"{wishes.project / CLUSTERS_FILE} has the cluster {name} already, with another {differing[0]}. "
            "Change it there, or name a new cluster with --cluster."
        )


def _check_queue(wishes: Wishes, queue: str | None, site: Site, proposal: Proposal) -> None:
    """Some sites take names that they do not list, so the user has the last word."""
    if (problem := missing_queue(queue, site.queues)) and "queue" not in wishes.resources:
        raise InputError(f"{wishes.script}: {problem}\nCorrect the script, or overrule it with --queue.")
    proposal.warnings += filter(None, [problem and f"--queue: {problem}", closed_queue(queue, site.queues)])


def _add_experiment(
    wishes: Wishes,
    script: Path,
    text: str,
    request: Request,
    resources: Mapping[str, str],
    cluster: Cluster,
    proposal: Proposal,
) -> None:
    name, inputs = _experiment_name(wishes, script), find_inputs(script, text, wishes.project, request.launch.stdin)
    keys: dict[str, Any] = {"name": name, "cluster": proposal.cluster, "script": script.name}
    keys |= {"resources": resources} if resources else {}
    keys |= {"inputs": inputs.entries} if inputs.entries else {}
    keys |= {"env": {"PYTHONPATH": "."}} if inputs.imports_modules else {}
    # What a script writes cannot be told from its text, and what is not collected is lost.
    keys["outputs"] = [{"path": "*", "optional": True}]
    [plan] = check_plans(definition_from(keys, script.absolute().parent), {proposal.cluster: cluster})

    folder = proposal.experiment = EXPERIMENTS / name
    proposal.names_cluster = True
    proposal.layout.files[folder / FILE_NAMES[0]] = texts.experiment_text(keys).encode()
    proposal.layout.files |= {folder / name: path for name, path in {script.name: script, **inputs.files}.items()}
    proposal.findings.append(f"inputs: {', '.join(inputs.entries) or 'the script names no file beside it'}")
    proposal.warnings += [*inputs.warnings, *plan.warnings]
