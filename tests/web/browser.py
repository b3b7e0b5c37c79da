"""Real Chromium, logged in to a real Airflow."""

from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.support.programs import program

PATIENCE_MS = 150_000


@contextmanager
def chromium():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"))
        yield browser
        browser.close()


def scripted(locator):
    """Once its page's script has run. An element shows before that, and what is done to it until then is lost."""
    expect(locator).to_have_js_property("ownerDocument.readyState", "complete")
    return locator


def log_in(browser, url, user, password, path):
    page = browser.new_context(viewport={"width": 1360, "height": 860}, locale="en-US").new_page()
    page.set_default_timeout(PATIENCE_MS)
    page.goto(f"{url}/auth/login?next={url}{path}")
    page.locator("input[name=username]").fill(user)
    page.locator("input[name=password]").fill(password)
    page.keyboard.press("Enter")
    page.wait_for_url(f"{url}{path}**", wait_until="commit")
    return page
