import pytest

from tests.rig.basics import newsieve


@pytest.fixture(scope="session", autouse=True)
def _compiled():
    done = newsieve("compile")
    assert done.returncode == 0, done.stderr
