import os
from contextlib import closing

import pytest

from newsieve.sources import fetching, hops
from tests.rig.web import Site


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def intranet(monkeypatch):
    """A server at an address that counts as private, while that of `site` counts as public."""
    for module in (fetching, hops):
        monkeypatch.setattr(module, "is_public", lambda ip: ip == "127.0.0.1")
    with closing(Site("127.0.0.2")) as started:
        yield started
