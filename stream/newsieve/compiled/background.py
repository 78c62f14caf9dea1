"""The compiler's own process, and when it is worth starting.

It outlives a command that ends first, or a job that is always shorter than a compilation would never get one.
A thread could not do that, and would share the interpreter's lock with the scoring.
"""

import os
import subprocess
import sys
from contextlib import suppress
from threading import Lock
from typing import Literal

from newsieve.compiled.cache import cache_folder, is_writable

START_AFTER = 1.0  # seconds of running as Python, which is about what loading compiled code costs
GIVE_UP_AFTER = 30.0  # of the same, after which a process that got no compiled code makes its own

Progress = Literal["not started", "running", "ended", "given up"]


def is_switched_off() -> bool:
    return os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0")


class BackgroundCompiler:
    """For any thread."""

    def __init__(self) -> None:
        self._seconds = 0.0
        self._is_started = False
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = Lock()

    @property
    def progress(self) -> Progress:
        with self._lock:
            if not self._is_started:
                return "not started"
            if self._process and self._process.poll() is None:
                return "running"
            return "ended" if self._seconds < GIVE_UP_AFTER else "given up"

    def charge(self, seconds: float) -> None:
        """Count time that compiled code would have saved."""
        self._seconds += seconds
        if self._seconds > START_AFTER and not self._is_started:
            self.start()

    def start(self) -> None:
        """Once. If it cannot start, it counts as ended."""
        with self._lock, suppress(OSError):
            if self._is_started or is_switched_off():
                return
            self._is_started = True
            cache_folder().mkdir(parents=True, exist_ok=True)
            if is_writable() and sys.executable and not getattr(sys, "frozen", False):
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", "newsieve", "compile"],
                    env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,  # or whoever reads this process's would wait for it
                    stderr=subprocess.DEVNULL,
                    start_new_session=True,
                )


COMPILER = BackgroundCompiler()
