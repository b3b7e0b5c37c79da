import asyncio
import os
import random
import shutil
import subprocess
import tracemalloc

import pytest

from airflow_hpc.backends.files import Flaw, Tail
from airflow_hpc.backends.shell.download import Checksum, download
from airflow_hpc.backends.shell.tails import read_tails
from airflow_hpc.model.errors import ClusterError


class Copies:
    def __init__(self, folder):
        self.folder, self.paths = folder, {}

    def create(self, path):
        return self.paths.setdefault(path, self.folder / f"copy{len(self.paths)}").open("wb")

    def reopen(self, path):
        return self.paths[path].open("rb")


@pytest.fixture
def fetch(lab, shell, monkeypatch):
    monkeypatch.setattr("airflow_hpc.backends.shell.download.SETTLING_S", 0)

    def fetch(paths):
        copies = Copies(lab.root)
        checksums = lab.run(download(shell, str(lab.folder), paths, copies)).checksums
        assert list(checksums) == paths
        return [copies.paths[path].read_bytes() for path in paths]

    return fetch


@pytest.mark.parametrize("size", [0, 1, 255, 256, 65_536, 2**20 + 1])
def test_the_checksum_is_that_of_cksum(size):
    data, checksum = random.Random(size).randbytes(size), Checksum()
    checksum.update(data[:100])
    checksum.update(data[100:])
    assert str(checksum) == subprocess.check_output(["cksum"], input=data).decode().strip()


def test_odd_names_arrive(lab, fetch):
    names = [f"d/{name}" for name in ("a b", "-x", 'it\'s "é"', "a\nb", "a\\nb", "*", "$(x)", "\udcff", "x" * 200)]
    for number, name in enumerate(names):
        lab.write(name, str(number))
    assert fetch(names) == [str(number).encode() for number in range(len(names))]


def test_links_arrive_as_bytes(lab, fetch):
    (lab.folder / "hard").hardlink_to(lab.write("a", "data"))
    (lab.folder / "soft").symlink_to("a")
    assert fetch(["a", "hard", "soft"]) == [b"data"] * 3


def test_more_names_than_one_command_takes(lab, fetch):
    names = [lab.write(f"{number:0240}", str(number)).name for number in range(450)]
    assert fetch(names) == [str(number).encode() for number in range(450)]


@pytest.mark.parametrize("damage", ["head -c 0", "head -c 300", "head -c 3000", "tr x y", "tr b c"])
def test_a_cut_or_corrupted_transfer_is_an_error(lab, fetch, monkeypatch, damage):
    shim = lab.write("bin/tar", f'#!/bin/sh\n{shutil.which("tar")} "$@" | {damage}\n', executable=True)
    monkeypatch.setenv("PATH", f"{shim.parent}:{os.environ['PATH']}")
    with pytest.raises(ClusterError, match=r"broke off|did not arrive whole"):
        fetch([lab.write(name, "x" * 5000).name for name in "ab"])


def test_a_file_that_a_cut_left_out_is_fetched_again(lab, fetch, monkeypatch):
    shim = lab.write("bin/tar", f'#!/bin/sh\n{shutil.which("tar")} "$@" | head -c 5632\n', executable=True)
    monkeypatch.setenv("PATH", f"{shim.parent}:{os.environ['PATH']}")
    assert fetch([lab.write(name, name * 5000).name for name in "ab"]) == [b"a" * 5000, b"b" * 5000]


@pytest.mark.usefixtures("fetch")
def test_a_file_that_has_gone_costs_only_itself(lab, shell):
    names = [lab.write(name, name).name for name in ("gone\nnot", "last")]
    downloaded = lab.run(download(shell, str(lab.folder), ["gone", *names], Copies(lab.root)))
    assert (list(downloaded.checksums), downloaded.flaws) == (names, {"gone": Flaw.UNREADABLE})


def test_a_cksum_that_does_not_run_blames_no_file(lab, fetch, monkeypatch):
    shim = lab.write("bin/cksum", "#!/bin/sh\necho out of order >&2; exit 1\n", executable=True)
    monkeypatch.setenv("PATH", f"{shim.parent}:{os.environ['PATH']}")
    with pytest.raises(ClusterError, match="out of order"):
        fetch([lab.write("a", "data").name])


def test_tails_give_only_what_is_new(lab, shell):
    new, long, old = (str(lab.write(name, "0123456789")) for name in ("new one", "long", "old"))
    tails = lab.run(read_tails(shell, {new: 8, long: 0, old: 10, f"{old}.absent": 0}, limit=4))
    assert tails == {new: Tail(8, b"89"), long: Tail(6, b"6789")}


def test_a_slow_reader_builds_up_no_backlog_over_ssh(lab, ssh_connection):
    lab.configure(ssh_conn_id=ssh_connection)

    async def read_slowly():
        async with lab.engine.backend("test").shell.open("head -c 150000000 /dev/zero") as channel:
            tracemalloc.start()
            try:
                while await channel.read():
                    await asyncio.sleep(0.1)
                return tracemalloc.get_traced_memory()[1]
            finally:
                tracemalloc.stop()

    assert lab.run(read_slowly()) < 70_000_000
