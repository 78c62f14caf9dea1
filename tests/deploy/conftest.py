import pytest
from filelock import FileLock

from tests.deploy.shipped import instructions


@pytest.fixture(scope="session")
def image_volume(tmp_path_factory):
    """The image's path for compiled code, and what stands for it. Shared, so as to compile once."""
    yield {instructions("VOLUME")[0]: (volume := tmp_path_factory.mktemp("volume"))}
    for lock in volume.rglob("lock"):  # a container's end would end its compiler, which here runs on
        with FileLock(lock):
            pass
