"""The partitions that a site has."""

import re

from airflow_hpc.schedulers.base import Queue

# --all includes hidden partitions, which take jobs like any other.
COMMAND = "unset SINFO_FEDERATION SINFO_PARTITION\nsinfo --all --noheader --format='%P|%a'"
_PARTITION = re.compile(r"^([^|*\s]+)(\*?)\|(\w+)$", re.MULTILINE)


def read(text: str) -> list[Queue]:
    found = (Queue(name, bool(star), state == "up") for name, star, state in _PARTITION.findall(text))
    return list(dict.fromkeys(found))
