"""Secrets reach the job's environment, and nothing else."""

import io
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from airflow_hpc.engine.results import masking
from airflow_hpc.engine.results.logs import read_log
from airflow_hpc.model.errors import HpcError, InputError
from airflow_hpc.model.secrets import Masks
from tests.conformance.conftest import target  # noqa: F401

TOKEN = "it's $a `tok3n` \\ of 20"
STARS = "*" * len(TOKEN)
KEYS = {"secrets": {"TOKEN": {"variable": "token"}}, "secret_values": {"TOKEN": TOKEN}}
WAIT = 'touch "$RUNS"; until [ -e "$RUNS.go" ]; do sleep 0.1; done'


def files_with_it(root):
    """Files and folders may go meanwhile, as when Slurm saves its state."""
    paths = (Path(folder, name) for folder, _, names in os.walk(root) for name in names)
    return sorted(path.name for path in paths if path.is_file() and b"tok3n" in _read(path, FileNotFoundError))


def go(lab):
    Path(f"{lab.runs_file}.go").touch()


def test_it_lies_in_one_private_file_which_goes_when_the_job_ends(target):  # noqa: F811
    job_set = target.submit(f'printf %s "$TOKEN" | cksum; {WAIT}; exit 1', **KEYS)
    target.poll_until(target.runs_file.exists)
    directory = target.directory(job_set)
    assert (directory / "secrets").stat().st_mode & 0o777 == 0o600
    assert files_with_it(target.root) == files_with_it(directory) == ["secrets"]
    assert not [path for path in Path("/proc").glob("[0-9]*/cmdline") if b"tok3n" in _read(path)]
    go(target)
    target.finish(job_set)
    assert files_with_it(directory) == []
    [job] = target.collect(job_set).jobs
    assert Path(job.stdout).read_text().split()[1] == str(len(TOKEN))
    assert (directory.exists(), files_with_it(target.root)) == (True, [])


def _read(path, excused=OSError):
    try:
        return path.read_bytes()
    except excused:
        return b""


@pytest.mark.parametrize("way", [{}, {"submit_as": "array"}, {"pilot": "warm"}], ids=str)
def test_slurm_has_no_record_of_it_and_its_tasks_get_it(slurm_lab, slurm, way):
    slurm_lab.configure(pilots={"warm": {}})
    script = f'#!/bin/bash -x\n#SBATCH --export=NONE -o run.log\nsrun /usr/bin/printenv TOKEN\n: "$TOKEN"\n{WAIT}\n'
    slurm_lab.write("job.sh", script)
    job_set = slurm_lab.submit(script="job.sh", repeat=2, outputs=["run.log"], **KEYS, **way)
    slurm_lab.poll_until(slurm_lab.runs_file.exists)
    assert files_with_it(slurm.root) == []
    go(slurm_lab)
    slurm_lab.finish(job_set)
    for job in slurm_lab.collect(job_set).jobs:
        assert STARS in Path(job.stdout).read_text().splitlines()
    assert files_with_it(Path(slurm_lab.settings.results_url)) == []


@pytest.mark.parametrize("target", ["pbspro"], indirect=True)
def test_pbsdshs_tasks_get_it(target):  # noqa: F811
    target.write("job.sh", "#!/bin/bash\npbsdsh -- /bin/sh -c 'echo ${#TOKEN} >>\"$RUNS\"'\n")
    target.result(script="job.sh", **KEYS)
    assert target.payload_runs() == [str(len(TOKEN))]


