"""Runs scripts twice: by the scheduler's own command, typed at a terminal after a login, and through the engine."""

import os
import re
import shlex
import subprocess
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from airflow_hpc.backends.base import Question
from airflow_hpc.model.evidence import Phase

_OWN_LOG = re.compile(r"slurm-\d+(_\d+)?\.out|.*\.[oe]\d+([.-]\d+)?")
# PBS starts a job from a login shell, whose words we keep apart, in batch.out.
_LOGIN_NOISE = re.compile(r"^(Welcome\. Your quota|Warning: no access to tty|Thus no job control).*\n", re.MULTILINE)
_SUBMIT = {"pbspro": "qsub", "torque": "qsub", "gridengine": "qsub -terse"}


@dataclass(frozen=True)
class Case:
    name: str
    script: str
    shows: str
    """Text that the run must print or write, so that two runs which did nothing are no match."""
    files: dict[str, str] = field(default_factory=dict)
    user: str = "bashuser"
    ends: str = "succeeded"
    keys: dict = field(default_factory=dict)
    """More keys of the experiment."""
    typed: str = ""
    """What the user types before the submit command, in place of those keys."""
    options: str = ""
    """Likewise, after it."""
    warns: str | None = None
    """Part of the one warning that `validate` gives."""


@dataclass
class Outcome:
    printed: list[str]
    """The lines of the logs that the script did not name, sorted: we keep its two streams apart."""
    files: dict[str, str]
    endings: list[tuple[str, int | None]]

    @property
    def text(self):
        return "\n".join([*self.printed, *self.files, *self.files.values()])


class Comparison:
    """`lab` has a cluster for each user, reached by `ssh_host`, whose work_root this machine sees."""

    def __init__(self, lab, cases, cluster_of=lambda case: case.user):
        self.lab, self.cases, self.cluster_of = lab, cases, cluster_of
        self.warnings, self._folders, self._ids, self._sets = {}, {}, {}, {}

    def run(self):
        by_cluster = defaultdict(list)
        for case in self.cases:
            by_cluster[self.cluster_of(case)].append(case)
        with ThreadPoolExecutor() as pool:
            list(pool.map(self._type, by_cluster, by_cluster.values()))
        for case in self.cases:
            self._stage(case)
        for job_set in self._sets.values():
            self.lab.finish(job_set, timeout=240)
        for name in by_cluster:
            self.lab.poll_until(lambda name=name: not self._is_busy(name), timeout=240)
        return self

    def _is_busy(self, name):
        self.lab.poll_for(1)
        return any(status.phase is not Phase.ENDED for status in self.lab.run(self._site(name).live_jobs()))

    def _site(self, name):
        return self.lab.engine.backend(name)

    def _type(self, name, cases):
        cluster, lines = self.lab.engine.cluster(name), []
        root = Path(cluster.work_root)
        owner = root.parent.stat()
        for case in cases:
            folder = self._folders[case.name] = Path(tempfile.mkdtemp(prefix="typed-", dir=root.parent))
            _write(folder, case)
            for path in [folder, *folder.rglob("*")]:
                os.chown(path, owner.st_uid, owner.st_gid)
            submit = _SUBMIT.get(cluster.scheduler, "sbatch --parsable")
            command = f"cd {shlex.quote(str(folder))}; {case.typed}{submit} {case.options} job.sh >{folder}.id"
            lines.append(f"({command})")
        options = [f"-o{key}={value}" for key, value in cluster.ssh_options.items()]
        keys = "".join(f"{line}\n" for line in [*lines, "exit"])
        typed = subprocess.run(
            ["ssh", "-tt", *options, cluster.ssh_host], input=keys, capture_output=True, text=True, timeout=200
        )
        for case in cases:
            self._ids[case.name] = Path(f"{self._folders[case.name]}.id").read_text().strip()
            assert self._ids[case.name], f"{case.name} was refused:\n{typed.stdout[-1000:]}"

    def _stage(self, case):
        lab = self.lab
        lab.folder = lab.root / "experiments" / case.name
        _write(lab.folder, case)
        keys = {"script": "job.sh", "inputs": list(case.files), "cluster": self.cluster_of(case), **case.keys}
        self.warnings[case.name] = lab.plan(**keys).warnings
        self._sets[case.name] = lab.stage(**keys)

    def by_the_scheduler(self, case):
        folder, site = self._folders[case.name], self._site(self.cluster_of(case))
        batch_id = self._ids[case.name]
        asked = [batch_id]
        if "[]" in batch_id:
            asked = [
                site.dialect.member_id(batch_id, job.params[next(reversed(job.params))]) for job in self._jobs(case)
            ]
        number = re.match(r"\d+", batch_id)[0]
        statuses = self.lab.run(site.observe(Question(asked))).statuses
        own = [
            status for status in statuses if re.match(rf"{number}\b|{number}_", site.dialect.id_key(status.batch_id))
        ]
        endings = [
            ("cancelled", None)
            if s.failure == "user"
            else ("failed" if s.failure or s.script_exit else "succeeded", s.script_exit)
            for s in own
        ]
        logs = [path for path in folder.iterdir() if _OWN_LOG.fullmatch(path.name)]
        return _outcome([folder], logs, endings, [number])

    def _jobs(self, case):
        return self.lab.jobs(self._sets[case.name])

    def through_us(self, case):
        jobs = self._jobs(case)
        attempts = [self.lab.attempt_folder(job) for job in jobs]
        endings = [(str(job.state), None if job.state == "cancelled" else job.exit_code) for job in jobs]
        folders = [(attempt / "work").resolve() for attempt in attempts]
        named = [path for folder in folders for path in folder.rglob("*") if not _is_own_log(path, folders)]
        streams = [attempt / name for attempt in attempts for name in ("stdout", "stderr")]
        logs = [log for log in streams if not _is_among(log, named)]
        is_added_to = "--open-mode=append" in case.script or "old.log" in case.files
        logs = [] if is_added_to else logs  # Its log is a copy of these.
        return _outcome(folders, logs, endings, [re.match(r"\d+", job.batch_id)[0] for job in jobs])


