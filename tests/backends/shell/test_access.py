"""Logging in as centres allow it, on a real sshd. No test reads the user's own SSH files or agent."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import traceback
from contextlib import ExitStack
from pathlib import Path
from socket import create_server

import pytest

from airflow_hpc.backends.shell.session import Channel
from airflow_hpc.engine.context import Engine
from airflow_hpc.hooks.connections import connect
from airflow_hpc.model.errors import ClusterError, LoginError
from tests.support.processes import Daemon, kill, send_signal
from tests.support.programs import program, require
from tests.support.sshd import Sshd
from tests.support.waiting import wait_until

both_ways = pytest.mark.parametrize("way", ["connection", "program"])
SECRET = "hunter2xyzzy"


class Access:
    """Servers, and a home whose SSH configuration both transports read."""

    def __init__(self, lab, monkeypatch, stack):
        self.lab, self.monkeypatch, self.stack = lab, monkeypatch, stack
        self.home, self.servers = lab.root / "home", 0
        (self.home / ".ssh").mkdir(parents=True)
        self.config = self.home / ".ssh" / "config"
        self.config.touch()
        # ssh finds the home folder in the user database, whatever HOME says.
        self.ssh = self.home / "ssh"
        self.ssh.write_text(f'#!/bin/sh\nexec {program("ssh")} -F {self.config} "$@"\n')
        self.ssh.chmod(0o755)
        monkeypatch.setenv("HOME", str(self.home))
        monkeypatch.setenv("PATH", f"{self.home}:{os.environ['PATH']}")
        monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)

    def server(self, **options):
        self.servers += 1
        return self.stack.enter_context(Sshd(self.lab.root / f"sshd{self.servers}", **options))

    def describe(self, name, server, **options):
        """Adds a `Host` block."""
        options = {"HostName": "127.0.0.1", "Port": server.port, "User": server.user} | _files(server) | options
        lines = "".join(f"  {key} {value}\n" for key, value in options.items())
        self.config.write_text(f"{self.config.read_text()}Host {name}\n{lines}")

    def use(self, way, server, key=True, **keys):
        """`key` is the file to log in with: True for the server's own, None for none."""
        key = server.key_file if key is True else key
        if way == "connection":
            self.monkeypatch.setenv("AIRFLOW_CONN_CENTRE", server.connection(key_file=key and str(key)))
            self.lab.configure(ssh_conn_id="centre", **keys)
        else:
            options = {"Port": str(server.port)} | _files(server) | {"IdentityFile": str(key or "none")}
            self.lab.configure(ssh_host=f"{server.user}@127.0.0.1", ssh_options=options, **keys)

    def echo(self):
        return self.lab.run(self.lab.engine.backend("test").shell.run("echo hello", "greet"))

    def error(self):
        return self.lab.ledger.leases.state("test").error


def _files(server):
    return {
        "IdentityFile": str(server.key_file),
        "UserKnownHostsFile": str(server.known_hosts),
        "GlobalKnownHostsFile": "/dev/null",
    }


@pytest.fixture
def access(lab, monkeypatch):
    require("sshd")
    with ExitStack() as stack:
        yield Access(lab, monkeypatch, stack)


def keygen(*arguments):
    subprocess.run([program("ssh-keygen"), "-q", *map(str, arguments)], check=True)


def new_key(path, passphrase=""):
    keygen("-t", "ed25519", "-N", passphrase, "-a", 1, "-f", path)
    return path


@pytest.mark.parametrize("form", ["{user}@127.0.0.1:{port}", "127.0.0.1:{port}", "ssh://127.0.0.1:{port}"])
def test_a_host_may_be_written_with_its_port(access, lab, form):
    server = access.server()
    lab.configure(ssh_host=form.format(user=server.user, port=server.port), ssh_options=_files(server))
    assert access.echo() == b"hello\n"
    assert lab.run(lab.engine.backend("test").shell.transport.host()) == "127.0.0.1"


def wait_for_file(lab):
    """A job that runs until the returned file exists."""
    go = lab.root / "go"
    job_set = lab.submit(f"until [ -e {go} ]; do sleep 0.1; done")
    lab.wait_for(job_set, "running")
    return job_set, go


@both_ways
def test_jump_host(access, way):
    gate, inner = access.server(), access.server()
    access.describe("gate", gate)
    if way == "connection":
        access.describe("127.0.0.1", inner, ProxyJump="gate")
    access.use(way, inner)
    if way == "program":
        access.lab.configure(ssh_options=access.lab.clusters["test"]["ssh_options"] | {"ProxyJump": "gate"})
    assert access.echo() == b"hello\n"
    assert (gate.logins(), inner.logins()) == (1, 1)


