"""The deployment files, read as their tools read them."""

import json
import re
import subprocess
from functools import cache

import yaml

from tests.rig.basics import ROOT, require

DEPLOY = ROOT / "deploy"
DASHBOARD = json.loads((DEPLOY / "grafana/dashboards/newsieve.json").read_text())
PANELS = [panel for panel in DASHBOARD["panels"] if panel["type"] != "row"]
PROMETHEUS = yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text())
RULES = yaml.safe_load((DEPLOY / "prometheus/alerts.yml").read_text())["groups"][0]["rules"]
KUBERNETES = {
    resource["kind"]: resource
    for path in (DEPLOY / "kubernetes").glob("*.yaml")
    for resource in yaml.safe_load_all(path.read_text())
}


@cache
def services():
    """From `docker-compose config`, which also validates the file. It needs no container engine."""
    program = require("docker-compose", "Debian: apt-get install docker-compose")
    command = [program, "-f", "docker-compose.yml", "--profile", "demo", "--profile", "serve", "config"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return yaml.safe_load(done.stdout)["services"]


def mounts(service):
    """The source of each path in the container. Compose 1 prints strings where later versions print maps."""
    listed = services()[service]["volumes"]
    pairs = (v.split(":")[:2] if isinstance(v, str) else (v["source"], v["target"]) for v in listed)
    return {target: source for source, target in pairs}


def published_ports(service):
    """Each as (host address, host port, container port)."""
    ports = []
    for port in services()[service].get("ports", []):
        if isinstance(port, str):
            address, outer, inner = ["", *port.removesuffix("/tcp").split(":")][-3:]
        else:
            address, outer, inner = port.get("host_ip", ""), port["published"], port["target"]
        ports.append((address, int(outer), int(inner)))
    return ports


def instructions(name):
    """What follows each use of a Dockerfile instruction."""
    return re.findall(rf"^{name} (.*)", (DEPLOY / "Dockerfile").read_text(), re.MULTILINE)


IMAGE_ENVIRONMENT = dict(line.split("=", 1) for line in instructions("ENV"))
IMAGE_PORT = int(IMAGE_ENVIRONMENT["NEWSIEVE_METRICS_PORT"])
IMAGE_HEALTH_CHECK = json.loads(instructions("HEALTHCHECK")[0].partition(" CMD ")[2])


def image_command(arguments):
    return json.loads(instructions("ENTRYPOINT")[0]) + (arguments or json.loads(instructions("CMD")[0]))