def _is_among(log, named):
    """As a second name for it, or as a copy that the wrapper has made."""
    is_copied = log.with_suffix(".named").exists()
    files = (path for path in named if path.is_file())
    return any(path.read_bytes() == log.read_bytes() if is_copied else path.samefile(log) for path in files)


def _is_own_log(path, folders):
    return path.parent in folders and _OWN_LOG.fullmatch(path.name)


def _write(folder, case):
    for name, text in {"job.sh": case.script, **case.files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
        (folder / name).chmod(0o755)


def _outcome(folders, logs, endings, numbers):
    def plain(text):
        """Without what differs between any two runs: the folder, and the id."""
        for folder in folders:
            text = text.replace(str(folder), "<folder>")
        return re.sub(rf"(?:(?<=[=/-])|(?<=\.[oe]))0*(?:{'|'.join(numbers)})(?!\d)", "<id>", _LOGIN_NOISE.sub("", text))

    paths = [(folder, path) for folder in folders for path in folder.rglob("*") if path.is_file()]
    files = {
        plain(f"/{path.relative_to(folder)}"): plain(path.read_text())
        for folder, path in paths
        if not _is_own_log(path, folders)
    }
    files = {name: _without_the_schedulers_words(text) for name, text in files.items()}
    printed = _without_the_schedulers_words(plain("".join(log.read_text() for log in logs)))
    return Outcome(sorted(printed.splitlines()), files, sorted(endings, key=str))


def _without_the_schedulers_words(text):
    """They go to the batch job's own log, which is collected as batch.err."""
    return re.sub(r"^(slurmstepd\S*: error: |=>> PBS: |-bash: line 1: .* Killed ).*\n", "", text, flags=re.MULTILINE)
