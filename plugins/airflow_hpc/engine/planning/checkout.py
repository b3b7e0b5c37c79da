"""Fetching an experiment's `source` on Airflow's side."""

import logging
import os
import re
import shlex
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from airflow_hpc.config.experiments import Definition
from airflow_hpc.engine.planning.templates import render_value
from airflow_hpc.model.base import Scalar
from airflow_hpc.model.errors import HpcError, did_you_mean
from airflow_hpc.model.job_set import Provenance
from airflow_hpc.model.payload import Verbatim
from airflow_hpc.model.source import GitSource, check_ref

_TIMEOUT_S = 1800
_GIVE_LOGIN = """!f() { printf 'username=%s\\npassword=%s\\n' "$HPC_GIT_LOGIN" "$HPC_GIT_PASSWORD"; }; f"""

log = logging.getLogger(__name__)


class FetchError(HpcError):
    """The repository gave no answer, or refused the login. Another try of the task may do better."""


@dataclass(frozen=True, repr=False)
class Credentials:
    login: str | None = None
    password: str | None = None
    extra: Mapping[str, object] = field(default_factory=dict)
    """With the keys that Airflow's git connections have."""


@dataclass(frozen=True)
class Checkout:
    files: Mapping[str, Path]
    """By their path in the working directory."""
    provenance: Provenance


def ref_of(definition: Definition, source: GitSource, values: Mapping[str, Scalar]) -> str:
    try:
        return check_ref(render_value(source.ref, values).strip())
    except ValueError as error:
        raise definition.error(("source", "ref"), str(error)) from None


def check_out(
    definition: Definition,
    values: Mapping[str, Scalar],
    credentials: Credentials,
    scratch: Path,
    earlier: Iterable[Provenance] = (),
) -> Checkout:
    """A ref that an `earlier` source has resolved keeps its commit, though the branch has moved. It blocks."""
    source = definition.experiment.source
    assert source
    ref, git = ref_of(definition, source, values), _Git(definition, source, credentials, scratch)
    pinned = next((one["commit"] for one in earlier if (one["git"], one["ref"]) == (source.git, ref)), None)
    commit = git.fetch(pinned or ref)
    log.info("The source's %s is the commit %s.", ref, commit)
    tree = git.write_tree(commit)
    if (tree / ".gitmodules").exists():
        log.warning("The source has submodules. They are not fetched, so their folders are empty.")
    files = {source.into: tree} if source.into != "." else {path.name: path for path in tree.iterdir()}
    copied, shared = definition.input_files()
    for name in [*copied, *(name for group in shared for name in group), *definition.needs]:
        for own in (own for own in files if f"{name}/".startswith(f"{own}/") or own.startswith(f"{name}/")):
            raise definition.error(("source",), f"its '{own}' is in the way of '{name}'. Give it a folder with `into`.")
    chosen_by = source.names_in_ref(definition.experiment.params)
    provenance = {"git": source.git, "ref": ref, "commit": commit, "params": chosen_by}
    return Checkout({name: Verbatim(path) for name, path in files.items()}, provenance)


class _Git:
    def __init__(self, definition: Definition, source: GitSource, credentials: Credentials, scratch: Path) -> None:
        self._definition, self._source, self._credentials, self._scratch = definition, source, credentials, scratch
        is_folder = ":" not in source.git.partition("/")[0]
        self._url = str(definition.folder / Path(source.git).expanduser()) if is_folder else source.git
        self._options, self._env = self._setup()

    def _setup(self) -> tuple[list[str], dict[str, str]]:
        """No secret is on a command line, and none goes to a host that the repository redirects to."""
        credentials, extra, address = self._credentials, self._credentials.extra, urlsplit(self._url)
        env = os.environ | {"GIT_DIR": str(self._scratch / "git"), "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
        options = ["-c", "core.autocrlf=false"]
        if credentials.password and address.scheme.startswith("http"):
            env |= {"HPC_GIT_LOGIN": credentials.login or "user", "HPC_GIT_PASSWORD": credentials.password}
            helper = f"credential.{address.scheme}://{address.netloc}.helper={_GIVE_LOGIN}"
            options += ["-c", "credential.helper=", "-c", helper]
        key_file = extra.get("key_file")
        if extra.get("private_key"):
            (key_file := self._scratch / "git-key").touch(0o600)
            key_file.write_text(f"{str(extra['private_key']).strip()}\n")
        known = {"StrictHostKeyChecking": "strict_host_key_checking", "UserKnownHostsFile": "known_hosts_file"}
        ssh = [f"-o{option}={extra[key]}" for option, key in known.items() if extra.get(key)]
        ssh += ["-oIdentitiesOnly=yes", "-i", str(key_file)] if key_file else []
        if ssh or "GIT_SSH_COMMAND" not in env:
            env["GIT_SSH_COMMAND"] = shlex.join(["ssh", "-oBatchMode=yes", *ssh])
        return options, env

    def _try(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(
                ["git", *self._options, *arguments],
                cwd=self._scratch,
                env=self._env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_TIMEOUT_S,
                check=False,
            )
        except FileNotFoundError:
            raise self._definition.error(("source",), "git is not installed where Airflow runs its tasks.") from None
        except subprocess.TimeoutExpired:
            raise FetchError(f"Cannot fetch {self._source.git}: it took over {_TIMEOUT_S // 60} minutes.") from None

    def _run(self, *arguments: str) -> str:
        if (done := self._try(*arguments)).returncode:
            raise self._failure(done.stderr)
        return done.stdout

    def _failure(self, said: str) -> FetchError:
        password = self._credentials.password
        words = " ".join((said.replace(password, "***") if password else said).split())
        return FetchError(f"Cannot fetch {self._source.git}: {words[-600:]}")

    def fetch(self, ref: str) -> str:
        """Returns its commit."""
        self._run("init", "--quiet", "--bare", "--template=")
        alone = self._try("fetch", "--quiet", "--no-tags", "--depth=1", "--", self._url, ref)
        if not alone.returncode:
            return self._run("rev-parse", "--verify", "FETCH_HEAD^{commit}").strip()
        lines = self._run("ls-remote", "--", self._url).splitlines()
        names = [re.sub(r"^refs/(?:heads|tags)/", "", line.split()[-1]) for line in lines]
        # No server gives a commit for the start of its id, and some give none for the whole.
        if ref in names or re.fullmatch("[0-9a-fA-F]{4,64}", ref):
            self._run("fetch", "--quiet", "--", self._url, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
            if not (found := self._try("rev-parse", "--verify", f"{ref}^{{commit}}")).returncode:
                return found.stdout.strip()
            if ref in names:
                raise self._failure(alone.stderr)
        why = f"{self._source.git} has no branch, tag or commit {ref!r}.{did_you_mean(ref, names[:10_000])}"
        raise self._definition.error(("source", "ref"), why)

    def write_tree(self, commit: str) -> Path:
        (tree := self._scratch / "source").mkdir()
        self._env["GIT_LFS_SKIP_SMUDGE"] = "1"
        self._run(f"--work-tree={tree}", "read-tree", "--reset", "-u", commit)
        return tree