@both_ways
def test_a_jump_host_with_an_unknown_key_is_refused(access, way):
    gate, inner = access.server(), access.server()
    gate.known_hosts.write_text("")
    access.describe("gate", gate)
    access.describe("127.0.0.1", inner, ProxyJump="gate")
    access.use(way, inner)
    with pytest.raises(LoginError, match="unknown or has changed"):
        access.echo()
    assert (gate.logins(), inner.logins()) == (0, 0)


@both_ways
def test_agent(access, way, tmp_path_factory):
    server, socket = access.server(), tmp_path_factory.mktemp("agent") / "s"
    agent = Daemon([program("ssh-agent"), "-D", "-a", socket], access.home / "agent.log")
    access.stack.callback(agent.stop)
    agent.wait_until(socket.exists)
    access.monkeypatch.setenv("SSH_AUTH_SOCK", str(socket))
    access.use(way, server, key=None)
    with pytest.raises(LoginError, match="expired or was refused"):
        access.echo()
    subprocess.run([program("ssh-add"), "-q", server.key_file], check=True)
    assert access.echo() == b"hello\n"


@both_ways
def test_a_certificate_that_expires_and_is_renewed(access, way):
    authority, key = new_key(access.home / "authority"), new_key(access.home / "certified")
    server = access.server(TrustedUserCAKeys=f"{authority}.pub")
    access.use(way, server, key=key)
    keygen("-s", authority, "-I", "test", "-n", server.user, "-V", "-2h:-1h", f"{key}.pub")
    with pytest.raises(LoginError, match="expired or was refused"):
        access.echo()
    keygen("-s", authority, "-I", "test", "-n", server.user, "-V", "-1m:+1h", f"{key}.pub")
    assert access.echo() == b"hello\n"
    assert "ED25519-CERT" in server.log().rpartition("Accepted ")[2]


def test_an_expired_control_socket_pauses_polling_and_fails_no_job(access, lab, tmp_path_factory):
    """Only the user's own login has the key, as if it were a one-time code."""
    server, socket = access.server(), tmp_path_factory.mktemp("control") / "s"
    access.describe("centre", server, IdentityFile="none", ControlPath=socket)
    lab.configure(ssh_host="centre")

    def log_in():
        master = Daemon([access.ssh, "-MN", "-i", server.key_file, "centre"], access.home / "master.log")
        access.stack.callback(master.stop)
        master.wait_until(socket.exists)
        return master

    master = log_in()
    job_set, go = wait_for_file(lab)
    master.stop()
    lab.poll_until(lambda: "has expired" in (access.error() or ""))
    assert "Log in again with `ssh centre`" in access.error()
    go.touch()
    lab.poll_for(2.5)  # Longer than a job may be missing.
    assert lab.job(job_set).state == "running"
    log_in()
    [job] = lab.finish(job_set)
    assert (job.state, job.attempt.number, access.error(), server.logins()) == ("succeeded", 1, None, 2)


@both_ways
@pytest.mark.parametrize("fault", ["unknown", "changed"])
def test_a_host_key_that_is_not_the_known_one_is_refused(access, way, fault):
    server = access.server()
    other = new_key(access.home / "other").with_suffix(".pub").read_text()
    known = f"[127.0.0.1]:{server.port} {other}" if fault == "changed" else ""
    server.known_hosts.write_text(known)
    access.use(way, server)
    with pytest.raises(LoginError, match=r"host key .* is unknown or has changed"):
        access.echo()
    assert (server.logins(), server.known_hosts.read_text()) == (0, known)


@both_ways
def test_tcsh_and_a_quota_table(access, lab, way):
    server = access.server(ForceCommand=f'exec {require("tcsh")} -c "$SSH_ORIGINAL_COMMAND"')
    noise = "printf 'Disk quota 12345\\n/home 93%% \\377\\n'; sh -c 'echo 678.quota >&2'; printf 'no newline'\n"
    (server.home / ".tcshrc").write_text(f"touch ~/was-tcsh; {noise}")
    (server.home / ".bash_profile").write_text(noise)
    access.use(way, server, setup="echo loading; true")
    data = bytes(range(256)) * 2000
    lab.write("in.bin", data)
    [job] = lab.result("cp in.bin out.bin; echo 'done!'", inputs=["in.bin"], outputs=["out.bin"]).jobs
    assert (job.state, Path(job.stdout).read_text()) == ("succeeded", "done!\n")
    assert Path(job.outputs["out.bin"]).read_bytes() == data
    assert (server.home / "was-tcsh").exists()


@pytest.mark.parametrize("scheduler", ["slurm", "pbspro", "torque"])
def test_a_scheduler_that_is_not_on_path(access, lab, scheduler):
    tools = access.home / "tools"
    tools.mkdir()
    for name in ("mkdir", "tar", "cat", "grep", "xargs", "sed", "find"):
        (tools / name).symlink_to(program(name))
    access.use("connection", access.server(SetEnv=f"PATH={tools}"), scheduler=scheduler)
    job = lab.job(lab.submit("true"))
    assert (job.state, job.reason) == ("failed", "rejected")
    assert "not found. Set bin_dir, or a setup command" in job.detail


