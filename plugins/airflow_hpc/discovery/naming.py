"""Names for a new cluster and a new experiment."""

import re
import unicodedata
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from airflow_hpc.model.cluster import Name
from airflow_hpc.model.errors import InputError

UNNAMED_CLUSTER = "hpc"
_SAYS_NOTHING = re.compile(r"(?:login|logon|ln|ssh|submit|head|front(?:end)?|access|hpc|local(?:host)?)?[-_]?\d*")


def cluster_name(host: str) -> str:
    """`me@login2.polaris.example.org` is `polaris`."""
    address = host.removeprefix("ssh://").rpartition("@")[2].lower()
    labels = [] if address.count(":") > 1 else address.partition(":")[0].split(".")
    telling = (label for label in labels[:-1] or labels if not _SAYS_NOTHING.fullmatch(label))
    # Projects share a ledger, which knows a cluster by its name. So two hosts should not get the same one.
    name = _as_name(re.sub(r"[-_]login[-_]?\d*$", "", next(telling, address)))
    return UNNAMED_CLUSTER if name in ("", "local") else name


def experiment_name(script: Path) -> str:
    return _as_name(Path(script.name.removesuffix(".j2")).stem) or "job"


def check_name(name: str, option: str) -> str:
    try:
        return TypeAdapter[str](Name).validate_python(name)
    except ValidationError:
        raise InputError(f"{option}: {name!r} is not a valid name. Use letters, digits and _.- only.") from None


def _as_name(text: str) -> str:
    letters = "".join(one for one in unicodedata.normalize("NFKD", text) if not unicodedata.combining(one))
    return re.sub(r"[^A-Za-z0-9_.-]+|\.{2,}", "_", letters).strip("_.-")[:100]
