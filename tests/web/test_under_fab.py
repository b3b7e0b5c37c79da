"""The page under the real FAB auth manager, in a second API server of the shared Airflow."""

import signal
import subprocess
import sys

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.programs import require
from tests.support.waiting import free_port, is_listening, wait_until
from tests.web.browser import chromium, log_in

pytestmark = [pytest.mark.xdist_group("airflow"), pytest.mark.timeout(900)]

PASSWORD = "only-for-this-test"
MINE, THEIRS = "hpc_fab_mine", "hpc_fab_theirs"
# In one process, since each `airflow users` or `airflow roles` takes seconds to start.
MAKE_USERS = f"""
from airflow.providers.fab.auth_manager.cli_commands.utils import get_application_builder
from airflow.providers.fab.auth_manager.models.db import FABDBManager
from airflow.utils.session import create_session

with create_session() as session:
    FABDBManager(session).initdb()
with get_application_builder() as builder:
    manager = builder.sm
    manager.sync_roles()
    grants = {{
        "plugins": [("can_read", "Plugins")],
        "owner": [("can_read", "DAG:{MINE}"), ("can_edit", "DAG:{MINE}"), ("can_read", "Task Logs")],
        "no_logs": [("can_read", "DAG:{MINE}")],
    }}
    for name, permissions in grants.items():
        role = manager.add_role(name)
        for permission in permissions:
            manager.add_permission_to_role(role, manager.create_permission(*permission))
    users = dict(viewer=["Viewer"], granted=["Viewer", "plugins"], owner=["owner"], no_logs=["no_logs"])
    for name, roles in users.items():
        found = list(map(manager.find_role, roles))
        assert manager.add_user(name, name, name, name + "@example.org", found, "{PASSWORD}")
"""


@pytest.fixture(scope="module")
def jobs(deployment):
    """One that runs in each of the two DAGs."""
    deployment.write_experiment("fab_theirs", command="sleep 900")
    deployment.add_experiment("fab_mine", command="echo mine; sleep 900")
    for dag_id in (MINE, THEIRS):
        deployment.airflow.trigger(dag_id, run_id="run")
    started = [deployment.wait_for_jobs(dag_id, "run", "running", timeout=300)[0] for dag_id in (MINE, THEIRS)]
    yield started
    deployment.airflow.api.post(
        f"{deployment.airflow.url}/hpc/api/actions/cancel", json={"jobs": [j.id for j in started]}
    )
    for dag_id in (MINE, THEIRS):
        deployment.airflow.wait_for_run(dag_id, "run", timeout=300)


@pytest.fixture(scope="module")
def url(deployment):
    airflow, port = deployment.airflow, free_port()
    settings = {
        "AIRFLOW__CORE__AUTH_MANAGER": "airflow.providers.fab.auth_manager.fab_auth_manager.FabAuthManager",
        "AIRFLOW__API__PORT": str(port),
        "AIRFLOW__API__BASE_URL": f"http://127.0.0.1:{port}",
    }
    made = subprocess.run(
        [sys.executable, "-c", MAKE_USERS], env=airflow.env | settings, capture_output=True, text=True
    )
    assert made.returncode == 0, made.stderr[-3000:]
    airflow.start_component("fab-api-server", ["api-server", "--apps", "core"], settings)
    try:
        wait_until(lambda: is_listening(port), 180)
        yield settings["AIRFLOW__API__BASE_URL"]
    finally:
        airflow.stop_component("fab-api-server", signal.SIGKILL)


def as_user(url, user):
    def ask(path, body=None):
        headers, method = {"Authorization": f"Bearer {token}"}, "POST" if body else "GET"
        return httpx.request(method, f"{url}/hpc/api/{path}", json=body, headers=headers, timeout=60, trust_env=False)

    login = httpx.post(f"{url}/auth/token", json={"username": user, "password": PASSWORD}, timeout=60, trust_env=False)
    token = login.raise_for_status().json()["access_token"]
    return ask


def test_a_viewer_sees_the_menu_and_the_tabs_once_they_may_read_plugins(url, jobs):
    require("chromium")
    with chromium() as browser:
        page = log_in(browser, url, "granted", PASSWORD, f"/dags/{MINE}/runs/run")
        frame = page.frame_locator("iframe")
        page.get_by_role("link", name="HPC Jobs").click()
        expect(frame.locator("tbody tr")).to_have_count(1)
        page.get_by_role("link", name="HPC", exact=True).click()
        expect(frame.locator(f"a[href$='/jobs/{jobs[1].id}']")).to_be_visible()
        page.context.close()

        # Without that permission Airflow lists no plugin's links, but the page is there.
        page = log_in(browser, url, "viewer", PASSWORD, "/hpc/")
        expect(page.locator(f"a[href$='/jobs/{jobs[1].id}']")).to_be_visible()
        assert page.request.get(f"{url}/api/v2/plugins").status == 403


def test_permissions_go_by_dag(deployment, url, jobs):
    (mine, theirs), (viewer, owner, no_logs) = jobs, (as_user(url, user) for user in ("viewer", "owner", "no_logs"))
    assert {mine.id, theirs.id} <= {job["id"] for job in viewer("jobs?state=live").json()["jobs"]}
    assert [job["id"] for job in owner("jobs").json()["jobs"]] == [mine.id]
    assert owner(f"jobs/{theirs.id}").status_code == owner(f"jobs/{theirs.id}/logs/stdout").status_code == 404
    assert owner("clusters").status_code == viewer("clusters/local/drain", {"drained": True}).status_code == 403

    assert owner(f"jobs/{mine.id}/logs/stdout").json()["text"] == "mine\n"
    assert (no_logs(f"jobs/{mine.id}").status_code, no_logs(f"jobs/{mine.id}/logs/stdout").status_code) == (200, 403)

    for user in (viewer, no_logs):
        assert user("actions/cancel", {"jobs": [mine.id]}).status_code == 403
    assert owner("actions/cancel", {"jobs": [mine.id, theirs.id]}).status_code == 404
    assert [job.request for job in deployment.ledger.jobs.with_ids([mine.id, theirs.id])] == [None, None]
    assert owner("actions/cancel", {"jobs": [mine.id]}).status_code in (200, 202)
    deployment.wait_for_jobs(MINE, "run", "cancelled")
    assert [job.state for job in deployment.jobs(THEIRS, "run")] == ["running"]