def test_setup_has_what_only_a_login_shell_defines(access, lab):
    server = access.server()
    (server.home / ".bash_profile").write_text('module() { export LOADED="$2"; }\n')
    access.use("connection", server, setup="module load pbs")
    [reply] = lab.run(lab.engine.backend("test").run(['echo "$LOADED"']))
    assert reply.stdout == b"pbs\n"


@pytest.mark.parametrize(("way", "engines", "each"), [("connection", 25, 8), ("program", 2, 8)])
def test_a_fan_out_past_max_startups(access, lab, way, engines, each):
    """Each engine stands for a task in a process of its own."""
    server = access.server(MaxStartups=5, KexAlgorithms="curve25519-sha256")
    access.use(way, server)

    async def task():
        async with Engine("test", connect, lab.settings, lab.ledger) as engine:
            return await asyncio.gather(*(engine.backend("test").shell.run("echo hi", "greet") for _ in range(each)))

    async def fan_out():
        return await asyncio.gather(*(task() for _ in range(engines)))

    assert lab.run(fan_out()) == [[b"hi\n"] * each] * engines
    assert "MaxStartups" in server.log()


def test_many_commands_share_one_login_even_where_it_has_few_sessions(access, lab):
    server = access.server(MaxSessions=4)
    access.use("connection", server)
    shell = lab.engine.backend("test").shell

    async def fan_out():
        return await asyncio.gather(*(shell.run(f"echo {n}", "count") for n in range(30)))

    assert list(map(int, lab.run(fan_out()))) == list(range(30))
    assert server.logins() == 1 and "no more sessions" in server.log()


def test_commands_that_wait_for_a_refused_login_do_not_each_try_it(access, lab):
    server = access.server()
    access.use("connection", server, key=new_key(access.home / "wrong"))
    shell = lab.engine.backend("test").shell

    async def fan_out():
        return await asyncio.gather(*(shell.run("true", "try") for _ in range(8)), return_exceptions=True)

    assert {type(error) for error in lab.run(fan_out())} == {LoginError}
    assert wait_until(server.refusals) == 1


@both_ways
def test_a_dropped_connection_fails_no_job(access, lab, way):
    server = access.server()
    access.use(way, server)
    job_set, go = wait_for_file(lab)
    server.stop()
    lab.poll_until(lambda: "Cannot reach" in (access.error() or ""))
    go.touch()
    server.start()
    [job] = lab.finish(job_set)
    assert (job.state, job.attempt.number, access.error()) == ("succeeded", 1, None)


@both_ways
def test_a_connection_that_freezes_under_a_command_is_replaced(access, lab, way):
    server = access.server()
    access.use(way, server, command_timeout=1)
    begin = Channel.begin

    async def begin_patiently(channel, *arguments):
        """The short limit is for the frozen command, not for a slow login."""
        limit, channel._timeout = channel._timeout, 60
        await begin(channel, *arguments)
        channel._timeout = limit

    access.monkeypatch.setattr(Channel, "begin", begin_patiently)

    async def freeze():
        async with lab.engine.backend("test").shell.open("read -r line; echo late") as channel:
            frozen = server.sessions()
            access.stack.callback(kill, frozen)
            send_signal(frozen, signal.SIGSTOP)
            await channel.write(b"go\n")
            await channel.read_all()

    with pytest.raises(ClusterError, match=r"silent for 1 s \(command_timeout\)"):
        lab.run(freeze())
    lab.configure(command_timeout=60)
    assert (access.echo(), server.logins()) == (b"hello\n", 2)


def test_a_connection_that_froze_while_idle_is_replaced(access, monkeypatch):
    server = access.server()
    access.use("connection", server)
    access.echo()
    frozen = server.sessions()
    access.stack.callback(kill, frozen)
    send_signal(frozen, signal.SIGSTOP)
    with monkeypatch.context() as impatient, pytest.raises(ClusterError, match="was lost: no answer in time"):
        impatient.setattr("airflow_hpc.backends.shell.ssh.CONNECT_TIMEOUT_S", 0.5)
        access.echo()
    assert (access.echo(), server.logins()) == (b"hello\n", 2)


@both_ways
def test_running_out_of_tries_is_a_refused_login(access, way):
    access.use(way, access.server(MaxAuthTries=1), key=new_key(access.home / "wrong"))
    with pytest.raises(LoginError, match=r"was refused: .*Too many authentication failures"):
        access.echo()


def test_a_connection_without_a_login_uses_our_own_name(access):
    server = access.server()
    access.use("connection", server)
    access.monkeypatch.setenv("AIRFLOW_CONN_CENTRE", json.dumps(json.loads(server.connection()) | {"login": None}))
    assert access.echo() == b"hello\n"


