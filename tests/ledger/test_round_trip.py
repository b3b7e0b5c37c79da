"""Whatever validation accepts survives the ledger.

Experiments are drawn from the JSON Schema, so a new key is tried without a word here. Every value is one of the
awkward ones below, whatever its key, and validation picks those that count.
"""

import json
import math
import random
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from sqlalchemy import text

from airflow_hpc.config.experiments import definition_from
from airflow_hpc.config.schemas import schema_files
from airflow_hpc.engine.planning.plan import all_points, make_plan
from airflow_hpc.engine.planning.recording import record_set
from airflow_hpc.ledger.unreadable import damage_in
from airflow_hpc.ledger.usage import usage_by
from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.experiment import MAX_JOBS, Experiment, Step
from airflow_hpc.model.params import check_labels, choose_values
from airflow_hpc.model.result import Verdict
from airflow_hpc.model.rules.decision import Decision
from airflow_hpc.model.run_policy import RunPolicy
from airflow_hpc.model.samples import Sample
from airflow_hpc.model.states import State
from tests.support.lab import Lab

SCHEMA = json.loads(schema_files()["experiment.schema.json"])
NOISE = "".join(map(chr, random.Random(0).choices(range(0x20000, 0x2A000), k=2000)))
NUMBERS = [0, 1, 2, 3, -1, 100, 2**31, 2**63, 10**17, 10**30, 10**5000, 0.1, 1.0, -0.0, 1e-7, 5e-324, 1e16, 1e300]
NUMBERS += [math.inf, math.nan]
UNITS = ["100%", "250%", "0.00001%", "33.3%", f"{'9' * 18}%", "0.0001ms", f"{'9' * 18}d", "1h", "1MB", f"{'9' * 18}PB"]
WORDS = ["", " ", "./ ", "a", "N", "é", "a\0b", "\udcff", "a\nb", "'\"\\", "/a/b", "./a//b/", "(.*)", "osu", "@daily"]
WORDS += ["1e-07", "null", "host", "UTC", "-a", NOISE[:500], NOISE]
VALUES = {"number": NUMBERS, "integer": NUMBERS, "boolean": [True, False], "string": UNITS + WORDS}
BASES = [
    {"name": "test", "command": "true"},
    {"name": "test", "command": "true", "submit_as": "packed", "resources": {"memory": "1MB"}},
    {"name": "test", "script": "job.sh"},
]
# They name files and clusters, which the plan would look for.
NOT_PLANNED = {"script": None, "command": "true", "inputs": None, "schedule": None}


def draws(test):
    """Drawing takes a quarter of the time that the fast tier has, so one process does it for all."""
    return pytest.mark.integration(pytest.mark.xdist_group("draws")(test))


def draw(schema, chance, used):
    """Adds to `used` each (model, key) that it gives a value."""
    if "$ref" in schema:
        return draw(SCHEMA["$defs"][schema["$ref"].rpartition("/")[2]], chance, used)
    if "anyOf" in schema:
        return draw(chance.choice([form for form in schema["anyOf"] if form.get("type") != "null"]), chance, used)
    if "enum" in schema:
        return chance.choice(schema["enum"])
    if "properties" in schema:
        keys = {*schema.get("required", ()), *chance.choices(sorted(schema["properties"]), k=2)}
        used.update((schema["title"], key) for key in keys)
        drawn = {key: draw(schema["properties"][key], chance, used) for key in sorted(keys)}
        # So few images are valid that the keys beside one would never be tried.
        return drawn | {"image": "/a"} if "image" in drawn and chance.random() < 0.9 else drawn
    kind = chance.choice(schema["type"]) if isinstance(schema["type"], list) else schema["type"]
    if kind == "array":
        return [draw(schema["items"], chance, used)]
    if kind == "object":
        return {chance.choice([*WORDS, *"ABCDEFGHIJ"]): draw(schema["additionalProperties"], chance, used)}
    return chance.choice(VALUES[kind])


@cache
def accepted():
    """Valid experiments, and the (model, key) pairs that they use. Of each key, every new kind of value is kept."""
    chance, found, covered = random.Random(1), [], set()
    for key, schema in SCHEMA["properties"].items():
        if key == "steps":
            continue
        seen, drawn, least = set(), set(), 6000 if "$ref" in json.dumps(schema) else 300
        for number in range(100_000):
            if number >= least and drawn <= covered:
                break
            used = {(SCHEMA["title"], key)}
            keys = chance.choice(BASES) | {key: draw(schema, chance, used)}
            drawn |= used
            if not (news := set(leaves(keys[key])) - seen):
                continue
            with suppress(ValueError):
                Experiment.model_validate(keys)
                seen |= news
                covered |= used
                found.append(keys)
    return found, covered


def leaves(value, path=()):
    if isinstance(value, dict):
        for key, inner in value.items():
            is_name = key in WORDS or len(key) == 1
            yield path, key
            yield from leaves(inner, path if is_name else (*path, key))
    elif isinstance(value, list):
        for inner in value:
            yield from leaves(inner, path)
    else:
        yield path, (type(value), value)


@pytest.fixture
def lab(tmp_path, url):
    with Lab(tmp_path, url) as lab:
        yield lab


@draws
def test_every_key_of_the_schema_is_drawn():
    models = [model for model in (SCHEMA, *SCHEMA["$defs"].values()) if "properties" in model]
    keys = {(model["title"].replace("Step", SCHEMA["title"]), key) for model in models for key in model["properties"]}
    assert {key for _, key in keys - accepted()[1]} == {"steps", "needs", "from", "file"}


@draws
def test_a_step_takes_its_keys_as_an_experiment_does():
    for keys in accepted()[0]:
        own = {key: value for key, value in keys.items() if key in Step.model_fields}
        step = Experiment.model_validate({"name": "test", "steps": {"only": own}}).step("only")
        assert dict(step) == dict(Experiment.model_validate({"name": "test", **own}))


