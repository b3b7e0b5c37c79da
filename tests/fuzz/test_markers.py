"""Damage to one of an attempt's files makes no ending and no success, and costs no other file."""

import re
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from airflow_hpc.backends.shell.markers import read_markers
from airflow_hpc.model.evidence import Markers, Reply
from tests.backends.shell.test_markers import FILES, WHOLE
from tests.fuzz.damage import damaged

RUNNING = {"claim": FILES["claim"], "heartbeat": FILES["heartbeat"], "receipt": "started\n", "receipt.out": "12.head\n"}
FAILED = RUNNING | {"exit": FILES["exit"], "receipt": "started\n38 .\n", "receipt.err": "qsub: would exceed\n"}
KILLED = FAILED | {"exit": "0m0.00s 0m0.00s\n0m2.00s 0m1.00s\n0 signal 1700001900 .\n"}


def as_grep_prints(token, files):
    return b"".join(
        b"set/attempts/%s/%s:%s\n" % (token, name.encode(), line)
        for name, text in files.items()
        for line in text.removesuffix(b"\n").split(b"\n")
    )


@pytest.mark.parametrize("attempt", [RUNNING, FAILED, KILLED], ids=["running", "failed", "killed"])
def test_damage_stays_in_its_file(attempt):
    files, other = ({name: text.encode() for name, text in each.items()} for each in (attempt, FILES))
    before, after = as_grep_prints(b"a", other), as_grep_prints(b"z", other)
    whole = read_markers(Reply(0, as_grep_prints(b"t", files)))
    for name, content in files.items():
        for text in damaged(content, 300):
            found = read_markers(Reply(0, before + as_grep_prints(b"t", files | {name: text}) + after))
            markers = found.markers.pop("t", Markers())
            assert found.markers == {"a": WHOLE, "z": WHOLE}
            for marker in filter(None, [markers.claim, markers.exit]):
                assert datetime.fromtimestamp(marker.at, UTC).year < 3000, text
            if markers.exit and not re.search(rb"^0+ none ", text, re.MULTILINE):
                assert "exit" in files and (markers.exit.code, markers.exit.interruption) != (0, "none"), text
            if attempt is RUNNING:
                assert found.receipts == {"t": None}, text
            if name != "claim":
                lost = {name: None} if name in ("heartbeat", "exit") else {}
                assert replace(markers, **lost) == replace(whole.markers["t"], **lost), text
