"""SAGA: what a job asks of an adaptor. The calls themselves are made by `backend`."""

import json
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from shlex import quote
from typing import Any
from urllib.parse import urlsplit

from airflow_hpc.model.attempt import Attempt
from airflow_hpc.model.cluster import SAGA_PLAIN_PROCESSES
from airflow_hpc.model.evidence import Answer, Evidence, Phase, Receipt, Reply, Status
from airflow_hpc.model.resources import Resources
from airflow_hpc.model.shape import FreeNode
from airflow_hpc.model.states import Action
from airflow_hpc.schedulers.base import Envelope, Request, times
from airflow_hpc.schedulers.dialect import Dialect
from airflow_hpc.schedulers.directives import read_directives
from airflow_hpc.schedulers.local import Local
from airflow_hpc.schedulers.pbs.pbspro import PbsPro
from airflow_hpc.schedulers.pbs.torque import Torque
from airflow_hpc.schedulers.slurm.dialect import Slurm

BAD_REQUEST = 2
"""A receipt's exit code when SAGA itself refused the job."""
LAUNCHER = "saga.sh"
# SAGA cancels a plain process by its group, and starts it in one only where it has a terminal.
LAUNCHER_TEXT = """\
kill -0 -$$ 2>/dev/null || exec setsid /bin/sh "$0" "$@"
trap : TERM
HPC_SAGA_ID=${2%.*}-${2#*.} /bin/sh job.sh
code=$?
kill -TERM 0
exit $code
"""
_PREFIX = "#SAGA "
_KNOWN: dict[str, type[Dialect]] = {"slurm": Slurm, "pbspro": PbsPro, "torque": Torque}
_LIST = 'ps -ww -U "$(id -u)" -o args='
_LAUNCHED = re.compile(rb"^/bin/sh saga\.sh (\S+) (\d+)\.(\d+) *$", re.MULTILINE)
_ALWAYS_PASSED = {"nodes", "cpus", "walltime", "queue", "account"}


