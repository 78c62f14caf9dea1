import os

import pytest
from hypothesis import HealthCheck, settings

from tests.rig.deployment import Deployment
from tests.rig.kafka import Kafka

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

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
