"""From a Scotty experiment to its result, through SSH, a stand-in for vTorque's vsub, and one for Torque."""

import json
import shutil
from pathlib import Path

import pytest

from airflow_hpc.config.clusters import read_clusters
from airflow_hpc.config.experiments import load_experiment
from airflow_hpc.model.states import Reason, State
from airflow_hpc.schedulers.pbs import vsub
from tests.support.fake_pbs import FakePbs
from tests.support.lab import QUICK

# As vsub 0.6 does: options count only on the command line, as separate words, and it submits a script of its own.
VSUB = r"""#!/bin/sh
folder=LOGS/$$-$(date +%N) options= vms=
mkdir -p "$folder"
set -- $*
while [ $# -gt 1 ]; do
    case $1 in
        -vm) vms="$vms $2"; shift ;;
        -[aAbcCdDejkKlLmMNopPqrStuvwW]) options="$options $1 $2"; shift ;;
        -[fFhInVxXz]) options="$options $1" ;;
        *) echo "usage: vsub [-vm <vm_parameters>] [script]"; exit 1 ;;
    esac
    shift
done
if grep -q '^#PBS  *-vm ' "$1"; then echo "vsub: bad substitution" >&2; exit 1; fi
echo "[INFO] Generating files for VM job" | tee "$folder/debug.log"
echo "VMs:$vms" >>"$folder/debug.log"
cp "$1" "$folder/user.sh"
printf '#!/bin/sh\nexec sh "%s"\n' "$folder/user.sh" >"$folder/wrapper.sh"
id=$(qsub $options "$folder/wrapper.sh") || exit
echo "$id"
ln -s "$folder" "LOGS/$id"
"""


@pytest.fixture
def pbs(lab, tmp_path):
    with FakePbs(tmp_path / "pbs", "torque") as pbs:
        pbs.logs, pbs.vsub = tmp_path / "vtorque", tmp_path / "vsub"
        pbs.vsub.write_text(VSUB.replace("LOGS", str(pbs.logs)))
        pbs.vsub.chmod(0o755)
        lab.configure(
            scheduler="torque",
            bin_dir=str(pbs.bin_dir),
            submit_command=str(pbs.vsub),
            vtorque_log_dir=str(pbs.logs),
            keep={"failed": 0},
        )
        yield pbs


def submitted(pbs):
    return [call for call in pbs.calls() if call.startswith("qsub")]


def test_an_imported_vm_workload_runs_and_gives_scottys_result(lab, pbs, sshd, tmp_path, monkeypatch):
    workspace, project = tmp_path / "scotty", tmp_path / "imported"
    (workspace / "mesh").mkdir(parents=True)
    (workspace / "mesh" / "a").write_text("triangles")
    (workspace / "job.sh").write_text("#!/bin/sh\n#PBS -vm distro=debian\n#PBS -lwalltime=00:05:00\ncat mesh/a\n")
    backend = {
        "host": "127.0.0.1",
        "path_qstat": f"{pbs.bin_dir}/qstat",
        "path_vsub": str(pbs.vsub),
        "path_vtorque_log": str(pbs.logs),
        "execution_dir": str(tmp_path),
    }
    (workspace / "backend.cfg").write_text(json.dumps(backend))
    params = {
        "hpc_config": "backend.cfg",
        "job_script": "job.sh",
        "input_data": "mesh",
        "qsub_args": "-l nodes=2:ppn=4",
        "vsub_args": "-vm vcpus=<%= ENV['CPUS'] %> -vm ram=2G",
    }
    (workspace / "experiment.yaml").write_text(json.dumps({"workloads": [{"name": "vm", "params": params}]}))
    assert lab.cli("import-scotty", workspace, "--into", project).returncode == 0
    [(name, cluster)] = read_clusters(project / "include" / "clusters.yaml", project).items()
    monkeypatch.setenv(f"AIRFLOW_CONN_{cluster.ssh_conn_id.upper()}", sshd.connection())
    lab.configure(name, **cluster.model_dump(exclude_unset=True) | QUICK)
    definition = load_experiment(project / "include" / "experiments" / "vm")
    lab.folder = definition.folder

    result = lab.result(values={"CPUS": "3"}, **definition.experiment.model_dump(exclude_unset=True))

    [job], [call] = result.jobs, submitted(pbs)
    assert job.state is State.SUCCEEDED
    for option in ("-N job.sh", "-o batch.out", "-e batch.err", "-l nodes=2:ppn=4", "-l walltime=00:05:00"):
        assert f" {option}" in call
    lab.clean_up(lab.sets[0])
    assert list(pbs.logs.iterdir()) == []

    [shaped] = json.loads(lab.cli("scotty-result", result.run_id).stdout)
    assert shaped["backend"] == "HPC"
    assert shaped["endpoint"] == {"identifier": "submission host", "host": "127.0.0.1"}
    assert shaped["config"].items() >= {"name": "vm", "job_id": job.batch_id, "stripped_job_id": "1"}.items()
    texts = {key: Path(path).read_text() for key, path in shaped["data"].items()}
    assert (texts["stdout"], texts["stderr"]) == ("triangles", "")
    assert "VMs: distro=debian vcpus=3 ram=2G" in texts["vtorque_log"]

    copy = shutil.copytree(Path(result.url).parent, tmp_path / "downloaded")
    [moved] = json.loads(lab.cli("scotty-result", copy / "result.json").stdout)
    assert moved["data"]["vtorque_log"] == str(copy / "jobs" / "0" / "vtorque.log")


def test_a_value_that_vsub_would_split_is_rejected(lab, pbs):
    [job] = lab.finish(lab.submit("true", scheduler_args=["-vm", "vcpus=1", "-v", "A=b c"]))
    assert job.reason is Reason.REJECTED
    assert "a space in it: A=b c" in job.detail
    assert not submitted(pbs)


def test_the_log_of_another_job_with_our_id_stays(lab, pbs):
    [job] = lab.result("true", scheduler_args=["-vm", "vcpus=1"]).jobs
    assert "vtorque.log" in job.checksums
    log = pbs.logs / job.batch_id / "debug.log"
    log.write_text("Another job's.")
    lab.clean_up(lab.sets[0])
    assert log.read_text() == "Another job's."


def test_the_logs_of_all_attempts_are_collected_and_removed(lab, pbs):
    command = 'test -e "$RUNS" || { touch "$RUNS"; exit 3; }'
    result = lab.result(command, scheduler_args=["-vm", "vcpus=1"], retry={"attempts": 2, "on": ["exit_code"]})
    assert len(list(Path(result.url).parent.rglob("vtorque.log"))) == 2
    lab.clean_up(lab.sets[0])
    assert list(pbs.logs.iterdir()) == []


@pytest.mark.parametrize("command", ["qsub", "/opt/vsub/qsub", "sbatch --qos=vsubmit"])
def test_other_submit_commands_stay_as_they_are(command):
    assert vsub.adapted(command) == command


@pytest.mark.parametrize(("given", "message"), [("no-run", "neither a file nor"), ("bad.json", "not a run's result")])
def test_scotty_result_refuses_what_is_no_result(lab, given, message):
    (lab.root / "bad.json").write_text("{}")
    ran = lab.cli("scotty-result", given)
    assert (ran.returncode, ran.stdout) == (2, "")
    assert message in ran.stderr
