"""`airflow-hpc init --host`, through a real sshd, on real Slurm and on the PBS stand-in."""

import shlex
import shutil
from pathlib import Path

import pytest

from airflow_hpc.config.clusters import read_clusters
from airflow_hpc.config.experiments import load_experiment
from tests.support.fake_pbs import FakePbs
from tests.support.programs import program
from tests.support.slurm import COMMANDS
from tests.support.waiting import free_port

pytestmark = pytest.mark.xdist_group("first-contact")
CLUSTERS = Path("study/include/clusters.yaml")


@pytest.fixture
def init(cli, node):
    def run(*arguments, directive=None, trial=False, host="127.0.0.1", **ssh_options):
        options = [f"-o{name}={value}" for name, value in (node.ssh_options() | ssh_options).items()]
        if directive is not None:
            Path("job.sh").write_text(f"#!/bin/sh\n{directive}\ncd $PBS_O_WORKDIR\n")
            options += ["--script", "job.sh"]
        options += ["--poll-interval", "0.2s"] if trial else ["--no-job"]
        return cli("init", "study", "--host", host, *options, *arguments)

    return run


@pytest.fixture
def pbs(request, tmp_path):
    with FakePbs(tmp_path / "pbs", getattr(request, "param", "pbspro")) as server:
        yield server


def written(done, name="127.0.0.1"):
    assert done.exit_code == 0, done.output
    return read_clusters(CLUSTERS, Path.cwd())[name]


def refused(done, code):
    assert (done.exit_code, Path("study").exists()) == (code, False), done.output
    assert done.output.endswith("Nothing was written.\n")
    return done.output


