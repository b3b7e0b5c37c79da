"""Airflow's API server runs on uvloop, and its tasks on asyncio's own loop. A process behaves the same on both."""

import asyncio
import socket

import pytest
import uvloop

from airflow_hpc.backends.shell.session import Shell
from airflow_hpc.backends.shell.transport import SshProgram, ThisMachine
from airflow_hpc.model.errors import ClusterError
from tests.support.waiting import free_port


@pytest.fixture(params=[asyncio.run, uvloop.run], ids=["asyncio", "uvloop"])
def run(request):
    return request.param


def test_a_script_that_has_closed_its_input_gives_its_output(run):
    output = run(Shell(ThisMachine(), 60).run("echo one >/dev/stdout; head -c 3000000 /dev/zero", "test"))
    assert output == b"one\n" + bytes(3_000_000)


def test_a_large_input_arrives_whole(run):
    async def count():
        async with Shell(ThisMachine(), 60).open("wc -c") as channel:
            for _ in range(3):
                await channel.write(bytes(1_000_000))
            channel.end_input()
            return int(await channel.read_all())

    assert run(count()) == 3_000_000


def test_writing_to_a_script_that_has_ended_is_a_lost_connection(run):
    async def write():
        async with Shell(ThisMachine(), 60).open("true") as channel:
            await channel.read_all()
            for _ in range(100):
                await channel.write(bytes(100_000))

    with pytest.raises(ClusterError, match="connection was lost"):
        run(write())


def test_ssh_that_ends_at_once_gives_its_reason(run):
    ssh = SshProgram("127.0.0.1", {"Port": str(free_port())})
    with pytest.raises(ClusterError, match="Connection refused"):
        run(Shell(ssh, 60).run("true", "test"))


def test_a_job_does_not_inherit_the_servers_port(run):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.set_inheritable(True)
        files = run(Shell(ThisMachine(), 60).run("ls -l /proc/$$/fd", "test"))
    assert b"pipe:" in files and b"socket:" not in files
