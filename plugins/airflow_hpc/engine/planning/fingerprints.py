"""The hashes of what a run stages, for its provenance."""

import hashlib
from collections import defaultdict
from pathlib import Path

from airflow_hpc.backends.digests import digest_of_files, digest_of_input
from airflow_hpc.model.job_set import Provenance
from airflow_hpc.model.payload import Payload, Verbatim

_MOST_NAMED = 20


def fingerprints(payload: Payload) -> Provenance:
    """`scripts` are by variant. It blocks."""
    scripts = [hashlib.sha256(script.encode(errors="surrogateescape")).hexdigest() for script, _ in payload.scripts]
    every = {name: path for files in (payload.inputs, *payload.shared) for name, path in files.items()}
    # The commit stands for a source's files.
    inputs = _of_inputs({name: path for name, path in every.items() if not isinstance(path, Verbatim)})
    return {
        "scripts": [f"sha256:{digest}" for digest in scripts],
        "inputs": {name.encode(errors="replace").decode(): f"sha256:{digest}" for name, digest in inputs.items()},
    }


def _of_inputs(files: dict[str, Path]) -> dict[str, str]:
    """Each job's result has them, so many are taken together: by their top folder, or else all in one."""
    if len(files) <= _MOST_NAMED:
        return {name: digest_of_input(name, path) for name, path in sorted(files.items())}
    by_top: dict[str, dict[str, Path]] = defaultdict(dict)
    for name, path in sorted(files.items()):
        by_top[name.partition("/")[0]][name] = path
    groups = by_top if len(by_top) <= _MOST_NAMED else {"*": files}
    return {top: digest_of_files(group) for top, group in groups.items()}
