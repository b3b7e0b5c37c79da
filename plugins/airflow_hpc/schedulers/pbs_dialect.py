"""The part of a dialect that is the same for PBS Pro and Torque."""

import shlex
from collections.abc import Sequence

from airflow_hpc.model.evidence import Receipt, Reply
from airflow_hpc.model.resources import Resources
from airflow_hpc.model.states import Action
from airflow_hpc.schedulers import pbs_directives, pbs_receipts
from airflow_hpc.schedulers.base import Request, in_chunks
from airflow_hpc.schedulers.pbs_commands import ASK, CONTROLS, NAMES_PER_COMMAND, SHOW_SELECTED, over_ids


class PbsDialect:
    # With PBS_DPREFIX set, qsub would take our directives for comments.
    prologue = "unset PBS_DPREFIX\n"
    submit_command = "qsub"
    submit_arguments = ""
    version_command = "qstat --version"
    name_length = 15
    id_expression = "${PBS_JOBID}"
    enforces_walltime = True

    grammar: pbs_directives.Grammar
    show: str
    """Shell text that defines `ask`, and `show ID...`, which prints the jobs' records."""
    find_named: str
    """Shell text that defines `find_named NAME...`, which sets `$ids`."""
    select_live: str
    """The command that prints the ids of this user's live jobs."""
    forced_cancel: str
    """Shell text that ends in a command which takes ids. It may use `ask`."""

    def request(
        self, script: str, source: str, resources: Resources, defaults: Resources, arguments: Sequence[str]
    ) -> Request:
        return pbs_directives.merge(self.grammar, script, source, resources, defaults, arguments)

    def read_receipt(self, reply: Reply) -> Receipt:
        return pbs_receipts.read_receipt(reply)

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

    def control_commands(self, action: Action, batch_ids: Sequence[str], force: bool) -> list[str]:
        command = self.forced_cancel if force and action is Action.CANCEL else f"ask {CONTROLS[action]}"
        return over_ids(ASK + command, batch_ids)
