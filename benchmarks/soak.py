"""Jobs on real Airflow and Slurm, while parts of Airflow, of the cluster and of our workers are killed at random.

Each job notes its start and its end in a file outside our directories, and the counts come from that file.
"""

import argparse
import json
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
from sqlalchemy import select

from airflow_hpc.engine.results.store import stored_result
from airflow_hpc.ledger.tables import job_sets
from airflow_hpc.model.job import Job, Tracked
from airflow_hpc.model.states import Reason, State
from benchmarks.victims import TwoNodes, parts_of_workers
from tests.support.deployment import Deployment
from tests.support.postgres import Postgres
from tests.support.sshd import Sshd

JOBS_PER_RUN = 25
PILOT = {"resources": {"nodes": 2, "cpus": 8, "walltime": "4m"}, "max": 2, "idle_timeout": 15}
_IN_SEGMENTS = {"checkpoint": {"segments": 20, "warn_before": "57s"}, "resources": {"walltime": "1m"}}
KINDS = {
    "small": {"pilot": "shared"},
    "separate": {"submit_as": "separate"},
    "packed": {"submit_as": "packed", "workers": {"count": 2, "resources": {"cpus": 4}}},
    "spanning": {"pilot": "shared", "resources": {"nodes": 2, "cpus": 2}},
    "wide": {"pilot": "shared", "resources": {"cpus": 3}},
    "array": {"submit_as": "array"},
    "segments": _IN_SEGMENTS,
    "pilot_segments": _IN_SEGMENTS | {"pilot": "shared"},
    "steps": {},
}
VICTIMS = ("task", "triggerer", "sshd", "controller", "node", "allocation", "wrapper", "subshell", "lane", "srun")
GOALS = ("duplicates", "orphans", "wrong_verdicts", "lost_outputs")
_RUN_EVERY_S = 10
_CALM_S = 900
# In a worker it leaves a process behind, which is ours to end there.
_PAYLOAD = """
token=$(basename "${PWD%/*}") || exit
[ -z "$HPC_SEGMENT" ] || token=$(tail -n 1 ../turns | cut -d ' ' -f 2) || exit
echo "start $HPC_JOB_ID $token $EPOCHREALTIME" >>"$RUNS"
[ -z "$HPC_IN_LANE" ] || sleep 9000 &
if [ "$HPC_SEGMENT" = 0 ]; then
    trap 'kill $!; echo "saved $HPC_JOB_ID $token" >>"$RUNS"; exit 0' USR1
    sleep 9000 & wait
fi
sleep $((SECONDS_AT_LEAST + N % 7)) || exit
echo "$token" >proof.txt
code=$((N == FAILING ? 3 : 0))
echo "end $HPC_JOB_ID $token $code $EPOCHREALTIME" >>"$RUNS"
exit $code
"""
_REAPER = """from datetime import timedelta
from airflow_hpc import reaper_dag

dag = reaper_dag(schedule=timedelta(seconds=30))
"""
Run = tuple[str, str]


def _in_steps(keys: dict) -> dict:
    """The last step exits 4, which no job notes, unless it has every point's output."""
    points, whole = JOBS_PER_RUN - 2, {key: keys[key] for key in ("cluster", "env", "params")}
    step = {key: keys[key] for key in ("command", "outputs", "retry")}
    write, count = (
        f"{{ echo N; seq {points}; }} >points.csv",
        f"[ $(cat solve/*/proof.txt | wc -l) = {points} ] || exit 4",
    )
    steps = {
        "prepare": step | {"command": write + _PAYLOAD, "outputs": ["proof.txt", "points.csv"]},
        "solve": step | {"sweep": {"from": "prepare", "file": "points.csv"}, "submit_as": "array"},
        "reduce": step | {"command": count + _PAYLOAD, "needs": ["solve"]},
    }
    return whole | {"steps": steps}


