"""`airflow-hpc init`."""

import os
import shlex
from contextlib import chdir
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from airflow_hpc.cli.arguments import assignments, seconds
from airflow_hpc.cli.doctor import check_cluster
from airflow_hpc.cli.output import warn
from airflow_hpc.config.settings import option
from airflow_hpc.embedded.signals import INTERRUPTED
from airflow_hpc.model.errors import HpcError, InputError

if TYPE_CHECKING:
    from airflow_hpc.discovery.layout import Layout
    from airflow_hpc.discovery.proposal import Proposal, Wishes

# Its DAG files are links to the repository's own. A wheel holds their content.
_TEMPLATE = Path(__file__).with_name("template")
_EXAMPLE = Path("include", "experiments", "hello")
_NAMES_A_FILE = ("identityfile", "certificatefile", "userknownhostsfile")
_MOST_FILES_SHOWN = 30


def _setting(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, rich_help_panel="In place of a guess or a default")


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="It is made if it is missing.")],
    hosts: Annotated[
        list[str] | None,
        typer.Option("--host", metavar="HOST", help="As you would give it to ssh. Repeat it for more login nodes."),
    ] = None,
    script: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A job script on this machine, to make an experiment of.")
    ] = None,
    ssh_options: Annotated[
        list[str] | None,
        typer.Option("--ssh-option", "-o", metavar="NAME=VALUE", help="An option of ssh, such as Port=2222."),
    ] = None,
    job: Annotated[bool, typer.Option(help="Let the doctor run its trial job.")] = True,
    timeout: Annotated[str, typer.Option(metavar="TIME", help="How long to wait for the trial job.")] = "10m",
    cluster: Annotated[str | None, _setting("NAME", "The cluster's name: a new one, or one of the project's.")] = None,
    name: Annotated[str | None, _setting("NAME", "The experiment's name.", "--name")] = None,
    scheduler: Annotated[str | None, _setting("NAME", "As in clusters.yaml, such as slurm or pbspro.")] = None,
    work_root: Annotated[str | None, _setting("PATH", "A folder on the cluster that compute nodes see.")] = None,
    setup: Annotated[str | None, _setting("COMMAND", "What you type before you can submit a job.")] = None,
    queue: Annotated[str | None, _setting("NAME", "The queue or partition.")] = None,
    account: Annotated[str | None, _setting("NAME", "The account or project to charge.")] = None,
    poll_interval: Annotated[str | None, _setting("TIME", "How often the scheduler is asked, such as 10s.")] = None,
) -> None:
    """Lay out a project, for your own cluster and job script if you name them. No file is overwritten.

    With --host, it finds the scheduler, its queues and a scratch folder, adds the cluster, and runs the doctor.

    With --script, it copies the script, and the files beside it that the script names, into a new experiment.
    """
    keys = {
        "scheduler": scheduler and scheduler.lower(),
        "work_root": work_root,
        "ssh_host": _destinations(hosts or []),
        "ssh_options": {key: _from_anywhere(key, value) for key, value in assignments(ssh_options).items()} or None,
        "setup": setup,
        "poll_interval": poll_interval,
    }
    keys = {key: value for key, value in keys.items() if value is not None}
    resources = {key: value for key, value in (("queue", queue), ("account", account)) if value is not None}
    if name and not script:
        raise InputError("--name is for the experiment that --script makes.")
    if not (keys or resources or script or cluster):
        _lay_out(folder)
        print(f"\nTry it: {shlex.join(['airflow-hpc', 'run', str(folder / _EXAMPLE)])}")
        return
    from airflow_hpc.discovery.proposal import Wishes

    seconds(timeout)
    proposal = _look(Wishes(folder, keys, resources, script, cluster, name))
    _lay_out(folder, proposal.layout, with_example=not script)
    if script and proposal.experiment / script.name in proposal.layout.files:
        print(f"\nRuns use the copy of {script.name} in {folder / proposal.experiment}, so make your changes there.")
        print("If it reads more files, copy them there too, and list them under `inputs` in experiment.yaml.")
    for warning in proposal.warnings:
        warn(warning)
    _check(folder, proposal, timeout, job)


