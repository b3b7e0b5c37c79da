"""The page in a real Airflow: its logins, its frame, real Chromium, and Slurm over SSH."""

import re
import signal

import httpx
import pytest
from playwright.sync_api import expect

from airflow_hpc.model.states import State
from tests.support.programs import require
from tests.support.waiting import free_port, is_listening, wait_until
from tests.web.browser import chromium, log_in, scripted
from tests.web.routes import every_request, expected_status

pytestmark = [pytest.mark.xdist_group("airflow"), pytest.mark.timeout(600)]

COMMAND = """echo "<b>$GREETING</b>"; until [ -e "$RUNS.$GREETING" ]; do sleep 0.2; done; echo 1,2 >a.csv"""


@pytest.fixture(scope="module")
def browser():
    require("chromium")
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def dag_id(deployment):
    """Its cluster's connection is in Airflow's database, where the API server has to find it."""
    deployment.store_connection("page_stored", deployment.sshd)
    deployment.configure("page", like="slurm", ssh_conn_id="page_stored", pilots={"small": {"idle_timeout": 0}})
    keys = {"cluster": "page", "command": COMMAND, "params": {"GREETING": "other"}, "outputs": ["a.csv"]}
    return deployment.add_experiment("page", **keys)


@pytest.fixture(scope="module")
def collected(deployment, dag_id):
    (deployment.root / "page.runs.quick").touch()
    run_id = deployment.airflow.trigger(dag_id, {"GREETING": "quick"})
    wait_until(lambda: any(s.collected_at for s in deployment.ledger.sets.of_run(run_id, dag_id)), 240)
    [job] = deployment.jobs(dag_id, run_id)
    return job, deployment.ledger.sets.get(job.set_id)


def test_every_route_with_airflows_own_tokens(deployment, collected):
    airflow = deployment.airflow
    assert airflow.api.get("/plugins/importErrors").json()["import_errors"] == []
    with httpx.Client(trust_env=False, timeout=60) as anonymous:
        for user in (None, "viewer", "admin"):
            client = airflow.client(user) if user else anonymous
            for route, method, path, body in every_request(*collected):
                reply = client.request(method, f"{airflow.url}/hpc{path}", json=body)
                assert reply.status_code == expected_status(user, route, method), (user, route, reply.text)


