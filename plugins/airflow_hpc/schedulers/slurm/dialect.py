"""Slurm."""

import re
import shlex
from collections.abc import Sequence

from airflow_hpc.model.attempt import Attempt
from airflow_hpc.model.evidence import Answer, Evidence, Receipt, Reply, Status
from airflow_hpc.model.resources import Resources
from airflow_hpc.model.shape import FreeNode
from airflow_hpc.model.states import Action
from airflow_hpc.schedulers.base import LEAVE_OUTER_JOB, Envelope, Request, Signs, in_chunks, programs_of
from airflow_hpc.schedulers.dialect import Dialect
from airflow_hpc.schedulers.slurm import directives as slurm_directives
from airflow_hpc.schedulers.slurm import free as slurm_free
from airflow_hpc.schedulers.slurm import limits as slurm_limits
from airflow_hpc.schedulers.slurm import queues as slurm_queues
from airflow_hpc.schedulers.slurm import status as slurm_status
from airflow_hpc.schedulers.slurm.forgetting import mark_forgotten
from airflow_hpc.schedulers.slurm.script import PREFIX

# A user's settings that would filter a reply, or beat our directives. Such as SBATCH_ACCOUNT stay.
_UNWANTED_SETTINGS = """
    SQUEUE_ACCOUNT SQUEUE_ARRAY_UNIQUE SQUEUE_FORMAT SQUEUE_FORMAT2 SQUEUE_LICENSES SQUEUE_NAMES
    SQUEUE_PARTITION SQUEUE_PRIORITY SQUEUE_QOS SQUEUE_SIB SQUEUE_SIBLING SQUEUE_SORT SQUEUE_STATES
    SQUEUE_USERS SACCT_FORMAT SCANCEL_ACCOUNT SCANCEL_BATCH SCANCEL_CTLD SCANCEL_FULL SCANCEL_HURRY
    SCANCEL_INTERACTIVE SCANCEL_NAME SCANCEL_PARTITION SCANCEL_QOS SCANCEL_STATE SCANCEL_USER
    SCANCEL_VERBOSE SCANCEL_WCKEY SBATCH_ARRAY_INX SBATCH_CLUSTERS SBATCH_ERROR SBATCH_JOB_NAME
    SBATCH_NO_REQUEUE SBATCH_OPEN_MODE SBATCH_OUTPUT SBATCH_REQUEUE SBATCH_WAIT
    SLURM_ARRAY_JOB_ID SLURM_ARRAY_TASK_ID
"""

# With --me the controller sends this user's jobs; with --jobs alone it sends everyone's for squeue to sift.
# --all includes hidden partitions.
_SQUEUE_AS = "SLURM_TIME_FORMAT=%s squeue --me --all --array --noheader --sort=i --Format='{}'"
_SQUEUE = _SQUEUE_AS.format(slurm_status.QUEUE_FORMAT)
# sacct can wait for many minutes on a slurmdbd that hangs. Unlike the other commands, it ignores SLURM_CLUSTERS.
_SACCT = (
    "SLURM_TIME_FORMAT=%s SLURM_BITSTR_LEN=0 $(command -v timeout >/dev/null && echo timeout 20) "
    f"sacct --noheader --parsable2 --noconvert --format={slurm_status.HISTORY_FORMAT} "
    '${SLURM_CLUSTERS:+"--clusters=$SLURM_CLUSTERS"}'
)
# squeue compares every job with every id, so beyond this it is quicker to take all of the user's jobs.
_MOST_IDS_TO_NAME = 200
# These keep an argument under Linux's limit of 128 KiB.
_IDS_PER_COMMAND = 5000
_NAMES_PER_COMMAND = 1500

_ID_LINE = re.compile(
    rb"^(?:([1-9]\d{0,9})(?:;[\w.-]+)?|Submitted batch job ([1-9]\d{0,9})(?: on cluster \S+)?)[ \r]*\n",
    re.MULTILINE,
)
_REFUSALS = {
    Answer.DOUBTFUL: re.compile(
        r"timed out|(send|receive|shutdown) failure|zero bytes were|connection reset|broken pipe"
        r"|unexpected message|missing socket|insane message|authentication error"
        r"|header lengths are longer|zero length message|message length < 0",
        re.IGNORECASE,
    ),
    Answer.DOWN: re.compile(
        r"unable to contact slurm controller|connection failure|in standby mode|configuration source"
        r"|problem talking to the database|error writing script",
        re.IGNORECASE,
    ),
    # Not "violates accounting/QOS policy" alone: Slurm also says that of a job that is too big or too long.
    Answer.BUSY: re.compile(
        r"(Max|Grp)SubmitJob|MaxJobCount|queue full|temporarily (unable|unavailable|disabled)"
        r"|inactive or drain|partition in down state|submissions disabled|nodes are busy|rate limit exceeded",
        re.IGNORECASE,
    ),
}


