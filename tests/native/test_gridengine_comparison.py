"""As test_comparison.py, on Grid Engine."""

import pytest

from tests.native.comparing import Comparison
from tests.native.conftest import lab_at
from tests.native.gridengine_cases import CASES
from tests.native.test_comparison import assert_same
from tests.support.accounts import USERS

pytestmark = [pytest.mark.xdist_group("gridengine"), pytest.mark.timeout(600)]


def keys(site, user, start_mode):
    return site.cluster(user) | {"poll_interval": 2, "scheduler_options": {"shell_start_mode": start_mode}}


@pytest.fixture(scope="module")
def comparison(request, gridengine, tmp_path_factory):
    """The cases that are selected all run at once."""
    chosen = [item.callspec.params["case"] for item in request.session.items if item.module is request.module]
    clusters = {user: keys(gridengine, user, "posix_compliant") for user in USERS}
    clusters["unix"] = keys(gridengine, "bashuser", "unix_behavior")
    with lab_at(tmp_path_factory.mktemp("comparison"), clusters) as lab:
        yield Comparison(lab, chosen, lambda case: "unix" if "-l unix -S" in case.script else case.user).run()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_it_is_as_under_qsub(comparison, case):
    assert_same(comparison, case)
