import pytest
from playwright.sync_api import expect, sync_playwright

from tests.rig.basics import require

# Each try that misses can snapshot the whole page, which for a long one on a busy machine takes more
# than Playwright's 5 seconds. An expectation returns as soon as it holds, so patience costs nothing.
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    chromium = require("chromium", "Debian: apt-get install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture
def visit(browser):
    """Opens a page. The test fails if it logs an error, breaks its own policy or loads anything."""
    pages, problems = [], []

    def visit(path, fragment="", **options):
        pages.append(page := browser.new_page(**options))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("request", lambda r: r.url.split("#")[0] != path.as_uri() and problems.append(r.url))
        page.goto(path.as_uri() + fragment)
        return page

    yield visit
    for page in pages:
        page.close()
    assert not problems
