"""One read-only copy for all jobs, and for later runs."""

import asyncio
import logging
from pathlib import Path

import pytest

from airflow_hpc.backends.shell import shared_inputs
from airflow_hpc.engine.planning import recording
from airflow_hpc.model.errors import ClusterError, InputError
from tests.conformance.conftest import target  # noqa: F401

MESH = {"inputs": [{"path": "mesh/", "shared": True}]}


@pytest.fixture
def sent(lab, caplog):
    """Takes whether each shared input since the last call had to be sent."""
    lab.write("mesh/a b", "first\n")
    lab.write("mesh/deep/run", "#!/bin/sh\necho ran\n", executable=True)
    caplog.set_level(logging.INFO, "airflow_hpc")

    def take():
        fates = [line.endswith("was sent.") for line in caplog.messages if line.startswith("The shared input")]
        caplog.clear()
        return fates

    return take


def copies(lab):
    return sorted((lab.work_root / "shared").iterdir())


def printed(result):
    return [Path(job.stdout).read_text().split() for job in result.jobs]


@pytest.mark.parametrize("target", ["slurm", "torque", "gridengine", "saga-fork"], indirect=True)
def test_all_jobs_read_one_copy_and_the_next_run_sends_nothing(target, sent):  # noqa: F811
    command = "cat mesh/a*; mesh/deep/run; stat -c %i mesh/a*"
    first = printed(target.result(command, repeat=2, **MESH))
    target.clean_up(target.sets[0])
    assert printed(target.result(command, submit_as="packed", name="another", **MESH)) == first[:1] == first[1:]
    assert (first[0][:2], sent()) == (["first", "ran"], [True, False])


def test_another_content_is_another_copy_and_a_damaged_one_is_replaced(lab, sent):
    def read():
        return printed(lab.result("cat mesh/a*", **MESH))[0], sent()

    assert read() == (["first"], [True])
    [copy] = copies(lab)
    for damage in (lambda path: path.write_text("wrong\n"), Path.unlink):
        for path in (copy / "files/mesh", copy / "files/mesh/a b"):
            path.chmod(0o700)
        damage(copy / "files/mesh/a b")
        assert read() == (["first"], [True])
    lab.write("mesh/a b", "other\n")
    assert (read(), len(copies(lab))) == ((["other"], [True]), 2)


def test_runs_that_send_it_at_once_end_with_one_copy(lab, sent):
    plans = [lab.plan("cat mesh/a*", **MESH) for _ in range(4)]
    lab.sets += [lab.run(recording.record_set(lab.engine, plan, lab.owner(), {})) for plan in plans]

    async def stage_all():
        await asyncio.gather(*(recording.stage_set(lab.engine, *pair) for pair in zip(lab.sets, plans, strict=True)))

    lab.run(stage_all())
    assert [lab.finish(job_set)[0].state for job_set in lab.sets] == ["succeeded"] * 4
    [copy] = copies(lab)
    assert len(list((copy / "users").iterdir())) == 4


def test_one_that_changes_on_the_way_is_not_kept_under_its_old_digest(lab, sent, monkeypatch):
    async def change_first(*arguments):
        lab.write("mesh/a b", "changed\n")
        await upload(*arguments)

    upload = shared_inputs.upload
    monkeypatch.setattr(shared_inputs, "upload", change_first)
    with pytest.raises(ClusterError, match="changed while it was being copied"):
        lab.stage("true", **MESH)
    assert copies(lab) == []


def test_the_reaper_removes_it_only_when_no_run_has_had_it_for_long_enough(lab, sent):
    def expired(**options):
        return [finding.action.split()[0] for finding in lab.reap(**options) if finding.subject == "shared input"]

    lab.configure(keep={"shared_inputs": 0})
    job_set = lab.submit('until [ -e "$RUNS" ]; do sleep 0.1; done; cat mesh/a*', **MESH)
    assert expired() == []
    lab.runs_file.touch()
    assert lab.finish(job_set)[0].state == "succeeded"
    lab.configure(keep={"shared_inputs": "1h"})
    lab.clean_up(job_set)
    assert expired() == []
    lab.configure(keep={"shared_inputs": 0})
    assert (expired(dry_run=True), len(copies(lab))) == (["remove"], 1)
    assert (expired(), copies(lab)) == (["removed"], [])
    assert lab.ledger.leases.state("test").shared_used_at is None


@pytest.mark.fast
@pytest.mark.parametrize(
    ("inputs", "words"),
    [
        ([{"path": "mesh", "shared": True}, "mesh/deep"], "'mesh/deep' is inside 'mesh'"),
        ([{"path": "mesh/deep", "shared": True}, "mesh"], "'mesh/deep' is inside 'mesh'"),
        ([{"path": "mesh", "shared": True}, "mesh"], "would both arrive"),
        ([{"path": ".", "shared": True}], "cannot be shared"),
    ],
)
def test_what_is_refused(lab, sent, inputs, words):
    with pytest.raises(InputError, match=words):
        lab.plan("true", inputs=inputs)
