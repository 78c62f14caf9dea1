"""What is derived from a topic's entries to score against it. It can be dropped and built again."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterator, Mapping
from itertools import islice
from typing import Any

from newsieve.facts.ledger import Ledger
from newsieve.novelty.context import NO_TERMS, Context
from newsieve.novelty.judges.judge import Judge
from newsieve.state.entries import Entry
from newsieve.state.formats import decode, decode_head
from newsieve.state.history import History
from newsieve.text.terms import Sentence, read_sentence, read_sentences

_BYTES_PER_NAME = 170
_BYTES_PER_ENTRY = 24
_BYTES_PER_GIST = 2000
_BATCH = 512


def identity(entry: Entry) -> str | None:
    """What makes a later event the same event, if anything does."""
    if entry.id is not None:
        return "i" + entry.id
    if entry.doc_id is None:
        return None
    return "a" + entry.doc_id if entry.is_article else f"s{entry.index} {entry.doc_id}"


def version_name(entry: Entry) -> str | None:
    """What makes a later article event a revision of this one."""
    if not entry.is_article or entry.op == "retract":
        return None
    return "a" + entry.doc_id if entry.doc_id is not None else identity(entry)


class Topic:
    """While a stage has it open, its entries are those of `history`, followed by the `unwritten` ones."""

    __slots__ = tuple(
        """_doc_ids _is_tangled articles barred context floor history identities keep kept lang ledger
        name next_seq offsets recalled seqs unwritten versions""".split()
    )

    def __init__(self, name: str, history: History, judge: Judge) -> None:
        self.name = name
        self.history = history
        self.unwritten: dict[int, Entry] = {}
        self.offsets = array("q")
        self.seqs = array("q")  # of each entry's first sentence
        self.identities: dict[str, int] = {}  # the offset of the latest entry under each
        self.articles: dict[str, int] = {}  # the offset of the latest scored entry, by doc_id
        # The offset of each article's latest version. Older formats dropped nothing, so all of theirs stand.
        self.versions: dict[str, list[int]] = {}
        self.recalled: dict[Hashable, Any] = {}  # what rules have read in a few sentences
        self._doc_ids = array("q")  # a hash for each entry
        self._is_tangled = False  # two articles have used one `id`
        self.barred: dict[str, int] = {}  # the offset of the entry that holds each bar
        self.lang: str | None = None  # of its latest event, apart from retractions
        self.next_seq = self.floor = self.keep = self.kept = 0
        if (last := next(reversed(history), None)) is not None:
            latest = decode_head(history[last])
            self.floor, self.keep = latest.floor, latest.keep
        self.context = Context(judge.recipe, self.floor)
        self.ledger = Ledger(self.floor)
        sentences = self._retained()
        while batch := list(islice(sentences, _BATCH)):
            judge.screen([sentence for sentence in batch if sentence is not NO_TERMS])
            for sentence in batch:
                self.context.add(sentence)

    @property
    def size(self) -> int:
        """Estimated bytes."""
        names = len(self.identities) + len(self.articles) + len(self.barred) + len(self.versions)
        own = _BYTES_PER_NAME * names + _BYTES_PER_ENTRY * len(self.offsets)
        return self.context.size + self.ledger.size + own + _BYTES_PER_GIST * len(self.recalled)

    def add(self, offset: int, entry: Entry) -> None:
        """Take in a new entry, before its sentences are judged."""
        if not self.offsets:
            self.keep = offset
        self.unwritten[offset] = entry
        self._index(offset, entry)

    def entry_at(self, offset: int) -> Entry:
        """Perhaps without its rows."""
        return self.unwritten.get(offset) or decode_head(self.history[offset])

    def retract(self, offset: int, retraction: Entry, erased: Mapping[int, Entry]) -> bool:
        """Take in a retraction, given the article's entries as they were. False if it must be built again."""
        for at, entry in erased.items():
            if (name := identity(entry)) and self.identities.get(name) == at:
                del self.identities[name]
            self.versions.pop(version_name(entry) or "", None)
            self.articles.pop(entry.doc_id or "", None)
            self.ledger.erase(entry)
            self.context.erase(range(entry.seq, entry.seq + len(entry.rows)))
        self.recalled.clear()
        self.ledger.take(retraction)
        self._index(offset, retraction)
        return not self._is_tangled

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
        del self.offsets[:count], self.seqs[:count], self._doc_ids[:count]
        return True

    def _retained(self) -> Iterator[Sentence]:
        """Indexes each entry on the way."""
        for offset, encoded in self.history.items():
            entry = decode(encoded)
            self.ledger.take(entry)
            self._index(offset, entry)
            self.next_seq = entry.seq + len(entry.rows)
            yield from _sentences_of(entry)[max(0, self.floor - entry.seq) :]

    def _index(self, offset: int, entry: Entry) -> None:
        self.offsets.append(offset)
        self.seqs.append(entry.seq)
        if entry.barred:
            self.barred |= dict.fromkeys(entry.barred, offset)
        self._doc_ids.append(hash(entry.doc_id))
        if entry.op != "retract":
            self.lang = entry.lang
        self.kept = entry.kept_before + entry.kept if entry.version else entry.kept_before
        if entry.op != "retract" and (name := identity(entry)) is not None:
            if entry.id is not None and (other := self.identities.get(name)) is not None:
                self._is_tangled |= self._doc_ids[bisect_left(self.offsets, other)] != hash(entry.doc_id)
            self.identities[name] = offset
        if entry.is_article and not entry.is_stale and (name := version_name(entry)):
            self.versions[name] = [*(self.versions.get(name, ()) if entry.drops is None else ()), offset]
        if entry.doc_id is not None and entry.op == "score":
            self.articles[entry.doc_id] = offset

    def _evict(self, floor: int, keep: int) -> None:
        """The context follows when it has taken in the sentences before this."""
        self.floor, self.keep = floor, keep
        self.identities = {name: offset for name, offset in self.identities.items() if offset >= keep}
        self.articles = {name: offset for name, offset in self.articles.items() if offset >= keep}
        retained = {
            name: [each for each in offsets if each >= keep] for name, offsets in self.versions.items()
        }
        self.versions = {name: offsets for name, offsets in retained.items() if offsets}


def _sentences_of(entry: Entry) -> list[Sentence]:
    if entry.op == "retracted":
        return [NO_TERMS] * len(entry.rows)
    if entry.version:
        placed = zip(entry.rows, entry.places(), strict=True)
        return [
            read_sentence(row.text, entry.lang, place, entry.doc_length, entry.doc_id)
            for row, place in placed
        ]
    return read_sentences([row.text for row in entry.rows], entry)
