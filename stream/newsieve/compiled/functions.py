"""Marking the functions to compile, and changing over to their compiled code."""

from collections.abc import Callable
from functools import wraps
from time import thread_time
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from filelock import FileLock

from newsieve.compiled.background import COMPILER, Progress, is_switched_off
from newsieve.compiled.cache import cache_folder, is_writable

F = TypeVar("F", bound=Callable[..., Any])


class Callee(NamedTuple):
    """A function that only compiled ones call."""

    python_form: Callable[..., Any]
    compiled_form: Callable[..., Any]
    allocates: bool


class EntryPoint:
    """`run` is the function's compiled code as soon as there is any."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.run: Callable[..., Any] = self._until_compiled
        self.is_compiled = self.is_compiling = False
        self._looked_when: Progress | None = None

    def look_for_code(self) -> bool:
        """In the cache, once for each step of the compiler's progress. Says whether it has any now."""
        if not self.is_compiled and (progress := COMPILER.progress) != self._looked_when:
            self._looked_when = progress
            if not is_switched_off() and (is_writable() or progress == "given up"):
                from newsieve.compiled import jit

                code = jit.load(self.function) if is_writable() else None
                if not code and progress == "given up":
                    self.is_compiling = True
                    code = jit.compile_(self.function, CALLEES, is_cached=False)
                    self.is_compiling = False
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
CALLEES: list[Callee] = []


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
    CALLEES.append(Callee(function, function, allocates=False))
    return function


def allocating(function: F) -> F:
    """A function that only compiled ones call, and that makes arrays."""
    CALLEES.append(Callee(function, function, allocates=True))
    return function


def in_place_of(python_form: F) -> Callable[[F], F]:
    """An `inner` function for which Python runs another, with the same results, that is faster there."""

    def register(function: F) -> F:
        CALLEES.append(Callee(python_form, function, allocates=False))
        return python_form

    return register


def load_compiled() -> bool:
    """Load what the cache has now, so that no event waits for that. Says whether it had everything."""
    return sum(entry.look_for_code() for entry in ENTRY_POINTS) == len(ENTRY_POINTS)


def is_compiling() -> bool:
    """In the background, or in this process."""
    return COMPILER.progress == "running" or any(entry.is_compiling for entry in ENTRY_POINTS)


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
