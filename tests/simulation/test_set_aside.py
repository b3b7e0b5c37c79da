"""The promises hold while jobs and sets raise, each for a while, and are set aside."""

import random
from collections import Counter
from contextlib import ExitStack
from unittest.mock import patch

from airflow_hpc.engine.cycle import advance
from airflow_hpc.engine.pools import steps as pool_steps
from airflow_hpc.engine.results import collect
from airflow_hpc.ledger import transitions
from airflow_hpc.model.aside import Step
from airflow_hpc.model.errors import HpcError
from tests.simulation.backend import SimulatedBackend
from tests.simulation.world import STORMY_S, Simulator

# Where a fault strikes, and the ids of those that a call is about.
PLACES = [
    (advance, "decide", lambda job, *_: [job.id]),
    (transitions, "_event", lambda decision, actor, _: [decision.before.id] if actor != "user" else []),
    (SimulatedBackend, "observe", lambda _, question: list(question.tokens)),
    (SimulatedBackend, "try_submissions", lambda _, batches: [batch.job_set.id for batch in batches]),
    (SimulatedBackend, "offer", lambda _, directory, __: [directory]),
    (pool_steps, "scale_own", lambda _, pool, __: pool.set_ids),
    (collect, "_conclude", lambda _, job_set, *__: [job_set.id]),
]


def faulty(simulator, name, real, subjects):
    def call(*arguments):
        now = simulator.world.machine.time()
        for subject in subjects(*arguments):
            if now < STORMY_S and random.Random(f"{name} {subject} {now // 50}").random() < 0.2:
                raise HpcError("Injected")
        return real(*arguments)

    return call


def test_the_promises_hold_and_every_mark_goes(tmp_path):
    simulator, marked = Simulator(tmp_path), Counter()
    with ExitStack() as stack:
        stack.callback(simulator.ledger.database.close)
        for owner, name, subjects in PLACES:
            stack.enter_context(patch.object(owner, name, faulty(simulator, name, getattr(owner, name), subjects)))
        for seed in range(6):
            set_ids = simulator.run(seed).sets
            assert simulator.ledger.marks.of_sets(set_ids) == []
            told = [event.why for event in simulator.ledger.events.since(0, set_ids, set_ids)]
            marked.update(step for step in Step for why in told if f"as {step} it failed: Injected" in why)
    assert {Step.FOLLOWING, Step.SUBMITTING, Step.SCALING} <= set(marked)
