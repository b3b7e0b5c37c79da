"""Finding the project that a command is run in."""

import os
from pathlib import Path

from airflow_hpc.config.settings import Settings, option, project_folder


def use_project(*places: Path) -> None:
    """Unless a setting names a clusters file, take the one of the first place that is in a project."""
    files = (folder / "include" / "clusters.yaml" for place in places if (folder := project_folder(place)))
    if not option("hpc", "clusters_file") and (file := next(files, None)):
        os.environ["AIRFLOW__HPC__CLUSTERS_FILE"] = str(file)


def current_project(settings: Settings) -> Path:
    """The one around the current directory, or else the one that the clusters file is in."""
    return project_folder(Path.cwd()) or settings.clusters_file.absolute().parent.parent
