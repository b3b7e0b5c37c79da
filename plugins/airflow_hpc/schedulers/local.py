"""No scheduler: each job is a detached session of processes. The wrapper keeps its walltime and suspends it."""

import re
from collections.abc import Sequence

from airflow_hpc.model.errors import ClusterError
from airflow_hpc.model.evidence import Answer, Phase, Receipt, Reply, Status
from airflow_hpc.model.resources import Resources
from airflow_hpc.model.states import Action
from airflow_hpc.schedulers.base import Envelope, Request

# The session's leader carries the token in its arguments, and takes what the job leaves behind with it.
_PROLOGUE = """\
hpc_detach() {
    command -v setsid >/dev/null && detach=setsid || { detach=; set -m; }
    $detach /bin/sh -c 'trap : TERM; HPC_LOCAL_ID=$$ /bin/sh "$1"; pkill -KILL -s $$; kill -KILL 0' \\
        "hpc-${PWD##*/}" "$1" </dev/null >batch.out 2>batch.err &
    echo "$!"
}
"""
_LIST = 'ps -ww -U "$(id -u)" -o pid= -o pgid= -o args='
_LEADER = re.compile(rb"^ *(\d+) +\1 +/bin/sh -c trap : TERM; HPC_LOCAL_ID=.* (hpc-\w+) \S+$", re.MULTILINE)


class Local:
    prologue = _PROLOGUE
    submit_command = "hpc_detach"
    submit_arguments = ""
    version_command = "uname -sr"
    name_length = 64
    id_expression = "$HPC_LOCAL_ID"
    index_expression: str | None = None
    max_array_size = 1
    enforces_walltime = False

    def request(
        self, script: str, source: str, resources: Resources, defaults: Resources, arguments: Sequence[str]
    ) -> Request:
        return Request([], resources.over(defaults))

    def header(self, envelope: Envelope, directives: Sequence[str]) -> list[str]:
        return []

    def read_receipt(self, reply: Reply) -> Receipt:
        if reply.exit_code == 0 and reply.stdout.strip().isdigit():
            return Receipt(Answer.ACCEPTED, reply.stdout.strip().decode())
        return Receipt(Answer.DOUBTFUL, message=reply.message)

    def member_id(self, array_id: str, index: int) -> str:
        raise NotImplementedError("There are no arrays without a scheduler.")

    def status_commands(self, batch_ids: Sequence[str]) -> list[str]:
        return [_LIST]

    def find_commands(self, names: Sequence[str]) -> list[str]:
        return [_LIST]

    def list_commands(self) -> list[str]:
        return [_LIST]

    def read_status(self, reply: Reply) -> list[Status]:
        if reply.exit_code:
            raise ClusterError(f"ps failed: {reply.message}")
        leaders = _LEADER.findall(reply.stdout)
        return [Status(pid.decode(), name.decode(), "running", Phase.RUNNING) for pid, name in leaders]

    def history_commands(self, batch_ids: Sequence[str], ended_ids: Sequence[str]) -> list[str]:
        return []

    def read_history(self, reply: Reply) -> list[Status]:
        return []

    def control_commands(self, action: Action, batch_ids: Sequence[str], force: bool) -> list[str]:
        if action is not Action.CANCEL:
            return []
        signals = "KILL" if force else "TERM CONT"
        send = 'pkill -"$signal" -s "$id" || kill -"$signal" -"$id"'
        return [f"for id in {' '.join(batch_ids)}; do for signal in {signals}; do {send}; done; done; true"]
