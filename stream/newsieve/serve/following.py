"""Looking at the addresses and files for what has changed. It waits, so it has a thread of its own."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from itertools import chain
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from newsieve.errors import InputError
from newsieve.sources.addresses import Address
from newsieve.sources.checking import Checker
from newsieve.sources.files import open_file
from newsieve.sources.freshness import marked
from newsieve.sources.ordering import in_order
from newsieve.sources.polling import Poller, Try
from newsieve.sources.reading import Place
from newsieve.sources.source import Line, Source
from newsieve.state.store.polled import PollState

log = logging.getLogger(__name__)


def key_of(place: Place) -> bytes:
    name = place.url if isinstance(place, Address) else str(place.absolute())
    return blake2b(name.encode(errors="surrogateescape"), digest_size=12).digest()


@dataclass
class Look:
    """How one source was. It is complete once its round's lines have all been taken."""

    name: str
    state: PollState
    wait: float  # seconds until the next
    is_changed: bool = False
    error: str | None = None
    first_notice: str = ""
    notice_count: int = 0

    def notice(self, message: str) -> None:
        log.warning("%s: %s", self.name, message)
        self.first_notice = self.first_notice or message
        self.notice_count += 1


class Round(NamedTuple):
    lines: Iterator[Line]  # in the order to score them, each with its mark
    looks: dict[bytes, Look]  # by source


class Following:
    def __init__(
        self,
        places: Sequence[Place],
        states: Mapping[bytes, PollState],
        checker: Checker,
        every: float,
        user_agent: str | None,
    ) -> None:
        """`states` are those that an earlier run left."""
        self._places, self._checker, self._every = list(dict.fromkeys(places)), checker, every
        self._states = dict(states)
        self._poller = Poller(every, user_agent, lambda address: states.get(key_of(address), PollState()))
        self._lists: dict[Path, Sequence[Address]] = {}  # the feeds of each OPML file
        self._files_due, self._were_files_last = 0.0, False

    def names(self) -> dict[bytes, str]:
        """Of all that it follows now."""
        files: list[Place] = [place for place in self._places if isinstance(place, Path)]
        return {key_of(place): str(place) for place in chain(files, self._poller.addresses)}

    def next_round(self) -> Round:
        """The files if they are due, but never twice running, and otherwise any addresses that are."""
        looks: dict[bytes, Look] = {}
        self._were_files_last = not self._were_files_last and monotonic() >= self._files_due
        if self._were_files_last:
            self._files_due = monotonic() + self._every
            sources = self._files(looks)
        else:
            sources = self._downloads(self._poller.round(), looks)
        return Round((line for _, line in in_order(sources, log.warning)), looks)

    def _downloads(self, tries: list[Try], looks: dict[bytes, Look]) -> Iterator[Source]:
        for each in tries:
            key = key_of(each.address)
            look = looks[key] = Look(str(each.address), each.state, each.wait, error=each.error)
            if each.error:
                log.warning("%s", each.problem)
            elif each.source:
                yield self._marked(each.source, key, look, is_polled=True)

    def _files(self, looks: dict[bytes, Look]) -> Iterator[Source]:
        """One is read again when its size or its time has changed."""
        for path in (place for place in self._places if isinstance(place, Path)):
            known = self._states.get(key := key_of(path), PollState())
            look = looks[key] = Look(str(path), known, self._every)
            try:
                version = f"{(stat := path.stat()).st_size} {stat.st_mtime_ns}"
                if version != known.version:
                    with open_file(path) as source:
                        self._lists[path] = source.feeds
                        yield self._marked(source, key, look, is_polled=False)
                    if not look.error:
                        self._states[key] = look.state = PollState(version=version)
            except (InputError, OSError) as error:
                _fail(look, error)
            if self._lists.get(path):  # its addresses are not stored, so the next run must read it
                look.state = PollState()
        feeds = ([each] if isinstance(each, Address) else self._lists.get(each, ()) for each in self._places)
        self._poller.follow([address for addresses in feeds for address in addresses])

    def _marked(self, source: Source, key: bytes, look: Look, *, is_polled: bool) -> Source:
        def lines(source: Source) -> Iterator[Line]:
            try:
                yield from marked(source.lines, key, is_polled=is_polled)
            except InputError as error:  # such as an archive that ends early: what came before still counts
                _fail(look, error)

        look.is_changed = True
        source = self._checker.with_notices(source, look.notice)
        return source._replace(lines=lines(source))


def _fail(look: Look, error: InputError | OSError) -> None:
    look.error = error.strerror if isinstance(error, OSError) else str(error)
    log.warning("%s: %s", look.name, look.error)
