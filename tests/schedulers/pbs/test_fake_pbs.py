"""The stand-in says what the real servers said, and the dialects' commands work on it."""

import re
import time

import psutil
import pytest

from airflow_hpc.model.errors import ClusterError
from airflow_hpc.model.resources import Resources
from airflow_hpc.model.states import Action
from airflow_hpc.schedulers.base import Envelope
from tests.schedulers.pbs.replies import DIALECTS, recorded, run, transcript
from tests.support.fake_pbs import FakePbs
from tests.support.processes import is_alive
from tests.support.waiting import wait_until


class Site:
    def __init__(self, fake):
        self.fake, self.dialect = fake, DIALECTS[fake.dialect]
        self.work = fake.root / "my work"
        self.work.mkdir()

    def run(self, command):
        return run(command, self.fake.bin_dir, self.work)

    def submit(self, body="true", directive="", name="job", size=0, **resources):
        request = self.dialect.request(f"#PBS {directive}", "job.sh", Resources(**resources), Resources(), [])
        header = self.dialect.header(Envelope(name, str(self.work), range(size)), request.directives)
        (self.work / "job.sh").write_text("\n".join(["#!/bin/sh", *header, 'cd "$PBS_O_WORKDIR"', body, ""]))
        return self.dialect.read_receipt(self.run("qsub job.sh")).batch_id

    def read(self, commands):
        return [job for command in commands for job in self.dialect.read_status(self.run(command))]

    def status(self, batch_id):
        jobs = self.read(self.dialect.status_commands([batch_id]))
        for command in self.dialect.history_commands([] if jobs else [batch_id], []):
            jobs += self.dialect.read_history(self.run(command))
        return jobs[0] if jobs else None

    def reaching(self, phase, batch_id):
        wait_until(lambda: self.status(batch_id).phase == phase)
        return batch_id

    def control(self, action, batch_id, force=False):
        (command,) = self.dialect.control_commands(action, [batch_id], force)
        assert self.run(command).exit_code == 0
        return batch_id


@pytest.fixture(params=DIALECTS)
def site(request, tmp_path):
    with FakePbs(tmp_path, request.param) as fake:
        yield Site(fake)


@pytest.fixture(params=DIALECTS)
def forgetful(request, tmp_path):
    with FakePbs(tmp_path, request.param, history=False) as fake:
        yield Site(fake)


def assert_as_recorded(site, commands):
    def without_ids(reply):
        return reply.exit_code, *(re.sub(rb"\d+(?=(\[\])?\.vm)", b"", t) for t in (reply.stdout, reply.stderr))

    for case, command in commands.items():
        assert without_ids(site.run(command)) == without_ids(recorded(site.fake.dialect, case)), case


def test_replies_are_as_recorded(site):
    ended, running = site.reaching("ended", site.submit()), site.reaching("running", site.submit("sleep 60"))
    (site.work / "crlf.sh").write_bytes(b"#!/bin/sh\r\n")
    (site.work / "ok.sh").write_text("true\n")
    commands = {
        "qsub_ok": "qsub -N runner -h ok.sh",
        "qsub_array": f"qsub {'-t' if site.fake.dialect == 'torque' else '-J'} 0-3 ok.sh",
        "qsub_bad_queue": "qsub -q nope ok.sh",
        "qsub_queue_disabled": "qsub -q disabled ok.sh",
        "qsub_bad_resource": "qsub -l nope=1 ok.sh",
        "qsub_bad_walltime": "qsub -l walltime=abc ok.sh",
        "qsub_crlf": "qsub crlf.sh",
        "qselect_name": "qselect -N runner",
        "qselect_name_none": "qselect -N nosuch",
        "qstat_f_unknown": "qstat -f 999.vm",
        "qdel_unknown": "qdel 999.vm",
        "qhold_unknown": "qhold 999.vm",
        "qrls_unknown": "qrls 999.vm",
        "qsig_unknown": "qsig 999.vm",
        "qdel_finished": f"qdel {ended}",
        "qhold_finished": f"qhold {ended}",
        "qrls_finished": f"qrls {ended}",
        "qsig_finished": f"qsig {ended}",
        "qhold_running": f"qhold {running}",
        "qsig_suspend_as_user": f"qsig -s suspend {running}",
        "qdel_running": f"qdel {running}",
    }
    assert_as_recorded(site, commands)
    if site.fake.dialect == "pbspro":
        assert_as_recorded(site, {"qstat_f_finished_no_x": f"qstat -f {ended}"})
        assert_as_recorded(site, {"qsub_unset_variable": "qsub -v NOPE ok.sh"})
    site.fake.set_down(True)
    down = {"qsub_server_down": "qsub ok.sh", "qstat_f_server_down": "qstat -f 1.vm"}
    assert_as_recorded(site, down | {"qdel_server_down": "qdel 1.vm"})


