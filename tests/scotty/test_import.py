import json
import shlex

import pytest
from typer.testing import CliRunner

from airflow_hpc.cli.main import app
from airflow_hpc.config.clusters import read_clusters
from airflow_hpc.config.experiments import load_experiment
from airflow_hpc.engine.planning.templates import render_script

BACKEND = {
    "host": "login-1.example.org",
    "domain": "example.org",
    "user_name": "ci",
    "ssh_port": "2222",
    "ssh_key": "/keys/it's mine",
    "grafana": True,
    "path_qstat": "/opt/torque/bin/qstat",
    "path_qsub": "/opt/torque/bin/qsub",
    "path_vsub": "/opt/vtorque/vsub",
    "path_vtorque_log": "~/.vtorque",
    "execution_dir": "./",
    "poll_time_qstat": 5,
}
EXPERIMENT = """\
description: Flow in a pipe
tags: [cfd]
resultstores:
  - {name: cloud, params: {password: "<%= ENV['SECRET'] %>"}}
workloads:
  - name: bare metal
    generator: file:.
    params:
      hpc_config: ci/backend.cfg
      job_script: ci/job.sh
      input_data: ci/mesh/
      qsub_args: -l nodes=2:ppn=16 -N mine -z -I -q batch
      colour: red
  - name: virtual
    generator: file:.
    params:
      job_script: ci/job.sh
      vsub_args: -vm vcpus=4,ram=2G -vm img=debian.img
  - name: sleeper
    generator: file:sleep
    params: {seconds: 3}
"""


class Scotty:
    def __init__(self, root):
        self.ci, self.project = root / "workspace" / "ci", root / "project"
        self.include = self.project / "include"
        (self.ci / "mesh").mkdir(parents=True)
        (self.ci / "mesh" / "pipe.dat").write_text("1 2 3")
        (self.ci / "job.sh").write_text("#!/bin/sh\ncat mesh/pipe.dat\n")
        (self.ci / "experiment.yaml").write_text(EXPERIMENT)
        self.backend()

    def backend(self, **keys):
        (self.ci / "backend.cfg").write_text(json.dumps(BACKEND | keys, indent="\t"))

    def workload(self, name="one", **params):
        params = {"hpc_config": "backend.cfg", "job_script": "job.sh", **params}
        (self.ci / "experiment.yaml").write_text(json.dumps({"workloads": [{"name": name, "params": params}]}))

    def run(self, *more, code=0):
        ran = CliRunner().invoke(app, ["import-scotty", str(self.ci), "--into", str(self.project), *more])
        assert ran.exit_code == code, (ran.output, ran.exception)
        return ran.output

    def experiment(self, name="one"):
        return load_experiment(self.include / "experiments" / name)

    def clusters(self):
        clusters = read_clusters(self.include / "clusters.yaml", self.project)
        return {name: cluster.model_dump(exclude_unset=True) for name, cluster in clusters.items()}

    def files(self):
        return {p.relative_to(self.project): p.read_bytes() for p in self.project.rglob("*") if p.is_file()}


@pytest.fixture
def scotty(tmp_path, monkeypatch):
    monkeypatch.setenv("AIRFLOW__HPC__CLUSTERS_FILE", str(tmp_path / "none.yaml"))
    return Scotty(tmp_path)


def test_each_hpc_workload_becomes_an_experiment(scotty):
    scotty.run()
    bare = scotty.experiment("bare_metal")
    assert bare.experiment.model_dump(exclude_unset=True) == {
        "name": "bare_metal",
        "description": "Flow in a pipe",
        "tags": ["cfd"],
        "cluster": ["login-1"],
        "script": "job.sh",
        "scheduler_args": ["-l", "nodes=2:ppn=16", "-N", "mine", "-q", "batch"],
        "inputs": [{"path": "mesh"}],
    }
    assert (bare.folder / "mesh" / "pipe.dat").read_text() == "1 2 3"
    virtual = scotty.experiment("virtual").experiment
    assert (virtual.cluster, virtual.scheduler_args) == (
        ["login-1-vm"],
        ["-vm", "vcpus=4,ram=2G", "-vm", "img=debian.img"],
    )
    plain = {
        "scheduler": "torque",
        "ssh_conn_id": "login_1",
        "work_root": "~/airflow-hpc",
        "bin_dir": "/opt/torque/bin",
        "poll_interval": 5,
    }
    with_vms = plain | {"submit_command": "/opt/vtorque/vsub", "vtorque_log_dir": "~/.vtorque"}
    assert scotty.clusters() == {"login-1": plain, "login-1-vm": with_vms}


