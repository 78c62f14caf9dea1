"""Marking the functions to compile, and changing over to their compiled code."""

from collections.abc import Callable
from functools import wraps
from time import thread_time
from typing import Any, TypeVar, cast

import numpy as np
from filelock import FileLock

from newsieve.compiled.background import COMPILER, Progress, is_switched_off
from newsieve.compiled.cache import cache_folder, is_writable

F = TypeVar("F", bound=Callable[..., Any])


class EntryPoint:
    """`run` is the function's compiled code as soon as there is any."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.run: Callable[..., Any] = self._until_compiled
        self.is_compiled = False
        self._looked_when: Progress | None = None

    def look_for_code(self) -> bool:
        """In the cache, once for each step of the compiler's progress. Says whether it has any now."""
        if not self.is_compiled and (progress := COMPILER.progress) != self._looked_when:
            self._looked_when = progress
            if not is_switched_off() and (is_writable() or progress == "given up"):
                from newsieve.compiled import jit

                code = jit.load(self.function) if is_writable() else None
                if not code and progress == "given up":
                    code = jit.compile_(self.function, CALLEES, is_cached=False)
                if code:
                    self.run, self.is_compiled = code, True
        return self.is_compiled

    def interpret(self, *arguments: Any) -> Any:
        """As in compiled code, integers wrap, dividing by zero gives infinity, and results are plain."""
        with np.errstate(all="ignore"):
            return _plain(self.function(*arguments))

    def _until_compiled(self, *arguments: Any) -> Any:
        if self.look_for_code():
            return self.run(*arguments)
        started = thread_time()
        result = self.interpret(*arguments)
        COMPILER.charge(thread_time() - started)
        return result


ENTRY_POINTS: list[EntryPoint] = []
CALLEES: list[tuple[Callable[..., Any], bool]] = []  # each with whether it makes arrays


def entry_point(function: F) -> F:
    """A function that Python calls, with positional arguments of just the types that it is annotated with."""
    ENTRY_POINTS.append(entry := EntryPoint(function))

    @wraps(function)
    def call(*arguments: Any) -> Any:
        return entry.run(*arguments)

    return cast(F, call)


def inner(function: F) -> F:
    """A function that only compiled ones call, and that makes no array.

    That lets it do without reference counting, which would otherwise cost more than its work.
    """
    CALLEES.append((function, False))
    return function


def allocating(function: F) -> F:
    """A function that only compiled ones call, and that makes arrays."""
    CALLEES.append((function, True))
    return function


def load_or_start_compiling() -> None:
    """For a process that will run long: load what the cache has now, so that no event waits for that."""
    if sum(not entry.look_for_code() for entry in ENTRY_POINTS):
        COMPILER.start()


def is_compiling() -> bool:
    return COMPILER.progress == "running"


def fill_cache() -> None:
    """Compile what it lacks of the entry points that have been imported. Processes take turns at this."""
    from newsieve.compiled import jit

    cache_folder().mkdir(parents=True, exist_ok=True)
    with FileLock(cache_folder() / "lock"):
        for entry in ENTRY_POINTS:
            jit.compile_(entry.function, CALLEES, is_cached=True)


def _plain(result: Any) -> Any:
    if isinstance(result, tuple):
        return tuple(map(_plain, result))
    return result.item() if isinstance(result, np.generic) else result