def _destinations(hosts: list[str]) -> list[str] | str | None:
    from airflow_hpc.model.cluster import as_destination

    if any("," in host for host in hosts):
        raise InputError("--host: give it once for each login node, as in --host login1 --host login2.")
    distinct = list(dict.fromkeys(map(as_destination, hosts)))
    return distinct if distinct[1:] else next(iter(distinct), None)


def _from_anywhere(key: str, value: str) -> str:
    """Later commands run in other folders."""
    if key.lower() not in _NAMES_A_FILE or not os.path.isfile(value):  # noqa: PTH113 - pathlib raises on a long name.
        return value
    path = str(Path(value).absolute())
    return f'"{path}"' if " " in path else path


def _look(wishes: "Wishes") -> "Proposal":
    import asyncio

    from airflow_hpc.discovery.proposal import propose
    from airflow_hpc.discovery.site import hosts_of

    if hosts := hosts_of(wishes.keys):
        print(f"Looking at {', '.join(hosts)}.", flush=True)
    try:
        proposal = asyncio.run(propose(wishes))
    except HpcError as error:
        raise (InputError if isinstance(error, InputError) else HpcError)(f"{error}\nNothing was written.") from None
    except KeyboardInterrupt:
        raise typer.Exit(INTERRUPTED) from None
    print("".join(f"{'found':<7} {finding}\n" for finding in proposal.findings))
    return proposal


def _lay_out(folder: Path, own: "Layout | None" = None, with_example: bool = True) -> None:
    from airflow_hpc.config.schemas import schema_files
    from airflow_hpc.discovery.layout import Layout, write

    sources = (path for path in sorted(_TEMPLATE.rglob("*")) if path.is_file() and "__pycache__" not in path.parts)
    files: dict[Path, bytes | Path] = {path.relative_to(_TEMPLATE): path.read_bytes() for path in sources}
    files = {name: content for name, content in files.items() if with_example or name.parent != _EXAMPLE}
    files |= {Path("schemas", name): text.encode() for name, text in schema_files().items()}
    done = write(folder, Layout(files | own.files, own.additions) if own else Layout(files))
    for path, outcome in list(done.items())[:_MOST_FILES_SHOWN]:
        print(f"{outcome:<7} {path}")
    if len(done) > _MOST_FILES_SHOWN:
        print(f"and {len(done) - _MOST_FILES_SHOWN} more files")


def _check(folder: Path, proposal: "Proposal", timeout: str, job: bool) -> None:
    from airflow_hpc.discovery.proposal import CLUSTERS_FILE

    file = (folder / CLUSTERS_FILE).absolute()
    if (other := option("hpc", "clusters_file")) and Path(other).expanduser().resolve() != file.resolve():
        warn(f"[hpc] clusters_file names {other}, so other commands read that. Unset it, or copy the entry there.")
    os.environ["AIRFLOW__HPC__CLUSTERS_FILE"] = str(file)
    run = ["airflow-hpc", "run", str(folder / proposal.experiment)]
    run += [] if proposal.names_cluster else ["--cluster", proposal.cluster]
    print(f"\nChecking the cluster {proposal.cluster}.", flush=True)
    try:
        with chdir(folder):
            failed = check_cluster(proposal.cluster, timeout, job)
    except typer.Exit:
        print(f"\nThe check was cut short. The project is written.\nRun it: {shlex.join(run)}")
        raise
    if not failed:
        print(f"\nRun it: {shlex.join(run)}")
        return
    print(f"\nThe project is written, but the check did not pass. The cluster's entry is in {folder / CLUSTERS_FILE}.")
    if failed == {"trial job"} and proposal.names_cluster:
        print("The trial job has only a queue and an account. If that is too little, the script may still run.")
    print(f"Check again: (cd {shlex.quote(str(folder))} && airflow-hpc doctor {proposal.cluster})")
    print(f"Then run it: {shlex.join(run)}")
    raise typer.Exit(1)
