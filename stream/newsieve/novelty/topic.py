"""What is derived from a topic's entries to score against it. It can be dropped and built again."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import islice

from newsieve.novelty.context import Context
from newsieve.novelty.facts import Fact, Facts
from newsieve.novelty.judges.judge import Judge
from newsieve.state.entries import Entry
from newsieve.state.formats import decode, decode_head
from newsieve.state.history import History
from newsieve.text.terms import Sentence, read_sentences

_BYTES_PER_NAME = 170
_BYTES_PER_ENTRY = 16
_BATCH = 512


def identity(entry: Entry) -> str | None:
    """What makes a later event the same event, if anything does."""
    if entry.id is not None:
        return "i" + entry.id
    if entry.doc_id is None:
        return None
    return "a" + entry.doc_id if entry.is_article else f"s{entry.index} {entry.doc_id}"


class Topic:
    """While a stage has it open, its entries are those of `history`, followed by the `unwritten` ones."""

    __slots__ = (
        "articles",
        "barred",
        "context",
        "facts",
        "floor",
        "history",
        "identities",
        "keep",
        "name",
        "next_seq",
        "offsets",
        "seqs",
        "unwritten",
    )

    def __init__(self, name: str, history: History, judge: Judge, alert_sources: int) -> None:
        self.name = name
        self.history = history
        self.unwritten: dict[int, Entry] = {}
        self.offsets = array("q")
        self.seqs = array("q")  # of each entry's first sentence
        self.identities: dict[str, int] = {}  # the offset of the latest entry under each
        self.articles: dict[str, int] = {}  # the offset of the latest scored entry, by doc_id
        self.barred: dict[str, int] = {}  # the offset of the entry that holds each bar
        self.next_seq = self.floor = self.keep = 0
        if (last := next(reversed(history), None)) is not None:
            latest = decode_head(history[last])
            self.floor, self.keep = latest.floor, latest.keep
        self.context = Context(judge.recipe, self.floor)
        self.facts = Facts(self.floor, alert_sources)
        sentences = self._retained()
        while batch := list(islice(sentences, _BATCH)):
            judge.screen(batch)
            for sentence in batch:
                self.context.add(sentence)

    @property
    def size(self) -> int:
        """Estimated bytes."""
        names = len(self.identities) + len(self.articles) + len(self.barred)
        own = _BYTES_PER_NAME * names + _BYTES_PER_ENTRY * len(self.offsets)
        return self.context.size + self.facts.size + own

    def add(self, offset: int, entry: Entry) -> None:
        """Take in a new entry, before its sentences are judged."""
        if not self.offsets:
            self.keep = offset
        self.unwritten[offset] = entry
        self._index(offset, entry)

    def make_room(self, limit: int) -> None:
        """Past the limit, move the floor up by a block, a tenth of the limit."""
        block = limit // 10 or 1
        if self.next_seq - self.floor >= limit + block:
            floor = (self.next_seq - limit) // block * block
            self._evict(floor, self.offsets[bisect_right(self.seqs, floor) - 1])
        elif len(self.offsets) > 2 * limit:  # only empty articles lead here
            first = bisect_left(self.offsets, self.keep)
            if len(self.offsets) - first > 2 * limit:
                self._evict(max(self.floor, self.seqs[first + block]), self.offsets[first + block])

    def hand_on_bars(self, offset: int) -> list[str]:
        """Those of entries that are now evicted, which the entry at `offset` must hold from here on."""
        bars = sorted(bar for bar, holder in self.barred.items() if holder < self.keep)
        self.barred |= dict.fromkeys(bars, offset)
        return bars

    def trim(self, keep: int) -> bool:
        """Let go of the entries below an offset, so that none can be cited. Says whether there were any."""
        if self.offsets[0] >= keep:
            return False
        count = bisect_left(self.offsets, keep)
        del self.offsets[:count], self.seqs[:count]
        return True

    def _retained(self) -> Iterator[Sentence]:
        """Indexes each entry on the way."""
        facts: dict[str, Fact] = {}
        for offset, encoded in self.history.items():
            entry = decode(encoded)
            self.facts.add_stored(entry, facts)
            self._index(offset, entry)
            self.next_seq = entry.seq + len(entry.rows)
            texts = [row.text for row in entry.rows]
            yield from read_sentences(texts, entry)[max(0, self.floor - entry.seq) :]

    def _index(self, offset: int, entry: Entry) -> None:
        self.offsets.append(offset)
        self.seqs.append(entry.seq)
        if entry.barred:
            self.barred |= dict.fromkeys(entry.barred, offset)
        if entry.op != "retract" and (name := identity(entry)) is not None:
            self.identities[name] = offset
        if entry.doc_id is not None and entry.op == "score":
            self.articles[entry.doc_id] = offset

    def _evict(self, floor: int, keep: int) -> None:
        """The context follows when it has taken in the sentences before this."""
        self.floor, self.keep = floor, keep
        self.identities = {name: offset for name, offset in self.identities.items() if offset >= keep}
        self.articles = {name: offset for name, offset in self.articles.items() if offset >= keep}
