"""Jobs under the real Apptainer."""

import asyncio
import hashlib
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from airflow_hpc.backends.base import StillPreparingError
from airflow_hpc.backends.shell import files
from airflow_hpc.engine.planning import recording
from airflow_hpc.model.errors import InputError
from tests.conformance.conftest import target  # noqa: F401
from tests.support.images import Registry

AWKWARD = "it's $(echo no) `echo no` \\u000A a,b:c\nd"
WAIT = 'echo "$HPC_JOB_ID" >ready; while :; do sleep 0.1; done'


def within(images, image=None, env=None, **container):
    return {"container": {"image": str(image or images.file), **container}, "env": images.env | (env or {})}


def printed(job):
    assert job.state == "succeeded", (job.problems, job.stderr and Path(job.stderr).read_text())
    return Path(job.stdout).read_text()


def ready(lab, job_set):
    return list(lab.directory(job_set).glob("attempts/*/work/ready"))


def test_the_script_runs_inside_and_its_exit_status_comes_out(target, images):  # noqa: F811
    good, bad = target.result('cat /which-image; exit "$N"', sweep={"N": [0, 7]}, **within(images)).jobs
    assert (printed(good), bad.reason, bad.exit_code) == ("ours\n", "exit_code", 7)
    digest = f"sha256:{hashlib.sha256(images.file.read_bytes()).hexdigest()}"
    assert good.provenance["container"] == {"image": str(images.file), "digest": digest}


@pytest.mark.parametrize("args", [[], ["--containall"]], ids=str)
def test_variables_arrive_as_text_and_inputs_are_bound(lab, images, args):
    for name in ("copied", "shared"):
        lab.write(name, f"{name}\n")
    for name in ("remote", "bound"):
        (lab.root / name).write_text(f"{name}\n")
    keys = within(images, env={"GREETING": AWKWARD}, args=args, binds=[f"{lab.root}/bound:/mnt/bound:ro"])
    [job] = lab.result(
        'printf "%s|" "$GREETING" "$P" "$TOKEN" >seen; cat copied shared remote /mnt/bound; ! echo >/mnt/bound',
        sweep={"P": [AWKWARD]},
        secrets={"TOKEN": {"variable": "token"}},
        secret_values={"TOKEN": AWKWARD},
        inputs=["copied", {"path": "shared", "shared": True}],
        remote_inputs=[str(lab.root / "remote")],
        outputs=["seen"],
        **keys,
    ).jobs
    assert printed(job).split() == ["copied", "shared", "remote", "bound"]
    assert Path(job.outputs["seen"]).read_text() == f"{AWKWARD}|" * 3


@pytest.mark.parametrize("way", [{"submit_as": "array"}, {"submit_as": "packed"}, {"pilot": "warm"}], ids=str)
def test_each_way_to_submit_warns_the_program_and_not_the_shell_above_it(slurm_lab, images, way):
    slurm_lab.configure(pilots={"warm": {"resources": {"cpus": 2}}})
    slurm_lab.write("solver.sh", "trap 'cat /which-image; exit' USR1; while [ $HPC_SEGMENT = 0 ]; do sleep 0.1; done\n")
    keys = {"checkpoint": {"segments": 2, "warn_before": "55s"}, "resources": {"walltime": "1m"}, **within(images)}
    result = slurm_lab.result('sh solver.sh; echo "$HPC_SEGMENT"', inputs=["solver.sh"], repeat=2, **keys, **way)
    assert [printed(job) for job in result.jobs] == ["ours\n0\n1\n"] * 2


@pytest.mark.parametrize("way", [{}, {"submit_as": "packed", "workers": {"resources": {"cpus": 2}}}], ids=str)
def test_a_cancel_reaches_a_trap_that_still_finds_the_images_files(lab, images, way):
    job_set = lab.submit(f"trap 'sleep 0.5; cat /which-image; exit 0' TERM; {WAIT}", repeat=2, **way, **within(images))
    lab.poll_until(lambda: len(ready(lab, job_set)) == 2)
    lab.control("cancel", lab.jobs(job_set)[:1])
    job, _ = lab.collect(job_set).jobs
    assert (job.state, Path(job.stdout).read_text().split()[:1]) == ("cancelled", ["ours"])


def test_a_script_outside_starts_programs_inside_with_the_values_that_it_has_set(lab, images):
    keys = within(images, env={"GREETING": "ours", "OTHER": "a"}, script="outside")
    command = """[ ! -e /which-image ] && OTHER=b "$HPC_CONTAINER" sh -c 'cat /which-image; echo $GREETING $OTHER $N'"""
    assert printed(lab.result(command, sweep={"N": [3]}, **keys).jobs[0]) == "ours\nours b 3\n"


def test_an_offspring_can_enter_it_after_the_secrets_have_gone(lab, images):
    secret = {"secrets": {"TOKEN": {"variable": "t"}}, "secret_values": {"TOKEN": "s3cret"}}
    enter = printed(lab.result('printf %s "$HPC_CONTAINER"', **secret, **within(images, script="outside")).jobs[0])
    inherited = os.environ | images.env | {"TOKEN": "s3cret"}
    assert subprocess.check_output([enter, "sh", "-c", "echo $TOKEN"], env=inherited, cwd=lab.root) == b"s3cret\n"


