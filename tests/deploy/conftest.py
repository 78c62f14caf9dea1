import pytest

from tests.deploy.shipped import instructions


@pytest.fixture(scope="session")
def image_volume(tmp_path_factory):
    """The image's path for compiled code, and what stands for it. Shared, so as to compile once."""
    return {instructions("VOLUME")[0]: tmp_path_factory.mktemp("volume")}
