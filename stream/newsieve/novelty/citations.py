"""Looking up the earlier sentences that a batch's judge reads, and that its outputs cite."""

from bisect import bisect_right

from newsieve.novelty.topic import Topic
from newsieve.state.entries import Cited, Entry
from newsieve.state.formats import decode_head, decode_row

_FEW = 2  # lines: those of an entry with one sentence


class Citations:
    """Keep one for one batch. It reads a stored sentence once, and cuts an article into lines once."""

    def __init__(self) -> None:
        self._cited: dict[tuple[Topic, int], Cited] = {}  # by seq
        self._articles: dict[tuple[Topic, int], tuple[Entry, list[bytes]]] = {}  # by offset

    def cite(self, topic: Topic, entry: Entry, seq: int) -> Cited | None:
        """A sentence of `entry`, which is being judged, or of an earlier one; None if that is dropped."""
        if seq < entry.seq:
            if seq < topic.seqs[0]:
                return None
            if cited := self._cited.get((topic, seq)):
                return cited
            at = bisect_right(topic.seqs, seq) - 1
            if (unwritten := topic.unwritten.get(offset := topic.offsets[at])) is None:
                cited = self._cited[topic, seq] = self._read(topic, offset, seq - topic.seqs[at])
                return cited
            entry = unwritten
        return Cited(entry, seq - entry.seq, entry.rows[seq - entry.seq])

    def _read(self, topic: Topic, offset: int, position: int) -> Cited:
        if not (article := self._articles.get((topic, offset))):
            lines = topic.history[offset].split(b"\n")
            article = decode_head(lines[0]), lines
            if len(lines) > _FEW:
                self._articles[topic, offset] = article
        entry, lines = article
        return Cited(entry, position, decode_row(lines[0], entry, lines[position + 1], position))