def test_it_is_masked_from_wherever_a_live_log_is_read_and_figures_are_still_found(lab):
    command = f'echo "a $TOKEN b"; echo speed 7; printf %.9s "$TOKEN"; {WAIT}'
    job_set = lab.submit(command, metrics={"speed": {"pattern": r"speed (\d)"}}, **KEYS)
    lab.poll_until(lab.runs_file.exists)
    whole, job = f"a {STARS} b\nspeed 7\n*********".encode(), lab.job(job_set)
    for offset, limit in ((0, 1000), (9, 1000), (0, 30), (len(whole), 10)):
        tail = lab.run(read_log(lab.engine, job, "stdout", offset, limit))
        assert tail.content == whole[max(offset, len(whole) - limit) :]
    done = lab.cli("logs", job.id)
    assert done.stdout.encode() == whole, done.stderr
    go(lab)
    lab.finish(job_set)
    [result] = lab.collect(job_set).jobs
    assert (result.metrics["speed"].value, "stdout" in result.checksums) == (7, False)


def test_neither_a_checks_complaint_nor_a_copied_log_has_it(slurm_lab):
    slurm_lab.write("job.sh", '#!/bin/sh\n#SBATCH -o ../work/log-%j\necho "Error: $TOKEN" | tee app.txt\n')
    checks = [{"absent": "Error.*", "source": "app.txt"}]
    [job] = slurm_lab.result(script="job.sh", outputs=["app.txt", "log-*"], checks=checks, **KEYS).jobs
    assert (STARS in job.problems[0], len(job.outputs)) == (True, 2)
    assert files_with_it(Path(slurm_lab.settings.results_url)) == ["app.txt"]


def test_without_its_masks_no_log_is_shown_or_stored(lab):
    job_set = lab.submit('echo "$TOKEN"', **KEYS)
    [job] = lab.finish(job_set)
    (lab.directory(job_set) / "masks").unlink()
    with pytest.raises(HpcError, match="lost the list of what to mask"):
        lab.run(read_log(lab.engine, job, "stdout"))
    assert lab.collect(job_set).jobs[0].reason == "invalid_result"
    assert files_with_it(Path(lab.settings.results_url)) == []


def test_a_job_whose_file_has_gone_does_not_run_without_it(lab):
    job_set = lab.stage('touch "$RUNS"', **KEYS)
    (lab.directory(job_set) / "secrets").unlink()
    assert (lab.finish(job_set)[0].reason, lab.runs_file.exists()) == ("never_started", False)


def test_collecting_removes_what_no_cycle_saw_end(lab):
    job_set = lab.stage("true", **KEYS)
    lab.control("cancel", lab.jobs(job_set))
    lab.collect(job_set)
    assert files_with_it(lab.root) == []


@pytest.mark.fast
@given(st.lists(st.sampled_from([b"ab", b"aba", b"ababa", b"x", b"\n", b"key-1"]), max_size=30), st.integers(1, 9))
def test_masking_a_stream_is_masking_the_whole(pieces, size):
    text, masks, stored = b"".join(pieces), Masks(["ababa", "key-1\n", "x"]), io.BytesIO()
    with masking.MaskingFile(stored, masks).whole() as file:
        for start in range(0, len(text), size):
            file.write(text[start : start + size])
    assert stored.getvalue() == masks.hide(text)
    assert not any(secret in stored.getvalue() for secret in (b"ababa", b"key-1"))
    assert (len(stored.getvalue()), stored.getvalue().count(b"x")) == (len(text), text.count(b"x"))


@pytest.mark.fast
@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"secrets": {"T": {"variable": "{{ WHICH }}"}}, "params": {"WHICH": "a"}}, "must be a fixed name"),
        ({"secrets": {"T": {"connection": "db", "field": "extra.{{ K }}"}}}, "must be a fixed name"),
        ({"secrets": {"T": {"variable": "a"}}, "params": {"T": "a"}}, "already set by params"),
        ({"secrets": {"T": {"variable": "a"}}, "env": {"T": "a"}}, "already set by secrets"),
        ({"secrets": {"T": {"variable": "a", "connection": "b"}}}, "exactly one"),
        ({"secrets": {"T": {"connection": "b", "field": "pasword"}}}, "is not one of"),
    ],
)
def test_what_is_refused(lab, keys, words):
    with pytest.raises(InputError, match=words):
        lab.plan("true", **keys)