class Saga(Dialect):
    """Its status commands tell which id has which name, since SAGA forgets names and hides outages."""

    submit_command = submit_arguments = ""
    enforces_walltime = False

    def __init__(self, url: str = "") -> None:
        self.adaptor = urlsplit(url).scheme.partition("+")[0]
        self.runs_processes = self.adaptor in SAGA_PLAIN_PROCESSES
        self.native: Dialect | None = _KNOWN[self.adaptor]() if self.adaptor in _KNOWN else None
        """The scheduler behind the adaptor, if we have a dialect for it."""
        native = self.native
        self.prologue: str = native.prologue if native else ""
        self.version_command: str = native.version_command if native else "uname -sr"
        self.release_command: str | None = native.release_command if native else None
        self.name_length: int = native.name_length if native else 15
        self.id_expression: str = native.id_expression if native else "$HPC_SAGA_ID" if self.runs_processes else ""
        self.restarts_expression: str = native.restarts_expression if native else ""
        if native:
            self.history_lags, self.user_limit = native.history_lags, native.user_limit
            self.signs, self.step_programs = native.signs, native.step_programs
            # Only the Slurm adaptor passes scheduler_args on.
            self.start_later = native.start_later if self.adaptor == "slurm" else None

    def id_key(self, batch_id: str) -> str:
        """SAGA, too, writes something after a dot."""
        return (self.native or PbsPro()).id_key(batch_id)

    def interpret(self, attempts: Sequence[Attempt], evidence: Sequence[Evidence]) -> None:
        if self.native:
            self.native.interpret(attempts, evidence)

    def request(
        self, script: str, source: str, resources: Resources, defaults: Resources, arguments: Sequence[str]
    ) -> Request:
        if self.native:
            own = self.native.request(script, source, resources, defaults, arguments)
        else:
            own = Request([], resources.over(defaults))
        asked = own.resources
        if self.adaptor == "slurm":
            # The directives come after SAGA's own, and so beat them. Left to itself, it asks for whole nodes.
            tasks = (asked.nodes or 1) * (asked.ranks or 1)
            attributes = {"total_cpu_count": tasks, "number_of_processes": tasks, "processes_per_host": 1}
            return replace(own, directives=[*_lines(attributes), *own.directives])
        lines = [] if self.runs_processes else _lines(_attributes(asked))
        # SAGA would put the name into a shell command as it is, so only the script gets to see it.
        named = {"PBS_JOBNAME": quote(own.name)} if own.name else {}
        launch = replace(own.launch, variables={**own.launch.variables, **named})
        warnings = own.warnings + self._losses(script, source, asked, arguments)
        return replace(own, directives=lines, launch=launch, warnings=warnings, name=None)

    def _losses(self, script: str, source: str, asked: Resources, arguments: Sequence[str]) -> list[str]:
        through = f"SAGA's {self.adaptor} adaptor"
        passed = {"walltime"} if self.runs_processes else _ALWAYS_PASSED
        verb = "does not reserve" if self.runs_processes else "may ignore"
        doubtful = [key for key, value in asked.model_dump().items() if value and key not in passed]
        warnings = [f"resources: {through} {verb} {', '.join(doubtful)}."] if doubtful else []
        fate = (
            "only the nodes, cpus, walltime, queue, account, logs and array in it" if self.native else "nothing of it"
        )
        for prefix in ("#PBS", "#SBATCH", "#BSUB", "#COBALT", "#$"):
            found, _ = read_directives(script, source, prefix)
            warnings += [f"{one.place}: '{one.line}': {through} passes on {fate}." for one in found]
        return warnings + ([f"scheduler_args: {through} passes on {fate}."] if arguments else [])

    def header(self, envelope: Envelope, directives: Sequence[str]) -> list[str]:
        own = [line for line in directives if not line.startswith(_PREFIX)]
        ours = [line for line in directives if line.startswith(_PREFIX)]
        return ours + (self.native.header(envelope, own) if self.native and self.adaptor == "slurm" else [])

    def scaled(self, directives: Sequence[str], memory: float, walltime: float) -> list[str]:
        factors = {f"{_PREFIX}total_physical_memory": memory, f"{_PREFIX}wall_time_limit": walltime}
        own = [line for line in directives if not line.startswith(_PREFIX)]
        pairs = [line.split("=", 1) for line in directives if line.startswith(_PREFIX)]
        ours = [f"{key}={times(int(value), factors[key]) if key in factors else value}" for key, value in pairs]
        return ours + (self.native.scaled(own, memory, walltime) if self.native else own)

    def description(self, envelope: Envelope, directives: Sequence[str]) -> dict[str, Any]:
        """The attributes of SAGA's job description. It quotes nothing, so it runs nothing but our script."""
        header = self.header(envelope, directives)
        pairs = [line.removeprefix(_PREFIX).split("=", 1) for line in header if line.startswith(_PREFIX)]
        before = [line for line in header if not line.startswith(_PREFIX)]
        if self.runs_processes:
            # Only a command that replaces SAGA's own shell has the process id that SAGA signals.
            before = [f'exec /bin/sh {LAUNCHER} {envelope.name} "$SAGA_UPID" >batch.out 2>batch.err #']
        elif self.adaptor == "slurm":
            # Slurm sends a signal to the batch script alone, and SAGA's would die of it.
            before.append(f"exec /bin/sh {envelope.directory}/job.sh")
        return {
            # On Slurm the name that counts is among the directives, where it is quoted.
            "name": "hpc" if isinstance(self.native, Slurm) else envelope.name,
            "working_directory": envelope.directory,
            "executable": "/bin/sh",
            "arguments": [f"{envelope.directory}/job.sh"],
            "output": f"{envelope.directory}/batch.out",
            "error": f"{envelope.directory}/batch.err",
            **({"pre_exec": before} if before else {}),
            # This adaptor crashes without one.
            **({"environment": {}} if self.adaptor == "lsf" else {}),
            **{key: json.loads(value) for key, value in pairs},
        }

    def batch_id(self, saga_id: str) -> str:
        """A process is `123.0` to SAGA, and what follows a dot would be taken for a server's name."""
        return saga_id.replace(".", "-") if self.runs_processes else saga_id

    def saga_id(self, batch_id: str) -> str:
        return batch_id.replace("-", ".") if self.runs_processes else batch_id

    def read_receipt(self, reply: Reply) -> Receipt:
        if reply.exit_code == 0 and len(words := reply.stdout.decode(errors="replace").split()) == 1:
            return Receipt(Answer.ACCEPTED, self.batch_id(words[0]))
        if reply.exit_code == BAD_REQUEST:
            return Receipt(Answer.REJECTED, message=reply.message)
        if self.native and b"sbatch: error" in reply.stderr:
            return self.native.read_receipt(reply)
        return Receipt(Answer.DOUBTFUL, message=reply.message)

    def limit_commands(self, refusal: str) -> list[str]:
        return self.native.limit_commands(refusal) if self.native else []

    def is_limit_zero(self, reply: Reply, refusal: str, account: str | None, queue: str | None) -> bool:
        return bool(self.native and self.native.is_limit_zero(reply, refusal, account, queue))

    def on_servers(self, commands: Sequence[str], queues: Iterable[str | None]) -> list[str]:
        return self.native.on_servers(commands, queues) if self.native else list(commands)

    def addressed(self, batch_ids: Sequence[str], queues: Iterable[str | None]) -> list[str]:
        return self.native.addressed(batch_ids, queues) if self.native else list(batch_ids)

    def member_id(self, array_id: str, index: int) -> str:
        raise NotImplementedError("SAGA has no arrays.")

    def status_commands(self, batch_ids: Sequence[str]) -> list[str]:
        return self.native.status_commands(batch_ids) if self.native else self.list_commands()

    def find_commands(self, names: Sequence[str]) -> list[str]:
        return self.native.find_commands(names) if self.native else self.list_commands()

    def list_commands(self) -> list[str]:
        return self.native.list_commands() if self.native else [_LIST] if self.runs_processes else []

    def read_status(self, reply: Reply) -> list[Status]:
        if self.native:
            return self.native.read_status(reply)
        Local().read_status(Reply(reply.exit_code, b"", reply.stderr))  # Raises if ps failed.
        found = _LAUNCHED.findall(reply.stdout)
        return [Status(f"{int(pid)}-{int(n)}", name.decode(), "Running", Phase.RUNNING) for name, pid, n in found]

    def history_commands(self, batch_ids: Sequence[str], ended_ids: Sequence[str]) -> list[str]:
        return self.native.history_commands(batch_ids, ended_ids) if self.native else []

    def read_history(self, reply: Reply) -> list[Status] | None:
        return self.native.read_history(reply) if self.native else []

    def free_commands(self, queue: str | None) -> list[str]:
        return self.native.free_commands(queue) if self.native else []

    def read_free(self, reply: Reply, queue: str | None) -> list[FreeNode]:
        return self.native.read_free(reply, queue) if self.native else []

    def control_commands(self, action: Action, batch_ids: Sequence[str], force: bool) -> list[str]:
        """SAGA has no hold, the wrapper suspends, and a cancel is a call rather than a command."""
        return []


def _attributes(asked: Resources) -> dict[str, Any]:
    nodes, cpus = asked.nodes or 1, asked.cpus or asked.ranks or 1
    return {
        "total_cpu_count": nodes * cpus,
        "processes_per_host": cpus,
        "total_gpu_count": nodes * (asked.gpus or 0),
        "total_physical_memory": math.ceil(nodes * (asked.memory or 0) / 2**20),
        "wall_time_limit": math.ceil((asked.walltime or 0) / 60),
        "queue": asked.queue,
        "project": asked.account,
    }


def _lines(attributes: dict[str, Any]) -> list[str]:
    return [f"{_PREFIX}{key}={json.dumps(value)}" for key, value in attributes.items() if value]
