"""A damaged receipt names no job that it does not show, and never turns a job that was queued into a refusal."""

import json
import re
from pathlib import Path

import pytest

from airflow_hpc.model.evidence import Answer, Reply
from tests.fuzz.damage import damaged
from tests.schedulers.gridengine.test_replies import DIALECT as GRID_ENGINE
from tests.schedulers.pbs.replies import DIALECTS
from tests.schedulers.slurm.test_dialect import SLURM

TRANSCRIPTS = Path(__file__).parents[1] / "transcripts"


@pytest.mark.parametrize(
    ("dialect", "pattern"),
    [
        (DIALECTS["pbspro"], "openpbs/qsub_*"),
        (DIALECTS["torque"], "torque/qsub_*"),
        (SLURM, "slurm/sbatch_*"),
        (GRID_ENGINE, "gridengine/qsub_*"),
    ],
    ids=["pbspro", "torque", "slurm", "gridengine"],
)
def test_a_damaged_receipt(dialect, pattern):
    answers = set()
    for path in sorted(TRANSCRIPTS.glob(pattern)):
        said = json.loads(path.read_text())
        code, stdout, stderr = said["exit_code"], said["stdout"].encode(), said["stderr"].encode()
        for out, err in zip(damaged(stdout + b"\n", 60), damaged(stderr + b"\n", 60), strict=True):
            receipt = dialect.read_receipt(Reply(code, out, err))
            answers.add(receipt.answer)
            assert (receipt.answer in (Answer.ACCEPTED, Answer.DOUBTFUL)) or code, (out, err)
            assert (receipt.answer is Answer.ACCEPTED) == (receipt.batch_id is not None)
            if receipt.batch_id:
                assert code == 0 and receipt.batch_id.encode() in out
                assert re.fullmatch(r"[0-9][\w.:\[\]-]*", receipt.batch_id, re.ASCII)
            else:
                assert receipt.message and receipt.message.encode() and "\n" not in receipt.message
    assert answers >= {Answer.ACCEPTED, Answer.DOUBTFUL, Answer.REJECTED, Answer.DOWN}
