"""Asking addresses again and again for what is new."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from time import monotonic, sleep

from newsieve.errors import InputError
from newsieve.sources.addresses import Address
from newsieve.sources.fetching import Conditions, Download, RefusedError, start_download
from newsieve.sources.freshness import Seen
from newsieve.sources.opml import LIST_IN_A_LIST
from newsieve.sources.source import Source

PATIENCE_SECONDS = 3.0  # how long feeds wait for a slower one, so as to be merged with it
_MAX_BACK_OFF_SECONDS = 3600
_MAX_RETRY_AFTER_SECONDS = 86_400
_TICK_SECONDS = 0.05


def poll(
    addresses: Sequence[Address],
    every: float,
    report: Callable[[str], None],
    is_stopped: Callable[[], bool],
    user_agent: str | None = None,
) -> Iterator[list[Source]]:
    """Yields the new and changed entries of each round that has any, and of the first in any case.

    An address that gives OPML has its feeds polled for as long as it lists them.
    """
    given = {address.url: _Polled(address, every, user_agent) for address in addresses}
    polled, is_first = given, True
    while not is_stopped():
        listed = {each.url: each for feed in given.values() for each in feed.listed if each.url not in given}
        polled = given | {
            url: polled.get(url) or _Polled(each, every, user_agent, may_list=False)
            for url, each in listed.items()
        }
        feeds = polled.values()
        now = monotonic()
        asked = [feed.ask(now) for feed in feeds if feed.is_due(now)]
        while not (all(map(Future.done, asked)) or monotonic() > now + PATIENCE_SECONDS or is_stopped()):
            sleep(_TICK_SECONDS)
        news = [source for feed in feeds if (source := feed.collect(report)) and source.lines]
        if news or is_first:
            yield news
        is_first = False
        sleep(_TICK_SECONDS)


def back_off(every: float, failures: int, retry_after: float) -> float:
    """Seconds until the next try."""
    doubled = min(every * 2.0 ** min(failures, 20), _MAX_BACK_OFF_SECONDS)
    return max(every, doubled, min(retry_after, _MAX_RETRY_AFTER_SECONDS))


class _Polled:
    def __init__(self, address: Address, every: float, user_agent: str | None, may_list: bool = True) -> None:
        self._address, self._every, self._user_agent, self._may_list = address, every, user_agent, may_list
        self.listed: Sequence[Address] = ()
        self._download: Future[Download] | None = None
        self._conditions = Conditions()
        self._seen = Seen()
        self._due = monotonic()
        self._failures = 0

    def is_due(self, now: float) -> bool:
        return self._download is None and now >= self._due

    def ask(self, now: float) -> Future[Download]:
        self._due = now + self._every
        self._download = start_download(self._address, self._conditions, self._user_agent)
        return self._download

    def collect(self, report: Callable[[str], None]) -> Source | None:
        """What is fresh, if an answer has come."""
        if self._download is None or not self._download.done():
            return None
        answer, self._download = self._download, None
        try:
            source = answer.result().read()
            if source.feeds and not self._may_list:
                raise InputError(LIST_IN_A_LIST)
        except Exception as error:  # even a parser's own fault must not stop the other feeds
            self._failures += 1
            retry_after = error.retry_seconds if isinstance(error, RefusedError) else 0
            seconds = back_off(self._every, self._failures, retry_after)
            self._due = monotonic() + seconds
            cause = error if isinstance(error, InputError) else f"cannot be read: {type(error).__name__}"
            report(f"{self._address}: {cause} (next try in {seconds:,.0f} s)")
            return None
        self._failures, self.listed = 0, source.feeds or self.listed
        self._conditions = answer.result().conditions  # only now, or a damaged copy would count as read
        return source._replace(lines=self._seen.fresh(source.lines))
