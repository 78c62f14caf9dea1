"""Keeping a lasting fault in the log, without flooding it."""

from collections.abc import Hashable
from time import monotonic

_SECONDS = 60.0


class Reminders:
    def __init__(self) -> None:
        self._said: dict[Hashable, float] = {}

    def is_due(self, about: Hashable = None) -> bool:
        """The first time, and then once a minute."""
        if about in self._said and monotonic() - self._said[about] < _SECONDS:
            return False
        self._said[about] = monotonic()
        return True
