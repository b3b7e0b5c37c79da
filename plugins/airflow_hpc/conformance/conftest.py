"""The cluster that the suite runs on."""

import os
from collections.abc import Iterator
from pathlib import Path

import pytest

from airflow_hpc.conformance.rig import VARIABLE, Rig, named_cluster
from airflow_hpc.model.errors import InputError


@pytest.fixture
def target(tmp_path: Path) -> Iterator[Rig]:
    try:
        cluster = named_cluster(os.environ.get(VARIABLE, ""), tmp_path)
    except InputError as error:
        pytest.exit(str(error), returncode=pytest.ExitCode.USAGE_ERROR)
    with Rig(tmp_path) as rig:
        rig.configure(**cluster)
        yield rig
