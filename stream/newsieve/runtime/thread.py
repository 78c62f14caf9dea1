"""The one thread that a runtime's steps run on, as an event loop uses it."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NoReturn, TypeVar

T = TypeVar("T")


class RuntimeThread:
    """Runs one call at a time, so that a checkpoint never sees half a batch."""

    def __init__(self, fail: Callable[[BaseException], NoReturn]) -> None:
        self._executor = ThreadPoolExecutor(1, "runtime")
        self._fail = fail
        self._is_closed = False

    async def __call__(self, step: Callable[..., T], *arguments: Any) -> T:
        if self._is_closed:
            await asyncio.Event().wait()
        return await self._submit(step, *arguments)

    async def aside(self, question: Callable[[], None]) -> None:
        """Run on another thread what waits for Kafka and touches no state."""
        with self.exiting_on_error():
            await asyncio.to_thread(question)

    async def close(self, step: Callable[[], None]) -> None:
        """Run a step, after which only another `close` runs. Other calls wait for the process to end."""
        self._is_closed = True
        await self._submit(step)

    @contextmanager
    def exiting_on_error(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._fail(error)

    def _submit(self, step: Callable[..., T], *arguments: Any) -> "asyncio.Future[T]":
        def guarded() -> T:
            with self.exiting_on_error():  # on that thread, before any call that is already queued
                return step(*arguments)

        return asyncio.wrap_future(self._executor.submit(guarded))
