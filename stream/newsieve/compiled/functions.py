"""Marking the functions to compile, and changing over to their compiled code."""

from collections.abc import Callable
from functools import wraps
from threading import Event
from time import thread_time
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from newsieve.compiled.background import BackgroundCompiler, is_switched_off
from newsieve.compiled.cache import is_writable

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
        self.is_compiled = self._has_looked = False

    def load(self) -> bool:
        """From the cache. Says whether it has compiled code now."""
        self._has_looked = True
        if not (self.is_compiled or is_switched_off()) and is_writable():
            from newsieve.compiled import jit

            if code := jit.load(self.function):
                self.run, self.is_compiled = code, True
        return self.is_compiled

    def compile(self, *, is_cached: bool) -> None:
        from newsieve.compiled import jit

        self.run, self.is_compiled = jit.compile_(self.function, CALLEES, is_cached=is_cached), True

    def interpret(self, *arguments: Any) -> Any:
        """As in compiled code, integers wrap, dividing by zero gives infinity, and results are plain."""
        with np.errstate(all="ignore"):
            return _plain(self.function(*arguments))

    def _until_compiled(self, *arguments: Any) -> Any:
        if not self._has_looked and self.load():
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
    return sum(entry.load() for entry in ENTRY_POINTS) == len(ENTRY_POINTS)


def fill_cache() -> None:
    """With what it lacks of the entry points that have been imported. Hold `cache_lock` meanwhile."""
    for entry in ENTRY_POINTS:
        entry.compile(is_cached=True)


def _compile_here(exiting: Event) -> None:
    from newsieve.compiled import jit

    with jit.stopped_by(exiting):
        for entry in ENTRY_POINTS:
            if not entry.is_compiled:
                entry.compile(is_cached=False)


COMPILER = BackgroundCompiler(load_compiled, _compile_here)


def _plain(result: Any) -> Any:
    if isinstance(result, tuple):
        return tuple(map(_plain, result))
    return result.item() if isinstance(result, np.generic) else result
