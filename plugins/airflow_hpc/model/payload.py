"""What a set's jobs run on one cluster. It is staged there, and stays out of the ledger, since it may hold secrets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PosixPath

from airflow_hpc.model.checkpoint import Checkpoint, Saved
from airflow_hpc.model.container import Container
from airflow_hpc.model.launch import Launch


class Verbatim(PosixPath):
    """An input whose links are sent as links. Following a repository's would send files of Airflow's own machine."""


@dataclass(frozen=True)
class Requirements:
    """Of a Python environment, which is built once for all who ask for the same."""

    python: str
    lines: Sequence[str] = field(repr=False)
    """As in a requirements file."""
    path: str
    """Where it appears in the working directory."""
    system_site_packages: bool = True


@dataclass(frozen=True)
class Payload:
    scripts: Sequence[tuple[str, Launch]]
    """By variant."""
    script_name: str
    is_file: bool
    """The script is the user's file, of which the working directory gets a copy."""
    inputs: Mapping[str, Path]
    links: Mapping[str, str]
    """To paths on the cluster. Like the inputs, by their path in the working directory."""
    modules: Sequence[str]
    env: Mapping[str, str] = field(repr=False)
    param_names: Sequence[str]
    needs_module: bool
    restarts_in_place: bool
    """A job that is requeued finds its working directory as it left it."""
    is_packed: bool
    """The directory gets the programs of workers and lanes."""
    shares_workers: bool
    """Otherwise a packed job has a whole worker, and runs in that as it would in a batch job of its own."""
    checkpoint: Checkpoint | None = None
    saved: Mapping[int, Saved] = field(default_factory=dict)
    """The checkpoints that its jobs go on from, by their position."""
    shared: Sequence[Mapping[str, Path]] = ()
    """Each is one entry of `inputs`, which later runs may use again."""
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)
    masks: str = ""
    """The secrets, encrypted."""
    needs: Sequence[str] = ()
    """The steps whose outputs appear in the working directory."""
    container: Container | None = None
    may_requeue: bool = False
    reads_logs: bool = False
    """Checks or metrics do, so the two streams stay apart."""
    signals_group: bool = False
    """The script may signal its own process group, as `kill 0` does."""
    compresses: bool = False
    """The script may do that to its own log."""
    submits: bool = False
    """The script may submit a successor."""
    has_gpus: bool = False
    requirements: Requirements | None = None

    @property
    def needs_preparing(self) -> bool:
        return bool(self.container or self.requirements)


FOR_WORKERS_ALONE = Payload([], "", False, {}, {}, [], {}, [], False, False, is_packed=True, shares_workers=True)
