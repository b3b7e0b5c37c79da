import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

import fsspec
import pytest

from airflow_hpc.engine.planning.handover import inputs_from
from airflow_hpc.engine.results.store import ResultFolder, StoreError
from airflow_hpc.model.errors import InputError
from tests.support.s3 import BUCKET, PREFIX
from tests.support.small_disk import SmallDisk
from tests.support.sshd import Sshd
from tests.web.conftest import client, page_server  # noqa: F401

ODD_NAME = "d/é #?%*[1]\n\\.txt"


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("s4://results", "Protocol not known: s4"),
        ("gs://results", "install gcsfs"),
        ("s3://me:hush@results", "password"),
    ],
)
def test_a_store_that_cannot_be_used_names_the_option(url, message):
    with pytest.raises(InputError, match=rf"\[hpc\] results_url.*{message}") as error:
        ResultFolder(url)
    assert "hush" not in str(error.value)


@pytest.fixture
def sftp_server(tmp_path, monkeypatch):
    """Logged in to as a user would be: by the usual files in ~/.ssh."""
    with Sshd(tmp_path / "sftp") as server:
        (home := tmp_path / "home/.ssh").mkdir(parents=True)
        (home / "id_ed25519").symlink_to(server.key_file)
        (home / "known_hosts").symlink_to(server.known_hosts)
        monkeypatch.setenv("HOME", str(home.parent))
        monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)
        yield server


@pytest.fixture
def sftp(sftp_server, tmp_path):
    return f"sftp://{sftp_server.user}@127.0.0.1:{sftp_server.port}{tmp_path}/store"


@pytest.fixture
def folder(tmp_path):
    return str(tmp_path / "store")


@pytest.fixture
def s3_prefix(s3, monkeypatch, tmp_path):
    monkeypatch.setitem(fsspec.config.conf, "s3", s3.prefix_keys)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", s3.prefix_keys["key"])
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", s3.prefix_keys["secret"])
    return f"s3://{BUCKET}/{PREFIX}/{tmp_path.name}"


def read(store, name):
    with store.open(name) as file:
        return file.read()


@pytest.mark.parametrize("kind", ["folder", "sftp", "s3_prefix"])
def test_a_run_is_collected_and_read_back(lab, client, request, kind):  # noqa: F811
    url = request.getfixturevalue(kind)
    lab.engine.settings = replace(lab.settings, results_url=url)
    command = 'echo speed 5; mkdir d; seq 400000 >"$NAME"; ln "$NAME" d/twin; truncate -s 3M d/holes; touch d/empty'
    run = lab.result(command, env={"NAME": ODD_NAME}, outputs=["d"], metrics={"v": {"pattern": r"speed (\S+)"}})
    lab.clean_up(lab.sets[0])
    job_set, numbers = lab.ledger.sets.get(lab.sets[0].id), "".join(f"{n}\n" for n in range(1, 400_001)).encode()
    assert (run.state, run.jobs[0].metrics["v"].value, run.url.startswith(url)) == ("succeeded", 5, True)
    assert (lab.collect(job_set), lab.directory(job_set).exists()) == (run, False)

    files, _ = inputs_from(lab.ledger, [job_set], ["test"], lab.root)
    inputs = {name: path.read_bytes() for name, path in files.items()}
    assert inputs == {ODD_NAME: numbers, "d/twin": numbers, "d/holes": bytes(3 * 2**20), "d/empty": b""}
    assert lab.cli("logs", job_set.id).stdout == "speed 5\n"
    address = f"/api/sets/{job_set.id}/files"
    stored = "jobs/0/outputs/" + ODD_NAME.replace("\n", "^0A").replace("\\", "^5C")
    assert {"result.json", stored} < set(client.get(address).json()["files"])
    reply = client.get(f"{address}/jobs/0/outputs/d/twin")
    assert (reply.content, int(reply.headers["content-length"])) == (numbers, len(numbers))
    assert client.get(f"{address}/{quote(stored)}").content == numbers
    assert client.get(f"{address}/jobs/0/absent").status_code == 404
    assert "d/twin" in client.get(f"/api/jobs/{run.jobs[0].id}").text


