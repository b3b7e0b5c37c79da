import pytest


@pytest.fixture
def shell(lab):
    """A shell on this machine. `lab.run` runs what needs it."""
    return lab.engine.backend("test").shell
