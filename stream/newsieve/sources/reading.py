"""Reading files and addresses once."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING

from newsieve.errors import InputError
from newsieve.sources.addresses import Address
from newsieve.sources.files import name_of, open_file
from newsieve.sources.source import Source

if TYPE_CHECKING:
    from newsieve.sources.fetching import Download

Place = Path | Address


def read_places(places: Sequence[Place], report: Callable[[str], None]) -> Iterator[Source]:
    """A file stays open until the next source is asked for. One that cannot be read is reported."""
    downloads = {place: _start(place) for place in dict.fromkeys(places) if isinstance(place, Address)}
    for place in places:
        try:
            if isinstance(place, Address):
                yield downloads[place].result().read()
            else:
                with open_file(place) as source:
                    yield source
        except InputError as error:
            report(f"{place if isinstance(place, Address) else name_of(place)}: {error}")


def _start(address: Address) -> "Future[Download]":
    from newsieve.sources.fetching import start_download  # the HTTP client is slow to load

    return start_download(address, {})
