"""A stand-in for the commands of OpenPBS or Torque, which runs jobs on this machine.

The server is a thread of the test's process. Its queues are `workq` and `batch`, `stopped` (which takes jobs
and runs none) and `disabled`. It accounts for no memory or CPU time, knows no dependencies, takes the script
only as a file, and writes times in UTC.
"""

import getopt
import getpass
import itertools
import marshal
import re
import select
import shlex
import shutil
import signal
import socket
import sys
import tempfile
import threading
import time
import traceback
from pathlib import Path

from tests.support.fake_pbs_job import SERVER, Job
from tests.support.fake_pbs_nodes import Share, node_records, record
from tests.support.fake_pbs_words import OPTIONS, REFUSALS, RESOURCES, VERSIONS

COMMANDS = ("qsub", "qstat", "qselect", "qdel", "qhold", "qrls", "qsig", "pbsnodes")
SLOTS = 64


class Refusal(Exception):
    """A key of `REFUSALS`, and the id or name that it is about."""


class FakePbs:
    def __init__(self, root: Path, dialect: str, history: bool = True):
        self.root, self.dialect, self.history = root, dialect, history
        self.bin_dir = root / "bin"
        self._torque = dialect == "torque"
        self._default_queue = "batch" if self._torque else "workq"
        self._jobs: dict[str, Job] = {}
        self._numbers = itertools.count(1)
        self._calls: list[str] = []
        self._down = False
        self._stopping = threading.Event()
        for folder in ("bin", "home", "spool"):
            (root / folder).mkdir(parents=True, exist_ok=True)
        # Not under `root`: a socket's path is limited to about 100 bytes.
        self._address = Path(tempfile.mkdtemp(prefix="pbs-")) / "socket"
        self._listener = socket.create_server(str(self._address), family=socket.AF_UNIX)
        client = [sys.executable, "-S", str(Path(__file__).with_name("fake_pbs_client.py"))]
        for name in COMMANDS:
            call = shlex.join([*client, str(self._address), name])
            (self.bin_dir / name).write_text(f'#!/bin/sh\nexec {call} "$@"\n')
            (self.bin_dir / name).chmod(0o755)
        pbsdsh = [sys.executable, "-S", str(Path(__file__).with_name("fake_pbs_dsh.py")), dialect, str(root / "spool")]
        (self.bin_dir / "pbsdsh").write_text(f'#!/bin/sh\nexec {shlex.join(pbsdsh)} "$@"\n')
        (self.bin_dir / "pbsdsh").chmod(0o755)
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def set_down(self, down: bool):
        """No command reaches the server. Jobs run on."""
        self._down = down

    def calls(self) -> list[str]:
        return list(self._calls)

    def rename(self, batch_id: str, name: str):
        """As `qalter -N` does."""
        self._jobs[_key(batch_id)].name = name

    def recycle(self, batch_id: str, name: str):
        """As if the id had gone to another job."""
        self.rename(batch_id, name)
        self._jobs[_key(batch_id)].environment["PBS_O_WORKDIR"] = str(self.root / "home")

    def stop(self):
        self._stopping.set()
        self._thread.join()
        self._listener.close()
        shutil.rmtree(self._address.parent, ignore_errors=True)
        for job in self._jobs.values():
            if job.started and not job.ended:
                job.clear_nodes()
                job.process.wait()
                job.ended = time.time()

    def _serve(self):
        while not self._stopping.is_set():
            if select.select([self._listener], [], [], 0.02)[0]:
                try:
                    with self._listener.accept()[0] as client, client.makefile("rb") as request:
                        client.sendall(marshal.dumps(self._answer(*marshal.loads(request.read()))))
                except (OSError, EOFError):
                    pass  # A test has killed the command.
            self._schedule()

    def _schedule(self):
        live = [job for job in self._jobs.values() if not job.ended]
        running = [job for job in live if job.started]
        for job in running:
            job.watch(walltime_verdict=-11 if self._torque else -29)
        ready = [job for job in live if job.live_state == "Q" and job.queue != "stopped"]
        for job in ready[: SLOTS - len(running)]:
            try:
                job.start()
            except OSError:
                job.ended, job.exit_status = time.time(), -1

    def _answer(self, words, cwd, environment):
        self._calls.append(shlex.join(words))
        self._command, self._code, self._stdout, self._stderr = words[0], 0, [], []
        self._live_arrays = {job.number for job in self._jobs.values() if not job.ended}
        try:
            if words[1:] == ["--version"]:
                self._stdout.append(VERSIONS[self.dialect])
            elif self._down:
                raise Refusal("down")
            else:
                options, operands = self._options(words[1:])
                if self._command == "qsub":
                    self._qsub(options, Path(cwd), Path(cwd, *operands), environment)
                else:
                    handlers = {"qstat": self._qstat, "qselect": self._qselect, "pbsnodes": self._pbsnodes}
                    handlers.get(words[0], self._control)(dict(options), operands)
        except Refusal as refusal:
            self._refuse(*refusal.args)
        except getopt.GetoptError as error:
            self._code, self._stderr = 2, [f"{words[0]}: {error}\nusage: {words[0]} [options]\n"]
        except Exception:
            self._code, self._stderr = 1, [traceback.format_exc()]
        texts = ("".join(text).encode(errors="surrogateescape") for text in (self._stdout, self._stderr))
        return self._code, *texts

    def _options(self, words):
        return getopt.gnu_getopt(words, OPTIONS[self.dialect].get(self._command, ""))

    def _refuse(self, fault, subject=""):
        refusals = REFUSALS[self.dialect]
        self._code, text = refusals.get(f"{self._command} {fault}") or refusals[fault]
        self._stderr.append(text.format(command=self._command, id=subject))

    def _state(self, job):
        """`None` once the server has forgotten the job."""
        if not job.ended:
            waits_for_its_array = job.index is not None and not job.started and not self._torque
            return "Q" if waits_for_its_array else job.live_state
        if not self._torque and job.number in self._live_arrays:
            return "X"
        return ("C" if self._torque else "F") if self.history else None

    def _known(self, batch_id):
        """The job with this id, or the members of this array."""
        key = _key(batch_id)
        if key.endswith("[]"):
            jobs = [job for name, job in self._jobs.items() if name.startswith(key[:-1])]
        else:
            jobs = [self._jobs[key]] if key in self._jobs else []
        return [job for job in jobs if self._state(job)]

    def _qsub(self, arguments, cwd, script, environment):
        text = script.read_bytes().decode(errors="surrogateescape")
        if "\r\n" in text:
            raise Refusal("crlf")
        pairs = [pair for words in _directives(text) for pair in self._directive(words)] + arguments
        options = dict(pairs)
        resources = _listed(pairs, "-l")
        walltime = self._check(options, resources)
        passed = [item for flag, value in pairs if flag == "-v" for item in value.split(",")]
        if not self._torque and any("=" not in item and item not in environment for item in passed):
            raise Refusal("unset variable")
        indices = [None]
        if span := options.get("-t" if self._torque else "-J"):
            indices = _indices(span.partition("%")[0])
            if not self._torque and (len(indices) < 2 or "," in span or options.get("-r") == "n"):
                raise getopt.GetoptError("illegal -J value")
        number = next(self._numbers)
        copy = self.root / "spool" / f"{number}.SC"
        shutil.copyfile(script, copy)
        copy.chmod(0o700)
        name, queue = options.get("-N", script.name), options.get("-q", self._default_queue)
        variables = {
            **(environment if "-V" in options else {"PATH": environment["PATH"]}),
            **{key: value or environment.get(key, "") for key, value in _listed(pairs, "-v").items()},
            **Share.of(resources).variables(self._torque),
            "HOME": str(self.root / "home"),
            "USER": getpass.getuser(),
            "PBS_O_WORKDIR": str(cwd),
            "PBS_QUEUE": queue,
            "PBS_ENVIRONMENT": "PBS_BATCH",
        }
        for index in indices:
            suffix = f"-{index}" if self._torque and index is not None else ""
            logs = [options.get(f"-{stream}", f"{name}.{stream}{number}") for stream in "oe"]
            own = {} if index is None else {"PBS_ARRAYID" if self._torque else "PBS_ARRAY_INDEX": str(index)}
            job = Job(
                number=number,
                index=index,
                name=name + suffix,
                queue=queue,
                account=options.get("-A"),
                script=copy,
                logs=[cwd / (log.replace("^array_index^", str(index)) + suffix) for log in logs],
                environment=variables | own,
                walltime=walltime,
                held="-h" in options,
                not_before=_start_time(options["-a"]) if "-a" in options else 0,
                share=Share.of(resources),
            )
            self._jobs[_key(job.id)] = job
        self._stdout.append(f"{number}{'[]' if span else ''}.{SERVER}\n")

    def _directive(self, words):
        options, stray = self._options(words)
        if stray and not self._torque:
            raise getopt.GetoptError(f"directive error: {' '.join(words)}")
        return options

    def _check(self, options, resources):
        """Returns the walltime."""
        if options.get("-q") == "disabled":
            raise Refusal("disabled")
        if options.get("-q", "workq").removesuffix(f"@{SERVER}") not in ("workq", "batch", "stopped"):
            raise Refusal("no queue")
        if unknown := resources.keys() - RESOURCES:
            raise Refusal("resource", min(unknown))
        if not re.fullmatch(r"\d+(:\d+){0,2}", clock := resources.get("walltime", "0")):
            raise Refusal("walltime")
        return sum(int(part) * 60**power for power, part in enumerate(reversed(clock.split(":")))) or None

    def _pbsnodes(self, *_):
        self._stdout += node_records(
            [job for job in self._jobs.values() if job.started and not job.ended], self._torque
        )

    def _qstat(self, options, ids):
        if "-B" in options:
            self._stdout.append(record(f"Server: {SERVER}", {"default_queue": self._default_queue}))
        elif "-Q" in options:
            for name in ("workq", "batch", "stopped", "disabled"):
                self._stdout.append(
                    record(f"Queue: {name}", {"enabled": name != "disabled", "started": name != "stopped"})
                )
        else:
            self._qstat_jobs(options, ids)

    def _qstat_jobs(self, options, ids):
        if "-x" in options and not self.history:
            raise Refusal("no history", ",".join(ids))
        faults = []
        for batch_id in ids or [job.id for job in self._jobs.values() if not job.ended]:
            if self._torque and len(faults) >= 9:  # Each unknown id has leaked a connection.
                faults.append(("no connections", batch_id))
            elif not (jobs := self._known(batch_id)):
                faults.append(("unknown", batch_id))
            else:
                faults += self._show(jobs, options)
        # With -E, a complaint comes only when there is nothing to show.
        for fault in faults if "-E" not in options else [] if self._stdout else faults[-1:]:
            self._refuse(*fault)

    def _show(self, jobs, options):
        """Returns the faults."""
        shown = [job for job in jobs if self._state(job) != "F" or "-x" in options]
        wide = "-w" in options or "-1" in options
        self._stdout += [job.record(self._state(job), self._torque, wide) for job in shown]
        return [] if shown else [("finished", jobs[0].id)]

    def _qselect(self, options, _):
        if "-x" in options and not self.history:
            raise Refusal("no history")
        if options.get("-s", ".ne.C") != ".ne.C":
            raise getopt.GetoptError("illegal -s value")
        left_out = {None, "-x" not in options and "F", "-s" in options and "C"}
        ids = [
            job.id if self._torque or "-T" in options else re.sub(r"\[\d+\]", "[]", job.id)
            for job in self._jobs.values()
            if self._state(job) not in left_out and options.get("-N", job.name) == job.name
        ]
        self._stdout += [f"{batch_id}\n" for batch_id in dict.fromkeys(ids)]

    def _control(self, options, ids):
        for batch_id in ids:
            jobs = self._known(batch_id)
            live = [job for job in jobs if not job.ended]
            if not live:
                self._refuse("finished" if jobs else "unknown", batch_id)
            elif self._command in ("qhold", "qrls") and not self._torque and re.search(r"\[\d", batch_id):
                self._refuse("member", batch_id)
            else:
                for job in live:
                    self._act(job, options)

    def _act(self, job, options):
        if self._command in ("qhold", "qrls"):
            job.held = self._command == "qhold"
        elif self._command == "qdel":
            job.deleted = True
            if not job.started:
                job.ended = time.time()
            elif options.get("-W") == "force":
                job.kill(265, delay=0)
            else:
                job.kill(271)
        elif options.get("-s") in ("suspend", "resume"):
            self._refuse("operators only", job.id)
        elif not job.started:
            self._refuse("not running", job.id)
        else:
            job.signal(signal.Signals["SIG" + options.get("-s", "TERM").removeprefix("SIG")])


def _key(batch_id):
    return batch_id.partition(".")[0]


def _indices(text):
    spans = (re.fullmatch(r"(\d+)(?:-(\d+)(?::(\d+))?)?", span) for span in text.split(","))
    return [index for span in spans for index in range(int(span[1]), int(span[2] or span[1]) + 1, int(span[3] or 1))]


def _directives(script):
    for line in map(str.strip, script.split("\n")):
        if line.startswith("#PBS"):
            yield shlex.split(line.removeprefix("#PBS"))
        elif line and not line.startswith("#"):
            return


def _listed(pairs, flag):
    items = [item for each, value in pairs if each == flag for item in value.split(",")]
    return dict(item.strip().partition("=")[::2] for item in items)


def _start_time(text):
    """From `[[[[CC]YY]MM]DD]hhmm[.SS]`."""
    digits, _, seconds = text.partition(".")
    whole = time.strftime("%Y%m%d%H%M")[: 12 - len(digits)] + digits + (seconds or "00")
    return time.mktime(time.strptime(whole, "%Y%m%d%H%M%S"))