def test_trigger_watch_read_and_cancel(deployment, dag_id, browser):
    airflow = deployment.airflow
    other_run = airflow.trigger(dag_id)
    page = log_in(browser, airflow.url, "admin", airflow.password("admin"), f"/dags/{dag_id}")
    page.get_by_test_id("trigger-dag-button").click()
    page.locator("#element_GREETING").fill("hello")
    page.get_by_test_id("trigger-dag-submit").click()
    page.wait_for_url("**/runs/manual__*")
    run_url, requests = page.url, []
    page.on("request", lambda request: requests.append(request.url))

    page.get_by_role("link", name="HPC", exact=True).click()
    frame = page.frame_locator("iframe")
    scripted(frame.get_by_label("Experiment")).select_option("page")
    ours, other = (frame.get_by_role("row").filter(has_text=f"GREETING={word}") for word in ("hello", "other"))
    expect(ours).to_contain_text("running")
    expect(other).to_contain_text("running")

    other.get_by_role("checkbox").press("Space")
    frame.get_by_role("button", name="Cancel", exact=True).press("Enter")
    expect(frame.get_by_role("button", name="Keep")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(other.locator(".badge")).to_have_text("cancelled")
    expect(frame.get_by_role("button", name="Cancel", exact=True)).to_be_focused()
    assert [job.state for job in deployment.jobs(dag_id, other_run)] == [State.CANCELLED]

    ours.get_by_role("link").click()
    expect(frame.get_by_label("stdout")).to_have_text("<b>hello</b>")
    expect(frame.get_by_label("Batch script")).to_contain_text("#SBATCH")
    (deployment.root / "page.runs.hello").touch()
    with page.expect_download() as download:
        frame.get_by_role("link", name="outputs/a.csv").click()
    assert download.value.path().read_text() == "1,2\n"

    frame.get_by_role("link", name="manual__").click()
    page.wait_for_url("**/runs/manual__*")
    assert httpx.URL(page.url).path == httpx.URL(run_url).path
    page.goto(f"{page.url}/tasks/wait")
    page.get_by_role("link", name="HPC Jobs").click()
    expect(frame.locator("tbody tr")).to_have_count(1)
    expect(ours).to_contain_text("succeeded")

    page.get_by_role("link", name="HPC", exact=True).click()
    # Until the tab has gone, the frame is still the tab's.
    expect(page.get_by_role("link", name="HPC Jobs")).to_have_count(0)
    frame.get_by_role("link", name="Clusters").click()
    resize_a_pilot(frame, deployment.ledger)
    assert [url for url in requests if not url.startswith((airflow.url, "data:", "blob:"))] == []
    page.context.close()


def resize_a_pilot(frame, ledger):
    card, outcome = frame.get_by_role("region", name="Pilot small on page"), frame.get_by_role("status")
    scripted(card).get_by_label("Min").fill("2")
    card.get_by_label("Min").press("Enter")
    expect(outcome).to_contain_text("min cannot be more than max, which is 1")
    expect(card.get_by_label("Min")).to_have_value("2")
    card.get_by_label("Min").fill("1")
    card.get_by_role("button", name="Resize").click()
    expect(card).to_contain_text("Resized. clusters.yaml has min 0, max 1")
    expect(card.locator("tbody tr")).to_have_count(1)
    state = ledger.pilots.on("page")["small"]
    assert (state.min, state.max) == (1, None)

    card.get_by_role("button", name="Reset").click()
    expect(outcome).to_contain_text("now has min 0, max 1")
    expect(card.get_by_label("Min")).to_have_value("0")


def test_a_new_user_meets_refusals_a_rerun_a_reload_and_the_end_of_the_session(deployment, browser):
    airflow, command = deployment.airflow, '[ "$N" = 1 ] || [ -e "$RUNS.mended" ]'
    dag_id = deployment.add_experiment("newcomer", command=command, params={"WORD": "a"}, sweep={"N": [1, 2]})
    page = log_in(browser, airflow.url, "admin", airflow.password("admin"), f"/dags/{dag_id}")
    frame = page.frame_locator("iframe")
    page.get_by_test_id("trigger-dag-button").click()
    page.locator("#element_WORD").fill("two words")
    page.get_by_role("button", name="Labels").click()
    page.locator("#element_labels").fill("commit=4f2a\nwho=me")
    page.get_by_test_id("trigger-dag-submit").click()
    expect(page.get_by_text("To allow more, give this param an enum or a pattern").first).to_be_visible()
    assert "(?:" not in page.locator("body").inner_text()
    page.get_by_role("button", name="Run Parameters").click()
    page.locator("#element_WORD").fill("word")
    page.get_by_test_id("trigger-dag-submit").click()
    page.wait_for_url("**/runs/manual__*")
    first = httpx.URL(page.url).path.partition("/runs/")[2].partition("/")[0]
    assert airflow.wait_for_run(dag_id, first, timeout=240) == "failed"
    changed = airflow.trigger(dag_id, {"rerun_failed": f" {first}\n", "WORD": "other"})

    page.get_by_role("link", name="HPC Jobs").click()
    frame.get_by_role("link", name="newcomer").click()
    expect(scripted(frame.get_by_text("commit=4f2a who=me"))).to_be_visible()
    expect(page).to_have_url(re.compile("#hpc=.*sets"))
    page.reload()
    expect(frame.get_by_text("commit=4f2a who=me")).to_be_visible()
    (deployment.root / "newcomer.runs.mended").touch()
    scripted(frame.get_by_role("button", name="Run the failed jobs again")).click()
    expect(frame.locator("#list tbody tr")).to_contain_text("WORD=word N=2")
    expect(frame.locator("#list tbody tr")).to_contain_text("succeeded")

    page.goto(f"{airflow.url}/dags/{dag_id}/runs/{changed}/plugin/hpc-run")
    expect(frame.locator("#failures")).to_contain_text(
        "that run had WORD=word, and its jobs cannot be finished with other"
    )

    for address, view in (("/hpc/?state=failed", page), ("/plugin/hpc/hpc/?state=failed", frame)):
        page.goto(airflow.url + address)
        expect(view.get_by_label("State")).to_have_value("failed")
        page.context.add_cookies([{"name": "_token", "value": "from.before.a-restart", "url": airflow.url}])
        if view is page:
            page.reload(wait_until="commit")
        page.locator("input[name=username]").fill("admin")
        page.locator("input[name=password]").fill(airflow.password("admin"))
        page.keyboard.press("Enter")
        expect(view.get_by_label("State")).to_have_value("failed")
    page.context.close()


def test_under_a_url_prefix(deployment, collected, browser):
    airflow, port, (job, _) = deployment.airflow, free_port(), collected
    url = f"http://127.0.0.1:{port}/site/airflow"
    settings = {"AIRFLOW__API__PORT": str(port), "AIRFLOW__API__BASE_URL": url}
    airflow.start_component("prefixed-api-server", ["api-server", "--apps", "core"], settings)
    try:
        wait_until(lambda: is_listening(port), 180)
        page = log_in(browser, url, "viewer", airflow.password("viewer"), "/plugin/hpc")
        frame = page.frame_locator("iframe")
        scripted(frame.get_by_label("Experiment")).select_option("page")
        frame.locator(f"a[href$='/jobs/{job.id}']").click()
        expect(frame.get_by_label("stdout")).to_have_text("<b>quick</b>")
        expect(page).to_have_url(re.compile(job.id))
        page.reload()
        expect(frame.get_by_role("heading", level=1)).to_contain_text(job.id)
        expect(frame.locator(".badge").first).to_have_css("font-weight", "600")
        scripted(frame.get_by_role("link", name="run_")).click()
        page.wait_for_url(f"{url}/dags/hpc_page/runs/*")
        page.context.close()
    finally:
        airflow.stop_component("prefixed-api-server", signal.SIGKILL)
