import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from itertools import cycle
from pathlib import Path

import orjson
import pytest

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared"
NEWSIEVE = [sys.executable, "-m", "newsieve"]
_PROCESS = os.getppid() + int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
_FIRST_PORT = 12_000 + _PROCESS % 40 * 500
_PORTS = cycle(range(_FIRST_PORT, _FIRST_PORT + 500))


def require(program, how):
    """The program's path. Without it the test skips, or fails in CI."""
    if path := shutil.which(program):
        return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs `{program}`: {how}")


def corpus(name):
    path = SHARED / "corpora" / name
    if not path.exists():
        pytest.skip(f"needs the corpus {name}, which may not be redistributed")
    return path


def free_port():
    """Below the range that the system hands out, and apart from the other test processes' ports.

    So nothing takes it before its server listens, or while that server is restarted.
    """
    while True:
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", next(_PORTS)))
            return probe.getsockname()[1]


def wait_for(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return value


def environment(**settings):
    """This process's environment, with exactly these newsieve settings."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("NEWSIEVE_")}
    return inherited | {f"NEWSIEVE_{name.upper()}": str(value) for name, value in settings.items()}


def newsieve(*arguments, stdin="", **settings):
    command = [*NEWSIEVE, *map(str, arguments)]
    return subprocess.run(
        command, input=stdin, capture_output=True, text=True, env=environment(**settings), timeout=300
    )


def start(*arguments, **options):
    """The command as a running process. `options` are Popen's."""
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    defaults = {"env": environment(), "text": True, **pipes}
    return subprocess.Popen([*NEWSIEVE, *map(str, arguments)], **defaults | options)


def json_lines(text):
    return [orjson.loads(line) for line in text.split("\n") if line]


def write_events(path, events):
    path.write_bytes(b"".join(orjson.dumps(event) + b"\n" for event in events))
    return path


def without_ids(output):
    """An output as far as it must be equal between `newsieve score` and the worker."""
    plain = {name: value for name, value in output.items() if name != "score_id"}
    if "fact_id" in output:
        plain["fact_id"] = output["fact_id"] and (
            "its own" if output["fact_id"] == output["score_id"] else "another's"
        )
    plain |= {name: "a fact" for name in ("supersedes", "superseded_by") if output.get(name)}
    if "score_ids" in output:
        plain["score_ids"] = len(output["score_ids"])
    return plain | {name: without_ids(output[name]) for name in ("closest", "revises") if output.get(name)}
