"""deploy/Dockerfile, as far as it can be checked without building it."""

import subprocess
import sys
import tomllib

from prometheus_client import CollectorRegistry

from newsieve.worker.endpoints import serve_endpoints
from newsieve.worker.health import Health
from tests.deploy.shipped import IMAGE_ENVIRONMENT, IMAGE_HEALTH_CHECK, IMAGE_PORT, instructions
from tests.rig.basics import ROOT, environment, free_port


def test_the_build_context_holds_what_the_wheel_needs_and_no_more():
    copies = [line.split()[:-1] for line in instructions("COPY") if not line.startswith("--from")]
    copied = {source for sources in copies for source in sources}
    patterns = [line for line in (ROOT / ".dockerignore").read_text().splitlines() if line[0] != "#"]
    assert patterns[0] == "*"
    assert {pattern[1:] for pattern in patterns if pattern[0] == "!"} == copied
    assert all((ROOT / source).exists() for source in copied)

    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    needed = [project["project"]["readme"], *wheel["packages"], *wheel["force-include"]]
    assert {path.split("/")[0] for path in needed} <= copied


def test_other_containers_can_reach_the_metrics():
    assert IMAGE_ENVIRONMENT["NEWSIEVE_METRICS_HOST"] == "0.0.0.0"
    assert instructions("EXPOSE") == [str(IMAGE_PORT)]


def test_the_health_check_fails_for_a_stalled_or_absent_worker():
    def check(port):
        # A proxy that Docker hands to containers must not be asked about loopback.
        variables = environment(metrics_port=port) | {"http_proxy": f"http://127.0.0.1:{free_port()}"}
        variables |= {"no_proxy": "", "NO_PROXY": ""}
        command = [sys.executable, ROOT / "deploy/healthcheck.py", IMAGE_HEALTH_CHECK[-1]]
        done = subprocess.run(command, env=variables, capture_output=True, text=True)
        return done.returncode, done.stdout.strip()

    now = 0
    health = Health(60, lambda: now)
    port = serve_endpoints("127.0.0.1", 0, CollectorRegistry(), health).rpartition(":")[2]
    health.work_waits()
    assert check(port) == (0, "ok")  # not ready, which is no reason for a restart
    now = 61
    assert check(port) == (1, "work has waited for 61 s with no progress")
    status, said = check(free_port())
    assert (status, said.partition(":")[0]) == (1, "no answer from the worker")
