"""The Airflow plugin. Every Airflow process imports this, so the page is built only when it is asked for."""

import logging
import sys
from functools import cached_property
from typing import Any
from urllib.parse import quote, urlsplit

from airflow.sdk import conf
from airflow.sdk.plugins_manager import AirflowPlugin

log = logging.getLogger(__name__)


def _icon(colour: str, fill: str) -> str:
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="{fill}" stroke="{colour}" '
        'stroke-width="2" stroke-linecap="round"><rect x="3" y="3" width="18" height="18" rx="2"/>'
        '<path d="M3 9h18M3 15h18M7 6h2M7 12h2M7 18h2"/></svg>'
    )
    return f"data:image/svg+xml,{quote(svg)}"


def _views() -> list[dict[str, Any]]:
    page = urlsplit(conf.get("api", "base_url", fallback="") or "").path.rstrip("/") + "/hpc/"
    of_run = f"{page}?dag_id={{DAG_ID}}&run_id={{RUN_ID}}"
    of_task = f"{of_run}&task_id={{TASK_ID}}&map_index={{MAP_INDEX}}"
    # The light one is filled, because the open page's button is dark.
    icons = {"icon": _icon("#3a5676", "#dbe6f5"), "icon_dark_mode": _icon("#a3afbd", "none")}
    return [
        {"name": "HPC", "url_route": "hpc", "destination": "nav", "href": page, "nav_top_level": True, **icons},
        {"name": "HPC Jobs", "url_route": "hpc-run", "destination": "dag_run", "href": of_run, **icons},
        {"name": "HPC Jobs", "url_route": "hpc-task", "destination": "task_instance", "href": of_task, **icons},
    ]


class HpcPlugin(AirflowPlugin):
    name = "hpc"
    external_views = _views()

    @cached_property
    def fastapi_apps(self) -> list[Any]:  # type: ignore[override]
        try:
            from airflow_hpc.compat.forms import register_formats
            from airflow_hpc.web.app import create_app

            register_formats()
            return [{"name": "HPC", "app": create_app(), "url_prefix": "/hpc"}]
        except Exception:
            log.exception("The HPC page cannot be served. The rest of Airflow starts without it.")
            return []

    @classmethod
    def on_load(cls, *args: Any, **kwargs: Any) -> None:
        # Airflow does not tell a plugin which of its components is loading it.
        if sys.argv[1:2] != ["scheduler"]:
            return
        try:
            from airflow_hpc.preload import preload

            preload()
        except Exception:
            log.warning("Cannot preload the provider. Each task will load it.", exc_info=True)
