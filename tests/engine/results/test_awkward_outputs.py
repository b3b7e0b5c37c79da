"""Each case is the first job of a sweep, over SSH as an ordinary user. The second job must not notice."""

import asyncio
import os
import shutil
import tempfile
import tracemalloc
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from airflow_hpc.backends.shell import download
from airflow_hpc.engine.results.logs import read_log
from airflow_hpc.engine.results.names import printable, storable
from tests.support.programs import require
from tests.support.sshd import Sshd
from tests.support.waiting import wait_until

AS_NOBODY = 'exec setpriv --reuid=65534 --regid=65534 --clear-groups sh -c "$SSH_ORIGINAL_COMMAND"'
NAME_PARTS = [*b"\\ x ff 5c ^ 0A 5E 5C \xff \xc3 \xa9".split(), b"\n", b"\n" * 90, b"\xff" * 70]
IS_ROOT = os.geteuid() == 0
# A writer that the end of its job does not end.
UNTIL_STOPPED = """setsid sh -c 'while [ ! -e ../stop ] && [ -e ../claim ]; do touch ../began; {}; sleep 0.05; done
    touch ../stopped' &
until [ -e ../began ]; do sleep 0.05; done"""


@pytest.fixture(scope="module")
def unprivileged_sshd(tmp_path_factory):
    require("sshd")
    with Sshd(tmp_path_factory.mktemp("sshd"), **({"ForceCommand": AS_NOBODY} if IS_ROOT else {})) as server:
        yield server


@pytest.fixture
def lab(lab, unprivileged_sshd, monkeypatch):
    monkeypatch.setenv("AIRFLOW_CONN_CLUSTER", unprivileged_sshd.connection())
    monkeypatch.setattr(download, "SETTLING_S", 0.7)
    with tempfile.TemporaryDirectory(prefix="work root ") as root:
        Path(root).chmod(0o777)
        lab.configure(ssh_conn_id="cluster", work_root=root)
        yield lab


def ended(lab, command, outputs=("out",), **keys):
    script = f'[ "$(id -u)" != 0 ] || exit 9\nmkdir out; echo fine >out/plain\n[ $N = 0 ] || exit 0\n{command}'
    job_set = lab.submit(script, sweep={"N": [0, 1]}, outputs=list(outputs), **keys)
    return job_set, lab.attempt_folder(lab.finish(job_set)[0])


def awkward_job(lab, job_set):
    """After collection and cleanup, which keeps the directory if the job has failed."""
    run = lab.collect(job_set)
    lab.clean_up(job_set)
    job, other = run.jobs
    assert (other.state, other.problems, contents(other)) == ("succeeded", [], {"out/plain": b"fine\n"})
    assert lab.directory(job_set).exists() == (job.state != "succeeded")
    ElementTree.parse(Path(run.url).with_name("junit.xml"))
    return job


