"""Telling one destination of each development once. Only a crash just after a send repeats that one."""

from collections.abc import Callable

from msgspec.structs import replace

from newsieve.api.cursors import LATEST
from newsieve.contract.replies import Developments
from newsieve.notify.bookmarks import Bookmark, Progress
from newsieve.notify.destinations import Destination
from newsieve.notify.developments import AwayError
from newsieve.notify.messages import Event, Message, digest_of, message_of, weightiest

Read = Callable[[str, int], Developments]  # given a cursor and a limit
_HOUR = 3600
_PAGE = 500


class Notifier:
    def __init__(
        self,
        read: Read,
        destination: Destination,
        bookmark: Bookmark,
        cap: int | None,
        clock: Callable[[], float],
    ) -> None:
        """`cap` is the most messages in any hour."""
        self.destination = destination
        self._read, self._bookmark, self._cap, self._clock = read, bookmark, cap, clock

    def step(self) -> bool:
        """Send one message at most. Says whether more is waiting. After an `AwayError`, try again later."""
        if (progress := self._bookmark.progress) is None:
            self._bookmark.move(Progress(self._read(LATEST, 1)["next"]))
            return False
        now = self._clock()
        recent = tuple(at for at in progress.sent_at if 0 <= now - at < _HOUR) if self._cap else ()
        if self._cap and len(recent) >= self._cap:
            if not progress.is_held and self._read(progress.cursor, 1)["developments"]:
                self._bookmark.move(replace(progress, is_held=True))
            return False
        message, page = self._all_held(progress.cursor) if progress.is_held else self._next(progress.cursor)
        if message and not self.destination.send(message):
            raise AwayError(f"{self.destination.name} did not take a message")
        self._bookmark.move(Progress(page["next"], (*recent, now) if message and self._cap else recent))
        return page["more"]

    def _next(self, cursor: str) -> tuple[Message | None, Developments]:
        page = self._read(cursor, 1)
        return next(map(message_of, page["developments"]), None), page

    def _all_held(self, cursor: str) -> tuple[Message | None, Developments]:
        """In one message. One by one they would fall ever further behind the news."""
        best, total = list[Event](), 0
        while True:
            page = self._read(cursor, _PAGE)
            best, total = weightiest([*best, *page["developments"]]), total + len(page["developments"])
            if not page["more"]:
                return digest_of(best, total) if total > 1 else next(map(message_of, best), None), page
            cursor = page["next"]
