"""The container that a job runs in, under Apptainer or Singularity."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator

from airflow_hpc.model.base import AnyCase, OneOrMany, Spec, Text

_SOURCES = ("docker", "oras", "library")
_CHOOSE_GPUS = ("--nv", "--nvccli", "--rocm")
_STEERS_THE_RUNTIME = re.compile(r"(?:APPTAINER|SINGULARITY)(?:ENV)?_.*")


def steers_the_runtime(variable: str) -> bool:
    """Each flag of the runtime can also be given as a variable."""
    return bool(_STEERS_THE_RUNTIME.fullmatch(variable))


def _fixed(text: str) -> str:
    if "{{" in text or "{%" in text:
        raise ValueError("it cannot be a template, so that whoever starts a run cannot choose what is run or bound.")
    if not text.isprintable():
        raise ValueError("it must be one line.")
    return text.strip()


def _image(image: str) -> str:
    source, is_url, name = image.partition("://")
    if image.startswith(("/", "~/")):
        return image
    if not is_url or source.lower() not in _SOURCES or not re.fullmatch(r"\w\S*", name):
        raise ValueError(
            f"'{image}' must be an image's absolute path on the cluster, or start with docker://, oras:// or library://."
        )
    if re.match(r"[^/]*:[^/]*@[^/]*/", name):
        raise ValueError("it is recorded, so it cannot hold a password. Give APPTAINER_DOCKER_PASSWORD in secrets.")
    return f"{source.lower()}://{name}"


def _bind(bind: str) -> str:
    if not re.fullmatch(r"~?/[^:,]*(?::/[^:,]*(?::r[ow])?)?", bind):
        raise ValueError(f"write '{bind}' as /path, /path:/inside or /path:/inside:ro, with one bind in each entry.")
    return bind


def _starts_with_a_flag(args: list[str]) -> list[str]:
    if args and not args[0].startswith("-"):
        raise ValueError(f"these are flags of `apptainer exec`, and '{args[0]}' is none.")
    for word in (word for word in args if re.match(r"-[\w-]+ ", word)):
        raise ValueError(f"give each word of '{word}' as an entry of its own.")
    return args


_Fixed = Annotated[Text, AfterValidator(_fixed)]


class Container(Spec):
    image: Annotated[_Fixed, AfterValidator(_image)]
    """An image file or sandbox folder on the cluster, or a `docker://`, `oras://` or `library://` address."""
    binds: Annotated[list[Annotated[_Fixed, AfterValidator(_bind)]], OneOrMany] = []
    """More paths to bind, each written as `/path`, `/path:/inside` or `/path:/inside:ro`."""
    args: Annotated[list[_Fixed], OneOrMany, AfterValidator(_starts_with_a_flag)] = []
    """More flags for `apptainer exec`, with one word in each entry: `[--cleanenv, --overlay, /abc/extra.img]`."""
    script: Annotated[Literal["inside", "outside"], AnyCase] = "inside"
    """Where the script runs. With `outside`, it runs on the node and starts programs through `$HPC_CONTAINER`."""

    @property
    def is_pulled(self) -> bool:
        return not self.image.startswith(("/", "~/"))

    @property
    def chooses_gpus(self) -> bool:
        return any(word.partition("=")[0] in _CHOOSE_GPUS for word in self.args)


def _as_image(value: Any) -> Any:
    return value if isinstance(value, Mapping | Container) else {"image": value}


DeclaredContainer = Annotated[Container, BeforeValidator(_as_image, json_schema_input_type=Container | str)]