class Soak:
    def __init__(self, deployment: Deployment, seed: int, victims: Sequence[str]) -> None:
        self.deployment, self.airflow, self.random = deployment, deployment.airflow, random.Random(seed)
        self.slurm, self.victims = deployment.slurm, victims
        self.truth = deployment.root / "truth"
        self.kill_log = deployment.root / "kills.log"
        self.kill_log.touch()
        self.runs: list[Run] = []
        self.abandoned: list[Run] = []
        self.kills: Counter[str] = Counter()

    def prepare(self) -> None:
        deadlines = {"heartbeat": 5, "stalled_after": 90, "failed_after": 150, "submitting_after": 30}
        deadlines |= {"finishing_after": 45, "on_stalled": "reschedule", "max_reschedules": 10}
        self.deployment.configure("slurm", poll_interval=2, command_timeout=60, reaper=deadlines)
        self.deployment.configure("slurm", keep={"failed": 0, "checkpoints": 0})
        self.deployment.configure("slurm", pilots={"shared": PILOT})
        (self.deployment.dags / "hpc_reaper.py").write_text(_REAPER)
        self.airflow.reparse_until(
            lambda: self.airflow.api.get("/dags/hpc_reaper/dagRuns").json().get("dag_runs"), "hpc_reaper.py"
        )
        keys = {
            "cluster": "slurm",
            "command": _PAYLOAD,
            "env": {"RUNS": str(self.truth)},
            "params": {"FAILING": -1, "SECONDS_AT_LEAST": 3},
            "sweep": {"N": list(range(JOBS_PER_RUN))},
            "outputs": ["proof.txt"],
            "retry": {"attempts": 10, "on": ["node_failure", "lost", "never_started", "signal"]},
        }
        for kind, own in KINDS.items():
            self.deployment.add_experiment(f"soak_{kind}", **(_in_steps(keys) if kind == "steps" else keys | own))

    def storm(self, runs: int) -> None:
        """It lasts a minute longer than runs are started. Every fifth is endless, and is failed without its cleanup."""
        began, endless, next_victims = time.monotonic(), [], []
        while (elapsed := time.monotonic() - began) < runs * _RUN_EVERY_S + 60:
            while (number := len(self.runs) + len(endless)) < min(runs, elapsed / _RUN_EVERY_S):
                dag_id, is_endless = f"hpc_soak_{list(KINDS)[number % len(KINDS)]}", number % 5 == 4
                conf = {"FAILING": 5 if number % 4 == 3 else -1, "SECONDS_AT_LEAST": 9000 if is_endless else 3}
                (endless if is_endless else self.runs).append((dag_id, self.airflow.trigger(dag_id, conf)))
            self._abandon([run for run in endless if any(job.attempt.started_at for job in self.deployment.jobs(*run))])
            next_victims = next_victims or self.random.sample(self.victims, len(self.victims))
            victim, at = next_victims.pop(), time.time()
            if struck := self._strike(victim):
                self.kills[victim] += 1
                with self.kill_log.open("a") as log:
                    print(f"{at:.1f} {victim} {struck}", file=log)
            self.slurm.resume_nodes()
            time.sleep(self.random.uniform(1, 8))
        self._abandon(endless)

    def _abandon(self, runs: list[Run]) -> None:
        for run in runs:
            if run not in self.abandoned:
                self.airflow.mark_task(*run, "prepare.cleanup" if run[0].endswith("steps") else "cleanup", "failed")
                self.airflow.mark_run(*run, "failed")
                self.abandoned.append(run)

    def _strike(self, victim: str) -> str | None:
        """Returns what it hit, if it found anything."""
        slurm, sshd, down_s = self.slurm, self.deployment.sshd, self.random.uniform(0, 5)
        node, has_rebooted, choice = self.random.choice(slurm.nodes), self.random.random() < 0.5, self.random.random()
        if victim == "task":
            return self._kill_a_task()
        if victim in ("allocation", "wrapper", "subshell", "lane", "srun"):
            return self._kill_in_a_worker(victim, choice)
        kill, start = {
            "triggerer": (
                lambda: self.airflow.stop_component("triggerer", signal.SIGKILL),
                lambda: self.airflow.start_component("triggerer"),
            ),
            "sshd": (sshd.stop, sshd.start),
            "controller": (slurm.kill_controller, slurm.start_controller),
            "node": (lambda: slurm.kill_node(node), lambda: slurm.start_node(node, has_rebooted)),
        }[victim]
        kill()
        time.sleep(down_s)
        start()
        return f"{node}{', which reboots' * has_rebooted}" if victim == "node" else "all of it"

    def _kill_in_a_worker(self, part: str, choice: float) -> str | None:
        deadline = time.monotonic() + 4
        while time.monotonic() < deadline:
            if found := parts_of_workers(self.slurm, "wrapper" if part == "allocation" else part):
                process = found[int(choice * len(found))]
                with suppress(psutil.NoSuchProcess, KeyError):
                    batch_id, words = process.environ()["SLURM_JOB_ID"], process.cmdline()
                    if part == "allocation":
                        self.slurm.run("scancel", "--quiet", batch_id)
                    else:
                        process.kill()
                    return f"{process.pid} of {batch_id}: {' '.join(words[-3:])}"
            time.sleep(0.5)
        return None

    def _kill_a_task(self) -> str | None:
        """With the process of Airflow's executor that supervises it."""
        deadline = time.monotonic() + 8
        while time.monotonic() < deadline:
            running = self.airflow.api.get("/dags/~/dagRuns/~/taskInstances", params={"state": "running"}).json()
            ours = {process.pid: process for process in psutil.Process().children(recursive=True)}
            for task in (ours[t["pid"]] for t in running["task_instances"] if t["pid"] in ours):
                with suppress(psutil.NoSuchProcess):
                    task.parent().kill()
                    task.kill()
                    return str(task.pid)
            time.sleep(0.5)
        return None

    def calm(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and (self._orphans() or not all(map(self._has_ended, self.runs))):
            self.slurm.resume_nodes()
            time.sleep(3)

    def _has_ended(self, run: Run) -> bool:
        return self.airflow.run_state(*run) in ("success", "failed")

    def _tracked(self) -> list[Tracked]:
        """The jobs and workers of the runs, and the workers of the pilot."""
        ledger = self.deployment.ledger
        with ledger.database.reading() as connection:
            set_ids = connection.scalars(select(job_sets.c.id)).all()
        return [one for set_id in set_ids for one in ledger.tracked.of_set(set_id)]

    def _orphans(self) -> list[str]:
        """Whatever is left: in Slurm, in the ledger, on the file system, or as a process of a job or working there."""
        scratch = self.deployment.root / "scratch"
        at_work = [p for p in psutil.process_iter(["cwd"]) if (p.info["cwd"] or "").startswith(str(scratch))]
        return [
            *self.slurm.run("squeue", "-h", "-r", "-o", "%i").split(),
            *(one.id for one in self._tracked() if not one.state.is_final),
            *(path.name for path in scratch.iterdir()),
            *filter(None, map(_describe, {*at_work, *self.slurm.job_processes()})),
        ]

    def _notes(self) -> list[list[str]]:
        return [line.split() for line in self.truth.read_text().splitlines()]

    def faults(self) -> dict[str, list[str]]:
        ledger, lines = self.deployment.ledger, self._notes()
        jobs = [one for one in self._tracked() if isinstance(one, Job)]
        starts = Counter(line[2] for line in lines if line[0] == "start")
        codes = {line[2]: int(line[3]) for line in lines if line[0] == "end"}
        sets = ledger.sets.with_ids(list({job.set_id for job in jobs}))
        attempts = {job.token for job in jobs} | {a.token for s in sets for a in ledger.jobs.earlier_attempts(s)}
        results = {job.id: job for s in sets.values() if s.collected_at for job in stored_result(s).jobs}
        newest, overtaken = {}, []
        for event, job_id, token, *_ in lines:
            if event == "start":
                newest[job_id] = token
            elif newest[job_id] != token:
                overtaken.append(job_id)

        def is_right(job: Job) -> bool:
            if job.token in codes:
                return job.reason is Reason.EXIT_CODE if codes[job.token] else job.state is State.SUCCEEDED
            return job.state is not State.SUCCEEDED and job.reason not in (Reason.EXIT_CODE, Reason.INVALID_RESULT)

        def has_output(job: Job) -> bool:
            proof = results[job.id].outputs.get("proof.txt") if job.id in results else None
            return proof is not None and Path(proof).exists() and Path(proof).read_text().strip() == job.token

        def is_green(run: Run) -> bool:
            return all(codes.get(job.token or "") == 0 for job in self.deployment.jobs(*run))

        return {
            "duplicates": [token for token, count in starts.items() if count > 1 or token not in attempts] + overtaken,
            "orphans": self._orphans(),
            "wrong_verdicts": [job.id for job in jobs if not is_right(job)]
            + [run[1] for run in self.runs if (self.airflow.run_state(*run) == "success") != is_green(run)],
            "lost_outputs": [job.id for job in jobs if job.token in codes and not has_output(job)],
        }

    def count(self) -> dict[str, object]:
        ledger, every, faults, lines = self.deployment.ledger, self._tracked(), self.faults(), self._notes()
        jobs = [one for one in every if isinstance(one, Job)]
        abandoned = {job.id for run in self.abandoned for job in self.deployment.jobs(*run)}
        for job in every:
            if any({job.id, job.token, f"{job.token}r"} & set(found) for found in faults.values()):
                print(
                    job.id,
                    *(f"{event.at:.1f} {event.why}" for event in ledger.events.of_job(job)),
                    sep="\n  ",
                    file=sys.stderr,
                )
        return {
            "jobs": len(jobs),
            "outcomes": Counter(str(job.reason or job.state) for job in jobs),
            "ended_by_others": Counter(
                job.detail for job in jobs if job.reason not in (None, Reason.EXIT_CODE) and job.id not in abandoned
            ),
            "further_attempts": sum(job.attempt.number - 1 for job in jobs),
            "repeated_after_their_end": self._repeated_after_their_end(jobs),
            "payload_starts": sum(line[0] == "start" for line in lines),
            "segments_saved": sum(line[0] == "saved" for line in lines),
            "workers": len(every) - len(jobs),
            "kills": self.kills,
            **{goal: len(faults[goal]) for goal in GOALS},
            "culprits": {goal: found for goal, found in faults.items() if found},
        }

    def _repeated_after_their_end(self, jobs: Sequence[Job]) -> list[str]:
        """A kill may come before the script's end is on record. Each line has the kills near that end."""
        ledger, ends = self.deployment.ledger, {line[2]: float(line[4]) for line in self._notes() if line[0] == "end"}
        kills = [line.split()[:2] for line in self.kill_log.read_text().splitlines()]

        def kills_near(end: float) -> list[str]:
            return [f"{victim} at {float(at) - end:+.1f} s" for at, victim in kills if abs(float(at) - end) < 10]

        return [
            f"{attempt.tracked_id}: {attempt.detail} ({', '.join(kills_near(ends[attempt.token]))})"
            for set_id in {job.set_id for job in jobs}
            for attempt in ledger.jobs.earlier_attempts(set_id)
            if attempt.token in ends
        ]

    def prove_counts(self) -> None:
        """Plants faults of each kind once the counting is done, and fails unless each is found."""
        job, other = [one for one in self._tracked() if isinstance(one, Job) and one.state is State.SUCCEEDED][:2]
        with self.truth.open("a") as truth:
            truth.write(f"start {job.id} {job.token}\nend {job.id} {job.token} 3\n")
        [result] = [
            one for one in stored_result(self.deployment.ledger.sets.get(other.set_id)).jobs if one.id == other.id
        ]
        Path(result.outputs["proof.txt"]).unlink()
        (folder := self.deployment.root / "scratch" / "planted").mkdir()
        batch_id = self.slurm.run("sbatch", "--parsable", "--hold", "--wrap", "true").strip()
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE, cwd=folder) as process:
            planted = {
                "duplicates": {job.token},
                "orphans": {folder.name, batch_id, _describe(psutil.Process(process.pid))},
                "wrong_verdicts": {job.id},
                "lost_outputs": {other.id},
            }
            faults = self.faults()
        if missed := [goal for goal in GOALS if not planted[goal] <= set(faults[goal])]:
            raise RuntimeError(f"These counts miss a fault that was planted: {', '.join(missed)}.")