def test_what_is_not_carried_over_is_named_with_its_line(scotty, monkeypatch):
    monkeypatch.setenv("SECRET", "hunter2")
    said = scotty.run()
    for note in [
        "experiment.yaml:3: resultstores: Scotty's plugins",
        "experiment.yaml:6: workloads.name: 'bare metal' is called bare_metal",
        "experiment.yaml:12: workloads.params.qsub_args: `-z` is left out",
        "experiment.yaml:12: workloads.params.qsub_args: `-I` is left out",
        "experiment.yaml:13: workloads.params.colour: not a key",
        "experiment.yaml:16: workloads.params: there is no hpc_config",
        "experiment.yaml:19: workloads: sleeper has no job_script",
        "backend.cfg:7: grafana:",
    ]:
        assert said.count(note) == 1, said
    assert "hunter2" not in said + str(scotty.files())


def test_the_command_for_the_connection_survives_a_shell(scotty):
    [line] = [line for line in scotty.run().splitlines() if "connections add" in line]
    *words, connection = shlex.split(line)
    assert words == ["airflow", "connections", "add", "login_1", "--conn-json"]
    assert json.loads(connection) == {
        "conn_type": "ssh",
        "host": "login-1.example.org",
        "port": 2222,
        "login": "ci",
        "extra": {"key_file": "/keys/it's mine", "no_host_key_check": False},
    }


def test_nothing_is_overwritten(scotty):
    scotty.include.mkdir(parents=True)
    mine = b"# Mine.\r\nlogin-1: {scheduler: slurm, work_root: /scratch/me}"
    (scotty.include / "clusters.yaml").write_bytes(mine)
    assert "the cluster login-1 is there already" in scotty.run()
    assert (scotty.include / "clusters.yaml").read_bytes().startswith(mine)
    assert [entry["scheduler"] for entry in scotty.clusters().values()] == ["slurm", "torque"]
    before = scotty.files()
    assert "virtual exists already" in scotty.run(code=2)
    assert scotty.files() == before


def test_a_clusters_file_that_an_entry_would_break_is_left_alone(scotty):
    scotty.include.mkdir(parents=True)
    (scotty.include / "clusters.yaml").write_text("{}")
    before = scotty.files()
    assert "ssh_conn_id: login_1" in scotty.run(code=2)
    assert scotty.files() == before


def test_files_saved_on_windows_give_the_same_project(scotty, tmp_path):
    scotty.run()
    clean, scotty.project = scotty.files(), tmp_path / "other"
    for name in ("experiment.yaml", "backend.cfg", "job.sh"):
        (scotty.ci / name).write_text((scotty.ci / name).read_text(), encoding="utf-8-sig", newline="\r\n")
    scotty.run()
    assert scotty.files() == clean


