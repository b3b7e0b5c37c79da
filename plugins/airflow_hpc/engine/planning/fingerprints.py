"""The hashes of what a run stages, for its provenance."""

import hashlib
import logging
from collections import defaultdict
from pathlib import Path

from airflow_hpc.backends.digests import digest_of_files, digest_of_input
from airflow_hpc.ledger.ledger import Ledger
from airflow_hpc.model.job_set import Provenance
from airflow_hpc.model.payload import Payload, Verbatim

_MOST_NAMED = 20

log = logging.getLogger(__name__)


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


def inputs_of_resumed(ledger: Ledger, payload: Payload, inputs: dict[str, str]) -> dict[str, dict[str, str]]:
    """By position, for the jobs that go on from a checkpoint with other inputs than the run's.

    Such a job keeps the copies that it has, and is linked to the shared inputs as they are now.
    """
    places = ledger.sets.placements(list({one.set_id for one in payload.saved.values()}))
    staged = {(place.set_id, place.cluster): place.provenance or {} for place in places}
    shared = {name for files in payload.shared for whole in files for name in (whole, whole.partition("/")[0])}
    found, changed = {}, set()
    for position, saved in payload.saved.items():
        earlier = staged.get((saved.set_id, saved.cluster), {})
        before = earlier.get("resumed", {}).get(str(saved.position), earlier.get("inputs", inputs))
        changed |= {name for name in inputs if inputs[name] != before.get(name)}
        if (own := before | {name: inputs[name] for name in inputs.keys() & shared}) != inputs:
            found[str(position)] = own
    for name in sorted(changed):
        fate = "gets the new one, since it is shared" if name in shared else "does not get the change"
        log.warning("The input %s has changed. A job that goes on from a checkpoint %s.", name, fate)
    return found


def _of_inputs(files: dict[str, Path]) -> dict[str, str]:
    """Each job's result has them, so many are taken together: by their top folder, or else all in one."""
    if len(files) <= _MOST_NAMED:
        return {name: digest_of_input(name, path) for name, path in sorted(files.items())}
    by_top: dict[str, dict[str, Path]] = defaultdict(dict)
    for name, path in sorted(files.items()):
        by_top[name.partition("/")[0]][name] = path
    groups = by_top if len(by_top) <= _MOST_NAMED else {"*": files}
    return {top: digest_of_files(group) for top, group in groups.items()}
