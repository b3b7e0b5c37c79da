"""Jobs in a warm pilot, on Airflow at the default poll interval, against xargs, Parsl and HyperQueue."""

import math
import os
import random
import statistics
import sys
import threading
import time
from collections import Counter, defaultdict
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.states import State
from benchmarks import peers
from benchmarks.memory import peak_megabytes
from benchmarks.rig import ratio, timed, under
from benchmarks.runs import run_seconds, wait_for_success

CORES = len(os.sched_getaffinity(0))
POLL_INTERVAL_S = Cluster.model_fields["poll_interval"].default
TRIVIAL = "true\n"
SLEEPING_CORES = 32
"""Pretend ones, which jobs that sleep do not need to be real."""
WARM_ROUNDS = 5
ASK_EVERY_S = 15
# xargs gives the seconds as an argument.
_SLEEPER = 'began=$EPOCHREALTIME; sleep "${{1:-$S}}"; echo "$began $EPOCHREALTIME" >>{file}\n'
_IN_PILOT = {"cluster": "pilots", "pilot": "bench"}


@contextmanager
def warm_pilot(rig, cpus):
    """On an Airflow of its own, which is stopped afterwards so that the peers have the cores to themselves."""
    rig.stop_airflow()
    deployment = rig.deployment()
    pilots = {"bench": {"resources": {"cpus": cpus}, "min": 1}}
    deployment.configure("pilots", like="slurm", poll_interval=POLL_INTERVAL_S, pilots=pilots)
    run_seconds(deployment.airflow, deployment.add_experiment("first", command=TRIVIAL, **_IN_PILOT))
    yield deployment
    rig.stop_airflow()
    rig.slurm.cancel_all()


