"""The part of a dialect that is the same for PBS Pro and Torque."""

import re
import shlex
from collections.abc import Iterable, Sequence

from airflow_hpc.model.evidence import Receipt, Reply
from airflow_hpc.model.resources import Resources
from airflow_hpc.model.states import Action
from airflow_hpc.schedulers.base import LEAVE_OUTER_JOB, Request, Signs, in_chunks, programs_of
from airflow_hpc.schedulers.dialect import Dialect
from airflow_hpc.schedulers.pbs import directives as pbs_directives
from airflow_hpc.schedulers.pbs import free as pbs_free
from airflow_hpc.schedulers.pbs import receipts as pbs_receipts
from airflow_hpc.schedulers.pbs.commands import ASK, CONTROLS, NAMES_PER_COMMAND, SHOW_SELECTED, over_ids


def pbs_signs(version_pattern: str, history_setting: str) -> Signs:
    return Signs(
        ("qsub", "qstat", "qselect", "qdel", "qhold", "qrls", "qsig"),
        version_pattern,
        f"qmgr -c 'set server {history_setting}'",
        directive_prefix="#PBS",
        variables=("PBS_CONF_FILE", "PBS_DEFAULT", "PBS_SERVER"),
        queues_command=pbs_free.QUEUES_COMMAND,
        read_queues=pbs_free.read_queues,
    )


class PbsDialect(Dialect):
    # With PBS_DPREFIX set, qsub would take our directives for comments.
    prologue = f"{LEAVE_OUTER_JOB}unset PBS_DPREFIX\n"
    submit_command = "qsub"
    version_command = "qstat --version"
    release_command: str | None = version_command
    id_expression = "${PBS_JOBID}"
    shows_suspension = False
    start_later = 'date -d "+$seconds seconds" "+-a %Y%m%d%H%M.%S"'
    step_programs = programs_of(__package__, "steps.sh", "tasks.sh", "pbsdsh", "pbs_tmrsh")
    user_limit = re.compile(r"per-user limit|for user|limit for user|user \S+'s limit", re.IGNORECASE)

    grammar: pbs_directives.Grammar
    show: str
    """Shell text that defines `ask`, and `show ID...`, which prints the jobs' records."""
    find_named: str
    """Shell text that defines `find_named NAME...`, which sets `$ids`."""
    select_live: str
    """The command that prints the ids of this user's live jobs."""
    list_nodes: str
    """The command that prints the record of every node."""
    forced_cancel: str
    """Shell text that ends in a command which takes ids. It may use `ask`."""

    def request(
        self, script: str, source: str, resources: Resources, defaults: Resources, arguments: Sequence[str]
    ) -> Request:
        return pbs_directives.merge(self.grammar, script, source, resources, defaults, arguments)

    def scaled(self, directives: Sequence[str], memory: float, walltime: float) -> list[str]:
        return pbs_directives.scaled(self.grammar, directives, memory, walltime)

    def read_receipt(self, reply: Reply) -> Receipt:
        return pbs_receipts.read_receipt(reply)

    def id_key(self, batch_id: str) -> str:
        """Without its server, which PBS spells in several ways: `12[3].head.example.org` is `12[3]`."""
        return batch_id.partition(".")[0] if batch_id[:1].isdigit() else batch_id

    def member_index(self, batch_id: str) -> int | None:
        found = re.match(r"\d+\[(\d+)\]", batch_id)
        return int(found[1]) if found else None

    def member_id(self, array_id: str, index: int) -> str:
        return array_id.replace("[]", f"[{index}]", 1)

    def status_commands(self, batch_ids: Sequence[str]) -> list[str]:
        return over_ids(f"{self.show}show", batch_ids)

    def find_commands(self, names: Sequence[str]) -> list[str]:
        return [
            f"{self.show}{SHOW_SELECTED}{self.find_named}find_named {shlex.join(chunk)}\nshow_selected"
            for chunk in in_chunks(names, NAMES_PER_COMMAND)
        ]

    def list_commands(self) -> list[str]:
        return [f"{self.show}{SHOW_SELECTED}ids=$(ask {self.select_live}) || exit 1\nshow_selected"]

    def servers(self, queues: Iterable[str | None]) -> list[str]:
        return sorted({server for queue in queues if (server := (queue or "").partition("@")[2])})

    def on_servers(self, commands: Sequence[str], queues: Iterable[str | None]) -> list[str]:
        """A search goes to the default server only."""
        servers = self.servers(queues)
        elsewhere = (
            f"export PBS_DEFAULT={shlex.quote(server)} PBS_SERVER={shlex.quote(server)}\n" for server in servers
        )
        return [*commands, *(start + command for start in elsewhere for command in commands)]

    def free_commands(self, queue: str | None) -> list[str]:
        return self.on_servers([pbs_free.command(self.list_nodes)], [queue])[-1:]

    def control_commands(self, action: Action, batch_ids: Sequence[str], force: bool) -> list[str]:
        command = self.forced_cancel if force and action is Action.CANCEL else f"ask {CONTROLS[action]}"
        return over_ids(ASK + command, batch_ids)
