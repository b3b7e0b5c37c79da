"""The promises hold in every seeded history, and a broken rule breaks one."""

from collections import Counter
from unittest.mock import patch

import pytest

from airflow_hpc.model.rules.verdict import Verdict, verdict
from airflow_hpc.model.states import State
from tests.simulation.world import RATES, Simulator

SEEDS = range(30)
FINDINGS = ("stalled", "stuck", "submitting", "lost", "orphaned", "stray", "uncollected", "expired", "unreachable")


@pytest.fixture(scope="module")
def simulator(tmp_path_factory):
    simulator = Simulator(tmp_path_factory.mktemp("simulation"))
    yield simulator
    simulator.ledger.database.close()


def test_the_promises_hold_whatever_goes_wrong(simulator):
    struck = sum((simulator.run(seed).struck for seed in SEEDS), Counter())
    assert {*RATES, *(f"found {rule}" for rule in FINDINGS)} <= set(struck)


def test_a_seed_gives_the_same_history_again(simulator):
    assert simulator.run(0).cluster.started == simulator.run(0).cluster.started != {}


def trusts_exit_0(job, seen):
    return Verdict(State.SUCCEEDED, None, "") if seen.status and seen.status.script_exit == 0 else verdict(job, seen)


def gives_up_without_the_claim(decision, seen, policy):
    if seen.asked:
        decision.back_to_waiting("no reply")


async def bars_no_restart(scene, lease, decisions):
    return decisions


# The rule, the complaint, and a seed from which the search is short.
BROKEN_RULES = {
    "model.rules.decide.verdict": (trusts_exit_0, "false success", 5),
    "model.rules.decide.settle_submission": (gives_up_without_the_claim, "outside any attempt", 1),
    "engine.advance._bar_restarts": (bars_no_restart, "outside any attempt", 1),
    "engine.cleanup.is_past_keeping": (lambda *_: True, "deleted uncollected", 0),
    "engine.cycle.find_strays": (lambda *_: [], "never ends", 0),
    "model.rules.ownership.MISSES_BEFORE_ORPHANED": (1, "orphaned while its run lived", 18),
    "model.rules.admission.Slots.room": (lambda *_: 100, "max_", 1),
}


@pytest.mark.parametrize("rule", BROKEN_RULES)
def test_a_broken_rule_is_caught(simulator, rule):
    broken, complaint, first_seed = BROKEN_RULES[rule]
    with patch(f"airflow_hpc.{rule}", broken), pytest.raises(AssertionError, match=complaint):
        for seed in range(first_seed, first_seed + 100):
            simulator.run(seed)
