"""A set's container: how the runtime is called, and how its image comes to be there."""

import posixpath
from collections.abc import Sequence
from shlex import quote

from airflow_hpc.backends.shell.layout import shell_path
from airflow_hpc.backends.shell.prepared import Recipe
from airflow_hpc.model.container import Container
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.payload import Payload
from airflow_hpc.schedulers.base import programs_of

FIND_RUNTIME = "command -v apptainer || command -v singularity"
# The link's own path tells the attempt, also on a node to which the launcher brings no variables.
_PROGRAM = """\
#!/bin/sh
hpc_root=${0%/attempts/*} hpc_point=${0%/*}/point
. "$hpc_root/container.sh"
hpc_exec_in_container "" "$@"
"""
OFFER_PROGRAM = [
    'export HPC_CONTAINER="${hpc_point%/*}/container"',
    'hpc_link ../../scripts/container "$HPC_CONTAINER"',
]
# A cache of its own spares the home quota. It has the manifest of a docker image, and the others come as they are.
_PULL = """\
. "$1/container.sh"
hpc_find_runtime
export APPTAINER_CACHEDIR="$PWD/scratch" SINGULARITY_CACHEDIR="$PWD/scratch"
"$hpc_runtime" pull files/image.sif {image}
{{ grep -so 'sha256:[0-9a-f]*' scratch/cache/blob/index.json || echo "sha256:$(sha256sum <files/image.sif)"; }} |
    sed -n '1s/ .*//; 1p' >digest
"""
_HASH = """\
sum=$(sha256sum <{image})
[ "$(stat -Lc '%s %Y' {image})" = {stamp} ] || {{ echo "It has changed meanwhile."; exit 1; }}
echo "sha256:${{sum%% *}}" >digest
"""


def container_texts(payload: Payload, container: Container, directory: str, names: Sequence[str]) -> dict[str, str]:
    """`names` are those of the jobs' variables."""
    ours = [directory, *[f"{posixpath.dirname(directory)}/shared"] * bool(payload.shared or payload.requirements)]
    ours += [path for path in payload.links.values() if not path.startswith(tuple(f"{own}/" for own in ours))]
    for path in (path for path in ours if set(path) & set(",:")):
        raise InputError(f"container: {path} cannot be bound, since it has a comma or a colon in it.")
    flags = [*map(quote, container.args), *(f"--bind {shell_path(bind)}" for bind in [*ours, *container.binds])]
    image = '"$hpc_root/image/image.sif"' if container.is_pulled else shell_path(container.image)
    settings = [
        f"hpc_image={image}",
        f"hpc_passes_gpus={not container.chooses_gpus:d} hpc_has_gpus={'1' * payload.has_gpus}",
        f"hpc_names='{' '.join(names)}'",
        f'hpc_exec_runtime() {{ exec "$hpc_runtime" --quiet exec {" ".join(flags)} "$@"; }}\n',
    ]
    own = {"container": "\n".join(settings), "scripts/container": _PROGRAM}
    return {**programs_of(__package__, "container.sh", "contained.sh"), **own}


def start_inside_command(file: str) -> str:
    """`file` is in the set's directory, and starts the script."""
    enter = '. "$0/container.sh"; hpc_root=$0 hpc_point=$1; shift; hpc_exec_in_container "$@"'
    return f'hpc_start_container /bin/sh -c {quote(enter)} "$hpc_root" "$hpc_point" "$hpc_dir" "$hpc_root/{file}"'


def stamp_command(image: str, directory: str) -> str:
    """Fails if the image is not there. Prints its size and time, unless it is a folder."""
    path = shell_path(image)
    return f"[ -r {path} ] && {{ [ -d {path} ] || stat -Lc '%s %Y' {path} | tee {quote(directory)}/image.stamp; }}"


def pull_recipe(image: str) -> Recipe:
    return Recipe(f"pull {image}", ("pull", image), _PULL.format(image=quote(image)), "image", "image.sif")


def digest_recipe(image: str, stamp: str) -> Recipe:
    script = _HASH.format(image=shell_path(image), stamp=quote(stamp))
    return Recipe(f"take the digest of {image}", ("digest", image, stamp), script)
