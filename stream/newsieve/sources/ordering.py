"""The order in which several sources' events go out. It decides which sentence is the repeat."""

from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from operator import itemgetter

from newsieve.errors import InputError
from newsieve.sources.source import Line, Source

_LAST = datetime.max.replace(tzinfo=UTC)


def in_order(sources: Iterable[Source], report: Callable[[str], None]) -> Iterator[tuple[str, Line]]:
    """Each line with its source's name. A source that breaks off is reported, and the others go on.

    Neighbouring listings are merged, oldest first. A file of events keeps its order and its place, so
    that its seeds and `forget`s come where they were put.
    """
    listings: list[Source] = []
    for source in sources:
        if source.is_listing:
            listings.append(source)
            continue
        try:
            for line in source.lines:
                if listings:  # only now, so that an empty or unreadable file parts no neighbours
                    yield from _oldest_first(listings)
                    listings.clear()
                yield source.name, line
        except InputError as error:  # such as an archive that ends early: what came before still counts
            report(f"{source.name}: {error}")
    yield from _oldest_first(listings)


def _oldest_first(listings: list[Source]) -> list[tuple[str, Line]]:
    """Ties keep the order of the sources, and then each one's own."""
    timed = [(time, listing.name, line) for listing in listings for time, line in _timed(listing.lines)]
    return [(name, line) for _, name, line in sorted(timed, key=itemgetter(0))]


def _timed(lines: Iterable[Line]) -> Iterator[tuple[datetime, Line]]:
    """An undated article stays beside a dated neighbour. With none, it cannot claim to have come first."""
    timed = [(line.time, line) for line in lines]
    latest = next((time for time, _ in timed if time), _LAST)
    for time, line in timed:
        latest = time or latest
        yield latest, line