def _describe(process: psutil.Process) -> str | None:
    with suppress(psutil.NoSuchProcess):
        return f"process {process.pid}: {' '.join(process.cmdline())}"
    return None


def soak(jobs: int, seed: int, victims: Sequence[str], calm_s: float, root: Path) -> bool:
    """Prints the figures, and returns whether all is well."""
    with ExitStack() as stack:
        postgres = stack.enter_context(Postgres(Path(stack.enter_context(tempfile.TemporaryDirectory()))))
        slurm, sshd = (
            stack.enter_context(TwoNodes(root / "slurm", cpus=40, MessageTimeout=10)),
            stack.enter_context(Sshd(root / "sshd")),
        )
        session = Soak(stack.enter_context(Deployment(root / "project", postgres, slurm, sshd)), seed, victims)
        session.prepare()
        began = time.monotonic()
        session.storm(max(1, jobs // JOBS_PER_RUN))
        session.calm(calm_s)
        figures = {"seed": seed, "seconds": round(time.monotonic() - began), **session.count()}
        print(json.dumps(figures, indent=1), flush=True)
        if is_well := not any(figures[goal] for goal in GOALS):
            session.prove_counts()
        return is_well


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--victims", nargs="+", choices=VICTIMS, default=VICTIMS)
    parser.add_argument("--calm", type=float, default=_CALM_S, help="Seconds after the kills for all to be tidied.")
    parser.add_argument("--keep", type=Path, help="A new folder, in which the logs stay.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="soak-") as folder:
        root = (arguments.keep or Path(folder)).absolute()
        is_well = soak(arguments.jobs, arguments.seed, arguments.victims, arguments.calm, root)
    sys.exit(not is_well)
