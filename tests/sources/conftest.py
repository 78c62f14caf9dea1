from contextlib import closing

import pytest

from tests.rig.web import Site


@pytest.fixture
def site():
    with closing(Site()) as started:
        yield started
