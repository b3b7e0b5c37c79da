"""The page on a lab's real engine, with an auth manager that tells DAGs apart, as Airflow's simple one cannot."""

import pytest
from airflow.api_fastapi import app as airflow_app
from airflow.api_fastapi.auth.managers.models.resource_details import DagAccessEntity
from airflow.api_fastapi.auth.managers.simple.simple_auth_manager import SimpleAuthManager
from airflow.api_fastapi.auth.managers.simple.user import SimpleAuthManagerUser
from airflow.models.dag import DagModel
from fastapi import FastAPI
from fastapi.testclient import TestClient

from airflow_hpc.engine.context import Engine
from airflow_hpc.hooks.connections import connect
from airflow_hpc.web.app import create_app

ROLES = {"admin": "admin", "viewer": "viewer", "outsider": "user", "no_logs": "viewer", "nobody": None}


class ByDag(SimpleAuthManager):
    """A token is a user's name. `outsider` has only the DAG `theirs`, and `no_logs` reads all but task logs."""

    async def get_user_from_token(self, token):
        return SimpleAuthManagerUser(username=token, role=ROLES[token])

    def is_authorized_dag(self, *, method, user, access_entity=None, details=None):
        if user.username == "outsider" and details.id != "theirs":
            return False
        if user.username == "no_logs" and access_entity is DagAccessEntity.TASK_LOGS:
            return False
        return super().is_authorized_dag(method=method, user=user, access_entity=access_entity, details=details)


@pytest.fixture
def page_server(lab, monkeypatch):
    monkeypatch.setattr(airflow_app._AuthManagerState, "instance", ByDag())
    monkeypatch.setattr(DagModel, "get_team_name", lambda dag_id: None)
    monkeypatch.setattr(DagModel, "get_dag_id_to_team_name_mapping", lambda dag_ids: {})
    page = create_app(lambda: Engine("the API server", connect, lab.settings, lab.ledger))
    server = FastAPI(lifespan=lambda _: page.router.lifespan_context(page))
    server.mount("/hpc", page)
    server.state.page = page
    return server


@pytest.fixture
def client(page_server):
    """Logged in as `admin`, by cookie."""
    with TestClient(page_server, base_url="http://testserver/hpc", cookies={"_token": "admin"}) as client:
        client.page = page_server.state.page
        yield client
