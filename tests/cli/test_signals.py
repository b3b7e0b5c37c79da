import os
import signal
import subprocess
import sys

import psutil
import pytest

from airflow_hpc.embedded.signals import stop_signals
from tests.support.waiting import free_port, wait_until


@pytest.fixture
def on_hang_up():
    before = signal.getsignal(signal.SIGHUP)
    yield lambda handler: signal.signal(signal.SIGHUP, handler)
    signal.signal(signal.SIGHUP, before)


def test_nohup_is_respected(on_hang_up):
    on_hang_up(signal.SIG_IGN)
    assert stop_signals() == [signal.SIGINT, signal.SIGTERM]


def test_closing_the_terminal_of_up_stops_what_it_started(on_hang_up, tmp_path):
    on_hang_up(signal.SIG_DFL)
    for folder in ("dags", "include/experiments"):
        (tmp_path / folder).mkdir(parents=True)
    # `python -m airflow` finds this first.
    (tmp_path / "airflow.py").write_text("import os, time; print(os.getpid(), flush=True); time.sleep(60)")
    command = [sys.executable, "-m", "airflow_hpc.cli", "up", "--port", str(free_port())]
    log = tmp_path / "logs" / "up" / "db.log"
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | {"AIRFLOW_HOME": str(tmp_path)}) as up:
        try:
            started = psutil.Process(int(wait_until(lambda: log.exists() and log.read_text())))
        finally:
            up.send_signal(signal.SIGHUP)
    assert (up.returncode, started.is_running()) == (0, False)
