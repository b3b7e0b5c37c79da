"""Jobs on real Airflow and Slurm, while workers, the triggerer, sshd and the controller are killed at random.

Each job notes its start and its end in a file outside our directories, and the counts come from that file.
"""

import argparse
import json
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from airflow_hpc.engine.store import stored_result
from airflow_hpc.model.job import Job, Kind
from airflow_hpc.model.states import Reason, State
from tests.support.deployment import Deployment
from tests.support.postgres import Postgres
from tests.support.slurm import SlurmCluster
from tests.support.sshd import Sshd

JOBS_PER_RUN = 25
WAYS = ("separate", "array", "packed")
GOALS = ("duplicates", "orphans", "wrong_verdicts", "lost_outputs")
_RUN_EVERY_S = 10
_CALM_S = 900
_PAYLOAD = """
token=$(basename "$(dirname "$PWD")")
echo "start $HPC_JOB_ID $token" >>"$RUNS"
sleep $((SECONDS_AT_LEAST + N % 7)) || exit
echo "$token" >proof.txt
code=$((N == FAILING ? 3 : 0))
echo "end $HPC_JOB_ID $token $code" >>"$RUNS"
exit $code
"""
_REAPER = """from datetime import timedelta
from airflow_hpc import reaper_dag

dag = reaper_dag(schedule=timedelta(seconds=30))
"""
Run = tuple[str, str]