@pytest.mark.parametrize(
    ("keys", "flags"),
    [
        ({}, []),
        ({"resources": {"gpus": 1}}, ["--nv"]),
        ({"env": {"CUDA_VISIBLE_DEVICES": "1"}}, ["--nv"]),
        ({"resources": {"gpus": 1}, "args": ["--rocm"]}, ["--rocm"]),
    ],
)
def test_gpus_are_passed_when_asked_for(lab, images, keys, flags):
    """The real runtime is called by its other name, through a program that notes its arguments."""
    real = shutil.which("apptainer", path=images.env["PATH"])
    spy = lab.write("bin/singularity", f'#!/bin/sh\nprintf "%s\\n" "$@" >"$RUNS"\nexec {real} "$@"\n', executable=True)
    env = {"PATH": f"{spy.parent}:/usr/bin:/bin", **keys.get("env", {})}
    container = within(images, images.folder, env, args=keys.get("args", []))
    [job] = lab.result("cat /which-image", resources=keys.get("resources", {}), **container).jobs
    assert (printed(job), job.provenance["container"]["digest"]) == ("ours\n", None)
    assert [word for word in lab.payload_runs() if word in ("--nv", "--rocm")] == flags


def test_a_missing_image_is_found_before_submission(lab):
    with pytest.raises(InputError, match=r"there is no /no/such\.sif on the cluster"):
        lab.stage("true", container="/no/such.sif")


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("runtime", "Neither apptainer nor singularity is on PATH"),
        ("garbage", "FATAL"),
        ("changed", "has changed since the run was submitted"),
    ],
)
def test_a_script_that_cannot_start_has_not_run(lab, images, fault, words):
    image = lab.write("image.sif", b"garbage" if fault == "garbage" else images.file.read_bytes())
    job_set = lab.stage("true", **within(images, image, {"PATH": "/usr/bin:/bin"} if fault == "runtime" else {}))
    if fault == "changed":
        os.utime(image, (1, 1))
    lab.finish(job_set)
    [job] = lab.collect(job_set).jobs
    assert (job.reason, "its container did not start" in job.problems[0]) == ("never_started", True)
    assert words in Path(job.stderr).read_text()


def test_an_image_is_pulled_once_for_all_who_ask_and_expires_when_unused(slurm_lab, images, monkeypatch):
    lab, software = slurm_lab, files.Software
    lab.configure(command_timeout=16, keep={"shared_inputs": 0})

    def impatient(run, directory, payload, wait_s, login):
        assert wait_s == 8, "The wait must end well within command_timeout."
        return software(run, directory, payload, 0, login)

    with Registry(images) as registry:
        registry.is_open.clear()
        plan = lab.plan("cat /which-image", **within(images, f"{registry.address}/solver:1"))
        sets = [lab.run(recording.record_set(lab.engine, plan, lab.owner(), {})) for _ in range(3)]

        async def stage_all():
            staging = (recording.stage_set(lab.engine, job_set, plan) for job_set in sets)
            return await asyncio.gather(*staging, return_exceptions=True)

        with monkeypatch.context() as patch:
            patch.setattr(files, "Software", impatient)
            assert [type(outcome) for outcome in lab.run(stage_all())] == [StillPreparingError] * 3
        lab.configure(command_timeout=None)
        registry.is_open.set()
        lab.poll_until(lambda: not any(lab.run(stage_all())))
    sets.append(lab.stage(plan=plan))
    for job_set in sets:
        lab.finish(job_set)
        [job] = lab.collect(job_set).jobs
        assert (printed(job), job.provenance["container"]["digest"]) == ("ours\n", registry.digest)
    lab.reap()
    assert (registry.pulls, list(lab.work_root.rglob("*"))) == (1, [lab.work_root / "shared"])


def test_a_pull_that_fails_says_why_and_is_tried_anew(lab, images):
    with Registry(images) as registry:
        keys = within(images, f"{registry.address}/solver:2")
        with pytest.raises(InputError, match=r"(?s)Cannot pull docker://.*solver:2.*FATAL.*404"):
            lab.stage("true", **keys)
        registry.files["/v2/solver/manifests/2"] = registry.files["/v2/solver/manifests/1"]
        assert lab.result("true", **keys).state == "succeeded"


@pytest.mark.fast
@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"container": "solver.sif"}, "absolute path on the cluster"),
        ({"container": "--bind=/"}, "absolute path on the cluster"),
        ({"container": "docker://me:secret@example.org/a"}, "cannot hold a password"),
        ({"container": "docker://a:{{ TAG }}", "params": {"TAG": "1"}}, "cannot be a template"),
        ({"container": {"image": "/a", "args": ["--bind={{ P }}"]}}, "cannot be a template"),
        ({"container": {"image": "/a", "args": "--bind /a"}}, "an entry of its own"),
        ({"container": {"image": "/a", "binds": "/a,/b"}}, "one bind in each entry"),
        ({"container": "/a", "params": {"APPTAINER_BIND": "/a"}}, "a flag or a bind"),
        ({"clusters": {"test": {"container": "/a"}}, "sweep": {"SINGULARITYENV_X": [1]}}, "a flag or a bind"),
    ],
)
def test_what_is_refused(lab, keys, words):
    with pytest.raises(InputError, match=words):
        lab.plan("true", **keys)


@pytest.mark.fast
@pytest.mark.parametrize(
    ("command", "keys", "words"),
    [
        ("cd a; srun ./solver", {"container": "/a"}, "the cluster's srun is not"),
        ("mpirun ./solver", {"container": "/a", "resources": {"nodes": 2}}, "the first node alone"),
        ("./solver", {"container": {"image": "/a", "script": "outside"}}, "never uses $HPC_CONTAINER"),
    ],
)
def test_what_is_warned_of(lab, command, keys, words):
    assert [warning for warning in lab.plan(command, **keys).warnings if words in warning]