@pytest.mark.parametrize("kind", ["folder", "sftp", "s3_prefix"])
def test_a_file_is_whole_or_absent(request, kind):
    store = ResultFolder(request.getfixturevalue(kind))
    store.write_text("a/old", "first")
    for name in ("a/old", "a/new"):
        with pytest.raises(ConnectionError), store.create(name) as file:
            file.write(bytes(100_000))
            assert (store.names(), read(store, "a/old")) == (["a/old"], b"first")
            raise ConnectionError
    assert (store.names(), store.names("b"), read(store, "a/old")) == (["a/old"], [], b"first")
    store.write_text("a/old", "second")
    assert read(store, "a/old") == b"second"


@pytest.mark.usefixtures("s3_prefix")
def test_keys_for_one_prefix_are_refused_outside_it():
    with pytest.raises(StoreError, match=r"Cannot write s3://results/other/a .*Denied"):
        ResultFolder(f"s3://{BUCKET}/other").write_text("a", "text")


def test_threads_share_one_sftp_connection(sftp, sftp_server):
    def round_trip(number):
        store, data = ResultFolder(sftp), os.urandom(300_000)
        with store.create(f"jobs/{number}") as file:
            file.write(data)
        return read(store, f"jobs/{number}") == data

    with ThreadPoolExecutor(8) as threads:
        assert all(threads.map(round_trip, range(24)))
    assert sftp_server.logins() == 1


def test_an_sftp_server_that_goes_away_is_an_error_until_it_is_back(sftp, sftp_server):
    store = ResultFolder(sftp)
    store.write_text("a", "first")
    with store.open("a") as reading, pytest.raises(StoreError, match="Cannot write"), store.create("a") as file:
        sftp_server.stop()
        with pytest.raises(StoreError, match="Cannot read"):
            reading.read()
        file.write(b"second")
    with pytest.raises(StoreError, match="Unable to connect"):
        store.names()
    sftp_server.start()
    assert (store.names(), read(store, "a")) == (["a"], b"first")


def test_a_changed_or_unknown_sftp_host_key(sftp, sftp_server, monkeypatch):
    other_key = sftp_server.key_file.with_suffix(".pub").read_text()
    sftp_server.known_hosts.write_text(f"[127.0.0.1]:{sftp_server.port} {other_key}")
    with pytest.raises(StoreError, match="does not match"):
        ResultFolder(sftp).names()
    sftp_server.known_hosts.write_text("")
    monkeypatch.setitem(fsspec.config.conf, "sftp", {"host_key_policy": "reject"})
    with pytest.raises(StoreError, match="not found in known_hosts"):
        ResultFolder(sftp).names()
    assert sftp_server.logins() == 0


@pytest.mark.parametrize("kind", ["folder", "sftp"])
@pytest.mark.parametrize("size", [0, 100, 3_000_000], ids=["at the reports", "at closing", "in a transfer"])
def test_a_full_store_deletes_nothing_and_recovers(lab, sshd, ssh_connection, folder, request, kind, size):
    lab.configure(ssh_conn_id=ssh_connection)
    lab.engine.settings = replace(lab.settings, results_url=request.getfixturevalue(kind))
    job_set = lab.submit(f"yes | head -c {size} >a", outputs=["a"])
    lab.finish(job_set)
    logins = sshd.logins()
    with SmallDisk(folder, "8m") as disk:
        disk.fill()
        with pytest.raises(StoreError, match=r"results store: (No space left on device|.* its disk is full)"):
            lab.clean_up(job_set)
        assert (lab.directory(job_set).exists(), lab.job(job_set).state) == (True, "succeeded")
        assert [path for path in Path(folder).glob("test/**/*") if path.is_file() and path.stat().st_size] == []
        assert list(Path(folder).rglob("*.part")) == []
        disk.free()
        lab.clean_up(job_set)
        run = lab.collect(job_set)
        assert read(ResultFolder(run.url.rpartition("/")[0]), "jobs/0/outputs/a") == b"y\n" * (size // 2)
    assert (run.state, lab.directory(job_set).exists(), sshd.logins()) == ("succeeded", False, logins)
