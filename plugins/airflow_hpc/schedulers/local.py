"""No scheduler: each job is a detached session of processes. The wrapper keeps its walltime and suspends it."""

import re
from collections.abc import Sequence

from airflow_hpc.model.errors import ClusterError
from airflow_hpc.model.evidence import Answer, Phase, Receipt, Reply, Status
from airflow_hpc.model.resources import Resources
from airflow_hpc.model.states import Action
from airflow_hpc.schedulers.base import Envelope, Request
from airflow_hpc.schedulers.dialect import Dialect
from airflow_hpc.schedulers.directives import header_lines, is_for_a_scheduler

# The session's leader carries the token in its arguments, and takes what the job leaves behind with it.
_PROLOGUE = """\
hpc_detach() {
    command -v setsid >/dev/null && detach=setsid || { detach=; set -m; }
    $detach /bin/sh -c 'trap : TERM; HPC_LOCAL_ID=$$ /bin/sh "$1"; pkill -KILL -s $$; kill -KILL 0' \\
        "hpc-${PWD##*/}" "$1" </dev/null >batch.out 2>batch.err &
    echo "$!"
}
"""
_SIGNAL_ALL = 'pkill -{0} -s "$id" || kill -{0} -"$id"'
# A container's files are served by processes of its own, which have to outlive the script's traps.
_TERMINATE = """if found=$(ps -o pid= -o comm= -s "$id"); then
    kill -TERM $(echo "$found" | awk '$2 !~ /^(squashfuse|fuse-overlayfs|fuse2fs|gocryptfs)/ { print $1 }')
else kill -TERM -"$id"; fi"""
_LIST = 'ps -ww -U "$(id -u)" -o pid= -o pgid= -o args='
_LEADER = re.compile(rb"^ *(\d+) +\1 +/bin/sh -c trap : TERM; HPC_LOCAL_ID=.* (hpc-\w+) \S+$", re.MULTILINE)


class Local(Dialect):
    prologue = _PROLOGUE
    submit_command = "hpc_detach"
    version_command = "uname -sr"
    name_length = 64
    id_expression = "$HPC_LOCAL_ID"
    enforces_walltime = False
    runs_processes = True

    def request(
        self, script: str, source: str, resources: Resources, defaults: Resources, arguments: Sequence[str]
    ) -> Request:
        has_directives = any(is_for_a_scheduler(line, "#$ -") for line in header_lines(script))
        warnings = [f"{source}: its directives have no effect without a scheduler."] if has_directives else []
        return Request([], resources.over(defaults), warnings=warnings)

    def header(self, envelope: Envelope, directives: Sequence[str]) -> list[str]:
        return []

    def read_receipt(self, reply: Reply) -> Receipt:
        if reply.exit_code == 0 and reply.stdout.strip().isdigit():
            return Receipt(Answer.ACCEPTED, reply.stdout.strip().decode())
        return Receipt(Answer.DOUBTFUL, message=reply.message)

    def list_commands(self) -> list[str]:
        return [_LIST]

    def read_status(self, reply: Reply) -> list[Status]:
        if reply.exit_code:
            raise ClusterError(f"ps failed: {reply.message}")
        leaders = _LEADER.findall(reply.stdout)
        return [Status(pid.decode(), name.decode(), "running", Phase.RUNNING) for pid, name in leaders]

    def control_commands(self, action: Action, batch_ids: Sequence[str], force: bool) -> list[str]:
        if action is not Action.CANCEL:
            return []
        send = _SIGNAL_ALL.format("KILL") if force else f"{_TERMINATE}; {_SIGNAL_ALL.format('CONT')}"
        return [f"for id in {' '.join(batch_ids)}; do {send}; done; true"]