def plan_of(keys):
    experiment = (definition := definition_from(keys | NOT_PLANNED, Path())).experiment
    points = all_points(experiment, choose_values(experiment.params, {}))[:3]
    return make_plan(definition, points, {experiment.cluster[0]: Cluster(scheduler="slurm", work_root="/scratch")})


@draws
@pytest.mark.parametrize("url", [pytest.param("sqlite", marks=pytest.mark.thorough), "postgres"], indirect=True)
def test_whatever_validation_accepts_comes_back(lab):
    ledger, recorded = lab.ledger, 0
    for keys in accepted()[0]:
        try:
            plan = plan_of(keys)
        except InputError:
            continue
        job_set = lab.run(record_set(lab.engine, plan, lab.owner(), {}))
        policy, [placement] = ledger.sets.get(job_set.id).policy, ledger.sets.placements([job_set.id])
        for name in RunPolicy.model_fields:
            assert getattr(policy, name) == getattr(plan.experiment, name), name
        assert placement.variants == plan.clusters[0].variants
        jobs = ledger.jobs.of_set(job_set.id)
        assert repr([job.params for job in jobs]) == repr([point.params for point in plan.points])
        for name, metric in policy.metrics.items():
            sample = Sample(job_set.experiment, "c", {}, name, "run", job_set.id, 0, 1, metric.unit, Verdict.OK)
            ledger.samples.replace(job_set.id, [sample])
        recorded += 1
    assert recorded > 0.9 * len(accepted()[0]) > 300


def test_a_worker_with_room_for_billions_of_jobs_is_recorded(lab):
    plan = lab.plan("true", submit_as="packed", resources={"memory": "1MB"}, workers={"resources": {"memory": "9PB"}})
    job_set = lab.run(record_set(lab.engine, plan, lab.owner(), {}))
    assert lab.ledger.sets.placements([job_set.id])[0].variants[-1].cpus == MAX_JOBS


def test_whatever_labels_are_accepted_come_back(lab):
    plan, labels = lab.plan("true"), {}
    for number, value in enumerate([*NUMBERS, *WORDS, True]):
        for label in ({f"n{number}": value}, {value: "x"}):
            with suppress(ValueError):
                labels |= check_labels(label)
    assert len(labels) > 40
    assert lab.ledger.sets.get(lab.run(record_set(lab.engine, plan, lab.owner(), labels)).id).labels == labels


def test_whatever_a_cluster_says_is_recorded(lab):
    job_set = lab.run(record_set(lab.engine, lab.plan("true"), lab.owner(), {}))
    ended = Decision(lab.job(job_set), 0)
    said = {"cpus": 2**31 - 1, "walltime_s": 2**62, "started_at": 1.0, "hosts": ["a\0\udcff"]}
    ended.after.attempt = ended.attempt.copy(**said, exit_code=2**31, memory_bytes=2**63, queue="a\0b")
    ended.end(State.FAILED, None, "not UTF-8: \udcff", 2)
    lab.ledger.record([ended], "test")
    job = lab.job(job_set)
    storable = ended.attempt.copy(exit_code=None, memory_bytes=None, queue="a\ufffdb")
    assert job == replace(ended.after, attempt=storable, detail="not UTF-8: \ufffd")
    assert usage_by(lab.ledger.database, ["cluster"])[0]["cpu_hours"] == pytest.approx(2**93 / 3600)


def metric(**keys):
    return {"metrics": {"m": {"key": "k", **keys}}}


# What release 0.1.0 stored, and could not read back or took then.
RELEASED = [
    ({"tolerate_failures": 1.0}, lambda h: h.tolerate_failures == 1),
    ({"tolerate_failures": 2.5}, lambda h: h.tolerate_failures == 2.5),
    ({"tolerate_failures": 1e-07}, lambda h: h.tolerate_failures == 1e-07),
    ({"no_output_for": 1e-07}, lambda h: h.no_output_for == 1e-07),
    ({"no_output_for": 8.64e22}, lambda h: h.no_output_for == 8.64e22),
    ({"workers": {"resources": {"memory": 2**100}}}, lambda h: h.workers.resources.memory == 2**100),
    ({"outputs": [{"path": " "}]}, lambda h: h.outputs[0].path == " "),
    (metric(tolerance="0.1"), lambda h: h.metrics["m"].tolerance == 0.1),
    (metric(tolerance="400%"), lambda h: h.metrics["m"].tolerance == 4),
    (metric(tolerance="1000000000000000000%"), lambda h: h.metrics["m"].tolerance == 1e16),
    (
        metric(reference=[{"value": 1, "params": {"N": None}}]),
        lambda h: not h.metrics["m"].reference_for("c", {"N": 1}),
    ),
    ({"metrics": {"m" * 501: {"key": "k"}}}, lambda h: "m" * 501 in h.metrics),
]


def test_what_the_first_release_stored_opens(lab):
    job_set = lab.run(record_set(lab.engine, lab.plan("true"), lab.owner(), {}))
    for stored, is_right in RELEASED:
        with lab.ledger.database.writing() as connection:
            connection.execute(text("UPDATE hpc_job_sets SET policy = :stored"), {"stored": json.dumps(stored)})
        found = lab.ledger.sets.get(job_set.id)
        assert (damage_in(found), is_right(found.policy)) == (None, True), stored


def test_a_run_that_tolerates_every_failure_runs(lab):
    result = lab.result('exit "$N"', sweep={"N": [0, 1]}, tolerate_failures="100%")
    assert (result.state, [job.state for job in result.jobs]) == ("succeeded", ["succeeded", "failed"])
