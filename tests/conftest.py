import os
import re
from contextlib import closing
from tempfile import TemporaryDirectory

import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import expect, sync_playwright

from tests.rig.basics import require
from tests.rig.deployment import Deployment
from tests.rig.kafka import Kafka
from tests.rig.registry import Apicurio
from tests.rig.serving import Machine
from tests.rig.web import Site

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Each try that misses can snapshot the whole page, which for a long one on a busy machine takes more
# than Playwright's 5 seconds. An expectation returns as soon as it holds, so patience costs nothing.
expect.set_options(timeout=60_000)

for name in [name for name in os.environ if name.startswith("NEWSIEVE_")]:
    del os.environ[name]
_DATA = TemporaryDirectory()  # in place of the user's, where a real `serve` may be running
os.environ["XDG_DATA_HOME"] = _DATA.name


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    broker = Kafka(tmp_path_factory.mktemp("kafka"))
    try:
        broker.start()
        yield broker
    finally:
        broker.stop()


@pytest.fixture(scope="session")
def registry(tmp_path_factory):
    with closing(Apicurio(tmp_path_factory.mktemp("registry"))) as started:
        started.wait()
        yield started


@pytest.fixture
def deployment(kafka, tmp_path, request):
    deployed = Deployment(kafka, tmp_path)
    yield deployed
    deployed.close()
    for worker in deployed.workers:
        request.node.add_report_section("teardown", "worker log", worker.log)


@pytest.fixture
def site():
    with closing(Site()) as started:
        yield started


@pytest.fixture
def machine(tmp_path, request):
    with closing(Machine(tmp_path / "machine")) as one:
        yield one
    for serve in one.started:
        request.node.add_report_section("teardown", "serve's log", serve.log)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"kafka", "registry"} & {*getattr(item, "fixturenames", ())}:
            item.add_marker(pytest.mark.kafka)
        if {"browser", "machine"} & {*getattr(item, "fixturenames", ())}:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="module")
def browser():
    chromium = require("chromium", "Debian: apt-get install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture
def open_page(browser):
    """The test fails if the page throws, breaks its own policy or asks anyone but its own server."""
    contexts, problems = [], []

    def open_page(address, replies=None, **options):
        contexts.append(context := browser.new_context(**options))
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: "Policy" in message.text and problems.append(message.text))
        page.on("request", lambda r: r.url.startswith(re.split("[?#]", address)[0]) or problems.append(r.url))
        if replies:
            page.route("**/*", lambda route: route.fulfill(**replies[route.request.url.partition("?")[0]]))
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not problems