def _add_trivial(deployment, count):
    # Two axes keep the file short.
    rows = math.gcd(count, 100)
    sweep = {"A": list(range(rows)), "B": list(range(count // rows))}
    return deployment.add_experiment(f"trivial{count}", command=TRIVIAL, sweep=sweep, **_IN_PILOT)


def _task_time(deployment, run, task_id, key):
    return datetime.fromisoformat(deployment.airflow.task(*run, task_id)[key]).timestamp()


def _submitted_to_collected(deployment, dag_id, count):
    """The seconds from the start of the submit task until the result is stored, and words for where they went."""
    run = dag_id, deployment.airflow.trigger(dag_id)
    done = wait_for_success(deployment.airflow, *run)
    [job_set] = deployment.ledger.sets.of_run(run[1], dag_id)
    assert deployment.ledger.jobs.counts([job_set.id])[job_set.id] == {State.SUCCEEDED: count}
    began = _task_time(deployment, run, "submit", "start_date")
    submitted, waited = (_task_time(deployment, run, task_id, "end_date") for task_id in ("submit", "wait"))
    parts = (
        f"submit {submitted - began:.1f} s, wait {waited - submitted:.1f} s, "
        f"collect {job_set.collected_at - waited:.1f} s; then {done - job_set.collected_at:.1f} s to clean up"
    )
    if repeated := deployment.ledger.jobs.earlier_attempts(job_set.id):
        parts += f"; {len(repeated)} attempts were repeated"
    return job_set.collected_at - began, parts


def trivial(rig, scale):
    count = max(1, round(10_000 * scale))
    with warm_pilot(rig, CORES) as deployment:
        ours, parts = _submitted_to_collected(deployment, _add_trivial(deployment, count), count)
    yield f"{count} jobs on {CORES} cores: {ours:.1f} s, {count / ours:.0f} a second ({parts})"
    for name, seconds, goal in (
        ("xargs -P", peers.xargs_seconds(rig, TRIVIAL, range(count), CORES), 0.5),
        ("Parsl", peers.parsl_seconds(rig, TRIVIAL, count, CORES), 1),
        ("HyperQueue", peers.hyperqueue_seconds(rig, TRIVIAL, count, CORES), None),
    ):
        if seconds is None:
            yield f"{count} jobs: {name} is left out, since it needs `unshare --user --net` and `ip`"
        else:
            yield f"{count} jobs: {name} {count / seconds:.0f} a second; ours {ratio(seconds / ours, at_least=goal)}"


def large(rig, scale):
    count = max(10, round(100_000 * scale))
    with warm_pilot(rig, CORES) as deployment:
        airflow, tenth = deployment.airflow, count // 10
        questions = _questions(deployment)
        for ask in questions.values():
            ask()
        with peak_megabytes(airflow, 0.02) as before:
            run_seconds(airflow, "hpc_first")
        smaller, _ = _submitted_to_collected(deployment, _add_trivial(deployment, tenth), tenth)
        dag_id = _add_trivial(deployment, count)
        with peak_megabytes(airflow, 0.25) as peaks, _answer_times(questions) as answers:
            ours, parts = _submitted_to_collected(deployment, dag_id, count)
    xargs, rate = peers.xargs_seconds(rig, TRIVIAL, range(count), CORES), count / ours
    yield f"{count} jobs on {CORES} cores: {ours:.1f} s, {rate:.0f} a second ({parts})"
    yield f"{count} jobs: xargs -P {count / xargs:.0f} a second; ours {ratio(xargs / ours, at_least=0.5)}"
    yield f"{count} jobs: rate to that of {tenth} jobs {ratio(rate / (tenth / smaller), at_least=1)}"
    for name, peak in peaks.items():
        added = f"{peak - before[name]:.0f} MB more than for one job" if name in before else "unseen for one job"
        yield f"{count} jobs: {name} peaks at {under(peak, 500, 'MB', 0)}, {added}"
    for name, (*during, after) in answers.items():
        meanwhile = f"median {statistics.median(during):.2f} s of {len(during)} during the run, " if during else ""
        slowest = under(max([*during, after]), 1, "s")
        yield f"{count} jobs: {name} answers in: {meanwhile}{after:.2f} s after it; at worst {slowest}"


def _questions(deployment):
    airflow, program = deployment.airflow, Path(sys.executable).with_name("airflow-hpc")
    client = airflow.client("admin")

    def page(address):
        client.get(f"{airflow.url}/hpc/{address}").raise_for_status()

    def newest_run():
        [job] = deployment.ledger.jobs.newest(None, None, None, 1)
        return job.set_id

    return {
        "the page of all jobs": lambda: timed(page, ""),
        "the page of the run": lambda: timed(page, f"sets/{newest_run()}"),
        "airflow-hpc jobs": lambda: timed(lambda: peers.quietly([program, "jobs"], env=airflow.env, cwd=airflow.root)),
    }


@contextmanager
def _answer_times(questions):
    """Yields the seconds of each answer, by question. The last is from after the work."""
    times, errors, done = defaultdict(list), [], threading.Event()

    def ask_all():
        for name, ask in questions.items():
            times[name].append(ask())

    def keep_asking():
        try:
            while not done.wait(ASK_EVERY_S):
                ask_all()
        except Exception as error:
            errors.append(error)

    (asker := threading.Thread(target=keep_asking)).start()
    try:
        yield times
    finally:
        done.set()
        asker.join()
    if errors:
        raise errors[0]
    ask_all()


def warm(rig, _scale):
    file = rig.folder() / "times"
    keys = {"command": _SLEEPER.format(file=file), "params": {"S": 2.0}}
    with warm_pilot(rig, CORES) as deployment:
        dag_id = deployment.add_experiment("warm", **keys, **_IN_PILOT)
        began = time.time()
        # Of different lengths, so that they do not all end at the same point between two looks at the markers.
        rounds = [_follow_one(deployment, dag_id, file, 2 + n / WARM_ROUNDS) for n in range(WARM_ROUNDS)]
        polls = 1 + int((time.time() - began) / POLL_INTERVAL_S)
        alone = _follow_one(deployment, deployment.add_experiment("alone", cluster="pilots", **keys), file, 2)
    *times, calls = zip(*rounds, strict=True)
    for words, ours, peer in zip(("starts after its trigger", "is seen to end"), times, alone, strict=False):
        figures = f"median {statistics.median(ours):.2f} s of {WARM_ROUNDS}, at worst {under(max(ours), 3, 's')}"
        yield f"a job {words}: {figures}; as a batch job of its own {peer:.2f} s"
    asked = sum(calls, Counter())
    # The worker starts a job with one srun, and reads the help of another. Neither is a query.
    is_met = asked <= Counter(squeue=polls, srun=2 * WARM_ROUNDS)
    yield (
        f"scheduler commands for {WARM_ROUNDS} jobs: {dict(asked) or 'none'} (goal: no query but the {polls} "
        f"regular poll(s) of that time, {'met' if is_met else 'NOT met'}); as a batch job {dict(alone[2])}"
    )


def _follow_one(deployment, dag_id, file, seconds):
    """Seconds until it starts, seconds from its end until the ledger has that, and the commands that Slurm got."""
    before, triggered = len(deployment.slurm.calls()), time.time()
    run = dag_id, deployment.airflow.trigger(dag_id, {"S": seconds})
    while not any(job.state.is_final for job in deployment.jobs(*run)):
        assert time.time() < triggered + 10 * POLL_INTERVAL_S, f"The job of {run} does not end."
        time.sleep(0.05)
    seen, calls = time.time(), deployment.slurm.calls()[before:]
    wait_for_success(deployment.airflow, *run)
    started, ended = _spans(file)[-1]
    return started - triggered, seen - ended, Counter(call.split()[0] for call in calls)


def busy(rig, scale):
    count, draw = max(2 * SLEEPING_CORES, round(1000 * scale)), random.Random(1)
    lengths = [round(draw.uniform(1, 10), 2) for _ in range(count)]
    our_file, their_file = rig.folder() / "times", rig.folder() / "times"
    with warm_pilot(rig, SLEEPING_CORES) as deployment:
        keys = {"command": _SLEEPER.format(file=our_file), "sweep": [{"N": n, "S": s} for n, s in enumerate(lengths)]}
        run_seconds(deployment.airflow, deployment.add_experiment("busy", **keys, **_IN_PILOT))
    peers.xargs_seconds(rig, _SLEEPER.format(file=their_file), lengths, SLEEPING_CORES)
    assert len(_spans(our_file)) == len(_spans(their_file)) == count
    ours, theirs = (busy_share(_spans(file), SLEEPING_CORES) for file in (our_file, their_file))
    yield (
        f"{count} jobs of 1 to 10 s on {SLEEPING_CORES} cores: {ours:.1%} busy "
        f"(goal: at least 95%, {'met' if ours >= 0.95 else 'NOT met'}); xargs -P {theirs:.1%}"
    )


def _spans(file):
    # EPOCHREALTIME has the locale's decimal sign.
    return [tuple(map(float, line.replace(",", ".").split())) for line in file.read_text().splitlines()]


def busy_share(spans, cores):
    """Of the core-seconds from the first job's start until the last job's start."""
    first, last = min(spans)[0], max(spans)[0]
    return sum(min(end, last) - start for start, end in spans) / (cores * (last - first))
