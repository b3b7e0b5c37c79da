"""Grid Engine. It uses only what `airflow_hpc.schedulers` exports, as a dialect of another package would."""

import re
import shlex
from collections.abc import Sequence
from importlib.resources import files

from airflow_hpc.schedulers import (
    Action,
    Answer,
    Dialect,
    Envelope,
    FreeNode,
    Idioms,
    Receipt,
    Reply,
    Request,
    Resources,
    Signs,
    Status,
)
from airflow_hpc.schedulers.gridengine import directives as merging
from airflow_hpc.schedulers.gridengine import qacct, qstat, site, survey
from airflow_hpc.schedulers.gridengine.launch import INDEX_VARIABLE
from airflow_hpc.schedulers.gridengine.options import PREFIX

_IDS_PER_COMMAND = 1000
_CONTROLS = {
    Action.HOLD: "qhold",
    Action.RELEASE: "qrls",
    Action.SUSPEND: "qmod -sj",
    Action.RESUME: "qmod -usj",
    Action.CANCEL: "qdel",
}
_ID = re.compile(rb"^(?:Your job(?:-array)? )?(\d+)(?:\.\d+-\d+:\d+)?(?: \(.*\) has been submitted)?\r?$", re.MULTILINE)
_DOWN = re.compile(r"connection refused|can't resolve|unable to contact qmaster|cannot get address of qmaster")
_DROPPED = re.compile(r"commlib|gdi request|unable to send message|timeout|timed out|spool")
_BUSY = re.compile(r"jobs are allowed per (user|cluster)|try again later")
_TRY_AGAIN = 25
# The commands need SGE_ROOT, which a site sets for logins only. They stand in its bin folder.
_PROLOGUE = """\
if [ -z "${SGE_ROOT-}" ] && hpc_qstat=$(command -v qstat); then
    [ ! -d "${hpc_qstat%/bin/*}/${SGE_CELL:-default}/common" ] || export SGE_ROOT="${hpc_qstat%/bin/*}"
    [ -n "${SGE_ROOT-}" ] || [ ! -r /etc/default/gridengine ] || . /etc/default/gridengine
fi"""


class GridEngine(Dialect):
    prologue = _PROLOGUE
    submit_command = "qsub"
    # These beat the defaults in a site's or a user's sge_request.
    submit_arguments = f"-terse -b n -sync n -now n -C '{PREFIX}'"
    version_command = release_command = "qstat -help | sed 1q"
    signs = Signs(
        ("qsub", "qstat", "qdel", "qhold", "qrls", "qmod"),
        r"^(?:S?GE|UGE|AGE|OGS/GE|OCS|GCS) \d.*",
        "accounting=true in reporting_params, and an accounting file that the login node can read",
        directive_prefix=PREFIX,
        variables=("SGE_ROOT", "SGE_CELL", "SGE_QMASTER_PORT"),
        queues_command="qstat -g c >/dev/null && qconf -sql",
        options_command=survey.COMMAND,
        read_options=survey.read_options,
    )
    options = site.DEFAULTS
    name_length = 64
    id_expression = '$JOB_ID$([ "${SGE_TASK_ID:-undefined}" = undefined ] || echo ".$SGE_TASK_ID")'
    index_expression, index_variable = "$SGE_TASK_ID", INDEX_VARIABLE
    first_index, even_arrays, max_array_size = 1, True, 75_000
    # It says whether a job was requeued, and not how often.
    restarts_expression = "${RESTARTED#[12]}"
    # With -notify, this comes before KILL.
    stop_signals = ("USR2",)
    requeue_exit_codes, hidden_exit_codes = (99,), (100,)
    reserved_variables = re.compile(r"(?:SGE|QRSH)_\w+|JOB_(?:ID|NAME|SCRIPT)|PE_HOSTFILE|HOSTNAME|USER|ARC")
    # -V would show them to every user, in `qstat -j`.
    hands_on_login = False
    user_limit = re.compile("allowed per user")
    history_lags = forgets_at_once = True
    step_programs = {"steps.sh": files(__package__).joinpath("steps.sh").read_text()}
    start_later = 'date -d "+$seconds seconds" "+-a %Y%m%d%H%M.%S"'

    def check_option(self, name: str, value: str) -> None:
        site.check_option(name, value)

    def idioms(self) -> Idioms:
        return merging.idioms(site.Site(**self.options))

    def request(
        self, script: str, source: str, resources: Resources, defaults: Resources, arguments: Sequence[str]
    ) -> Request:
        return merging.merge(site.Site(**self.options), script, source, resources, defaults, arguments)

    def header(self, envelope: Envelope, directives: Sequence[str]) -> list[str]:
        return merging.header(envelope, directives)

    def scaled(self, directives: Sequence[str], memory: float, walltime: float) -> list[str]:
        return merging.scaled(site.Site(**self.options), directives, memory, walltime)

    def read_receipt(self, reply: Reply) -> Receipt:
        ids = set(_ID.findall(reply.stdout))
        if reply.exit_code == 0 and len(ids) == 1 and reply.stdout.endswith(b"\n"):
            return Receipt(Answer.ACCEPTED, ids.pop().decode())
        said = (reply.stderr + reply.stdout).decode(errors="replace").lower()
        # A refusal may quote the request, which can hold any word.
        said = re.sub(r'"[^"\n]*"', "", said)
        if ids or not said.strip() or not 0 < reply.exit_code < 124:
            answer = Answer.DOUBTFUL
        elif _DOWN.search(said) and "gdi request" not in said:
            answer = Answer.DOWN
        elif _DROPPED.search(said):
            answer = Answer.DOUBTFUL
        else:
            answer = Answer.BUSY if reply.exit_code == _TRY_AGAIN or _BUSY.search(said) else Answer.REJECTED
        return Receipt(answer, message=reply.message.removesuffix(" Exiting."))

    def member_id(self, array_id: str, index: int) -> str:
        return f"{array_id}.{index}"

    def member_index(self, batch_id: str) -> int | None:
        task = batch_id.partition(".")[2]
        return int(task) if task.isdecimal() else None

    def list_commands(self) -> list[str]:
        return [qstat.LIST]

    def read_status(self, reply: Reply) -> list[Status]:
        return qstat.read_status(reply)

    def history_commands(self, batch_ids: Sequence[str], ended_ids: Sequence[str]) -> list[str]:
        return [qacct.command(batch_ids)] if batch_ids else []

    def read_history(self, reply: Reply) -> list[Status] | None:
        return qacct.read_history(reply)

    def free_commands(self, queue: str | None) -> list[str]:
        return [shlex.join(["qstat", "-xml", "-u", "nobody", "-F", *(["-q", queue] if queue else [])])]

    def read_free(self, reply: Reply, queue: str | None) -> list[FreeNode]:
        return qstat.read_free(reply, self.options["gpus"])

    def control_commands(self, action: Action, batch_ids: Sequence[str], force: bool) -> list[str]:
        starts = range(0, len(batch_ids), _IDS_PER_COMMAND)
        chunks = [shlex.join(batch_ids[start : start + _IDS_PER_COMMAND]) for start in starts]
        if force and action is Action.CANCEL:
            # For anyone but an operator, -f first waits a minute.
            return [f"qdel -f {ids} </dev/null >/dev/null 2>&1 &\nqdel {ids}" for ids in chunks]
        return [f"{_CONTROLS[action]} {ids}" for ids in chunks]
