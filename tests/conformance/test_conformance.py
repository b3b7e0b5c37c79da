"""The exported suite, on each of our own targets."""

import pytest

from airflow_hpc.conformance.test_conformance import *  # noqa: F403

pytestmark = pytest.mark.timeout(900)
