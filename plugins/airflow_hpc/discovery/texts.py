"""The YAML that `init` writes."""

import io
import tempfile
import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from airflow_hpc.config.yaml_file import YamlFile
from airflow_hpc.discovery.site import Site, queue_list
from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.errors import InputError

CLUSTERS_HEADING = """\
# yaml-language-server: $schema=../schemas/clusters.schema.json
#
# The clusters that experiments can name. `local`, this machine, exists without an entry.
# After a change, check it with `airflow-hpc doctor NAME`.
"""
_EXPERIMENT_HEADING = "# yaml-language-server: $schema=../../../schemas/experiment.schema.json\n"
_COMMENTS = {
    "resources": "These overrule the script's directives.",
    "inputs": "Each job runs in a new folder, which gets a copy of these files from this one.",
    "env": "So that Python finds the modules among the inputs.",
    "outputs": "After a run that succeeds, the job's folder is removed, and only these files and the logs are kept.\n"
    "In place of '*', which is all but hidden files, name the ones that you need.",
}


def _lines(key: str, value: object) -> str:
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.default_flow_style = None if isinstance(value, dict | list) and len(str(value)) < 100 else False
    yaml.width, yaml.sort_base_mapping_type_on_output = 10_000, False  # type: ignore[assignment]
    yaml.indent(sequence=4, offset=2)
    yaml.dump({key: value}, text)
    return text.getvalue()


def _comment(text: str) -> str:
    return textwrap.indent(text, "# ") + "\n" if text else ""


def cluster_entry(name: str, site: Site) -> str:
    body = "".join(_lines(key, site.keys[key]) for key in Cluster.model_fields if key in site.keys)
    queues = _comment(textwrap.fill(f"Queues: {queue_list(site.queues)}", 100)) if site.queues else ""
    return _lines(name, 0).removesuffix(" 0\n") + "\n" + textwrap.indent(body + queues, "  ")


def experiment_text(keys: Mapping[str, Any]) -> str:
    parts = (_comment(_COMMENTS.get(key, "")) + _lines(key, value) for key, value in keys.items())
    return _EXPERIMENT_HEADING + "".join(parts)


def addition_to(file: Path, name: str, entry: str) -> bytes:
    """What to append to a clusters file, so that it says all that it did, and has the entry too."""
    content = file.read_bytes()
    line_end = b"\r\n" if b"\r\n" in content else b"\n"
    gap = "\n" if content.endswith(b"\n") else "\n\n"
    addition = (gap + entry).encode().replace(b"\n", line_end)
    with tempfile.TemporaryDirectory() as folder:
        trial = Path(folder, file.name)
        trial.write_bytes(content + addition)
        try:
            after = YamlFile(trial).data
        except InputError:
            after = None
    if not (isinstance(after, dict) and after.pop(name, None) and after == (YamlFile(file).data or {})):
        raise InputError(f"{file} is laid out so that nothing can be appended. Add this, and run init again:\n{entry}")
    return addition
