"""A script prints the same, leaves the same files, gets the same signals and ends the same as under its scheduler."""

import pytest

from tests.native import common_cases, pbs_cases, slurm_cases
from tests.native.comparing import Comparison
from tests.native.conftest import REAL_CLUSTER, lab_at, real_clusters
from tests.support.accounts import USERS

pytestmark = [pytest.mark.xdist_group("centre"), pytest.mark.timeout(600)]

_OWN_CASES = {"slurm": slurm_cases.CASES, "pbspro": pbs_cases.PBSPRO, "torque": pbs_cases.TORQUE}
CASES = [*common_cases.CASES, *_OWN_CASES[real_clusters()["bashuser"]["scheduler"] if REAL_CLUSTER else "slurm"]]
_THROUGH_SAGA = {"login of bashuser", "exported function", "its record", "reads its own log", "input", "array"}
_THROUGH_SAGA |= {"srun on two nodes", "export none", "QUIT to batch", "requeues itself ", "heterogeneous"}


@pytest.fixture(scope="module")
def site(request, tmp_path_factory):
    centre = None if REAL_CLUSTER else request.getfixturevalue("centre")
    clusters = {user: centre.cluster(user) for user in USERS} if centre else real_clusters()
    with lab_at(tmp_path_factory.mktemp("comparison"), clusters) as lab:
        yield lab


@pytest.fixture(scope="module")
def comparison(request, site):
    """The cases that are selected all run at once."""
    chosen = {
        item.callspec.params["case"].name
        for item in request.session.items
        if item.originalname == "test_it_is_the_same"
    }
    return Comparison(site, [case for case in CASES if case.name in chosen]).run()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_it_is_the_same(comparison, case):
    assert_same(comparison, case)


def test_it_is_the_same_through_saga(centre, tmp_path):
    pytest.importorskip("radical.saga")
    cases = [case for case in CASES if case.name in _THROUGH_SAGA]
    assert len(cases) == len(_THROUGH_SAGA)
    saga = centre.cluster("bashuser") | {"scheduler": "saga", "saga_url": "slurm+ssh://127.0.0.1"}
    with lab_at(tmp_path, {"bashuser": saga}) as lab:
        comparison = Comparison(lab, cases).run()
        for case in cases:
            assert_same(comparison, case)


def assert_same(comparison, case):
    theirs, ours = comparison.by_the_scheduler(case), comparison.through_us(case)
    assert case.shows in theirs.text
    assert {state for state, _ in theirs.endings} == {case.ends}
    assert "\n".join(ours.printed) == "\n".join(theirs.printed)
    assert (ours.files, ours.endings) == (theirs.files, theirs.endings)
    assert [case.warns in warning for warning in comparison.warnings[case.name]] == [True] * bool(case.warns)


def test_modules_and_params_outlast_the_start_up_files_of_any_shell(site):
    sets = {}
    for number, case in enumerate(common_cases.WITH_MODULES):
        site.write(f"{number}.sh", case.script + "printenv OMP_STACKSIZE\n")
        sets[case.name] = site.stage(
            script=f"{number}.sh", cluster=case.user, params={"OMP_STACKSIZE": "1G"}, **case.keys
        )
    for name, job_set in sets.items():
        [job] = site.finish(job_set)
        lines = (site.attempt_folder(job) / "stdout").read_text().splitlines()
        assert (name, job.state, lines[-3:]) == (name, "succeeded", ["tool 2", "2", "1G"])