def test_environment_variables_become_params_and_the_script_stays_itself(scotty, monkeypatch):
    monkeypatch.setenv("NODES", "99")
    head = "#!/bin/bash\n#PBS -l nodes=1\n"
    body = "echo {{ x }} {% y %} {## z {{{% ${#a[@]} {% endraw %}\n"
    (scotty.ci / "job.sh").write_text(f"{head}{body}")
    scotty.workload(qsub_args="""-l nodes=<%= ENV['NODES'] %>:ppn=<%= ENV["PBS_PPN"] || 8 %> -q batch""")
    assert "NODES is now a param" in scotty.run()
    made = scotty.experiment()
    assert {name: param.default for name, param in made.experiment.params.items()} == {"NODES": "", "ENV_PBS_PPN": "8"}
    assert made.experiment.scheduler_args == ["-q", "batch"]
    for nodes, line in [("2", "#PBS -l nodes=2:ppn=8"), ("", "")]:
        assert render_script(made.script_text(), {"NODES": nodes, "ENV_PBS_PPN": "8"}) == f"{head}{line}\n{body}"


def test_placeholders_are_filled_in_from_the_environment(scotty, monkeypatch):
    scotty.workload()
    text = '{"host": "__host__", "poll_time_qstat": __poll_time_qstat__, "execution_dir": "__execution_dir__"}'
    (scotty.ci / "backend.cfg").write_text(text)
    monkeypatch.delenv("host", raising=False)
    assert "backend.cfg:1: host: it comes from the environment variable host" in scotty.run(code=2)
    monkeypatch.setenv("host", "10.0.0.7")
    monkeypatch.setenv("poll_time_qstat", "20")
    assert "environment variable execution_dir, which is not set" in scotty.run()
    assert scotty.clusters()["10-0-0-7"]["poll_interval"] == 20


@pytest.mark.parametrize(
    ("written", "work_root"),
    [("/scratch/ci/", "/scratch/ci"), ("runs", "~/runs"), ("$HOME/runs", "~/runs"), ("~", "~"), ("", "~")],
)
def test_the_work_root_is_inside_the_execution_dir(scotty, written, work_root):
    scotty.workload()
    scotty.backend(execution_dir=written, path_qsub="/site/qsub")
    scotty.run()
    entry = scotty.clusters()["login-1"]
    assert (entry["work_root"], entry["submit_command"]) == (f"{work_root}/airflow-hpc", "/site/qsub")


def test_a_name_cannot_lead_out_of_the_project(scotty):
    scotty.workload(name="../../x")
    scotty.run()
    assert scotty.experiment("x").experiment.name == "x"


def test_a_script_that_cannot_run_here_is_named(scotty):
    (scotty.ci / "job.sh").write_text("#PBS -I\ncd $HOME/mesh\n")
    scotty.workload(qsub_args="-M $USER")
    said = scotty.run()
    assert "job.sh:1: -I asks for an interactive job" in said
    assert "names the home directory" in said
    assert "`-M $USER` is left out" in said


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"job_script": "gone.sh"}, "job_script: there is no 'gone.sh'"),
        ({"job_script": None}, "none has a job_script"),
        ({"input_data": "gone"}, "input_data: there is no 'gone'"),
        ({"input_data": "../.."}, "holds the project"),
        ({"hpc_config": None}, "--hpc-config"),
        ({"hpc_config": "<%= ENV['CFG'] %>"}, "a path cannot be a param"),
        ({"hpc_config": "job.sh"}, "job.sh:1: expected keys with values"),
        ({"qsub_args": "-N 'open"}, "qsub_args: no closing quotation"),
        ({"qsub_args": "-q <%= `id` %>"}, "of Ruby, only"),
        ({"qsub_args": ["-q", "a"]}, "experiment.yaml:1: workloads.params.qsub_args: "),
    ],
)
def test_bad_input_writes_nothing(scotty, params, message):
    scotty.workload(**params)
    assert message in scotty.run(code=2)
    assert not scotty.files()


def test_a_qstat_in_a_folder_that_cannot_be_bin_dir_is_named(scotty):
    scotty.backend(path_qstat="../bin/qstat")
    assert "backend.cfg:8: path_qstat: " in scotty.run(code=2)
    assert not scotty.files()


def test_the_back_end_file_can_be_given(scotty):
    scotty.workload(hpc_config=None)
    scotty.run("--hpc-config", str(scotty.ci / "backend.cfg"))
    assert list(scotty.clusters()) == ["login-1"]
