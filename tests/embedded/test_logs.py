import os
import time

import pytest

from airflow_hpc.embedded.logs import KEPT_FOR_S, MOST_LOGS, new_log, prune_logs

pytestmark = pytest.mark.fast


def aged(path, seconds):
    path.touch()
    os.utime(path, (time.time() - seconds,) * 2)
    return path


def test_only_the_newest_logs_stay(tmp_path):
    logs = [aged(tmp_path / f"20260101-000000-{age}.log", age) for age in range(MOST_LOGS + 5)]
    prune_logs(tmp_path)
    assert set(tmp_path.iterdir()) == set(logs[: MOST_LOGS - 1])


def test_an_old_log_goes_unless_its_run_is_still_going(tmp_path):
    log, *others = (
        aged(path, KEPT_FOR_S + 60) for path in (new_log(tmp_path), tmp_path / "airflow-3.db", tmp_path / "mine.log")
    )
    with log.open("a"):
        prune_logs(tmp_path)
    assert log.exists()
    prune_logs(tmp_path)
    assert set(tmp_path.iterdir()) == set(others)
