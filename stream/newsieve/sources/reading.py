"""Reading files and addresses once."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING

from newsieve.contract.mapping import FieldMap
from newsieve.errors import InputError
from newsieve.sources.addresses import Address
from newsieve.sources.files import name_of, open_file
from newsieve.sources.opml import LIST_IN_A_LIST
from newsieve.sources.source import Source

if TYPE_CHECKING:
    from newsieve.sources.fetching import Download

Place = Path | Address


def read_places(
    places: Sequence[Place],
    report: Callable[[str], None],
    user_agent: str | None = None,
    listed: list[Address] | None = None,
    mapping: FieldMap | None = None,
) -> Iterator[Source]:
    """A file stays open until the next source is asked for. One that cannot be read is reported.

    The feeds of an OPML list are read in its place, or else added to `listed`.
    """
    known = {place.url for place in places if isinstance(place, Address)}
    for source in _read(places, report, user_agent, mapping):
        yield source
        feeds = [feed for feed in source.feeds if feed.url not in known]
        known.update(feed.url for feed in feeds)
        if listed is not None:
            listed += feeds
            continue
        for feed in _read(feeds, report, user_agent, mapping):
            if feed.feeds:
                report(f"{feed.name}: {LIST_IN_A_LIST}")
            else:
                yield feed


def lists_feeds(path: Path, mapping: FieldMap | None) -> bool:
    """Whether it is OPML. A pipe would lose what is read of it, so it never is."""
    if not path.is_file():
        return False
    try:
        with open_file(path, mapping) as source:
            return bool(source.feeds)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _read(
    places: Sequence[Place], report: Callable[[str], None], user_agent: str | None, mapping: FieldMap | None
) -> Iterator[Source]:
    downloads = {
        each: _start(each, user_agent) for each in dict.fromkeys(places) if isinstance(each, Address)
    }
    for place in places:
        try:
            if isinstance(place, Address):
                yield downloads[place].result().read(mapping)
            else:
                with open_file(place, mapping) as source:
                    yield source
        except InputError as error:
            report(f"{place if isinstance(place, Address) else name_of(place)}: {error}")


def _start(address: Address, user_agent: str | None) -> "Future[Download]":
    from newsieve.sources.fetching import Conditions, start_download  # the HTTP client is slow to load

    return start_download(address, Conditions(), user_agent)
