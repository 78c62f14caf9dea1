import os

import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import expect, sync_playwright

from tests.rig.basics import require
from tests.rig.deployment import Deployment
from tests.rig.kafka import Kafka

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Each try that misses can snapshot the whole page, which for a long one on a busy machine takes more
# than Playwright's 5 seconds. An expectation returns as soon as it holds, so patience costs nothing.
expect.set_options(timeout=60_000)

for name in [name for name in os.environ if name.startswith("NEWSIEVE_")]:
    del os.environ[name]


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    broker = Kafka(tmp_path_factory.mktemp("kafka"))
    try:
        broker.start()
        yield broker
    finally:
        broker.stop()


@pytest.fixture
def deployment(kafka, tmp_path, request):
    deployed = Deployment(kafka, tmp_path)
    yield deployed
    deployed.close()
    for worker in deployed.workers:
        request.node.add_report_section("teardown", "worker log", worker.log)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "kafka" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.kafka)
        if "browser" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="module")
def browser():
    chromium = require("chromium", "Debian: apt-get install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
