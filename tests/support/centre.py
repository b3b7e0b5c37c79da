"""A computing centre on loopback: two Slurm nodes, GPUs, accounting, burst buffers, Lmod, Open MPI, ordinary users.

Its users, host names and /etc/slurm exist only in namespaces of its own, so it needs root and changes nothing outside.
"""

import shutil
from pathlib import Path

from tests.support.accounts import USERS, write_users
from tests.support.processes import Daemon
from tests.support.programs import program
from tests.support.slurm import SlurmCluster
from tests.support.sshd import Sshd
from tests.support.waiting import free_port, is_listening

PROGRAMS = ("unshare", "nsenter", "munged", "slurmd", "slurmdbd", "mariadbd", "sshd", "zsh", "tcsh", "mpirun")
_ACCOUNTING = """\
AuthType=auth/munge
AuthInfo=socket={root}/munge.socket
CommunicationParameters=NoInAddrAny
DbdHost=login
DbdPort={port}
SlurmUser=root
PidFile={root}/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StoragePort={database_port}
StorageUser=slurm
"""
# It hands a job the lines that asked for a buffer.
_BURST_BUFFER = """\
local function fine() return slurm.SUCCESS, "" end
slurm_bb_job_process, slurm_bb_pools, slurm_bb_job_teardown, slurm_bb_setup = fine, fine, fine, fine
slurm_bb_data_in, slurm_bb_real_size, slurm_bb_pre_run, slurm_bb_post_run = fine, fine, fine, fine
slurm_bb_data_out, slurm_bb_get_status = fine, fine
function slurm_bb_paths(job_id, job_script, path_file)
    local asked = ""
    for line in io.lines(job_script) do asked = asked .. (line:match("^#BB_LUA (.*)") or "") end
    local file = io.open(path_file, "a")
    file:write("BUFFER=" .. asked .. "\\n")
    file:close()
    return slurm.SUCCESS, ""
end
"""


class Centre(SlurmCluster):
    """`root` must be open to other users. The account `expired` may submit no job, and `small` one at a time."""

    nodes = ("n1", "n2")
    requeue_delay = 5
    more_of_a_node = " Gres=gpu:2"
    # Only the backfill scheduler starts heterogeneous jobs.
    more_scheduling = ",bf_interval=1"

    def __init__(self, root: Path):
        self._accounting_port, self._database_port = free_port(), free_port()
        super().__init__(
            root,
            cpus=64,
            AccountingStorageType="accounting_storage/slurmdbd",
            AccountingStorageHost="127.0.0.1",
            AccountingStoragePort=self._accounting_port,
            AccountingStoragePass=f"{root}/munge.socket",
            AccountingStorageEnforce="associations,limits",
            JobAcctGatherType="jobacct_gather/linux",
            JobAcctGatherFrequency="task=1",
            FirstJobId=70001,
            GresTypes="gpu",
            BurstBufferType="burst_buffer/lua",
        )
        self.env = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "SLURM_CONF": str(self.config_file)}
        self.sshd = None

    def home(self, user):
        return self.root / "home" / user

    def cluster(self, user):
        """The keys of clusters.yaml with which that user gets here."""
        sshd = self.sshd
        options = {"Port": sshd.port, "IdentityFile": sshd.key_file, "UserKnownHostsFile": sshd.known_hosts}
        options |= {"ControlMaster": "auto", "ControlPath": f"{sshd.root}/%r", "ControlPersist": 60}
        return {
            "scheduler": "slurm",
            "ssh_host": f"{user}@127.0.0.1",
            "ssh_options": {name: str(value) for name, value in options.items()},
            "work_root": str(self.home(user) / "runs"),
            "poll_interval": 1,
        }

    def inside(self):
        return [program("nsenter"), f"--target={self._daemons['namespaces'].process.pid}", "--mount", "--uts"]

    def start(self):
        self.root.chmod(0o755)
        self._write_files()
        self._write_accounts()
        self._make_namespaces()
        self._start_munge()
        self._start_database()
        self.start_accounting()
        self._add_associations()
        self._start_slurm()
        self.sshd = Sshd(self.root / "sshd", self.inside(), MaxStartups=200, MaxSessions=100)
        self.sshd.start()

    def stop(self):
        if self.sshd:
            self.sshd.stop()
        super().stop()

    def start_node(self, node):
        slurmd = f"hostname {node} && exec slurmd -D -N {node}"
        return self._spawn("unshare", "--uts", "sh", "-c", slurmd, name=f"slurmd-{node}")

    def start_accounting(self):
        if "slurmdbd" not in self._daemons:
            self._spawn("slurmdbd", "-D").wait_until(lambda: is_listening(self._accounting_port))

    def stop_accounting(self):
        self._daemons.pop("slurmdbd").stop()

    def _write_accounts(self):
        etc = self.root / "etc"
        (etc / "slurm").mkdir(parents=True)
        write_users(self.root)
        (etc / "hosts").write_text(f"127.0.0.1 localhost login {' '.join(self.nodes)}\n")
        shutil.copy(self.config_file, etc / "slurm")
        # Any device passes for a GPU.
        for number, device in enumerate(("/dev/null", "/dev/zero")):
            (self.root / f"gpu{number}").symlink_to(device)
        (self.root / "gres.conf").write_text(f"Name=gpu File={self.root}/gpu[0-1]\n")
        (self.root / "burst_buffer.conf").write_text("Directive=BB_LUA\n")
        (self.root / "burst_buffer.lua").write_text(_BURST_BUFFER)
        accounting = self.root / "slurmdbd.conf"
        accounting.touch(0o600)
        accounting.write_text(
            _ACCOUNTING.format(root=self.root, port=self._accounting_port, database_port=self._database_port)
        )

    def _make_namespaces(self):
        ready = self.root / "namespaces.ready"
        overlay = f"mount -t overlay -o lowerdir={self.root}/etc:/etc overlay /etc"
        script = f"{overlay} && hostname login && touch {ready} && exec sleep infinity"
        command = [program("unshare"), "--mount", "--uts", "sh", "-c", script]
        self._daemons["namespaces"] = Daemon(command, self.root / "namespaces.log", env=self.env)
        self._daemons["namespaces"].wait_until(ready.exists)

    def _start_database(self):
        options = [
            "--no-defaults",
            "--user=root",
            f"--datadir={self.root}/database",
            # A server that starts deletes the temporary tables that it finds, those of other servers too.
            f"--tmpdir={self.root}",
            "--innodb-log-file-size=8M",
            "--innodb-flush-log-at-trx-commit=0",
        ]
        self.run("mariadb-install-db", *options, "--skip-test-db")
        listening = [
            f"--socket={self.root}/database/socket",
            "--bind-address=127.0.0.1",
            f"--port={self._database_port}",
        ]
        self._spawn("mariadbd", *options, *listening, "--skip-grant-tables").wait_until(
            lambda: is_listening(self._database_port)
        )

    def _add_associations(self):
        users = ",".join(USERS)
        for words in (
            "cluster test",
            "account science,expired,small",
            f"user {users} account=science defaultaccount=science",
            f"user {users} account=expired maxsubmitjobs=0",
            f"user {users} account=small maxsubmitjobs=1",
        ):
            self.run("sacctmgr", "--immediate", "add", *words.split())
