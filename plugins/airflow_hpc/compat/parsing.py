"""Where we are while Airflow parses a DAG file. Airflow is imported only when asked."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from airflow_hpc.compat.supervisor import is_supervised

if TYPE_CHECKING:
    from airflow.sdk import DAG


def current_dag() -> "DAG | None":
    """The one being defined. A new task or group would tell, but only by joining it."""
    from airflow.sdk.definitions._internal.contextmanager import DagContext

    return DagContext.get_current()


def dag_file() -> Path | None:
    """The file that Airflow is importing for its DAGs. `DAG.fileloc` is right only after the import."""
    from airflow.sdk.definitions._internal.contextmanager import DagContext

    file = getattr(sys.modules.get(DagContext.current_autoregister_module_name or ""), "__file__", None)
    return Path(file) if file else None


def checkouts_folder() -> Path:
    """Where Airflow keeps its copies of DAG bundles. The option for it is empty by default."""
    from airflow.dag_processing.bundles.base import get_bundle_storage_root_path

    return Path(get_bundle_storage_root_path())  # type: ignore[no-untyped-call]


def is_dag_processor() -> bool:
    """Whether the DAG processor is parsing a file as it is now. For a callback it parses an earlier version."""
    from airflow.sdk import get_parsing_context

    if not is_supervised() or get_parsing_context().dag_id or not (file := dag_file()):
        return False
    checkouts = checkouts_folder()
    return not file.is_relative_to(checkouts) or file.relative_to(checkouts).parts[1] != "versions"


def message_first(error: Exception) -> Exception:
    """A cause to raise it from. Airflow shows an import error as a traceback, which begins with the cause."""
    return type("Error", (Exception,), {"__module__": "builtins"})(str(error))  # type: ignore[no-any-return]
