"""Who is asking the API server. Airflow guards no route of a plugin, and has no public way for a plugin to."""

from airflow.api_fastapi.app import get_auth_manager
from airflow.api_fastapi.auth.managers.models.resource_details import DagAccessEntity, DagDetails
from airflow.api_fastapi.core_api.security import GetUserDep
from airflow.models.dag import DagModel

__all__ = ["DagAccessEntity", "GetUserDep", "dag_details", "get_auth_manager", "teams_of"]


def dag_details(dag_id: str) -> DagDetails:
    """The auth manager must be told a DAG's team, which only Airflow's database knows."""
    return DagDetails(id=dag_id, team_name=DagModel.get_team_name(dag_id))


def teams_of(dag_ids: list[str]) -> dict[str, str | None]:
    return DagModel.get_dag_id_to_team_name_mapping(dag_ids) if dag_ids else {}
