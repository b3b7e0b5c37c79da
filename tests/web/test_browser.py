"""The page in real Chromium, on a lab's engine."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import uvicorn
from playwright.sync_api import expect

from airflow_hpc.model.states import State
from airflow_hpc.web import actions
from tests.support.lab import Lab
from tests.support.programs import require
from tests.support.waiting import free_port, wait_until
from tests.web.browser import chromium

pytestmark = pytest.mark.xdist_group("browser")
TIME = {"time": {"pattern": r"time (\d+)", "unit": "s", "better": "lower"}}


@pytest.fixture(scope="module")
def browser():
    require("chromium")
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, page_server):
    url = f"http://127.0.0.1:{(port := free_port())}"
    serving = uvicorn.Server(uvicorn.Config(page_server, "127.0.0.1", port, log_config=None, loop="asyncio"))
    (thread := threading.Thread(target=serving.run)).start()
    wait_until(lambda: serving.started)
    context, errors = browser.new_context(base_url=f"{url}/hpc/", viewport={"width": 1100, "height": 800}), []
    context.add_cookies([{"name": "_token", "value": "admin", "url": url}])
    page = context.new_page()
    page.on("pageerror", errors.append)
    yield page
    context.close()
    serving.should_exit = True
    thread.join()
    assert errors == []


@pytest.fixture
def lab(tmp_path):
    """Playwright has an event loop running in this thread, so the engine gets another."""
    lab = Lab(tmp_path)
    with ThreadPoolExecutor(1) as other:
        run = lab.run
        lab.run = lambda coroutine: other.submit(run, coroutine).result()
        yield lab
        other.submit(setattr, lab, "run", run).result()
        other.submit(lab.__exit__).result()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_an_action_and_the_counts_go_by_the_filters(lab, page):
    lab.configure(limits={"max_active": 1})
    lab.configure("other", scheduler="local", limits={"max_active": 2})
    sweep = lab.submit("sleep 600", sweep={"N": list(range(7))}, cluster=["test", "other"])
    lab.poll_until(lambda: [job.state for job in lab.jobs(sweep)].count(State.RUNNING) == 3)
    lab.ledger.leases.set("other", drained=True)
    page.goto("?cluster=other")
    row = page.locator("tbody tr")
    expect(row).to_contain_text("2 in a sweep of 7 jobs")
    expect(row).to_contain_text("other is draining")
    page.get_by_label("Rows").select_option("jobs")
    expect(row).to_have_count(2)

    page.goto("?state=waiting")
    row.get_by_role("checkbox").check()
    press(page, "Cancel")
    expect(page.get_by_role("dialog")).to_contain_text("Cancel 4 jobs? 4 waiting. Those that the filters hide go on.")
    press(page, "Yes, cancel")
    expect(page.get_by_role("status")).to_contain_text("4 jobs cancelled")
    assert sorted(job.state for job in lab.jobs(sweep)) == ["cancelled"] * 4 + ["running"] * 3
    page.goto("?state=cancelled&rows=jobs")
    expect(row.first).to_contain_text("it was cancelled: requested by admin (HPC page)")


def test_a_request_can_be_withdrawn_while_the_cluster_is_away_and_its_notice_follows_it(lab, page, monkeypatch):
    monkeypatch.setattr(actions, "PATIENCE_S", 0.3)
    lab.configure(reaper={"heartbeat": 600})
    [job] = lab.wait_for(job_set := lab.submit("sleep 600", resources={"walltime": "20m"}), State.RUNNING)
    lab.configure(status="offline")
    page.goto(f"jobs/{job.id}")
    press(page, "Suspend")
    expect(page.locator("#facts")).to_contain_text("Suspend requested, not confirmed. Resume withdraws it.")
    press(page, "Resume")
    expect(page.locator("#timeline")).to_contain_text("suspend withdrawn")
    assert (lab.job(job_set).state, lab.job(job_set).request) == ("running", None)

    press(page, "Suspend")
    expect(page.get_by_role("status")).to_contain_text("not confirmed yet")
    lab.configure(status="online")
    lab.wait_for(job_set, State.SUSPENDED)
    expect(page.get_by_role("status")).to_contain_text("no longer waiting for the cluster.Live now: 1 suspended.")


def test_a_new_job_has_a_time_and_the_file_decides_about_draining(lab, page):
    lab.configure(reaper={"heartbeat": 600})
    lab.wait_for(lab.submit("sleep 600", resources={"walltime": "20m"}), State.RUNNING)
    page.goto("")
    expect(page.locator("td.time")).to_contain_text("s of 20m")
    lab.configure(status="draining")
    page.goto("clusters")
    page.get_by_role("switch", name="Drain test", checked=True).click()
    expect(page.get_by_role("status")).to_contain_text("test is still draining: its `status` in clusters.yaml decides")


def test_a_scaling_study_is_sorted_plotted_and_downloaded(lab, page):
    lab.result("echo time $((1000 / N + 25))", sweep={"N": [1, 2, 8, 40]}, metrics=TIME)
    page.goto(f"sets/{lab.sets[0].id}")
    points = page.locator("#points")
    first_cells = points.locator("tbody td:first-child")
    points.get_by_role("link", name="time (s)", exact=True).click()
    expect(first_cells).to_have_text(["40", "8", "2", "1"])
    points.get_by_role("link", name="time (s)").first.click()
    expect(first_cells).to_have_text(["1", "2", "8", "40"])
    expect(points.get_by_role("img")).to_have_accessible_name("time (s) against N, on a logarithmic axis")
    points.get_by_label("as", exact=True).select_option("speed-up")
    expect(points.locator("tbody td:last-child")).to_have_text(["100%", "98%", "85%", "51%"])
    page.reload()
    expect(points.get_by_role("img")).to_contain_text("Speed-up of time against N")
    with page.expect_download() as download:
        points.get_by_role("link", name="Download CSV").click()
    assert len(download.value.path().read_text().splitlines()) == 5


def test_a_regression_leads_to_its_own_history_and_to_what_changed(lab, page):
    metrics = {"alpha": TIME["time"], "omega": {"pattern": r"omega (\d+)", "better": "higher", "reference": 100}}
    for omega in (100, 70):
        [job] = lab.result(f"echo time 1; echo omega {omega}", metrics=metrics).jobs
    lab.result("echo time 1", name="another", metrics=TIME)
    page.goto(f"jobs/{job.id}")
    expect(page.locator(".notice.bad").last).to_contain_text("omega regressed by -30.0%")
    expect(page.locator("#metrics tbody tr")).to_have_count(2)
    expect(page.locator("#provenance")).to_contain_text(job.provenance["kernel"])
    page.get_by_role("link", name="Compare with the last good run").click()
    expect(page.locator("#metrics tbody tr").first).to_contain_text("worse, beyond the noise")
    expect(page.locator("#changed tbody th")).to_have_text(["script"])
    page.go_back()
    page.get_by_role("navigation").get_by_role("link", name="Benchmarks").click()
    expect(page.get_by_label("Experiment")).to_have_value("test")
    expect(page.get_by_label("Metric", exact=True)).to_have_value("omega")


def test_long_names_break_no_view_and_usage_has_a_total(lab, page):
    long = "x" * 100
    lab.configure(long, scheduler="local")
    for sweep in ({}, {long: [f"{long}{n}" for n in (1, 2)]}):
        owner = lab.owner(user=long, run_id=long * 2 + str(len(sweep)))
        result = lab.result(
            "echo time 1", name=long, cluster=long, sweep=sweep, owner=owner, metrics={long: TIME["time"]}
        )
    job, job_set = result.jobs[0].id, lab.sets[-1].id
    too_wide = "[...document.querySelectorAll('html, .scroll')].filter(e => e.scrollWidth > e.clientWidth).length"
    for path in (
        "",
        "?rows=jobs",
        f"jobs/{job}",
        f"sets/{job_set}",
        f"sets/{job_set}/compare",
        "clusters",
        "benchmarks",
        "usage",
    ):
        page.goto(path)
        assert page.evaluate(too_wide) == 0, path
    expect(page.locator("tfoot td").first).to_have_text("3")
