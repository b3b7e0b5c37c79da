import atexit
import os
import runpy
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from tests.support.deployment import Deployment
from tests.support.gridengine import GridEngineSite, require_grid_engine
from tests.support.images import Images
from tests.support.lab import Lab
from tests.support.processes import STARTUP
from tests.support.programs import require
from tests.support.slurm import SlurmCluster
from tests.support.sshd import Sshd

# Importing Airflow writes to its home, so this comes before any test module is imported.
os.environ["AIRFLOW_HOME"] = tempfile.mkdtemp(prefix="airflow-home-")
atexit.register(shutil.rmtree, os.environ["AIRFLOW_HOME"], ignore_errors=True)
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(STARTUP), os.environ.get("PYTHONPATH")]))
runpy.run_path(str(STARTUP / "sitecustomize.py"))
_DEPLOYMENT = pytest.StashKey[Deployment]()

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")
# Hypothesis also draws the constants of whichever modules are loaded, so its examples would depend on the other tests.
assert providers._get_local_constants
providers._get_local_constants = lambda: providers._local_constants

_FAST = ("benchmarks/", "config/", "engine/planning/", "fuzz/", "ledger/", "model/", "schedulers/", "test_compat.py")
_FAST += ("backends/shell/test_markers.py", "compatibility/test_migration.py")
_SERVERS = {"slurm", "gridengine", "sshd", "postgres", "deployment", "images"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Each test gets a tier, from its place and its fixtures, unless it names one."""
    for item in items:
        is_fast = item.path.relative_to(Path(__file__).parent).as_posix().startswith(_FAST)
        if not (item.get_closest_marker("integration") or item.get_closest_marker("fast")):
            item.add_marker("fast" if is_fast and _SERVERS.isdisjoint(item.fixturenames) else "integration")


@pytest.fixture(autouse=True)
def _no_server_in_the_fast_tier(request):
    yield
    if request.node.get_closest_marker("fast"):
        assert _SERVERS.isdisjoint(request.fixturenames), "It uses a server. Mark it `integration`."


@pytest.fixture(scope="session")
def slurm(tmp_path_factory):
    for name in ("munged", "slurmctld", "slurmd", "sbatch"):
        require(name)
    with SlurmCluster(tmp_path_factory.mktemp("slurm")) as cluster:
        yield cluster


@pytest.fixture(scope="session")
def gridengine():
    require_grid_engine()
    # Not under pytest's own folder, which is closed to other users.
    with tempfile.TemporaryDirectory(prefix="ge-") as root, GridEngineSite(Path(root)) as site:
        yield site


@pytest.fixture(scope="session")
def sshd(tmp_path_factory):
    require("sshd")
    with Sshd(tmp_path_factory.mktemp("sshd")) as server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    require("postgres")
    from tests.support.postgres import Postgres  # Needs the `postgres` extra.

    # Not under pytest's own folder, which is closed to the user that the server may have to run as.
    with tempfile.TemporaryDirectory(prefix="postgres-") as root, Postgres(Path(root)) as server:
        yield server


@pytest.fixture(scope="session")
def images():
    require("apptainer")
    # Not under pytest's own folder, which is closed to other users.
    with tempfile.TemporaryDirectory(prefix="images-") as root:
        yield Images(Path(root))


@pytest.fixture
def lab(tmp_path, tmp_path_factory, monkeypatch):
    """With one cluster, `test`, that is this machine."""
    # Each lab starts a login shell, and a developer's own start-up files can take longer than the test.
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
    with Lab(tmp_path) as lab:
        yield lab


@pytest.fixture
def ssh_connection(sshd, monkeypatch):
    """The id of an Airflow connection to `sshd`."""
    monkeypatch.setenv("AIRFLOW_CONN_CLUSTER", sshd.connection())
    return "cluster"


@pytest.fixture
def slurm_lab(lab, slurm, ssh_connection):
    """Its cluster `test` is Slurm, over SSH."""
    lab.configure(scheduler="slurm", bin_dir=str(slurm.bin_dir), ssh_conn_id=ssh_connection)
    return lab


@pytest.fixture(scope="session")
def deployment(pytestconfig, tmp_path_factory, postgres, slurm, sshd):
    """One real Airflow for all tests. Whoever stops a part of it starts that part again."""
    with Deployment(tmp_path_factory.mktemp("project"), postgres, slurm, sshd) as running:
        pytestconfig.stash[_DEPLOYMENT] = running
        yield running


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item, nextitem):
    """An idle Airflow takes half a core. Under `--dist loadgroup` its tests come in a row, so it ends with them."""
    yield
    was_the_last = item.nodeid.endswith("@airflow") and nextitem and not nextitem.nodeid.endswith("@airflow")
    if was_the_last and _DEPLOYMENT in item.config.stash:
        item.config.stash[_DEPLOYMENT].airflow.stop()
