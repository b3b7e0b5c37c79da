"""Reading what Grid Engine 8.1.9 really said."""

import ast
import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from airflow_hpc import schedulers
from airflow_hpc.backends.base import Observation
from airflow_hpc.engine.cycle.observe import evidence_for
from airflow_hpc.model.attempt import Attempt
from airflow_hpc.model.evidence import Claim, Exit, Markers
from airflow_hpc.schedulers import Answer, ClusterError, Phase, Reply, Status, dialect_named

DIALECT = dialect_named("gridengine")


def recorded(case, *changes):
    said = json.loads((Path(__file__).parents[2] / "transcripts" / "gridengine" / f"{case}.json").read_text())
    for old, new in changes:
        assert old in said["stdout"]
        said["stdout"] = said["stdout"].replace(old, new)
    return Reply(said["exit_code"], said["stdout"].encode(errors="surrogateescape"), said["stderr"].encode())


def test_it_imports_only_what_another_package_could():
    own = f"{schedulers.__name__}.gridengine"
    files = Path(schedulers.__file__).with_name("gridengine").glob("*.py")
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_text()))]
    names = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    names |= {f"{node.module}.{one.name}" for node in nodes if isinstance(node, ast.ImportFrom) for one in node.names}
    ours = {name for name in names if name.startswith("airflow_hpc") and not name.startswith(own)}
    assert ours and ours <= {f"{schedulers.__name__}.{name}" for name in schedulers.__all__}


def test_each_state():
    statuses = DIALECT.read_status(recorded("status_mixed"))
    assert {s.batch_id: (s.name, s.phase, s.held_by_user, s.cannot_start, s.comment) for s in statuses} == {
        "70008": ("running", "running", False, False, None),
        "70009": ("parallel", "running", False, False, None),
        "70010": ("suspended", "suspended", False, False, None),
        "70011": ("held", "held", True, False, None),
        "70012": ("depends", "queued", False, False, "waiting for job 70011"),
        "70013": ("error", "held", False, True, "Eqw: can't chdir to /nowhere: No such file or directory"),
        "70014.1": ("array", "running", False, False, None),
        "70014.5": ("array", "held", True, False, None),
        **{f"70014.{task}": ("array", "queued", False, False, None) for task in (3, 7, 9)},
    }
    assert {status.folders[0] for status in statuses} == {"/home/bashuser/t"}
    assert [status.hosts for status in statuses if status.name == "parallel"] == [("n1", "n2")]
    assert DIALECT.read_status(recorded("status_empty")) == []


def test_a_name_that_is_no_xml_hides_no_job():
    assert len(DIALECT.read_status(recorded("status_mixed", (">held<", ">\x01\udcff<")))) == 11


def test_a_job_that_ends_between_the_two_questions_is_left_to_the_accounting():
    reply = recorded("status_mixed", ("job_number:                 70008", "job_number:                 1"))
    assert "70008" not in {status.batch_id for status in DIALECT.read_status(reply)}


def test_an_outage_or_a_part_of_a_reply_is_no_empty_queue():
    whole = recorded("status_mixed").stdout
    for reply in [recorded("status_down"), *(Reply(0, whole[:end]) for end in range(0, len(whole), 97))]:
        with pytest.raises(ClusterError):
            DIALECT.read_status(reply)


def test_each_ending():
    assert {s.batch_id: (s.script_exit, s.failure) for s in DIALECT.read_history(recorded("history_mixed"))} == {
        "70001": (0, None),
        "70002": (3, None),
        "70003": (137, "walltime"),
        "70004": (137, "out_of_memory"),
        "70005": (0, None),
        "70006": (137, None),
        "70007.2": (2, None),
        "70007.3": (3, None),
    }
    assert DIALECT.read_history(Reply(1, b"", b"no jobs running since startup")) is None


@pytest.mark.parametrize(
    ("ended_at", "token", "markers", "counts"),
    [
        (100_050, "abcdefghij", Markers(Claim(at=100_010)), True),
        (100_050, "abcdefghij", Markers(), True),
        pytest.param(5, "abcdefghij", Markers(), False, id="an older job of that id"),
        pytest.param(100_005, "abcdefghijr", Markers(Claim(at=100_010)), False, id="before a requeue"),
        pytest.param(None, "abcdefghij", Markers(Claim(at=100_010)), True, id="a node's crash"),
        (None, "abcdefghijr", Markers(Claim(at=100_010)), False),
        (None, "abcdefghij", Markers(Claim(at=100_010), exit=Exit(0)), False),
    ],
)
def test_a_record_counts_only_for_its_own_start(ended_at, token, markers, counts):
    attempt = Attempt(token=token, allocation="abcdefghij", batch_id="7", submitted_at=100_000)
    job = SimpleNamespace(attempt=attempt, is_in_doubt=False)
    observation = Observation([Status("7", "relax", "done", Phase.ENDED, ended_at=ended_at)], {token: markers})
    [seen] = evidence_for(DIALECT, [job], observation)
    assert (seen.status is not None) == counts


@pytest.mark.parametrize(
    ("reply", "answer", "batch_id"),
    [
        (recorded("qsub_job"), Answer.ACCEPTED, "70015"),
        (recorded("qsub_array"), Answer.ACCEPTED, "70016"),
        (recorded("qsub_verbose"), Answer.ACCEPTED, "70017"),
        (recorded("qsub_unknown_queue"), Answer.REJECTED, None),
        (recorded("qsub_down"), Answer.DOWN, None),
        (Reply(0, b"700"), Answer.DOUBTFUL, None),
        (Reply(0, b"1\n2\n"), Answer.DOUBTFUL, None),
        (Reply(137, b"", b"Killed"), Answer.DOUBTFUL, None),
        (Reply(1, b"", b"Unable to run job: failed receiving gdi request response for mid=1"), Answer.DOUBTFUL, None),
    ],
)
def test_receipts(reply, answer, batch_id):
    receipt = DIALECT.read_receipt(reply)
    assert (receipt.answer, receipt.batch_id) == (answer, batch_id)


def test_what_is_free():
    assert DIALECT.read_free(recorded("free"), "all.q") == [(28, 2, None), (29, 2, None)]
    disabled = recorded("free", ("<name>all.q@n1</name>", "<name>all.q@n1</name><state>d</state>"))
    assert DIALECT.read_free(disabled, "all.q") == [(29, 2, None)]


def test_a_sites_own_names():
    reply = recorded("survey", ("smp", "shared"), ("mpi", "orte"), ("unix_behavior", "posix_compliant"))
    assert DIALECT.signs.read_options(reply.stdout.decode()) == {
        "one_node_pe": "shared",
        "many_nodes_pe": "orte",
        "gpus": "gpu",
        "gpus_per": "slot",
        "exclusive": "exclusive",
        "account_as": "project",
        "shell_start_mode": "posix_compliant",
    }
