import pytest

from airflow_hpc.config.experiments import load_experiment
from airflow_hpc.model.errors import InputError


@pytest.fixture
def load(tmp_path):
    """Loads an experiment file with this content."""

    def load(content):
        path = tmp_path / "experiment.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_experiment(path)

    return load


@pytest.fixture
def refusal(load, tmp_path):
    """The message that a file is refused with, its folder left out."""

    def refusal(content):
        with pytest.raises(InputError) as raised:
            load(content)
        return str(raised.value).replace(f"{tmp_path}/", "")

    return refusal
