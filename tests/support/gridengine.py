"""A real Grid Engine with two nodes and ordinary users. The login node, n1, is also its master.

Its daemons listen on every interface, and tell hosts apart by their addresses. So each node is a network namespace
that reaches only the other. Its programs, users and host names exist only there too. It needs root.
"""

import os
import re
import shlex
import signal
import subprocess
from pathlib import Path

import psutil

from tests.support.accounts import write_users
from tests.support.processes import Daemon, Server, kill
from tests.support.programs import give_up, program, require, require_root
from tests.support.sshd import Sshd
from tests.support.waiting import wait_until

UNPACKED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "airflow-provider-hpc", "gridengine")
"""Debian's packages, where .ci/run unpacks them. Installing them would start their daemons, and a mail server."""
ADDRESSES = {"n1": "10.0.0.1", "n2": "10.0.0.2"}
SLOTS = 32
_JOBS_ON_A_NODE = 100
_SHARE = "usr/share/gridengine"
_RESOURCES = """\
gpu gpu INT <= YES YES 0 0
exclusive excl BOOL EXCL YES YES 0 1000
unix unix BOOL == FORCED NO 0 0
"""
_ENVIRONMENTS = {"smp": "$pe_slots", "mpi": "$round_robin", "by2": "2"}


def require_grid_engine():
    require_root()
    for name in ("unshare", "nsenter", "ip", "socat", "sshd", "zsh", "tcsh", "mpirun"):
        require(name)
    if not (UNPACKED / _SHARE).is_dir():
        give_up("Grid Engine is not unpacked. .ci/run does that.")


def with_values(text, **values):
    """One of Grid Engine's files, which have a name and a value on each line."""
    for name, value in values.items():
        text, count = re.subn(rf"(?m)^{name}\s.*", lambda _, line=f"{name} {value}": line, text)
        assert count == 1, name
    return text


