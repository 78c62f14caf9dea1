"""Whether the worker is getting on with its work."""

from collections.abc import Callable
from time import monotonic


class Health:
    """Written by the event loop, and read by the HTTP thread even when that loop is stuck."""

    def __init__(self, stall_seconds: float, clock: Callable[[], float] = monotonic) -> None:
        self.busy_with: str | None = "starting"  # in place of being ready
        self._limit = stall_seconds
        self._clock = clock
        self._last_beat: float | None = None
        self._waiting_since: dict[str, float] = {}  # by agent, so that one's progress hides no stall

    def beat(self) -> None:
        """The event loop is turning."""
        self._last_beat = self._clock()

    def work_waits(self, agent: str = "") -> None:
        self._waiting_since.setdefault(agent, self._clock())

    def progressed(self, agent: str = "") -> None:
        self._waiting_since.pop(agent, None)

    @property
    def problem(self) -> str | None:
        now, last_beat = self._clock(), self._last_beat
        waiting_since = min(self._waiting_since.copy().values(), default=None)
        if waiting_since is not None and now - waiting_since > self._limit:
            return f"work has waited for {now - waiting_since:.0f} s with no progress"
        if last_beat is not None and now - last_beat > self._limit + 1:
            return f"the event loop has been stuck for {now - last_beat:.0f} s"
        return None
