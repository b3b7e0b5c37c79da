"""Readying what a set's jobs run in: their image, and their Python environment."""

import logging
import posixpath
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from shlex import quote

from airflow_hpc.backends.shell import containers
from airflow_hpc.backends.shell.layout import shell_path
from airflow_hpc.backends.shell.prepared import Prepared, Recipe, provide_command, read_prepared
from airflow_hpc.model.container import Container
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.evidence import Reply
from airflow_hpc.model.job_set import Provenance
from airflow_hpc.model.payload import Payload, Requirements
from airflow_hpc.model.secrets import Masks

_BUILD = """\
{create}
files/bin/python -m pip install --disable-pip-version-check --no-input --no-cache-dir -r scratch/requirements.txt
"""
_ALONE = 'unset PYTHONPATH; "$0" -m venv files'
# The flag does not reach the packages of an interpreter that is in an environment itself.
_ON_TOP = """\
"$0" -m venv --system-site-packages files
for site in files/lib/*/site-packages; do
    "$0" -c 'import site; print(*site.getsitepackages(), sep="\\n")' >"$site/parent.pth"
done"""
_IN_CONTAINER = 'hpc_root=$1 hpc_point=/dev/null; . "$1/container.sh"; hpc_exec_in_container ""'

log = logging.getLogger(__name__)


@dataclass
class Software:
    run: Callable[[Sequence[str]], Awaitable[list[Reply]]]
    """As if typed after a login."""
    directory: str
    payload: Payload
    wait_s: int
    login: object
    """Clusters of different makes may share a work root."""

    async def prepare(self) -> Provenance:
        container, requirements = self.payload.container, self.payload.requirements
        digest = await self._image(container) if container else None
        if requirements:
            built = await self._provide(self._environment(requirements, digest))
            log.info("The requirements are installed in %s/files.", built.folder)
        return {"container": {"image": container.image, "digest": digest}} if container else {}

    async def _provide(self, recipe: Recipe) -> Prepared:
        recipe = replace(recipe, identity=(self.login, recipe.identity))
        [reply] = await self.run([provide_command(self.directory, recipe, self.wait_s)])
        return read_prepared(reply, recipe, Masks(self.payload.secrets.values()))

    async def _image(self, container: Container) -> str | None:
        """Returns its digest. A folder has none."""
        image = container.image
        if container.is_pulled:
            pulled = await self._provide(containers.pull_recipe(image))
            log.info("%s is %s, in %s.", image, pulled.digest, posixpath.dirname(pulled.folder))
            return pulled.digest
        found, runtime = await self.run([containers.stamp_command(image, self.directory), containers.FIND_RUNTIME])
        if found.exit_code:
            raise InputError(f"container: there is no {image} on the cluster, or it cannot be read.")
        # Some sites have the runtime on their compute nodes alone.
        if runtime.exit_code and not self.payload.modules:
            log.warning("The login node has neither apptainer nor singularity on PATH. The jobs will need one.")
        stamp = found.stdout.decode().strip()
        return (await self._provide(containers.digest_recipe(image, stamp))).digest if stamp else None

    def _environment(self, requirements: Requirements, digest: str | None) -> Recipe:
        payload, container = self.payload, self.payload.container
        build = _BUILD.format(create=_ON_TOP if requirements.system_site_packages else _ALONE)
        enter = _IN_CONTAINER if container else "exec"
        script = (
            f'cp "$1/requirements.txt" scratch\n{enter} /bin/sh -ec {quote(build)} {shell_path(requirements.python)}\n'
        )
        # pip fills in ${NAME}, and leaves out what it finds on PYTHONPATH.
        heeded = {"PATH", "PYTHONPATH", *re.findall(r"\$\{(\w+)\}", "\n".join(requirements.lines))}
        choosing = {name: value for name, value in payload.env.items() if name in heeded or name.startswith("PIP_")}
        identity = (
            *("venv", sorted(set(requirements.lines)), requirements.python, requirements.system_site_packages),
            *(list(payload.modules), sorted(choosing.items()), container and (container.image, digest)),
        )
        # The interpreter is a link, which in a container leads nowhere from outside.
        needed = "pyvenv.cfg" if container else "bin/python"
        return Recipe("install the requirements", identity, script, "venv", needed)