def programs(folder, **bodies):
    folder.mkdir(exist_ok=True)
    for name, body in bodies.items():
        (folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (folder / name).chmod(0o755)
    return folder


def passing_on(folder, names, first=""):
    return {name: f'{first}\nexec {shlex.quote(str(folder / name))} "$@"' for name in names}


@pytest.mark.parametrize(("pbs", "default"), [("pbspro", "workq"), ("torque", "batch")], indirect=["pbs"])
def test_a_pbs_that_only_a_login_finds_is_named_and_runs_the_trial_job(init, node, pbs, default):
    scratch = node.root / "my scratch"
    scratch.mkdir(exist_ok=True)
    node.on_login(pbs.bin_dir, SCRATCH=scratch)
    done = init(directive="#PBS -q batch -A physics", trial=True)
    cluster = written(done)
    assert (cluster.scheduler, cluster.bin_dir, cluster.setup) == (pbs.dialect, str(pbs.bin_dir), None)
    assert (cluster.defaults.queue, cluster.defaults.account) == ("batch", "physics")
    assert cluster.work_root == f"{scratch}/airflow-hpc-runs"
    assert f"# Queues: {default} (default), " in CLUSTERS.read_text()
    assert "stopped (closed)" in done.output and "which sees work_root" in done.output
    assert done.output.endswith("Run it: airflow-hpc run study/include/experiments/job\n")


def test_slurms_qsub_wrappers_are_not_taken_for_pbs(init, node, slurm):
    node.install(slurm.bin_dir)
    programs(node.bin_dir, qsub="echo 1", qstat="echo 'Version: 6.1.2'", qdel=":", qhold=":", qrls=":")
    done = init(directive="#PBS -l nodes=1")
    cluster = written(done)
    assert (cluster.scheduler, cluster.bin_dir, cluster.setup) == ("slurm", None, None)
    assert "queues: debug (default), closed (closed)" in done.output
    assert done.output.count("#PBS directives have no effect") == 1


def test_of_two_schedulers_the_script_or_the_user_chooses_and_a_dead_one_loses(init, node, slurm, pbs):
    node.install(slurm.bin_dir)
    node.install(pbs.bin_dir)
    assert "has pbspro and slurm. Choose one with --scheduler." in refused(init(directive=""), 2)
    assert written(init("--cluster", "a", directive="#PBS -l ncpus=1"), "a").scheduler == "pbspro"
    assert written(init("--cluster", "b", "--scheduler", "Slurm"), "b").scheduler == "slurm"
    node.on_login(
        programs(
            node.root / "dead",
            qstat=f'[ "$1" = --version ] && exec {pbs.bin_dir}/qstat "$1"; echo No route >&2; exit 1',
        )
    )
    assert written(init("--cluster", "c", directive="#PBS -l ncpus=1"), "c").scheduler == "slurm"


def test_what_a_module_sets_for_slurm_goes_into_setup(init, node, slurm, tmp_path):
    needs = '[ -n "$SLURM_CONF" ] && [ "$LD_LIBRARY_PATH" = /opt/slurm/lib ] || exit 127'
    real = passing_on(Path(program("sinfo")).parent, COMMANDS, needs)
    wrappers, rest = programs(tmp_path / "site", sbatch=real.pop("sbatch")), programs(tmp_path / "slurm", **real)
    node.on_login(wrappers, rest, SLURM_CONF=slurm.config_file, LD_LIBRARY_PATH="/opt/slurm/lib", TOKEN="hunter2")
    done = init()
    assert written(done).setup == (
        f'export SLURM_CONF={slurm.config_file} PATH="$PATH":{wrappers}:{rest} LD_LIBRARY_PATH=/opt/slurm/lib'
    )
    assert "a status query is answered" in done.output and "hunter2" not in done.output + CLUSTERS.read_text()
    assert done.output.endswith("airflow-hpc run study/include/experiments/hello --cluster 127.0.0.1\n")


def test_without_a_scheduler_it_says_what_it_saw_and_takes_a_setup(init, node, pbs):
    programs(node.bin_dir, qsub="echo 1")
    said = refused(init(), 1)
    assert "slurm: there is no sbatch." in said and "torque: `qstat --version` does not answer" in said
    assert "--setup fails in `bash -l`: no such module" in refused(init("--setup", "echo no such module; false"), 2)
    setup = f"PATH={pbs.bin_dir}:$PATH # it's: {{here}}"
    done = init("--setup", setup, directive="#SBATCH -N 2")
    cluster = written(done)
    assert (cluster.scheduler, cluster.bin_dir, cluster.setup) == ("pbspro", None, setup)
    assert "its #SBATCH lines have no effect on pbspro." in done.output


def test_a_queue_that_is_missing_is_refused_until_the_user_overrules_it(init, node, pbs):
    node.install(pbs.bin_dir)
    said = refused(init(directive="#PBS -q wrokq"), 2)
    assert "job.sh: the cluster lists no queue 'wrokq'. Did you mean 'workq'?" in said
    done = init("--queue", "stopped", directive="#PBS -q wrokq")
    assert written(done).defaults.queue == "stopped" and "The queue stopped is closed" in done.output
    assert load_experiment(Path("study/include/experiments/job")).experiment.resources == {"queue": "stopped"}
    assert "Warning: --queue: the cluster lists no queue" in init("--cluster", "other", "--queue", "secret").output


def test_a_directive_that_cannot_work_is_named_before_anything_is_written(init, node, pbs):
    node.install(pbs.bin_dir)
    assert "job.sh:2: " in refused(init(directive="#PBS -I"), 2)


def test_a_temporary_scratch_is_passed_over(init, node, tmp_path):
    node.on_login(SCRATCH="/tmp", SCRATCHDIR=tmp_path, WORK=node.root / "missing")
    done = init("--scheduler", "local")
    assert written(done).work_root == "~/airflow-hpc-runs"
    assert "$SCRATCH (/tmp) was passed over: each node has its own /tmp." in done.output


def test_a_host_that_is_down_or_unknown_leaves_nothing(init, tmp_path):
    port = free_port()
    said = refused(init(directive="", Port=port, ControlPath="none"), 1)
    assert "Cannot reach 127.0.0.1" in said and f"`ssh -oPort={port} " in said
    said = refused(init(UserKnownHostsFile=tmp_path / "known", ControlPath="none"), 1)
    assert "is unknown or has changed" in said and not (tmp_path / "known").exists()


def test_a_host_may_be_given_with_its_port(cli, node, pbs):
    node.install(pbs.bin_dir)
    options = node.ssh_options()
    host = f"127.0.0.1:{options.pop('Port')}"
    done = cli("init", "study", "--no-job", "--host", host, *(f"-o{name}={value}" for name, value in options.items()))
    assert written(done, host.replace(":", "_")).ssh_host == f"ssh://{host}"


def test_several_hosts_are_login_nodes_of_which_the_first_may_be_down(init, node, pbs):
    node.install(pbs.bin_dir)
    down = "127.0.0.2"  # The server listens on 127.0.0.1 alone.
    done = init("--host", "127.0.0.1", "--host", down, host=down, ControlPath=f"{node.root}/%h")
    cluster = written(done, down)
    assert (cluster.ssh_host, cluster.scheduler) == ([down, "127.0.0.1"], "pbspro")
    assert f"Cannot reach {down}" in done.output


def test_a_failed_check_keeps_the_project_and_says_how_to_go_on(init):
    done = init("--scheduler", "local", "--work-root", "/dev/null/runs", directive="")
    assert (done.exit_code, CLUSTERS.exists()) == (1, True)
    assert "Cannot write to work_root" in done.output and "(cd study && airflow-hpc doctor 127.0.0.1)" in done.output
    again = init("--work-root", "~/runs", directive="")
    assert again.exit_code == 2 and "has the cluster 127.0.0.1 already, with another work_root" in again.output


def test_a_trial_job_that_is_refused_does_not_condemn_the_script(init, node, pbs):
    node.install(pbs.bin_dir)
    done = init("--timeout", "0.5s", directive="#PBS -q disabled", trial=True)
    assert done.exit_code == 1 and "failed   trial job" in done.output and "the script may still run" in done.output


def test_a_project_grows_by_appending_and_a_second_init_changes_nothing(init, cli, node):
    def contents():
        return {path: path.read_bytes() for path in Path("study").rglob("*") if path.is_file()}

    cli("init", "study")
    mine = b"\xef\xbb\xbf# Mine\r\nold:\r\n  scheduler: local # as it was"
    CLUSTERS.write_bytes(mine)
    shutil.copy(node.key_file, "my key")
    done = init("--scheduler", "local", "--cluster", "007", directive="", IdentityFile="my key")
    assert written(done, "007").ssh_options["IdentityFile"] == f'"{Path.cwd()}/my key"'
    first = contents()
    assert first[CLUSTERS].startswith(mine) and first[CLUSTERS].count(b"\n") == first[CLUSTERS].count(b"\r\n")
    again = cli("init", "study", "--host", "127.0.0.1", "--script", "job.sh", "--no-job")
    assert (again.exit_code, contents()) == (0, first) and again.output.endswith("experiments/job\n")

    Path("job.sh").write_text("echo changed\n")
    assert "Choose one of the project's clusters" in cli("init", "study", "--script", "job.sh", "--name", "b").output
    assert "holds another experiment" in cli("init", "study", "--script", "job.sh", "--cluster", "old").output
    assert cli("init", "study", "--script", "job.sh", "--cluster", "old", "--name", "b", "--no-job").exit_code == 0
    assert load_experiment(Path("study/include/experiments/b")).experiment.cluster == ["old"]
    assert first.items() <= contents().items()


@pytest.mark.parametrize("text", ['{"old": {"scheduler": "local"}}', "old: {scheduler: local}\n...\n"])
def test_a_clusters_file_that_cannot_be_appended_to_is_left_alone(init, text):
    CLUSTERS.parent.mkdir(parents=True)
    CLUSTERS.write_text(text)
    done = init("--scheduler", "local", "--cluster", "new")
    assert (done.exit_code, CLUSTERS.read_text(), Path("study/dags").exists()) == (2, text, False)
    assert "Add this, and run init again:\nnew:\n  scheduler: local\n" in done.output


def test_on_the_login_node_itself_no_host_is_needed(cli, node, pbs, monkeypatch):
    monkeypatch.setenv("HOME", str(node.home))
    monkeypatch.setenv("PATH", f"{pbs.bin_dir}:{node.root / 'tools'}")
    Path("job.sh").write_text("#PBS -q batch\n")
    done = cli("init", "study", "--script", "job.sh", "--no-job", clusters_file="/etc/other.yaml")
    cluster = written(done, "hpc")
    assert (cluster.scheduler, cluster.is_this_machine) == ("pbspro", True)
    assert "[hpc] clusters_file names /etc/other.yaml" in done.output
    assert cli("init", "plain", "--script", "job.sh", "--cluster", "local", "--no-job").exit_code == 0
    assert read_clusters(Path("plain/include/clusters.yaml"), Path.cwd()) == {}

    monkeypatch.setenv("PATH", str(node.root / "tools"))
    assert cli("init", "laptop", "--script", "job.sh", "--no-job").exit_code == 0
    assert load_experiment(Path("laptop/include/experiments/job")).experiment.cluster == ["local"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--script", "nowhere.sh"], "There is no nowhere.sh on this machine."),
        (["--script", "."], "Is a directory"),
        (["--script", "/bin/sh"], "is not a job script"),
        (["--host", "a,b"], "--host login1 --host login2"),
        (["--host", "two words"], "--host: 'two words' is not a destination"),
        (["--host", "127.0.0.2", "--scheduler", "local"], "--host: this cluster cannot have several login nodes"),
        (["--scheduler", "slrum"], "Did you mean 'slurm'?"),
        (["--work-root", "runs"], "--work-root: 'runs' must be an absolute path"),
        (["--queue", "a b"], "--queue: 'a b' cannot go into a directive"),
        (["--cluster", "../up"], "--cluster: '../up' is not a valid name"),
        (["--poll-interval", "soon"], "--poll-interval: "),
        (["--name", "alone"], "--name is for the experiment"),
    ],
)
def test_a_bad_option_is_named_before_any_login(init, node, arguments, words):
    logins, done = node.logins(), init(*arguments, ControlPath="none")
    assert (done.exit_code, Path("study").exists(), node.logins()) == (2, False, logins)
    assert words in done.output
