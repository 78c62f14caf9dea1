"""All that is asked of Numba. Importing it takes a while, so only a process with a use for it does."""

from collections.abc import Callable, Iterable
from contextlib import nullcontext, suppress
from inspect import signature
from threading import Lock
from typing import Any

import numba as untyped_numba
from numba.core import event
from numba.extending import register_jitable

from newsieve.compiled.arrays import example_of
from newsieve.compiled.cache import cache_folder

numba: Any = untyped_numba  # its stubs lack the options used here
Function = Callable[..., Any]
_LOCK = Lock()  # the cache folder is one of Numba's global settings
_registered: set[Function] = set()


class _RefuseToCompile(event.Listener):
    """Numba announces a compilation only after it has missed in its cache."""

    def __init__(self, dispatcher: object) -> None:
        self._dispatcher = dispatcher

    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"] is self._dispatcher:
            raise LookupError

    def on_end(self, _: event.Event) -> None:
        pass


def load(function: Function) -> Function | None:
    """None if the cache lacks it, has it for another processor, or is damaged."""
    with suppress(Exception):  # unpickling a damaged file may raise anything
        return _ready(function, is_cached=True, may_compile=False)
    return None


def compile_(function: Function, callees: Iterable[tuple[Function, bool]], *, is_cached: bool) -> Function:
    """Each of `callees` comes with whether it makes arrays."""
    for callee, allocates in callees:
        if callee not in _registered:
            _registered.add(callee)
            register_jitable(error_model="numpy", _nrt=allocates)(callee)
    return _ready(function, is_cached=is_cached, may_compile=True)


def _ready(function: Function, *, is_cached: bool, may_compile: bool) -> Function:
    types = [numba.typeof(example_of(each.annotation)) for each in signature(function).parameters.values()]
    with _LOCK:
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache_folder())
        try:
            dispatcher = numba.njit(error_model="numpy", cache=is_cached)(function)
        finally:
            numba.config.CACHE_DIR = usual
    refusing = event.install_listener("numba:compile", _RefuseToCompile(dispatcher))
    with nullcontext() if may_compile else refusing:
        dispatcher.compile(tuple(types))
    dispatcher.disable_compile()  # or an argument of another type would cost a minute
    compiled: Function = dispatcher
    return compiled