def test_records_are_as_recorded(site):
    jobs = {
        "qstat_f_walltime_exceeded": site.submit("sleep 60", walltime=1),
        "qstat_f_exit0": site.submit("exit 0"),
        "qstat_f_exit3": site.submit("exit 3"),
        "qstat_f_sigkill": site.submit("kill -9 $$"),
        "qstat_f_running": site.submit("sleep 60"),
        "qstat_f_held": site.submit(directive="-h"),
        "qstat_f_queued": site.submit(queue="stopped"),
        "qstat_f_waiting": site.submit(directive="-a 209901010000"),
        "qstat_f_deleted_queued": site.control(Action.CANCEL, site.submit(queue="stopped")),
        "qstat_f_deleted_running": site.control(Action.CANCEL, site.reaching("running", site.submit("sleep 60"))),
    }
    for case, batch_id in jobs.items():
        (real,) = site.dialect.read_status(recorded(site.fake.dialect, case))
        ours = site.status(site.reaching(real.phase, batch_id))
        for field in ("state", "exit_code", "script_exit", "failure", "held_by_user"):
            assert getattr(ours, field) == getattr(real, field), (case, field)
        for field in ("hosts", "started_at"):
            assert bool(getattr(ours, field)) == bool(getattr(real, field)), (case, field)


def test_pbsdsh_is_as_recorded(site):
    real = transcript(site.fake.dialect, "pbsdsh_two_nodes")
    site.reaching("ended", site.submit(f"{{\n{real['command']}\n}} >out 2>err", directive=real["note"]))
    assert [(site.work / name).read_text() for name in ("out", "err")] == [real["stdout"], real["stderr"]]


def test_what_is_free_is_what_jobs_leave(site):
    site.reaching("running", site.submit("sleep 60", cpus=3))
    (command,) = site.dialect.free_commands(None)
    assert [node.cpus for node in site.dialect.read_free(site.run(command), None)] == [5, 8]
    assert site.dialect.read_free(site.run(command), "stopped") == []


def test_without_history_an_ended_job_vanishes_and_a_live_one_is_found(forgetful):
    ended, held = forgetful.submit(), forgetful.submit(directive="-h")
    wait_until(lambda: forgetful.status(ended) is None)
    assert [job.batch_id for job in forgetful.read(forgetful.dialect.find_commands(["job"]))] == [held]
    if forgetful.fake.dialect == "pbspro":
        commands = {"nohistory_qstat_x_live": f"qstat -x -f {held}", "nohistory_qselect_x": "qselect -x -N a"}
        assert_as_recorded(forgetful, commands | {"nohistory_qstat_f_finished": f"qstat -f {ended}"})


def test_many_unknown_ids_hide_no_job(site):
    held = site.submit(directive="-h")
    ids = [*(f"{number}.vm" for number in range(100, 120)), held]
    assert [job.batch_id for job in site.read(site.dialect.status_commands(ids))] == [held]


def test_an_array_is_found_and_followed_as_its_members(site):
    pbs = site.dialect
    site.submit(name="other", size=2, queue="stopped")
    array = site.submit(f"echo {pbs.id_expression}; exit {pbs.index_expression}", name="sweep", size=3)
    members = [site.reaching("ended", pbs.member_id(array, index)) for index in range(3)]
    found = [(job.batch_id, job.name, job.script_exit) for job in site.read(pbs.find_commands(["x", "sweep"]))]
    assert found == [(member, "sweep", index) for index, member in enumerate(members)]
    assert sorted(path.read_text().strip() for path in site.work.glob("batch*out*")) == members
    assert [job.batch_id for job in site.read(pbs.list_commands())] == ["1[0].vm", "1[1].vm"]


def test_control(site):
    job = site.submit("trap '' TERM; echo $$ >tmp; mv tmp pid; sleep 60", directive="-h")
    site.control(Action.RELEASE, job)
    wait_until((site.work / "pid").exists)
    process = psutil.Process(int((site.work / "pid").read_text()))
    site.control(Action.SUSPEND, job)
    wait_until(lambda: process.status() == psutil.STATUS_STOPPED)
    site.control(Action.RESUME, job)
    wait_until(lambda: process.status() != psutil.STATUS_STOPPED)
    site.reaching("ended", site.control(Action.CANCEL, job, force=True))
    assert (site.status(job).failure, is_alive(process)) == ("user", False)
    assert site.status(site.control(Action.HOLD, site.submit(queue="stopped"))).held_by_user


def test_a_start_time_that_has_come(site):
    job = site.submit(directive=f"-a {time.strftime('%Y%m%d%H%M.%S', time.localtime(time.time() + 1))}")
    assert site.status(site.reaching("ended", job)).script_exit == 0


def test_an_outage_a_new_name_and_the_end(site):
    job = site.submit("echo $$ >tmp; mv tmp pid; sleep 60")
    wait_until((site.work / "pid").exists)
    process = psutil.Process(int((site.work / "pid").read_text()))
    site.fake.set_down(True)
    with pytest.raises(ClusterError, match="cannot connect"):
        site.status(job)
    site.fake.set_down(False)
    site.fake.recycle(job, "theirs")
    assert (site.status(job).name, site.fake.calls()[0]) == ("theirs", "qsub job.sh")
    site.fake.stop()
    assert not is_alive(process)