def test_a_connection_without_a_host(access):
    access.lab.configure(ssh_conn_id="centre")
    access.monkeypatch.setenv("AIRFLOW_CONN_CENTRE", '{"conn_type": "ssh", "login": "me"}')
    with pytest.raises(LoginError, match="'centre' cannot be used: it has no host"):
        access.echo()


def test_a_connection_that_airflow_withholds(access):
    from airflow.sdk.exceptions import AirflowSecretsBackendAccessDenied

    async def deny(conn_id):
        raise AirflowSecretsBackendAccessDenied(conn_id)

    access.lab.configure(ssh_conn_id="centre")
    access.monkeypatch.setattr("airflow.sdk.execution_time.context._async_get_connection", deny)
    with pytest.raises(LoginError, match="does not let this task read the connection 'centre'"):
        access.echo()


def test_a_host_that_never_greets(access):
    port = access.stack.enter_context(create_server(("127.0.0.1", 0))).getsockname()[1]
    access.lab.configure(ssh_conn_id="centre")
    access.monkeypatch.setenv("AIRFLOW_CONN_CENTRE", f"ssh://me@127.0.0.1:{port}")
    access.monkeypatch.setattr("airflow_hpc.hooks.login.LOGIN_TIMEOUT_S", 0.1)
    with pytest.raises(ClusterError, match=r"Cannot reach .*: no answer in time"):
        access.echo()


def test_a_task_logs_in_while_it_awaits_another_reply_from_airflow(access):
    """As when the reaper asks about runs in a thread. Airflow then refuses a blocking call from the event loop."""
    from airflow.sdk.execution_time import comms, task_runner

    masked = []

    class BusyChannel:
        def send(self, message):
            raise comms.DeadlockImminentError(message)

        async def asend(self, message):
            masked.append(message.value)

    server = access.server()
    access.use("connection", server)
    access.monkeypatch.setattr(task_runner, "SUPERVISOR_COMMS", BusyChannel(), raising=False)
    assert access.echo() == b"hello\n"
    assert json.loads(server.connection())["extra"] in masked


def test_a_known_host_key_of_another_type_is_pointed_out(access):
    """sshd hangs up without a word, as it does when it is busy."""
    server = access.server()
    keygen("-t", "ecdsa", "-N", "", "-f", access.home / "other")
    server.known_hosts.write_text(f"[127.0.0.1]:{server.port} {(access.home / 'other.pub').read_text()}")
    access.use("connection", server, command_timeout=0.01)
    with pytest.raises(ClusterError, match="no host key of the known type"):
        access.echo()


_STORE_CONNECTION = """
import sys
from airflow import settings
from airflow.models.connection import Connection
from airflow.models.team import Team
from airflow.utils.session import create_session
Team.__table__.create(settings.engine)
Connection.__table__.create(settings.engine)
with create_session() as session:
    session.add(Connection.from_json(sys.stdin.read(), conn_id="stored"))
"""


@pytest.mark.thorough
def test_a_connection_in_airflows_database_works_from_the_command_line(access, lab):
    server = access.server()
    connection = server.connection(key_file=None, private_key=server.key_file.read_text())
    subprocess.run([sys.executable, "-c", _STORE_CONNECTION], input=connection, text=True, env=lab.env, check=True)
    lab.configure(ssh_conn_id="stored")
    done = lab.cli("doctor", "test", "--no-job")
    assert (done.returncode, done.stderr, server.logins()) == (0, "", 1), done.stdout
    assert "PRIVATE KEY" not in done.stdout


@pytest.mark.parametrize("fault", ["password", "passphrase", "key", "json", "uri", "extra"])
def test_no_error_shows_a_secret(access, fault):
    server = access.server()
    locked = new_key(access.home / "locked", "another phrase")
    plain = json.loads(server.connection(key_file=None))
    connection = {
        "password": json.dumps(plain | {"password": SECRET}),
        "passphrase": server.connection(key_file=str(locked), passphrase=SECRET),
        "key": server.connection(key_file=None, private_key=f"-----BEGIN {SECRET} PRIVATE KEY-----\n{SECRET}"),
        "json": json.dumps(plain | {"password": SECRET})[:-1],
        "uri": f"ssh://me:{SECRET}/x@127.0.0.1:{server.port}",
        "extra": server.connection(key_file=f"-----BEGIN OPENSSH PRIVATE KEY-----\n{SECRET}"),
    }[fault]
    access.use("connection", server)
    access.monkeypatch.setenv("AIRFLOW_CONN_CENTRE", connection)
    with pytest.raises(LoginError, match="'centre'") as caught:
        access.echo()
    assert SECRET not in "".join(traceback.format_exception(caught.value))
