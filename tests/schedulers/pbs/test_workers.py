"""A worker on the two nodes of the stand-in, whose pbsdsh is held to that of OpenPBS and Torque."""

from pathlib import Path

import pytest

from tests.schedulers.pbs.replies import DIALECTS
from tests.support.fake_pbs import FakePbs
from tests.support.lab import COUNT_RUN
from tests.support.processes import processes_with
from tests.support.waiting import wait_until

pytestmark = pytest.mark.integration

MEET = 'touch "$RUNS.$N"; until [ "$(ls "$RUNS".* | wc -l)" = 4 ]; do sleep 0.1; done\n'
TASKS = """\
pbsdsh -- sh -c 'echo $PBS_VNODENUM $PBS_NODENUM $HPC_NODENUM "$E" "$1"' sh "it's one" | sort
pbsdsh -n 3 -- sh -c 'exit 3' 2>&1
pbs_tmrsh -x vm2 'echo $HPC_NODENUM; exit 4' || echo $?
pbs_tmrsh vm3 true 2>&1 || echo $?
"""
# What Torque 6.1 said to some of 128 calls at once.
FALTERING = """\
#!/bin/sh
if mkdir "$0.called" 2>/dev/null; then echo "pbsdsh(): error 15010 on spawn" >&2; exit 0; fi
"$0.sound" "$@" &
echo "pbsdsh(): error 15010 on obit for task 4" >&2
"""


@pytest.fixture(params=DIALECTS)
def pbs_lab(request, lab, tmp_path):
    with FakePbs(tmp_path / "pbs", request.param) as pbs:
        pilots = {"big": {"resources": {"nodes": 2, "cpus": 4, "gpus": 2}}}
        lab.configure(scheduler=request.param, bin_dir=str(pbs.bin_dir), pilots=pilots)
        yield lab
        lab.control("cancel", lab.workers(live=True))


def printed(run):
    assert run.state == "succeeded", [Path(job.stderr).read_text() for job in run.jobs]
    return [Path(job.stdout).read_text() for job in run.jobs]


def test_each_job_has_its_own_share_of_a_node(pbs_lab):
    script = MEET + "echo $PBS_NODENUM $(cat $PBS_NODEFILE) $CUDA_VISIBLE_DEVICES ${NCPUS-$PBS_NP}"
    run = pbs_lab.result(script, sweep={"N": [1, 2, 3, 4]}, resources={"ranks": 2, "gpus": 1}, pilot="big")
    assert sorted(printed(run)) == ["0 vm vm 0 2\n", "0 vm vm 1 2\n", "1 vm2 vm2 0 2\n", "1 vm2 vm2 1 2\n"]


@pytest.mark.parametrize("pbs_lab", ["torque"], indirect=True)
def test_a_lane_that_torque_refuses_or_loses_sight_of_runs_its_job_once(pbs_lab):
    pbsdsh = Path(pbs_lab.clusters["test"]["bin_dir"], "pbsdsh")
    pbsdsh.rename(f"{pbsdsh}.sound")
    pbsdsh.write_text(FALTERING)
    pbsdsh.chmod(0o755)
    script = f'{COUNT_RUN}until [ "$(wc -l <"$RUNS")" -ge 2 ]; do sleep 0.1; done; sleep 2; echo $PBS_NODENUM'
    run = pbs_lab.result(script, sweep={"N": [1, 2]}, resources={"cpus": 4}, pilot="big")
    assert (sorted(printed(run)), len(pbs_lab.payload_runs())) == (["0\n", "1\n"], 2)


def test_a_jobs_tasks_run_in_its_own_slots_and_end_with_it(pbs_lab):
    keys = {"resources": {"nodes": 2, "ranks": 2}, "pilot": "big"}
    assert printed(pbs_lab.result(TASKS, env={"E": "a  b"}, **keys))[0].splitlines() == [
        *(f"{slot} {slot // 2} {slot // 2} a  b it's one" for slot in range(4)),
        "pbsdsh: task 3 exit status 3",
        *("1", "4"),
        *("pbs_tmrsh: 'vm3' is not one of this job's nodes, which are vm,vm2", "255"),
    ]

    def sleepers():
        return processes_with("SLEEPER", str(pbs_lab.runs_file))

    job_set = pbs_lab.submit("""pbsdsh -u -- sh -c 'SLEEPER=$RUNS setsid sleep 600 & wait'""", **keys)
    pbs_lab.poll_until(lambda: len(sleepers()) == 2)
    pbs_lab.control("cancel", pbs_lab.wait_for(job_set, "running"))
    wait_until(lambda: not sleepers())
    assert len(pbs_lab.workers()) == len(pbs_lab.workers(live=True)) == 1