class Slurm(Dialect):
    prologue = LEAVE_OUTER_JOB + " ".join(["unset", *_UNWANTED_SETTINGS.split()])
    signs: Signs | None = Signs(
        ("sbatch", "squeue", "scancel", "scontrol"),
        r"^slurm\S* \d.*",
        "accounting (slurmdbd), so that sacct works",
        directive_prefix=PREFIX,
        variables=("SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_CLUSTERS"),
        queues_command=slurm_queues.COMMAND,
        read_queues=slurm_queues.read,
    )
    start_later = 'echo "--begin=now+$seconds"'
    submit_command = "sbatch"
    submit_arguments = "--parsable"
    version_command = "sbatch --version"
    # Sites wrap sbatch, and count its calls.
    release_command: str | None = "sinfo --version"
    name_length = 64
    id_expression = "${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}"
    index_expression: str | None = "${SLURM_ARRAY_TASK_ID}"
    restarts_expression = "${SLURM_RESTART_COUNT:-0}"
    index_variable = "SLURM_ARRAY_TASK_ID"
    max_array_size = 1000
    enforces_walltime = history_lags = True
    runs_processes = False
    step_programs = programs_of(__package__, "steps.sh", "srun", "bind")
    user_limit = re.compile("QOSMaxSubmitJobPerUserLimit")

    def request(
        self, script: str, source: str, resources: Resources, defaults: Resources, arguments: Sequence[str]
    ) -> Request:
        return slurm_directives.request(script, source, resources, defaults, arguments)

    def header(self, envelope: Envelope, directives: Sequence[str]) -> list[str]:
        return slurm_directives.header(envelope, directives)

    def scaled(self, directives: Sequence[str], memory: float, walltime: float) -> list[str]:
        return slurm_directives.scaled(directives, memory, walltime)

    def read_receipt(self, reply: Reply) -> Receipt:
        ids = {(bare or worded).decode() for bare, worded in _ID_LINE.findall(reply.stdout)}
        if reply.exit_code == 0 and len(ids) == 1:
            return Receipt(Answer.ACCEPTED, ids.pop())
        words = (reply.stderr + reply.stdout).decode(errors="replace").strip()
        # 124 is from `timeout`. sbatch itself exits 255 on a bad option.
        interrupted = reply.exit_code < 0 or reply.exit_code == 124 or 128 < reply.exit_code < 255
        if reply.exit_code == 0 or ids or interrupted or not words:
            return Receipt(Answer.DOUBTFUL, message=reply.message)
        answer = next((answer for answer, signs in _REFUSALS.items() if signs.search(words)), Answer.REJECTED)
        return Receipt(answer, message=reply.message)

    def limit_commands(self, refusal: str) -> list[str]:
        return [slurm_limits.COMMAND] if re.search(r"Assoc\w*SubmitJob", refusal) else []

    def is_limit_zero(self, reply: Reply, refusal: str, account: str | None, queue: str | None) -> bool:
        return slurm_limits.is_zero(reply, refusal, account, queue)

    def member_id(self, array_id: str, index: int) -> str:
        return f"{array_id}_{index}"

    def member_index(self, batch_id: str) -> int | None:
        index = batch_id.partition("_")[2]
        return int(index) if index.isdecimal() else None

    def status_commands(self, batch_ids: Sequence[str]) -> list[str]:
        """The reply may hold more than was asked for: an array's other members, or the user's other jobs."""
        jobs = _whole_jobs(batch_ids)
        if len(jobs) > _MOST_IDS_TO_NAME:
            return [f"{_SQUEUE} --states=all"]
        return [f"{_SQUEUE} --states=all --jobs={_listed(jobs)}"] if jobs else []

    def find_commands(self, names: Sequence[str]) -> list[str]:
        if any("," in name for name in names):  # --name would take it for two.
            return [f"{_SQUEUE} --states=all"]
        chunks = in_chunks(names, _NAMES_PER_COMMAND)
        return [f"{_SQUEUE} --states=all --name={_listed(chunk)}" for chunk in chunks]

    def list_commands(self) -> list[str]:
        return [_SQUEUE_AS.format(slurm_status.LISTING_FORMAT)]

    def read_status(self, reply: Reply) -> list[Status]:
        return slurm_status.read_queue(reply)

    def interpret(self, attempts: Sequence[Attempt], evidence: Sequence[Evidence]) -> None:
        mark_forgotten(attempts, evidence)

    def history_commands(self, batch_ids: Sequence[str], ended_ids: Sequence[str]) -> list[str]:
        # sacct finds members that never started only under their array's id.
        chunks = in_chunks([*_whole_jobs(batch_ids), *ended_ids], _IDS_PER_COMMAND)
        return [f"{_SACCT} --jobs={_listed(chunk)} && echo {slurm_status.HISTORY_END}" for chunk in chunks]

    def read_history(self, reply: Reply) -> list[Status] | None:
        """Only jobs that have ended."""
        return slurm_status.read_history(reply)

    def free_commands(self, queue: str | None) -> list[str]:
        return [slurm_free.command(queue)]

    def read_free(self, reply: Reply, queue: str | None) -> list[FreeNode]:
        return slurm_free.read(reply)

    def control_commands(self, action: Action, batch_ids: Sequence[str], force: bool) -> list[str]:
        command = {
            Action.HOLD: "scontrol uhold",
            Action.RELEASE: "scontrol release",
            # `scontrol suspend` is for administrators. Without --state, scancel waits for a queued job.
            Action.SUSPEND: "scancel --state=RUNNING --full --signal=STOP",
            Action.RESUME: "scancel --state=RUNNING --full --signal=CONT",
            Action.CANCEL: "scancel --full --signal=KILL" if force else "scancel",
        }[action]
        return [f"{command} {shlex.join(chunk)}" for chunk in in_chunks(batch_ids, _IDS_PER_COMMAND)]


def _whole_jobs(batch_ids: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(batch_id.partition("_")[0] for batch_id in batch_ids))


def _listed(words: Sequence[str]) -> str:
    return shlex.quote(",".join(words))
