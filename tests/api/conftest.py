from contextlib import closing

import pytest

from tests.rig.basics import free_port
from tests.rig.deployment import Deployment


@pytest.fixture(scope="module")
def pair(kafka, tmp_path_factory):
    """A deployment whose two workers have two partitions each."""
    with closing(Deployment(kafka, tmp_path_factory.mktemp("pair"), session_seconds=30)) as deployment:
        workers = [deployment.start_worker(api_port=free_port()) for _ in range(2)]
        for worker in workers:
            worker.ready().wait_for(lambda w=worker: len(w.partitions()) == 2, "half the partitions")
        for worker in workers:
            worker.wait_for(lambda w=worker: w.read("/v1/topics")[0] == 200, "its peer")
        yield deployment
