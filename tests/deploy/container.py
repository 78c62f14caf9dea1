"""A stand-in for a container of the image: its environment and commands, as processes on loopback."""

import subprocess
import sys
from pathlib import Path

from newsieve.worker.settings import WorkerSettings
from tests.deploy.shipped import IMAGE_ENVIRONMENT, instructions
from tests.rig.basics import ROOT, environment
from tests.rig.deployment import WorkerProcess


class Container:
    def __init__(self, deployment, variables, broker, paths):
        """`paths` says where on this machine each of the container's mounted paths is."""
        self._deployment = deployment
        copies = (line.split() for line in instructions("COPY") if not line.startswith("--from"))
        self._paths = {words[-1]: ROOT / words[0] for words in copies if words[-1].startswith("/")} | paths
        given = {name: self._outside(value) for name, value in (IMAGE_ENVIRONMENT | variables).items()}
        self._variables = {name: value for name, value in given.items() if not name.startswith("NEWSIEVE_")}
        self.home = deployment.folder / "home"  # read-only in a real container, so it must stay empty
        self.home.mkdir(exist_ok=True)
        self._variables |= {"PATH": Path(sys.executable).parent, "HOME": self.home}
        self.settings = {
            name.removeprefix("NEWSIEVE_").lower(): value
            for name, value in given.items()
            if name.startswith("NEWSIEVE_")
        }
        assert self.settings.keys() <= WorkerSettings.model_fields.keys(), "a misspelt setting is ignored"
        del self.settings["metrics_port"]  # each worker gets a free one
        self.settings |= {
            "broker": broker,
            "metrics_host": "127.0.0.1",
            "namespace": deployment.settings["namespace"],
        }

    def start(self, command):
        workers = self._deployment.workers
        folder = self._deployment.folder / f"container-{len(workers)}"
        workers.append(WorkerProcess(folder, self.settings, self._inside(command)))
        return workers[-1]

    def run(self, command, cwd=None, **settings):
        variables = environment(**self.settings, **settings)
        return subprocess.run(
            self._inside(command), cwd=cwd, env=variables, capture_output=True, text=True, timeout=300
        )

    def _inside(self, command):
        variables = (f"{name}={value}" for name, value in self._variables.items())
        return ["env", "-u", "XDG_CACHE_HOME", *variables, *map(self._outside, command)]

    def _outside(self, value):
        for inside, outside in self._paths.items():
            if Path(value).is_relative_to(inside):
                return str(outside / Path(value).relative_to(inside))
        return value
