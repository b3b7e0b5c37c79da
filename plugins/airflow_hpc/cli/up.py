"""`airflow-hpc up`."""

from typing import Annotated

import typer

from airflow_hpc.cli.project import current_project
from airflow_hpc.model.errors import InputError


def up(port: Annotated[int, typer.Option(min=1, max=65535, help="The port, on 127.0.0.1.")] = 8080) -> None:
    """Start Airflow with this project loaded, on this machine only. Ctrl-C stops it."""
    from airflow_hpc.config.settings import load_settings
    from airflow_hpc.embedded.standalone import serve

    settings = load_settings()
    project = current_project(settings)
    if not (project / "dags").is_dir():
        raise InputError("There is no project here. Lay one out with `airflow-hpc init DIR`, and run this in it.")
    serve(project, settings.home, port)
