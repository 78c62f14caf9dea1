"""Getting compiled code without holding anything up, once that is worth it.

A thread has another process fill the cache, and then loads from it. That process outlives a command that ends
first, or a job that is always shorter than a compilation would never get one. Where it cannot deliver, the
thread compiles for this process alone.
"""

import atexit
import logging
import os
import subprocess
import sys
from collections.abc import Callable
from threading import Event, Lock, Thread

from newsieve.compiled.cache import cache_folder, cache_lock, is_writable

log = logging.getLogger(__name__)
START_AFTER = 1.0  # CPU seconds of running as Python, which is about what loading compiled code costs
_ATTEMPTS = 3  # the other process may be killed, or its cache deleted


def is_switched_off() -> bool:
    return os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0")


class BackgroundCompiler:
    """For any thread."""

    def __init__(self, load: Callable[[], bool], compile_here: Callable[[Event], None]) -> None:
        """`load` says whether the cache had everything. `compile_here` gives up once its event is set."""
        self._load, self._compile_here = load, compile_here
        self._start_over()
        atexit.register(self._leave_numba)
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=self._start_over)  # which has none of its parent's threads

    def _start_over(self) -> None:
        self._seconds = 0.0
        self._thread: Thread | None = None
        self._starting, self._in_numba, self._exiting = Lock(), Lock(), Event()

    @property
    def is_running(self) -> bool:
        return bool(self._thread and self._thread.is_alive())

    def charge(self, seconds: float) -> None:
        """Count time that compiled code would have saved."""
        self._seconds += seconds
        if self._seconds > START_AFTER and not self._thread:
            self.start()

    def start(self) -> None:
        """Once."""
        with self._starting:
            if not (self._thread or is_switched_off()):
                self._thread = Thread(target=self._run, name="compiler", daemon=True)
                self._thread.start()

    def _run(self) -> None:
        if problem := self._by_another_process():
            log.warning("%s, so this process compiles for itself, as each later one must", problem)
            with self._in_numba:
                self._compile_here(self._exiting)
        log.info("compiled code has taken over")

    def _by_another_process(self) -> str | None:
        """Returns what went wrong."""
        if not sys.executable or getattr(sys, "frozen", False):
            return "there is no Python program to run a compiler with"
        try:
            for _ in range(_ATTEMPTS):
                cache_folder().mkdir(parents=True, exist_ok=True)
                if not is_writable():
                    raise PermissionError
                _spawn().wait()
                with cache_lock(), self._in_numba:  # it leaves the work to any other that has the lock
                    if self._load():
                        return None
        except OSError:
            return f"cannot keep compiled code in {cache_folder()} (NUMBA_CACHE_DIR names another place)"
        return "the compiler's process failed (`newsieve compile` shows why)"

    def _leave_numba(self) -> None:
        """An exit would tear LLVM down under the thread."""
        self._exiting.set()
        self._in_numba.acquire(timeout=30)


def _spawn() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "newsieve", "compile", "--no-wait"],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,  # or whoever reads this process's would wait for it
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
