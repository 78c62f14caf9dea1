"""Lists of topics and of developments, from the partitions that this process has. These are steps too."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from newsieve.api.cursors import FIRST, LAST
from newsieve.api.pages import Row, merged
from newsieve.api.partitions import Partitions
from newsieve.api.reads import Reads
from newsieve.errors import UnknownTopicError
from newsieve.queries.steps import SENTENCES_PER_STEP, Steps
from newsieve.state.entries import Entry
from newsieve.state.findable import findable_texts, published_developments, texts_of
from newsieve.state.formats import decode, decode_head
from newsieve.state.history import END
from newsieve.state.outputs import development
from newsieve.state.store.catalogue import Noted, Part, Place
from newsieve.state.store.histories import Listing
from newsieve.text.search import Search

# The index knows words, and not their order. So many are read for a phrase, and then the page ends.
_SENTENCES_READ, _DEVELOPMENTS_READ = 50_000, 2_000


class Listings:
    def __init__(self, partitions: Partitions, reads: Reads) -> None:
        self._partitions, self._reads = partitions, reads

    def catch_up(self, number: int, part: Part) -> Steps[None]:
        """Bring a partition's catalogue up to where its topics are now."""
        with self._partitions.reading(number) as catalogue:
            topics = catalogue.behind(part)
        while topics:
            with self._partitions.reading(number) as catalogue:
                catalogue.update(part, topics)
            yield

    def topics(
        self,
        numbers: Sequence[int],
        listing: Listing,
        search: Search | None,
        before: Mapping[int, int],
        limit: int,
    ) -> Steps[list[Row]]:
        """The latest first, from below each partition's offset in `before`."""
        for number in numbers if search else ():
            yield from self.catch_up(number, "stories")
        streams = [self._latest(each, listing, search, before.get(each, END), limit + 1) for each in numbers]
        rows, room = list[Row](), _SENTENCES_READ
        for row in merged(streams, latest_first=True):
            if not limit or room <= 0:
                return [*rows, row._replace(item=None)]
            (topic, item), is_wanted = row.item, True
            if search and search.phrases:
                is_wanted, count = yield from self._has_phrases(row.partition, topic, search)
                room -= count
            if is_wanted and not item:
                try:
                    item = yield from self._reads.summarise(row.partition, topic)
                except UnknownTopicError:
                    is_wanted = False
                yield
            rows.append(row._replace(item=is_wanted and item))
            limit -= is_wanted
        return rows

    def developments(
        self,
        numbers: Sequence[int],
        prefix: str,
        search: Search | None,
        after: Mapping[int, Place] | None,
        limit: int,
    ) -> Steps[list[Row]]:
        """Those after each partition's place, in order. With no places at all, the latest first."""
        for number in numbers:
            yield from self.catch_up(number, "developments")
        count = _DEVELOPMENTS_READ if search and search.phrases else limit
        streams = [self._noted(each, prefix, search, after, count + 1) for each in numbers]
        rows, decoded = list[Row](), dict[tuple[int, int], Entry]()
        for row in merged(streams, latest_first=after is None):
            if row.item and not (limit and count):
                return [*rows, row._replace(item=None)]
            item = row.item and self._development(row, search, decoded)
            rows.append(row._replace(item=item))
            limit, count = limit - bool(item), count - bool(row.item)
            if not len(rows) % 50:
                decoded.clear()
                yield
        return rows

    def ends(self, numbers: Sequence[int]) -> Steps[list[Row]]:
        """Each partition's last development, as one to pass over."""
        for number in numbers:
            yield from self.catch_up(number, "developments")
        latest = (self._noted(number, "", None, None, 1) for number in numbers)
        return [row._replace(item=False) for rows in latest for row in rows]

    def _latest(
        self, number: int, listing: Listing, search: Search | None, before: int, count: int
    ) -> Iterator[Row]:
        """Each item is a topic, with its summary if that is at hand."""
        while True:
            with self._partitions.reading(number) as catalogue:
                if search:
                    found = catalogue.search(search, listing, before, count)
                else:
                    found = catalogue.latest(listing, before, count)
                rows = []
                for topic, before in found:
                    if listed := self._reads.listed_at(number, topic, before):
                        active_at, known = listed.active_at, listed.summary
                    else:
                        active_at, known = decode_head(catalogue[topic][before]).active_at, None
                    rows.append(Row(active_at, number, before, (topic, known)))
            yield from rows
            if len(rows) < count:
                return

    def _has_phrases(self, number: int, topic: str, search: Search) -> Steps[tuple[bool, int]]:
        """And how many sentences were read to tell."""
        missing, count = set(search.phrases), 0
        for _, texts in findable_texts(self._latest_first(number, topic)):
            if not (missing := missing.difference(*map(search.phrases_in, texts))):
                break
            if (count := count + 1 + len(texts)) % SENTENCES_PER_STEP <= len(texts):
                yield
        yield
        return not missing, count

    def _latest_first(self, number: int, topic: str) -> Iterator[Entry]:
        with self._partitions.reading(number) as catalogue:
            offsets = list(reversed(catalogue[topic]))
        for offset in offsets:
            with self._partitions.reading(number) as catalogue:
                encoded = catalogue[topic].get(offset)
            if encoded:
                yield decode(encoded)

    def _noted(
        self, number: int, prefix: str, search: Search | None, after: Mapping[int, Place] | None, count: int
    ) -> list[Row]:
        """Each item is a topic. There is no pause here, or a cursor could pass what is not catalogued yet."""

        def rows(noted: Iterable[Noted]) -> list[Row]:
            return [Row(each.active_at, number, tuple(each.place), each.topic) for each in noted]

        with self._partitions.reading(number) as catalogue:
            topics = catalogue.behind("developments")
            while topics:
                catalogue.update("developments", topics)
            if after is None:
                return rows(catalogue.developments(search, prefix, LAST, count, backwards=True))
            found = rows(catalogue.developments(search, prefix, start := after.get(number, FIRST), count))
            if len(found) < count:  # so that the next read need not pass the unwanted again
                last = rows(catalogue.developments(None, "", LAST, 1, backwards=True))
                found += [row._replace(item=False) for row in last if row.place > start]
            return found

    def _development(self, row: Row, search: Search | None, decoded: dict[tuple[int, int], Entry]) -> Any:
        """False if it has been erased in a pause, or lacks a phrase."""
        topic, (_, offset, position) = row.item, row.place
        if (entry := decoded.get((row.partition, offset))) is None:
            with self._partitions.reading(row.partition) as catalogue:
                if not (encoded := catalogue[topic].get(offset)):
                    return False
            entry = decoded[row.partition, offset] = decode(encoded)
        if not (fired := published_developments(entry).get(position)):
            return False
        if search and search.phrases.difference(*map(search.phrases_in, texts_of(fired))):
            return False
        return development(topic, entry, position, fired)
