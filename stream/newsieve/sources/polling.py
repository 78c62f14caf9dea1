"""Asking addresses again and again for what is new."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from hashlib import blake2b
from time import monotonic, sleep, time
from typing import NamedTuple

from msgspec.structs import replace

from newsieve.contract.mapping import FieldMap
from newsieve.errors import InputError
from newsieve.sources.addresses import Address
from newsieve.sources.fetching import Conditions, Download, RefusedError, start_download
from newsieve.sources.freshness import Seen
from newsieve.sources.opml import LIST_IN_A_LIST
from newsieve.sources.source import Source
from newsieve.state.store.polled import PollState

PATIENCE_SECONDS = 3.0  # how long feeds wait for a slower one, so as to be merged with it
_MAX_BACK_OFF_SECONDS = 3600
_MAX_RETRY_AFTER_SECONDS = 86_400
_TICK_SECONDS = 0.05


class Try(NamedTuple):
    """How one request went."""

    address: Address
    state: PollState  # to keep only once all of `source` has been dealt with
    wait: float  # seconds until the next
    source: Source | None = None  # unless it failed, or nothing has changed
    error: str | None = None

    @property
    def problem(self) -> str:
        return f"{self.address}: {self.error} (next try in {self.wait:,.0f} s)"


class Poller:
    """An address that gives OPML has its feeds polled for as long as it lists them."""

    def __init__(
        self,
        every: float,
        user_agent: str | None,
        recall: Callable[[Address], PollState] = lambda _: PollState(),
        mapping: FieldMap | None = None,
    ) -> None:
        """`recall` gives the state that an earlier run left."""
        self._every, self._user_agent, self._recall = every, user_agent, recall
        self._mapping = mapping
        self._given: dict[str, Address] = {}
        self._feeds: dict[str, _Feed] = {}

    @property
    def addresses(self) -> list[Address]:
        return [feed.address for feed in self._feeds.values()]

    def follow(self, addresses: Sequence[Address]) -> None:
        self._given = {address.url: address for address in addresses}
        self._gather()

    def round(self, is_stopped: Callable[[], bool] = bool) -> list[Try]:
        """Ask those that are due, and return the answers that have come."""
        now = monotonic()
        asked = [feed.ask(now) for feed in self._feeds.values() if feed.is_due(now)]
        while not (all(map(Future.done, asked)) or monotonic() > now + PATIENCE_SECONDS or is_stopped()):
            sleep(_TICK_SECONDS)
        tries = [
            found
            for url, feed in self._feeds.items()
            if (found := feed.collect(url in self._given, self._mapping))
        ]
        if any(each.source and each.source.feeds for each in tries):
            self._gather()
        return tries

    def _gather(self) -> None:
        lists = (self._feeds[url].listed for url in self._given if url in self._feeds)
        listed = {each.url: each for feeds in lists for each in feeds if each.url not in self._given}
        self._feeds = {
            url: self._feeds.get(url) or _Feed(address, self._every, self._user_agent, self._recall(address))
            for url, address in (self._given | listed).items()
        }


def poll(
    addresses: Sequence[Address],
    every: float,
    report: Callable[[str], None],
    is_stopped: Callable[[], bool],
    user_agent: str | None = None,
    mapping: FieldMap | None = None,
) -> Iterator[list[Source]]:
    """Yields the new and changed entries of each round that has any, and of the first in any case."""
    poller, seen, is_first = Poller(every, user_agent, mapping=mapping), defaultdict[str, Seen](Seen), True
    poller.follow(addresses)
    while not is_stopped():
        news = []
        for each in poller.round(is_stopped):
            if each.error:
                report(each.problem)
            elif each.source and (lines := seen[each.address.url].fresh(each.source.lines)):
                news.append(each.source._replace(lines=lines))
        for url in seen.keys() - {address.url for address in poller.addresses}:  # a list has dropped it
            del seen[url]
        if news or is_first:
            yield news
        is_first = False
        sleep(_TICK_SECONDS)


def back_off(every: float, failures: int, retry_after: float) -> float:
    """Seconds until the next try."""
    doubled = min(every * 2.0 ** min(failures, 20), _MAX_BACK_OFF_SECONDS)
    return max(every, doubled, min(retry_after, _MAX_RETRY_AFTER_SECONDS))


class _Feed:
    def __init__(self, address: Address, every: float, user_agent: str | None, state: PollState) -> None:
        self.address, self._every, self._user_agent, self._state = address, every, user_agent, state
        self.listed: Sequence[Address] = ()
        self._download: Future[Download] | None = None
        self._due = monotonic() + min(max(state.not_before - time(), 0), _MAX_RETRY_AFTER_SECONDS)

    def is_due(self, now: float) -> bool:
        return self._download is None and now >= self._due

    def ask(self, now: float) -> Future[Download]:
        self._due = now + self._every
        conditions = Conditions(self._state.found_at, self._state.conditions)
        self._download = start_download(self.address, conditions, self._user_agent)
        return self._download

    def collect(self, may_list: bool, mapping: FieldMap | None) -> Try | None:
        """If an answer has come."""
        if self._download is None or not self._download.done():
            return None
        answer, self._download, source = self._download, None, None
        try:
            download = answer.result()
            version = blake2b(download.content, digest_size=16).hexdigest() if download.content else None
            if download.content is not None and version != self._state.version:
                source = download.read(mapping)
                if source.feeds and not may_list:
                    raise InputError(LIST_IN_A_LIST)
        except Exception as error:  # even a parser's own fault must not stop the other feeds
            return self._failed(error)
        self.listed = (source and source.feeds) or self.listed
        # Only now, or a damaged copy would count as read.
        found_at, conditions = download.conditions
        self._state = PollState(found_at, dict(conditions), version or self._state.version)
        return Try(self.address, self._lasting(), self._due - monotonic(), source)

    def _failed(self, error: Exception) -> Try:
        retry_after = error.retry_seconds if isinstance(error, RefusedError) else 0
        self._state = replace(self._state, failures=self._state.failures + 1, not_before=time() + retry_after)
        seconds = back_off(self._every, self._state.failures, retry_after)
        self._due = monotonic() + seconds
        cause = str(error) if isinstance(error, InputError) else f"cannot be read: {type(error).__name__}"
        return Try(self.address, self._lasting(), seconds, error=cause)

    def _lasting(self) -> PollState:
        """A list's addresses are not stored, so the next run must download it in full."""
        return replace(self._state, conditions={}, version="") if self.listed else self._state
