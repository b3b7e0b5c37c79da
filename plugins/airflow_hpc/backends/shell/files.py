"""The half of the shell backend that handles files."""

import logging
from abc import ABC, abstractmethod
from asyncio import to_thread
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from shlex import quote

from airflow_hpc.backends.base import Started
from airflow_hpc.backends.files import Destination, Downloaded, Flaw, Listing, LogFile, Tail
from airflow_hpc.backends.shell import directories, listing, shared_inputs, vtorque
from airflow_hpc.backends.shell.download import download
from airflow_hpc.backends.shell.layout import MASKS, SECRETS, attempt_folder, set_folder_name
from airflow_hpc.backends.shell.session import Shell
from airflow_hpc.backends.shell.software import Software
from airflow_hpc.backends.shell.staging import staged_texts
from airflow_hpc.backends.shell.tails import read_tails
from airflow_hpc.backends.shell.upload import upload
from airflow_hpc.model.checkpoint import Saved
from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.evidence import Reply
from airflow_hpc.model.job_set import JobSet, Provenance
from airflow_hpc.model.payload import Payload
from airflow_hpc.schedulers.dialect import Dialect

_WAIT_FOR_SOFTWARE_S = 10

log = logging.getLogger(__name__)


class ShellFiles(ABC):
    def __init__(self, cluster: Cluster, dialect: Dialect, shell: Shell) -> None:
        self.cluster, self.dialect, self.shell = cluster, dialect, shell

    @abstractmethod
    async def run_logged_in(self, commands: Sequence[str]) -> list[Reply]: ...

    async def choose_directory(self, job_set: JobSet, remote_inputs: Sequence[str]) -> str:
        work_root = await directories.resolve_work_root(self.shell, self.cluster.work_root, remote_inputs)
        return f"{work_root}/{set_folder_name(job_set)}"

    async def stage(self, directory: str, set_id: str, payload: Payload) -> Provenance:
        shared = [await to_thread(shared_inputs.read, files) for files in payload.shared]
        links = {name: target for one in shared for name, target in one.links(directory).items()}
        links |= {step: f"{directory}/needs/{step}" for step in payload.needs}
        links |= {payload.requirements.path: f"{directory}/venv"} if payload.requirements else {}
        texts = staged_texts(replace(payload, links={**payload.links, **links}), self.cluster, self.dialect, directory)
        stage = partial(directories.stage, self.shell, directory, set_id, apart=self.cluster.fails_over)
        provenance: Provenance = {}
        if payload.needs_preparing:
            # The inputs come afterwards, or they would be sent again each time that we look.
            await stage(texts, {})
            wait_s = int(min(_WAIT_FOR_SOFTWARE_S, self.cluster.command_timeout / 2))
            login = next(iter(self.cluster.login_nodes), None)
            provenance, texts = await Software(self.run_logged_in, directory, payload, wait_s, login).prepare(), {}
        if texts or payload.inputs:
            await stage(texts, payload.inputs)
        for one in shared:
            fate = "was sent" if await shared_inputs.provide(self.shell, directory, one) else "is there already"
            log.info("The shared input %s %s.", next(iter(one.files)) + ", …" * (len(one.files) > 1), fate)
        return provenance

    async def take_over_checkpoints(self, directory: str, saved: Mapping[int, Saved]) -> None:
        await directories.take_over_checkpoints(self.shell, directory, saved)

    async def expire_shared_inputs(self, dry_run: bool) -> dict[str, bool]:
        return await shared_inputs.expire(self.shell, self.cluster.work_root, self.cluster.keep.shared_inputs, dry_run)

    async def remove_secrets(self, directory: str) -> None:
        await self.shell.run(f"rm -f {quote(directory)}/{SECRETS}", "remove the secrets")

    async def read_masks(self, directory: str) -> bytes:
        path = f"{quote(directory)}/{MASKS}"
        return await self.shell.run(f"[ ! -e {path} ] || cat {path}", "read the logs")

    async def read_logs(self, offsets: Mapping[LogFile, int], limit: int) -> dict[LogFile, Tail]:
        logs = {f"{attempt_folder(file.directory, file.token)}/{file.name}": file for file in offsets}
        tails = await read_tails(self.shell, {path: offsets[file] for path, file in logs.items()}, limit)
        return {logs[path]: tail for path, tail in tails.items()}

    async def list_files(
        self, directory: str, with_outputs: Sequence[str], logs_only: Sequence[str], patterns: Sequence[str]
    ) -> Mapping[str, Listing] | None:
        return await listing.list_files(self.shell, directory, with_outputs, logs_only, patterns)

    async def download(
        self, directory: str, paths: Sequence[str], to: Destination, late: Collection[str]
    ) -> Downloaded:
        return await download(self.shell, directory, paths, to, late)

    async def keep_files(self, directory: str, targets: Mapping[str, str]) -> dict[str, Flaw]:
        return await listing.link_files(self.shell, directory, targets)

    async def complete_needs(self, directory: str, steps: Sequence[str], files: Mapping[str, Path]) -> None:
        needs = f"{directory}/needs"
        await upload(self.shell, needs, files, first=f"mkdir -p {' '.join(steps)}")
        # The results store keeps no modes, and a step may run what another has built.
        sent = " ".join(quote(f"./{name}") for name in files)
        runnable = f"printf '%s\\0' {sent} | xargs -0 chmod u+x" if files else "true"
        await self.shell.run(f"cd {quote(needs)} && {runnable} && chmod -R a-w .", "hand over the outputs")

    async def gather_site_logs(self, directory: str, attempts: Iterable[Started]) -> None:
        if log_dir := self.cluster.vtorque_log_dir:
            await vtorque.copy_logs(self.shell, log_dir, directory, attempts)

    async def remove(self, directory: str, set_id: str, attempts: Iterable[Started]) -> None:
        if log_dir := self.cluster.vtorque_log_dir:
            await vtorque.remove_logs(self.shell, log_dir, directory, attempts)
        await directories.remove(self.shell, directory, set_id)
