"""Our results in the shape of a Scotty HPC workload's."""

import json
import os
import re
import socket
from datetime import datetime
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import ValidationError

from airflow_hpc.config.clusters import load_clusters
from airflow_hpc.config.settings import load_settings
from airflow_hpc.config.text_file import read_text
from airflow_hpc.embedded.session import export_connections, open_engine
from airflow_hpc.engine.results.store import RESULT_FILE, stored_result
from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.result import JobResult, RunResult

_MAX_RESULT_BYTES = 2**29
_LOG = "vtorque.log"


def scotty_results(source: str) -> list[dict[str, object]]:
    path = Path(source) / RESULT_FILE if Path(source).is_dir() else Path(source)
    is_file = path.exists() or path.suffix == ".json"
    runs = [_read(path)] if is_file else _of_run(source)
    clusters = load_clusters(load_settings())
    hosts = {name: _host(clusters.get(name)) for name in {job.cluster for run in runs for job in run.jobs}}
    folder = path.absolute().parent if is_file else None
    return [_shaped(run, job, hosts[job.cluster], folder) for run in runs for job in run.jobs]


def _read(path: Path) -> RunResult:
    try:
        return RunResult.model_validate_json(read_text(path, _MAX_RESULT_BYTES))
    except ValidationError as error:
        first = error.errors()[0]
        where = "".join(f"{key}: " for key in first["loc"])
        raise InputError(f"{path} is not a run's result.json: {where}{first['msg']}.") from None


def _of_run(run_id: str) -> list[RunResult]:
    if not (sets := open_engine().ledger.sets.of_run(run_id)):
        raise InputError(f"{run_id!r} is neither a file nor the id of a run in the ledger.")
    return [stored_result(job_set) for job_set in sets]


def _host(cluster: Cluster | None) -> str | None:
    if cluster is None:
        return None
    if cluster.is_this_machine:
        return socket.gethostname()
    first = cluster.login_nodes[0]
    if cluster.ssh_host:
        return first
    export_connections([first])
    connection = os.environ.get(f"AIRFLOW_CONN_{first.upper()}", "")
    return json.loads(connection).get("host") if connection.startswith("{") else urlsplit(connection).hostname


def _shaped(run: RunResult, job: JobResult, host: str | None, folder: Path | None) -> dict[str, object]:
    stored_in = (run.url or "").removesuffix(RESULT_FILE)

    def located(url: str | None) -> str | None:
        """Results that were downloaded have their files beside them."""
        beside = folder / url.removeprefix(stored_in) if folder and url and stored_in else None
        return str(beside) if beside and url and url.startswith(stored_in) and beside.exists() else url

    # A VM that fails to boot leaves a debug log and no stdout.
    log = f"{stored_in}jobs/{job.id.rpartition('-')[2]}/{_LOG}" if _LOG in job.checksums else None
    number = re.match(r"\d+", job.batch_id or "")
    return {
        "endpoint": {"identifier": "submission host", "host": host},
        "data": {"stdout": located(job.stdout), "stderr": located(job.stderr), "vtorque_log": located(log)},
        "config": {
            "name": run.experiment,
            "job_id": job.batch_id,
            "stripped_job_id": number and number[0],
            "start_time": _milliseconds(job.submitted_at),
            "stop_time": _milliseconds(job.ended_at),
            "job_state": job.state,
            "cluster": job.cluster,
            "params": job.params,
        },
        "backend": "HPC",
    }


def _milliseconds(time: datetime | None) -> int | None:
    return None if time is None else round(time.timestamp() * 1000)