class Soak:
    def __init__(self, deployment: Deployment, seed: int) -> None:
        self.deployment, self.airflow, self.random = deployment, deployment.airflow, random.Random(seed)
        self.truth = deployment.root / "truth"
        self.runs: list[Run] = []
        self.abandoned: list[Run] = []
        self.kills: Counter[str] = Counter()

    def prepare(self) -> None:
        deadlines = {"heartbeat": 5, "stalled_after": 90, "failed_after": 150, "submitting_after": 30}
        deadlines["finishing_after"] = 45
        self.deployment.configure("slurm", poll_interval=2, command_timeout=60, reaper=deadlines, keep={"failed": 0})
        (self.deployment.dags / "hpc_reaper.py").write_text(_REAPER)
        keys = {
            "cluster": "slurm",
            "command": _PAYLOAD,
            "env": {"RUNS": str(self.truth)},
            "params": {"FAILING": -1, "SECONDS_AT_LEAST": 3},
            "sweep": {"N": list(range(JOBS_PER_RUN))},
            "outputs": ["proof.txt"],
            "retry": {"attempts": 3, "on": ["node_failure", "lost", "never_started"]},
        }
        for way in WAYS:
            workers = {"workers": {"count": 2, "resources": {"cpus": 4}}} if way == "packed" else {}
            self.deployment.add_experiment(f"soak_{way}", submit_as=way, **keys, **workers)

    def storm(self, runs: int) -> None:
        """It lasts a minute longer than runs are started. Every tenth is endless, and is failed without its cleanup."""
        began, endless = time.monotonic(), []
        while (elapsed := time.monotonic() - began) < runs * _RUN_EVERY_S + 60:
            while (number := len(self.runs) + len(endless)) < min(runs, elapsed / _RUN_EVERY_S):
                dag_id, is_endless = f"hpc_soak_{WAYS[number % len(WAYS)]}", number % 10 == 4
                conf = {"FAILING": 5 if number % 4 == 3 else -1, "SECONDS_AT_LEAST": 9000 if is_endless else 3}
                (endless if is_endless else self.runs).append((dag_id, self.airflow.trigger(dag_id, conf)))
            self._abandon([run for run in endless if any(job.started_at for job in self.deployment.jobs(*run))])
            self._strike(self.random.choice(["worker", "worker", "triggerer", "sshd", "controller"]))
            time.sleep(self.random.uniform(1, 8))
        self._abandon(endless)

    def _abandon(self, runs: list[Run]) -> None:
        for run in runs:
            if run not in self.abandoned:
                self.airflow.mark_task(*run, "cleanup", "failed")
                self.airflow.mark_run(*run, "failed")
                self.abandoned.append(run)

    def _strike(self, victim: str) -> None:
        slurm, sshd, down_s = self.deployment.slurm, self.deployment.sshd, self.random.uniform(0, 5)
        if victim == "worker":
            self.kills[victim] += self._kill_a_worker()
            return
        kill, start = {
            "triggerer": (
                lambda: self.airflow.stop_component("triggerer", signal.SIGKILL),
                lambda: self.airflow.start_component("triggerer"),
            ),
            "sshd": (sshd.stop, sshd.start),
            "controller": (slurm.kill_controller, slurm.start_controller),
        }[victim]
        kill()
        time.sleep(down_s)
        start()
        self.kills[victim] += 1

    def _kill_a_worker(self) -> bool:
        """With the task that it is running."""
        deadline = time.monotonic() + 8
        while time.monotonic() < deadline:
            running = self.airflow.api.get("/dags/~/dagRuns/~/taskInstances", params={"state": "running"}).json()
            ours = {process.pid: process for process in psutil.Process().children(recursive=True)}
            for task in (ours[t["pid"]] for t in running["task_instances"] if t["pid"] in ours):
                with suppress(psutil.NoSuchProcess):
                    task.parent().kill()
                    task.kill()
                    return True
            time.sleep(0.5)
        return False

    def calm(self) -> None:
        deadline = time.monotonic() + _CALM_S
        while time.monotonic() < deadline and (self._orphans() or not all(map(self._has_ended, self.runs))):
            self._resume_node()
            time.sleep(3)

    def _resume_node(self) -> None:
        """As an administrator would: Slurm may drain its node after the controller has crashed."""
        slurm = self.deployment.slurm
        if slurm.run("sinfo", "-h", "-t", "drain,down", "-o", "%N").strip():
            with suppress(RuntimeError):  # It may have come back by itself meanwhile.
                slurm.run("scontrol", "update", "NodeName=localhost", "State=RESUME")

    def _has_ended(self, run: Run) -> bool:
        return self.airflow.run_state(*run) in ("success", "failed")

    def _jobs(self) -> list[Job]:
        ledger = self.deployment.ledger
        sets = [job_set for dag_id, run in self.runs + self.abandoned for job_set in ledger.sets.of_run(run, dag_id)]
        return [job for job_set in sets for job in ledger.jobs.of_set(job_set.id)]

    def _orphans(self) -> list[str]:
        """Whatever is left: in Slurm, in the ledger, on the file system, or as a process that works there."""
        scratch = self.deployment.root / "scratch"
        at_work = [p for p in psutil.process_iter(["cwd"]) if (p.info["cwd"] or "").startswith(str(scratch))]
        return [
            *self.deployment.slurm.run("squeue", "-h", "-r", "-o", "%i").split(),
            *(job.id for job in self._jobs() if not job.state.is_final),
            *(path.name for path in scratch.iterdir()),
            *(f"process {process.pid}" for process in at_work),
        ]

    def count(self) -> dict[str, object]:
        ledger, every = self.deployment.ledger, self._jobs()
        jobs = [job for job in every if job.kind is not Kind.WORKER]
        lines = [line.split() for line in self.truth.read_text().splitlines()]
        starts = Counter(line[2] for line in lines if line[0] == "start")
        codes = {line[2]: int(line[3]) for line in lines if line[0] == "end"}
        sets = ledger.sets.with_ids(list({job.set_id for job in jobs}))
        attempts = {job.token for job in jobs} | {a.token for s in sets for a in ledger.jobs.earlier_attempts(s)}
        results = {job.id: job for s in sets.values() if s.collected_at for job in stored_result(s).jobs}

        abandoned = {job.id for run in self.abandoned for job in self.deployment.jobs(*run)}

        def is_right(job: Job) -> bool:
            if job.token in codes:
                return job.reason is Reason.EXIT_CODE if codes[job.token] else job.state is State.SUCCEEDED
            return job.state is not State.SUCCEEDED and job.reason not in (Reason.EXIT_CODE, Reason.INVALID_RESULT)

        def has_output(job: Job) -> bool:
            proof = results[job.id].outputs.get("proof.txt") if job.id in results else None
            return proof is not None and Path(proof).read_text().strip() == job.token

        def is_green(run: Run) -> bool:
            return all(codes.get(job.token or "") == 0 for job in self.deployment.jobs(*run))

        faults = {
            "duplicates": [token for token, count in starts.items() if count > 1 or token not in attempts],
            "orphans": self._orphans(),
            "wrong_verdicts": [job.id for job in jobs if not is_right(job)]
            + [run[1] for run in self.runs if (self.airflow.run_state(*run) == "success") != is_green(run)],
            "lost_outputs": [job.id for job in jobs if job.token in codes and not has_output(job)],
        }
        for job in every:
            if any({job.id, job.token, f"{job.token}r"} & set(found) for found in faults.values()):
                print(job.id, *(event.why for event in ledger.events.of_job(job)), sep="\n  ", file=sys.stderr)
        return {
            "jobs": len(jobs),
            "outcomes": Counter(str(job.reason or job.state) for job in jobs),
            "ended_by_others": Counter(
                job.detail for job in jobs if job.reason not in (None, Reason.EXIT_CODE) and job.id not in abandoned
            ),
            "further_attempts": sum(job.attempt - 1 for job in jobs),
            "payload_starts": starts.total(),
            "kills": self.kills,
            **{goal: len(faults[goal]) for goal in GOALS},
            "culprits": {goal: found for goal, found in faults.items() if found},
        }


def soak(jobs: int, seed: int, root: Path) -> dict[str, object]:
    with ExitStack() as stack:
        postgres = stack.enter_context(Postgres(Path(stack.enter_context(tempfile.TemporaryDirectory()))))
        slurm, sshd = (
            stack.enter_context(SlurmCluster(root / "slurm", cpus=64, MessageTimeout=10)),
            stack.enter_context(Sshd(root / "sshd")),
        )
        session = Soak(stack.enter_context(Deployment(root / "project", postgres, slurm, sshd)), seed)
        session.prepare()
        began = time.monotonic()
        session.storm(max(1, jobs // JOBS_PER_RUN))
        session.calm()
        return {"seed": seed, "seconds": round(time.monotonic() - began), **session.count()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="A new folder, in which the logs stay.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="soak-") as folder:
        figures = soak(arguments.jobs, arguments.seed, (arguments.keep or Path(folder)).absolute())
    print(json.dumps(figures, indent=1))
    sys.exit(any(figures[goal] for goal in GOALS))
