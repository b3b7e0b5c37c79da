"""A job of the PBS stand-in: its process, and its `qstat -f` record."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from tests.support.fake_pbs_dsh import TASK_OF
from tests.support.fake_pbs_nodes import Share
from tests.support.processes import kill, processes_with

SERVER = "vm"
KILL_DELAY = 3


@dataclass
class Job:
    number: int
    index: int | None
    name: str
    queue: str
    account: str | None
    script: Path
    logs: list[Path]
    environment: dict[str, str]
    walltime: int | None
    held: bool
    not_before: float
    share: Share
    process: subprocess.Popen | None = None
    started: float | None = None
    ended: float | None = None
    exit_status: int | None = None
    deleted: bool = False
    verdict: int | None = None
    """The exit status that the scheduler will report, having killed the job."""
    kill_at: float | None = None

    @property
    def id(self):
        return f"{self.number}{'' if self.index is None else f'[{self.index}]'}.{SERVER}"

    @property
    def live_state(self):
        if self.started:
            return "R"
        return "H" if self.held else "W" if time.time() < self.not_before else "Q"

    def spool(self, stream):
        return self.script.with_name(f"{self.id}.{stream}")

    def start(self):
        variables = {**self.environment, "PBS_JOBID": self.id, "PBS_JOBNAME": self.name}
        variables |= {"PBS_NODEFILE": str(self.spool("nodes")), "PBS_NODENUM": "0"}
        self.spool("nodes").write_text(self.share.node_file())
        self.spool("variables").write_text(json.dumps(variables))
        with self.spool(0).open("ab") as stdout, self.spool(1).open("ab") as stderr:
            self.process = subprocess.Popen(
                [self.script] if self.script.read_bytes().startswith(b"#!") else ["sh", self.script],
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                cwd=self.environment["HOME"],
                env=variables,
                umask=0o077,
                start_new_session=True,
            )
        self.started = time.time()

    def signal(self, number):
        """PBS signals every process of the job's session."""
        for pid in psutil.pids():
            with contextlib.suppress(ProcessLookupError):
                if os.getsid(pid) == self.process.pid:
                    os.kill(pid, number)

    def clear_nodes(self):
        self.signal(signal.SIGKILL)
        if self.spool("tasks").exists():
            kill(processes_with(TASK_OF, str(self.script.with_name(self.id))))

    def kill(self, verdict, delay=KILL_DELAY):
        self.verdict = self.verdict or verdict
        self.kill_at = min(self.kill_at or float("inf"), time.time() + delay)
        if delay:
            self.signal(signal.SIGTERM)

    def watch(self, walltime_verdict):
        now = time.time()
        if (code := self.process.poll()) is not None:
            self.clear_nodes()
            self.ended, self.exit_status = now, self.verdict or (code if code >= 0 else 128 - code)
            for stream, log in enumerate(self.logs):
                with contextlib.suppress(OSError):
                    shutil.copyfile(self.spool(stream), log)
        elif self.kill_at and now >= self.kill_at:
            self.signal(signal.SIGKILL)
        elif not self.verdict and self.walltime and now > self.started + self.walltime:
            self.kill(walltime_verdict)

    def record(self, state, torque, wide):
        attributes = {"Job_Name": self.name, "Job_Owner": f"{self.environment['USER']}@{SERVER}"}
        if self.started:
            attributes["resources_used.cput"] = _clock(0)
            attributes["resources_used.walltime"] = _clock((self.ended or time.time()) - self.started)
        attributes |= {
            "job_state": state,
            "queue": self.queue,
            "Account_Name": self.account,
            "exec_host": self.started and "+".join(f"{host}/0" for host in self.share.hosts),
            "Hold_Types": "u" if self.held else "n",
            "Resource_List.walltime": self.walltime and _clock(self.walltime),
            **({} if torque else {"stime": _date(self.started), "obittime": _date(self.ended)}),
            "substate": None if torque else self._substate(),
            "Variable_List": f"PBS_O_WORKDIR={self.environment['PBS_O_WORKDIR']},PBS_O_HOST={SERVER}",
            "comment": "Not Running: Queue not started." if self.queue == "stopped" else None,
            "exit_status" if torque else "Exit_status": self.exit_status,
            **({"start_time": _date(self.started), "comp_time": _date(self.ended)} if torque else {}),
        }
        lines = [f"    {name} = {value}" for name, value in attributes.items() if value is not None]
        return "\n".join([f"Job Id: {self.id}", *(line if wide else _wrap(line) for line in lines), "", ""])

    def _substate(self):
        if self.ended:
            return 91 if self.deleted else 93 if self.exit_status else 92
        return {"Q": 10, "H": 20, "W": 30, "R": 42}[self.live_state]


def _clock(seconds):
    return f"{int(seconds) // 3600:02}:{int(seconds) // 60 % 60:02}:{int(seconds) % 60:02}"


def _date(seconds):
    return seconds and time.asctime(time.gmtime(seconds))


def _wrap(line):
    return "\n\t".join([line[:79], *(line[start : start + 70] for start in range(79, len(line), 70))])
