"""Where reads wait for the runtime's thread, and how much of it they get."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import Any

from newsieve.errors import StoreError, UnavailableError
from newsieve.queries.steps import Steps, T
from newsieve.runtime.loop import IDLE_WAIT
from newsieve.runtime.thread import RuntimeThread

WAITING = 2_000  # reads
PATIENCE = 5.0  # seconds for each
_SHARE = 0.15  # of the time that the thread has just given to other work
_SHORTEST, _LONGEST = 0.005, 0.2  # seconds in one turn
_ALERT_WAIT, _ALERT_SECONDS = 0.002, 1.0  # for input, for so long after a read

_Read = tuple[Steps[Any], "asyncio.Future[Any]"]
_Finished = tuple["asyncio.Future[Any]", Any]  # with its answer or its error


class ReadQueue:
    """The thread takes reads between two batches, so none sees half of one, and none needs a lock."""

    def __init__(self, run: RuntimeThread, doubt: Callable[[], str | None] = lambda: None) -> None:
        """`doubt` is called on the thread before each turn, and gives any reason not to answer."""
        self._run, self._doubt = run, doubt
        self._new, self._long = deque[_Read](), deque[_Read]()  # those that have paused are long
        self._has_work = asyncio.Event()
        self._is_closed = False
        self._asked_at = self._served_at = 0.0

    @property
    def idle_wait(self) -> float:
        """How long the thread may wait for input. A read that comes meanwhile waits too."""
        return _ALERT_WAIT if monotonic() - self._asked_at < _ALERT_SECONDS else IDLE_WAIT

    async def ask(self, steps: Steps[T]) -> T:
        if self._is_closed:
            raise _stopping()
        if len(self._new) + len(self._long) >= WAITING:
            raise UnavailableError("busy", f"{WAITING:,} reads are waiting already; try again")
        answer: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._new.append((steps, answer))
        self._asked_at = monotonic()
        self._has_work.set()
        try:
            async with asyncio.timeout(PATIENCE):
                return await answer
        except TimeoutError:
            said = f"no answer within {PATIENCE:g} s, as newsieve is busy or waits for Kafka; try again"
            raise UnavailableError("busy", said) from None

    async def ask_at_leisure(self, steps: Steps[None]) -> None:
        """For upkeep: a few milliseconds at a time, so that no read waits behind it. It may be cut short."""

        def some() -> Steps[bool]:
            yield from ()
            deadline = monotonic() + _SHORTEST
            return any(monotonic() > deadline for _ in steps)

        with suppress(UnavailableError):
            while await self.ask(some()):
                pass

    def close(self) -> None:
        self._is_closed = True
        for _, answer in self._new.copy() + self._long.copy():
            _settle(answer, _stopping())

    async def serve(self) -> None:
        while True:
            await self._has_work.wait()
            for answer, result in await self._run(self._take_turn):
                _settle(answer, result)
            if not (self._new or self._long):
                self._has_work.clear()

    def _take_turn(self) -> list[_Finished]:
        started = monotonic()
        if doubt := self._doubt():
            return [(answer, UnavailableError("recovering", doubt)) for _, answer in self._take_all()]
        seconds, finished = (
            min(max(_SHARE * (started - self._served_at), _SHORTEST), _LONGEST),
            list[_Finished](),
        )
        # Long reads go one at a time, so that a crowd of them does not all run out of time. Neither
        # kind keeps the other waiting.
        for queue, share in ((self._new, 0.8), (self._long, 1), (self._new, 1)):
            while queue and monotonic() < started + share * seconds:
                finished += self._step(queue)
        self._served_at = monotonic()
        return finished

    def _step(self, queue: deque[_Read]) -> list[_Finished]:
        steps, answer = read = queue.popleft()
        try:
            if not answer.done():  # else its reader has given up
                next(steps)
                (self._long.appendleft if queue is self._long else self._long.append)(read)
        except StopIteration as stop:
            return [(answer, stop.value)]
        except StoreError:
            raise
        except Exception as error:  # a read changes nothing, so even a bug in it need not stop scoring
            return [(answer, error)]
        return []

    def _take_all(self) -> list[_Read]:
        return [queue.popleft() for queue in (self._new, self._long) for _ in range(len(queue))]


def _settle(answer: "asyncio.Future[Any]", result: Any) -> None:
    if not answer.done():
        (answer.set_exception if isinstance(result, Exception) else answer.set_result)(result)


def _stopping() -> UnavailableError:
    return UnavailableError("recovering", "newsieve is stopping; try again, or ask another worker")
