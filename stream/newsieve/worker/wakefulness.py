"""A process that was frozen may have lost its partitions, and has yet to hear of it. It must not answer."""

import asyncio
from time import monotonic
from typing import NoReturn

from newsieve.runtime.broker import Broker

_TICK = 0.1
_DOUBT_SECONDS = 2.0  # after waking, by which the client has noticed that its session is over


class Wakefulness:
    def __init__(self, broker: Broker, session_seconds: float) -> None:
        self._broker = broker
        self._awake_at, self._sure_from = monotonic(), 0.0
        self._longest_sleep = 0.7 * session_seconds  # the rest may have passed since the last heartbeat

    async def watch(self) -> NoReturn:
        while True:
            if (now := monotonic()) - self._awake_at > self._longest_sleep:
                self._sure_from = now + _DOUBT_SECONDS
            self._awake_at = now
            await asyncio.sleep(_TICK)

    def doubt(self) -> str | None:
        """Call on the runtime's thread."""
        now = monotonic()
        self._broker.serve_group()  # the last batch may have outlasted the session
        if now - self._awake_at > self._longest_sleep or now < self._sure_from:
            return "the worker has just woken from a pause; try again"
        return None
