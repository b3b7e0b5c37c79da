"""The promises hold in every seeded history, and a broken rule breaks one."""

from collections import Counter
from unittest.mock import patch

import pytest

from airflow_hpc.model.rules.endings import Ending, ending_of
from airflow_hpc.model.states import State
from tests.simulation.world import RATES, Simulator

# As a group, they start early, and do not keep the other workers waiting at the end.
pytestmark = [pytest.mark.xdist_group("simulation"), pytest.mark.timeout(900)]

FINDINGS = ("stalled", "stuck", "submitting", "lost", "orphaned", "stray", "uncollected", "expired", "unreachable")


@pytest.fixture(scope="module")
def simulator(tmp_path_factory):
    simulator = Simulator(tmp_path_factory.mktemp("simulation"))
    yield simulator
    simulator.ledger.database.close()


@pytest.mark.parametrize("seeds", [range(15), pytest.param(range(15, 45), marks=pytest.mark.thorough)], ids=str)
def test_the_promises_hold_whatever_goes_wrong(simulator, seeds):
    struck = sum((simulator.run(seed).struck for seed in seeds), Counter())
    assert {*RATES, "second step", "kept checkpoint", *(f"found {rule}" for rule in FINDINGS)} <= set(struck)


def test_a_seed_gives_the_same_history_again(simulator):
    assert simulator.run(0).cluster.started == simulator.run(0).cluster.started != {}


def trusts_exit_0(job, seen):
    return Ending(State.SUCCEEDED, None, "") if seen.status and seen.status.script_exit == 0 else ending_of(job, seen)


def gives_up_without_the_claim(decision, seen, context):
    if seen.asked:
        decision.back_to_waiting("no reply")


def fences_no_restart(token):
    return None


# The rule, the complaint, and a seed from which the search is short.
BROKEN_RULES = {
    "model.rules.allocated.ending_of": (trusts_exit_0, "false success", 21),
    "model.rules.decide.settle_submission": (gives_up_without_the_claim, "outside any attempt", 1),
    "model.rules.allocated.FenceRestart": (fences_no_restart, "outside any attempt", 4),
    "engine.cycle.advance.decide": (lambda *_: 1 / 0, "ZeroDivisionError", 0),
    "engine.results.cleanup.is_past_keeping": (lambda *_: True, "deleted uncollected|a checkpoint was not kept", 0),
    "engine.cycle.steps.find_strays": (lambda *_: [], "never ends", 13),
    "model.rules.ownership.MISSES_BEFORE_ORPHANED": (1, "orphaned while its run lived", 19),
    "engine.reaper.reap.is_awaited": (lambda *_: False, "before its reader", 0),
    "model.rules.segments.has_another": (lambda *_: True, "too many segments", 0),
    "model.rules.admission.Slots.room": (lambda *_: 100, "max_", 1),
}


@pytest.mark.thorough
@pytest.mark.parametrize("rule", BROKEN_RULES)
def test_a_broken_rule_is_caught(simulator, rule):
    broken, complaint, first_seed = BROKEN_RULES[rule]
    with patch(f"airflow_hpc.{rule}", broken), pytest.raises(AssertionError, match=complaint):
        for seed in range(first_seed, first_seed + 100):
            simulator.run(seed)
