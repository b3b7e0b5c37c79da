"""Running an experiment's DAG in this process, on an Airflow database that no scheduler sees."""

import atexit
import gc
import json
import os
import runpy
import shutil
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from airflow_hpc.compat.database import create_tables
from airflow_hpc.config.settings import Settings
from airflow_hpc.embedded.interruption import Interruption
from airflow_hpc.embedded.logs import new_log, prune_logs
from airflow_hpc.embedded.progress import narrating
from airflow_hpc.embedded.scratch import scratch_folder
from airflow_hpc.embedded.session import open_engine
from airflow_hpc.engine.reaper.owners import OWNER_PROCESS_VARIABLE, this_process
from airflow_hpc.engine.results.steps import joined_result
from airflow_hpc.engine.results.store import stored_result
from airflow_hpc.model.result import RunResult

_DAG_FILE = """\
from airflow_hpc import build_dag

dag = build_dag({file!r}, cluster={cluster!r}, schedule=None, default_args={{"retries": 0}})
"""


@dataclass(frozen=True)
class Outcome:
    result: RunResult | None
    succeeded: bool
    interrupted: bool
    bad_input: bool
    log: Path


def run_dag(file: Path, cluster: str | None, conf: Mapping[str, object]) -> Outcome:
    # Collecting garbage while Airflow loads, and again at the exit, would be a quarter of a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    engine, process = open_engine(), this_process()
    folder = engine.settings.home / "hpc-run"
    folder.mkdir(parents=True, exist_ok=True)
    prune_logs(folder)
    log = new_log(folder)
    with scratch_folder() as scratch, narrating(log) as narrator:
        interruption = Interruption(engine, process, narrator)
        os.environ.update(_private_airflow(engine.settings, scratch), **{OWNER_PROCESS_VARIABLE: process})
        dag_file = scratch / "dags" / "experiment.py"
        dag_file.parent.mkdir()
        dag_file.write_text(_DAG_FILE.format(file=str(file), cluster=cluster), encoding="utf-8")
        _create_database(scratch / "airflow.db", folder / f"airflow-{version('apache-airflow')}.db")
        dag = runpy.run_path(str(dag_file))["dag"]
        succeeded = not interruption.happened.is_set() and dag.test(run_conf=conf).state == "success"
    result, newest = None, next(iter(engine.ledger.sets.of_process(process)), None)
    if newest and newest.step:
        result = joined_result(engine.ledger, newest.owner, engine.settings.results_url)
    elif newest and newest.result_url:
        result = stored_result(newest)
    return Outcome(result, succeeded, interruption.happened.is_set(), narrator.bad_input, log)


def _private_airflow(settings: Settings, scratch: Path) -> dict[str, str]:
    """Only the `[hpc]` options are shared with the user's own Airflow."""
    bundle = {
        "name": "dags-folder",
        "classpath": "airflow.dag_processing.bundles.local.LocalDagBundle",
        "kwargs": {},
    }
    return {
        "AIRFLOW_CONFIG": str(scratch / "airflow.cfg"),
        "AIRFLOW__HPC__CLUSTERS_FILE": str(settings.clusters_file),
        "AIRFLOW__HPC__LEDGER_URL": settings.ledger_url,
        "AIRFLOW__HPC__RESULTS_URL": settings.results_url,
        "AIRFLOW__HPC__INSTALLATION": settings.installation,
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": f"sqlite:///{scratch / 'airflow.db'}",
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN_ASYNC": f"sqlite+aiosqlite:///{scratch / 'airflow.db'}",
        "AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_CONFIG_LIST": json.dumps([bundle]),
        "AIRFLOW__CORE__DAGS_FOLDER": str(scratch / "dags"),
        "AIRFLOW__CORE__PLUGINS_FOLDER": str(scratch / "plugins"),
        "AIRFLOW__CORE__EXECUTOR": "LocalExecutor",
        "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
        "AIRFLOW__CORE__DAG_RUN_CONF_OVERRIDES_PARAMS": "True",
        "AIRFLOW__LOGGING__BASE_LOG_FOLDER": str(scratch / "logs"),
        "AIRFLOW__LOGGING__REMOTE_LOGGING": "False",
        "AIRFLOW__LOGGING__COLORED_CONSOLE_LOG": "False",
    }


def _create_database(database: Path, empty_copy: Path) -> None:
    """Creating Airflow's tables takes seconds, so an empty copy is kept."""
    if empty_copy.exists():
        shutil.copyfile(empty_copy, database)
        return
    create_tables()
    partial = empty_copy.with_suffix(f".{os.getpid()}")
    with closing(sqlite3.connect(database)) as source, closing(sqlite3.connect(partial)) as target:
        source.backup(target)
    partial.replace(empty_copy)
