"""deploy/Dockerfile, as far as it can be checked without building it."""

import subprocess
import sys
import tomllib

from prometheus_client import CollectorRegistry

from newsieve.serve.settings import ServeSettings
from newsieve.worker.endpoints import serve_endpoints
from newsieve.worker.health import Health
from newsieve.worker.settings import WorkerSettings
from tests.deploy.shipped import IMAGE_ENVIRONMENT, IMAGE_HEALTH_CHECK, instructions
from tests.rig.basics import ROOT, environment, free_port

COPIES = [line.split() for line in instructions("COPY") if not line.startswith("--from")]


def source_of(path):
    """The file of the checkout that is at this path in the image."""
    (source,) = (sources[0] for *sources, target in COPIES if target == path)
    return source


def test_the_build_context_holds_what_the_wheel_needs_and_no_more():
    copied = {source for *sources, _ in COPIES for source in sources}
    patterns = [line for line in (ROOT / ".dockerignore").read_text().splitlines() if line[0] != "#"]
    assert patterns[0] == "*"
    assert {pattern[1:] for pattern in patterns if pattern[0] == "!"} == copied
    assert all((ROOT / source).exists() for source in copied)

    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    needed = [project["project"]["readme"], *wheel["packages"], *wheel["force-include"]]
    needed = {"pyproject.toml", *(path.split("/")[0] for path in needed)}
    assert copied == needed | {source_of(IMAGE_HEALTH_CHECK[1])}


def test_other_containers_can_reach_the_metrics(monkeypatch):
    for name, value in IMAGE_ENVIRONMENT.items():
        monkeypatch.setenv(name, value)
    settings = WorkerSettings()
    assert settings.metrics_host == "::"
    assert instructions("EXPOSE") == [f"{ServeSettings().api_port} {settings.metrics_port}"]


def test_the_health_check_fails_for_a_stalled_or_absent_worker():
    def check(port):
        # A proxy that Docker hands to containers must not be asked about loopback.
        variables = environment(metrics_port=port) | {"http_proxy": f"http://127.0.0.1:{free_port()}"}
        variables |= {"no_proxy": "", "NO_PROXY": ""}
        _, script, *arguments = IMAGE_HEALTH_CHECK
        command = [sys.executable, ROOT / source_of(script), *arguments]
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
