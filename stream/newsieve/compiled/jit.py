"""All that is asked of Numba. Importing it takes a while, so only a process with a use for it does."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from inspect import signature
from threading import Event, Lock
from typing import Any

import numba as untyped_numba
from numba.core import event

from newsieve.compiled.arrays import example_of
from newsieve.compiled.cache import cache_folder

numba: Any = untyped_numba  # its stubs lack the options used here
Function = Callable[..., Any]
_LOCK = Lock()  # the cache folder is one of Numba's global settings


class _StoppedError(BaseException):
    """Numba would take an `Exception` for a fault in the function, and try it another way."""


class _Stopper(event.Listener):
    """Ends what Numba is about to do, if the condition holds of its event."""

    def __init__(self, condition: Callable[[Any], bool]) -> None:
        self._condition = condition

    def on_start(self, started: event.Event) -> None:
        if self._condition(started):
            raise _StoppedError

    def on_end(self, _: event.Event) -> None:
        pass


@contextmanager
def stopped_by(stop: Event) -> Iterator[None]:
    """Once that is set, a compilation ends after the pass that it is in."""
    with suppress(_StoppedError), event.install_listener("numba:run_pass", _Stopper(lambda _: stop.is_set())):
        yield


def load(function: Function) -> Function | None:
    """None if the cache lacks it, has it for another processor, or is damaged."""
    with suppress(_StoppedError, Exception):  # unpickling a damaged file may raise anything
        dispatcher = _dispatcher(function, is_cached=True)
        missed = _Stopper(lambda started: started.data["dispatcher"] is dispatcher)
        with event.install_listener("numba:compile", missed):  # announced only after a miss in the cache
            return _ready(dispatcher, function)
    return None


def compile_(
    function: Function, callees: Iterable[tuple[Function, Function, bool]], *, is_cached: bool
) -> Function:
    for callee in callees:
        _register(*callee)
    dispatcher = _dispatcher(function, is_cached=is_cached)
    with suppress(Exception):  # any cause but a damaged file comes again
        return _ready(dispatcher, function)
    dispatcher.recompile()  # with nothing compiled yet, this only empties its cache
    return _ready(dispatcher, function)


@cache
def _register(python_form: Function, compiled_form: Function, allocates: bool) -> None:
    # A call copies every array's head in a tuple such as `Comparison`, which can cost more than the callee.
    options = {"error_model": "numpy", "_nrt": allocates, "forceinline": True}
    numba.extending.overload(python_form, jit_options=options, strict=False)(lambda *_: compiled_form)


def _dispatcher(function: Function, *, is_cached: bool) -> Any:
    with _LOCK:
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache_folder())
        try:
            return numba.njit(error_model="numpy", cache=is_cached)(function)
        finally:
            numba.config.CACHE_DIR = usual


def _ready(dispatcher: Any, function: Function) -> Function:
    parameters = signature(function).parameters.values()
    dispatcher.compile(tuple(numba.typeof(example_of(each.annotation)) for each in parameters))
    dispatcher.disable_compile()  # or an argument of another type would cost a minute
    code: Function = dispatcher
    return code
