"""A dialect in a package of its own, for a scheduler that is no more than sessions of processes."""

import re

from airflow_hpc.schedulers import Action, Answer, ClusterError, Dialect, Phase, Receipt, Request, Status


class Spool(Dialect):
    prologue = """spool() {
        name=$(sed -n 's/^#SPOOL //p' "$1")
        setsid sh -c 'SPOOL_ID=$$ sh "$1"; kill -KILL 0' "$name" "$1" >batch.out 2>&1 &
        echo "spooled as $!"
    }"""
    submit_command, version_command, id_expression = "spool", "ps --version", "$SPOOL_ID"
    enforces_walltime = False

    def request(self, script, source, resources, defaults, arguments):
        return Request([], resources.over(defaults))

    def header(self, envelope, directives):
        return [f"#SPOOL {envelope.name}"]

    def read_receipt(self, reply):
        found = re.fullmatch(rb"spooled as (\d+)\n", reply.stdout)
        return Receipt(Answer.ACCEPTED, found[1].decode()) if found else Receipt(Answer.DOUBTFUL, message=reply.message)

    def list_commands(self):
        return ['ps -ww -U "$(id -u)" -o pid= -o args=']

    def read_status(self, reply):
        if reply.exit_code:
            raise ClusterError(reply.message)
        jobs = re.findall(r"^ *(\d+) sh -c SPOOL_ID=.* (\S+) \S+$", reply.stdout.decode(errors="replace"), re.M)
        return [Status(batch_id, name, "R", Phase.RUNNING) for batch_id, name in jobs]

    def control_commands(self, action, batch_ids, force):
        return [f"pkill -KILL -s {','.join(batch_ids)}"] if action is Action.CANCEL and force else []


class Careless(Spool):
    """It asks for the wrong variable, so a job does not know its own id."""

    id_expression = "$PPID-0"