class GridEngineSite(Server):
    """`root` must be open to other users. Its project is science.

    The queue all.q goes by -S, as Debian has it. With `-l unix`, a job gets unix.q, which goes by the shebang.
    """

    def __init__(self, root: Path):
        self.root, self.cell = root, root / "sge" / "default"
        self.env = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "SGE_ROOT": str(root / "sge"), "SGE_ND": "1"}
        self._daemons, self.sshd = {}, None

    def home(self, user):
        return self.root / "home" / user

    def cluster(self, user="bashuser"):
        """The keys of clusters.yaml with which that user gets here."""
        sshd = self.sshd
        relay = shlex.join([*self.inside(), program("socat"), "-", f"TCP:127.0.0.1:{sshd.port}"])
        options = {"Port": sshd.port, "IdentityFile": sshd.key_file, "UserKnownHostsFile": sshd.known_hosts}
        options |= {"ControlMaster": "auto", "ControlPath": f"{sshd.root}/%r", "ControlPersist": 60}
        return {
            "scheduler": "gridengine",
            "ssh_host": f"{user}@127.0.0.1",
            "ssh_options": {name: str(value) for name, value in (options | {"ProxyCommand": relay}).items()},
            "work_root": str(self.home(user) / "runs"),
            "poll_interval": 0.5,
        }

    def inside(self, node="n1"):
        return [program("nsenter"), f"--target={self._daemons[node].process.pid}", "--mount", "--uts", "--net"]

    def run(self, script, node="n1", stdin=""):
        """The output of a shell script, which root runs, and which must succeed."""
        command = [*self.inside(node), "sh", "-ec", script]
        done = subprocess.run(command, env=self.env, input=stdin, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{script} exited {done.returncode}: {done.stdout}{done.stderr}")
        return done.stdout

    def change(self, show, load, name="file", **values):
        """Edits an object, such as `change("-sq all.q", "-Mq", slots=1)`."""
        self.load(load, with_values(self.run(f"qconf {show}").replace("\\\n", ""), **values), name)

    def start(self):
        self.root.chmod(0o755)
        self._write_files()
        self._make_nodes()
        self._make_spool()
        self.start_master()
        self._add_queue()
        for node in ADDRESSES:
            self.start_node(node)
        self.sshd = Sshd(self.root / "sshd", self.inside(), MaxStartups=200, MaxSessions=100)
        self.sshd.start()
        wait_until(lambda: not re.search(r"\bau?\b|\bu\b", self.run("qstat -f")), what="both nodes to report")

    def stop(self):
        if self.sshd:
            self.sshd.stop()
        for node in ADDRESSES.keys() & self._daemons.keys():
            kill(self.processes_on(node))
        while self._daemons:
            self._daemons.popitem()[1].stop(signal.SIGKILL)

    def processes_on(self, node):
        """All that run in the node's namespace, but for the one that keeps it."""
        keeper = self._daemons[node].process

        def network(process):
            try:
                return Path(f"/proc/{process.pid}/ns/net").readlink()
            except OSError:
                return None

        own = network(keeper)
        assert own != network(psutil.Process())
        return [process for process in psutil.process_iter() if process != keeper and own and network(process) == own]

    def start_master(self):
        self._spawn("qmaster", "n1", "sge_qmaster").wait_until(self._answers)

    def stop_master(self, sig=signal.SIGKILL):
        self._daemons.pop("qmaster").stop(sig)

    def start_node(self, node):
        self._spawn(f"execd-{node}", node, "sge_execd")

    def _answers(self):
        return subprocess.run([*self.inside(), "qstat"], env=self.env, capture_output=True).returncode == 0

    def _spawn(self, name, node, *command):
        self._daemons[name] = Daemon([*self.inside(node), *command], self.root / f"{name}.log", env=self.env)
        return self._daemons[name]

    def load(self, option, text, name="file"):
        (self.root / name).write_text(text)
        self.run(f"qconf {option} {self.root / name}")

    def _write_files(self):
        root, common = self.root, self.cell / "common"
        for folder in (root / "etc/default", common, root / "spool/db", root / "spool/qmaster", root / "spool/execd"):
            folder.mkdir(parents=True)
        write_users(root)
        users = (root / "etc/passwd").read_text()
        (root / "etc/passwd").write_text(users.replace(":/root:", f":{self.home('root')}:"))
        self.home("root").mkdir()
        hosts = "".join(f"{address} {node}\n" for node, address in ADDRESSES.items())
        (root / "etc/hosts").write_text(f"127.0.0.1 localhost\n{hosts}")
        # Without a configuration, Slurm's commands would ask the DNS for one.
        (root / "etc/slurm").mkdir()
        (root / "etc/slurm/slurm.conf").write_text("ClusterName=none\n")
        (root / "etc/services").write_text("sge_qmaster 6444/tcp\nsge_execd 6445/tcp\n")
        (root / "etc/default/gridengine").write_text(f"SGE_ROOT={root}/sge\nSGE_ARCH=lx-amd64\n")
        (root / "sge/util").symlink_to(f"/{_SHARE}/util")
        for name in ("bin", "lib", "utilbin"):
            (root / "sge" / name).mkdir()
            for arch in ("lx-amd64", "lx-arm64"):
                (root / "sge" / name / arch).symlink_to("/usr/lib/gridengine")
        # Ids that no test's output holds by chance.
        (root / "spool/qmaster/jobseqnum").write_text("70000\n")
        (common / "act_qmaster").write_text("n1\n")
        bootstrap = (UNPACKED / _SHARE / "default-bootstrap").read_text()
        (common / "bootstrap").write_text(
            with_values(
                bootstrap,
                admin_user="none",
                spooling_params=root / "spool/db",
                qmaster_spool_dir=root / "spool/qmaster",
            )
        )
        (root / "configuration").write_text(
            with_values(
                (UNPACKED / _SHARE / "default-configuration").read_text(),
                execd_spool_dir=root / "spool/execd",
                min_uid=0,
                min_gid=0,
                mailer="/bin/true",
                load_report_time="00:00:01",
                reporting_params="accounting=true flush_time=00:00:01 accounting_flush_time=00:00:00",
            )
        )

    def _make_nodes(self):
        mounts = f"mount -t overlay -o lowerdir={self.root}/etc:/etc overlay /etc"
        mounts += f" && mount -t overlay -o lowerdir={UNPACKED}/usr:/usr overlay /usr"
        # A node deletes a job's TMPDIR when its own last task of the job ends, so the nodes must not share it.
        (self.root / "tmp").mkdir()
        mounts += f" && mount -t tmpfs tmpfs {self.root}/tmp && mount -t tmpfs tmpfs /dev/shm"
        for node in ADDRESSES:
            ready = self.root / f"{node}.ready"
            script = f"{mounts} && hostname {node} && ip link set lo up && touch {ready} && exec sleep infinity"
            command = [program("unshare"), "--mount", "--uts", "--net", "sh", "-c", script]
            self._daemons[node] = Daemon(command, self.root / f"{node}.log", env=self.env)
            self._daemons[node].wait_until(ready.exists)
        self.run(f"ip link add wire type veth peer name wire netns {self._daemons['n2'].process.pid}")
        for node, address in ADDRESSES.items():
            self.run(f"ip address add {address}/24 dev wire; ip link set wire up", node)

    def _make_spool(self):
        self.run(f"""PATH=$PATH:/usr/lib/gridengine
            spoolinit berkeleydb libspoolb {self.root}/spool/db init
            spooldefaults configuration {self.root}/configuration
            spooldefaults complexes /{_SHARE}/util/resources/centry
            spooldefaults usersets /{_SHARE}/util/resources/usersets
            spooldefaults managers root""")

    def _add_queue(self):
        nodes = " ".join(ADDRESSES)
        self.run(f"qconf -ah n2; qconf -as {','.join(ADDRESSES)}")
        self.change("-ssconf", "-Msconf", schedule_interval="0:0:1", flush_submit_sec=1, job_load_adjustments="NONE")
        example = (UNPACKED / _SHARE / "util/resources/pe/mpi").read_text()
        for name, rule in _ENVIRONMENTS.items():
            self.load("-Ap", with_values(example, pe_name=name, allocation_rule=rule))
        self.load("-Aprj", "name science\noticket 0\nfshare 0\nacl NONE\nxacl NONE\n")
        self.load("-Mc", self.run("qconf -sc") + _RESOURCES)
        self.change(
            "-sq",
            "-Aq",
            qname="all.q",
            hostlist=nodes,
            slots=SLOTS,
            tmpdir=self.root / "tmp",
            load_thresholds="NONE",
            pe_list=" ".join(_ENVIRONMENTS),
            notify="00:00:02",
        )
        unix = {"qname": "unix.q", "shell_start_mode": "unix_behavior", "complex_values": "unix=true"}
        self.change("-sq all.q", "-Aq", **unix)
        for node in ADDRESSES:
            # A node knows a job's processes by a group id, and here it sees those of every other node and site.
            first = 100_000 + self._daemons[node].process.pid * _JOBS_ON_A_NODE
            self.load("-Aconf", f"gid_range {first}-{first + _JOBS_ON_A_NODE - 1}\n", name=node)
            self.run(f"qconf -mattr exechost complex_values gpu=2,exclusive=true {node}")