def while_it_is_written(lab, job_set, file):
    """The writer may get no CPU for longer than a pause of the download, so each begins with a write."""
    pause = download._sum_after_a_pause

    async def after_a_write(*arguments):
        before = file.read_bytes()
        await asyncio.to_thread(wait_until, lambda: file.read_bytes() != before)
        return await pause(*arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(download, "_sum_after_a_pause", after_a_write)
        return awkward_job(lab, job_set)


def contents(job):
    return {name: Path(path).read_bytes() for name, path in job.outputs.items()}


def named(job):
    return {word for problem in job.problems for word in problem.split("'")[1::2]}


def test_any_name_arrives_and_no_two_collide(lab):
    job_set, attempt = ended(lab, "true")
    names = [b"a b", b" ", b"a", b"a\nb", b"a\n", b"-n", b"%s\\0", b"\x1b\r", b"*", b"\xff", b"\\xff", b"\\x5cxff"]
    names += [
        b"\xfe/in",
        b"\\xfe",
        b"\xff" * 255,
        b"\xff" * 127 + b"\xfe" + b"\xff" * 127,
        b"/".join([b"d" * 250] * 15),
    ]
    names += [b"a^0Ab", b"\n" * 255]
    for number, name in enumerate(names):
        path = attempt / "work/out" / os.fsdecode(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(str(number))
    if IS_ROOT:
        for path in (attempt / "work").rglob("*"):
            shutil.chown(path, 65534)
    job = awkward_job(lab, job_set)
    found = contents(job)
    assert (job.state, job.problems, found.pop("out/plain")) == ("succeeded", [], b"fine\n")
    assert sorted(map(int, found.values())) == list(range(len(names)))
    assert [found[f"out/{name}"] for name in ("a\nb", "\\xff", "\\x5cxff")] == [b"3", b"9", b"10"]
    assert len(job.checksums) == len(names) + 3


@given(st.sets(st.lists(st.sampled_from(NAME_PARTS), max_size=5).map(b"".join)))
def test_names_stay_apart_and_fit_a_file_system(paths):
    names = {storable(printable(os.fsdecode(path))).encode() for path in paths}
    assert len(names) == len(paths)
    assert all(len(name) <= 255 for name in names)


def test_what_holds_no_data_is_named_and_fails_nothing(lab):
    command = "for d in . out; do ln -s nowhere $d/dangling; ln -s /etc/passwd $d/outside; ln -s loop $d/loop; "
    command += "mkfifo $d/pipe; ln -s pipe $d/piped; done; ln -s nowhere out/$'\\xff\\x1b\\n'"
    odd = ["dangling", "outside", "loop", "pipe", "piped"]
    job_set, _ = ended(lab, command, ["out", *({"path": name, "optional": True} for name in odd)])
    job = awkward_job(lab, job_set)
    assert (job.state, list(job.outputs)) == ("succeeded", ["out/plain"])
    assert named(job) == {*odd, *(f"out/{name}" for name in odd), "out/\\xff\x1b\n"}


def test_a_pipe_in_place_of_an_output_fails_its_job(lab):
    job = awkward_job(lab, ended(lab, "rm -r out; mkfifo out")[0])
    assert job.reason == "invalid_result"
    assert job.problems == [
        "the output 'out' is missing",
        "'out' was not collected: it is a pipe, a socket or a device",
    ]


def test_only_the_first_flaws_are_named(lab):
    job = awkward_job(lab, ended(lab, "mkfifo out/{1..25}")[0])
    assert job.problems[20:] == ["5 more files were not collected whole"]


@pytest.mark.parametrize(
    ("closed", "mode", "owner", "blamed"),
    [
        ("out/d/secret", 0, None, "out/d/secret"),
        ("out/d", 0, None, "out/d"),
        ("out/d", 0o400, None, "out/d"),
        ("out", 0o400, None, "out"),
        ("out/d/secret", 0o600, "root", "out/d/secret"),
        ("out/d", 0o700, "root", "out"),
    ],
)
def test_unreadable_data_is_kept_until_it_can_be_read(lab, closed, mode, owner, blamed):
    if owner and not IS_ROOT:
        pytest.skip("Only root can give a file away.")
    job_set, attempt = ended(lab, "mkdir out/d; echo data >out/d/secret")
    path = attempt / "work" / closed
    path.chmod(mode)
    if owner:
        shutil.chown(path, owner)
    job = awkward_job(lab, job_set)
    assert (job.reason, named(job), "out/d/secret" in job.outputs) == ("invalid_result", {blamed}, False)
    path.chmod(0o777)
    job = awkward_job(lab, job_set)
    assert (job.state, job.problems, contents(job)["out/d/secret"]) == ("succeeded", [], b"data\n")


def test_what_is_unreadable_but_not_asked_for_fails_nothing(lab):
    command = "mkdir shut; touch core other shut/a; chmod 0 core other shut"
    job = awkward_job(lab, ended(lab, command, ["**/plain", {"path": "core", "optional": True}])[0])
    assert (job.state, named(job)) == ("succeeded", {"core", "shut"})


def test_read_only_folders_are_collected_and_removed(lab):
    job = awkward_job(lab, ended(lab, "mkdir -p out/a/b; echo 1 >out/a/b/c; chmod -R a-w .")[0])
    assert (job.state, job.problems, contents(job)["out/a/b/c"]) == ("succeeded", [], b"1\n")


def test_a_sparse_file_stays_sparse(lab):
    job = awkward_job(lab, ended(lab, "echo start >out/holes; truncate -s 40M out/holes")[0])
    assert contents(job)["out/holes"] == b"start\n".ljust(40 * 2**20, b"\0")
    assert Path(job.outputs["out/holes"]).stat().st_blocks * 512 < 4 * 2**20


@pytest.mark.parametrize("writing", ["echo more >>out/live", "echo $((n += 1)) 1<>out/live"])
def test_an_output_that_still_changes_fails_its_job_until_it_rests(lab, writing):
    job_set, attempt = ended(lab, UNTIL_STOPPED.format(writing))
    live = attempt / "work/out/live"
    wait_until(lambda: live.exists() and live.stat().st_mtime > (attempt / "exit").stat().st_mtime)
    job = while_it_is_written(lab, job_set, live)
    assert (job.reason, named(job), contents(job)["out/plain"]) == ("invalid_result", {"out/live"}, b"fine\n")
    assert "still being written" in job.problems[0]
    assert ("out/live" in job.outputs, "outputs/out/live" in job.checksums) == (True, False)
    (attempt / "stop").touch()
    wait_until((attempt / "stopped").exists)
    whole = live.read_bytes()
    job = awkward_job(lab, job_set)
    assert (job.state, job.problems, contents(job)["out/live"]) == ("succeeded", [], whole)


def test_a_log_that_still_grows_is_kept_as_far_as_it_got(lab):
    job_set, attempt = ended(lab, "echo done\n" + UNTIL_STOPPED.format("echo more"))
    wait_until(lambda: (attempt / "stdout").stat().st_mtime > (attempt / "exit").stat().st_mtime + 1)
    job = while_it_is_written(lab, job_set, attempt / "stdout")
    assert (job.state, named(job)) == ("succeeded", {"stdout"})
    assert Path(job.stdout).read_text().startswith("done\nmore\n")


def test_files_at_rest_are_not_waited_for(lab, monkeypatch):
    job_set, attempt = ended(
        lab, "echo said; echo 1 >top; ln -s plain out/link", ["out", {"path": "top", "optional": True}]
    )
    (attempt / "batch.out").write_text("The site's epilogue")
    os.utime(attempt / "batch.out", (2**32, 2**32))
    monkeypatch.delattr(download, "SETTLING_S")
    assert "batch.out" in awkward_job(lab, job_set).checksums


@pytest.mark.parametrize("pattern", ["out", "**", "*/*"])
def test_a_linked_working_directory_and_a_second_name_for_stdout(lab, pattern):
    command = "echo said; ln ../stdout out/log; cd ..; mkdir ../before; mv work ../before; ln -s ../before/work work"
    job = awkward_job(lab, ended(lab, command, [pattern])[0])
    assert (job.state, job.problems, Path(job.stdout).read_text()) == ("succeeded", [], "said\n")
    assert contents(job) == {"out/plain": b"fine\n", "out/log": b"said\n"}


def test_a_huge_stdout_is_never_held_in_memory(lab):
    command = "[ $N = 1 ] || head -c 100000000 /dev/zero | tr '\\0' x; printf '\\nspeed 5\\n'"
    keys = {"checks": [{"absent": "Error"}], "metrics": {"speed": {"pattern": r"^speed (\S+)"}}}
    job_set = lab.submit(command, params={"N": 0}, **keys)
    [job] = lab.finish(job_set)
    tracemalloc.start()
    try:
        live = lab.run(read_log(lab.engine, job, "stdout", limit=8))
        [result] = lab.collect(job_set).jobs
        stored = lab.run(read_log(lab.engine, job, "stdout", limit=8))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (live.content, live.end, stored, result.metrics["speed"].value) == (b"speed 5\n", 100_000_009, live, 5)
    assert peak < 70_000_000
