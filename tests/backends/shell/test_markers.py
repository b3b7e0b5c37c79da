import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from airflow_hpc.backends.shell.markers import fence_command, read_command, read_markers
from airflow_hpc.model.errors import ClusterError
from airflow_hpc.model.evidence import Claim, Exit, Heartbeat, Interruption, Markers, Reply

FILES = {
    "claim": "12.head carrier 1700000000 n01 .\n0m0.00s 0m0.00s\n0m1.00s 0m0.00s\n",
    "heartbeat": "31 1860 4096 0 .\n",
    "exit": "0m0.00s 0m0.00s\n1m2,50s 0m0,50s\n10 none 1700001900 .\n",
}
WHOLE = Markers(
    Claim(False, "12.head", "carrier", 1700000000, "n01"),
    Heartbeat(31, 1860, 4096),
    Exit(10, Interruption.NONE, 1700001900, 62),
)


def findings(files):
    lines = (f"set/attempts/t/{name}:{line}\n" for name, text in files.items() for line in text.splitlines())
    return read_markers(Reply(0, "".join(lines).encode()))


def run(command):
    done = subprocess.run(["sh", "-c", command], capture_output=True)
    return read_markers(Reply(done.returncode, done.stdout, done.stderr))


@pytest.fixture
def directory(tmp_path):
    folder = tmp_path / "it's: a root" / "set" / "attempts" / "t"
    folder.mkdir(parents=True)
    for name, text in FILES.items():
        (folder / name).write_text(text)
    return folder.parents[1]


def test_markers_are_read_from_their_files(directory):
    assert run(read_command({str(directory): ["t", "unstarted"]}, {})).markers == {"t": WHOLE}


@pytest.mark.parametrize("name", FILES)
def test_a_marker_that_is_cut_short_is_not_believed(name):
    for length in range(FILES[name].index(" .\n") + 2):
        for rest in ("", "\0" * 20):
            found = findings(FILES | {name: FILES[name][:length] + rest}).markers.get("t", Markers())
            assert getattr(found, name) is None


@given(st.sampled_from(["exit", "receipt"]), st.text())
def test_noise_is_no_ending(name, noise):
    found = findings({"claim": FILES["claim"], name: noise.replace(" .", "")})
    assert (found.markers["t"].exit, found.receipts.get("t")) == (None, None)


def test_a_receipt_counts_once_its_command_has_ended():
    assert findings({"receipt": "started", "receipt.out": "12"}).receipts == {"t": None}
    assert findings({"receipt": "started\n0 .", "receipt.out": "12"}).receipts == {"t": Reply(0, b"12\n")}


def test_only_a_free_claim_is_voided(directory):
    found = run(fence_command({str(directory): ["t", "free"], str(directory.with_name("gone")): ["u"]}))
    assert found.markers == {"t": WHOLE, "free": Markers(Claim(fenced=True)), "u": Markers(Claim(fenced=True))}


def test_a_work_root_out_of_reach_is_no_answer(tmp_path):
    with pytest.raises(ClusterError, match="unmounted"):
        run(read_command({f"{tmp_path}/unmounted/set": ["t"]}, {}))
