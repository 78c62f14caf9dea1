"""Looking up the earlier sentences that a batch's outputs cite."""

from bisect import bisect_right

from newsieve.novelty.topic import Topic
from newsieve.state.entries import Cited, Entry, cite_stored, score_id

_FEW = 2  # lines: those of an entry with one sentence


class Citations:
    """Keep one for one batch. It looks a sentence up once, and cuts an article into lines once."""

    def __init__(self) -> None:
        self._cited: dict[tuple[Topic, int], Cited] = {}  # by seq
        self._lines: dict[tuple[Topic, int], list[bytes]] = {}  # by offset

    def cite(self, topic: Topic, entry: Entry, seq: int) -> Cited | None:
        """A sentence of `entry`, which is being completed, or of an earlier one; None if that is dropped."""
        if seq >= entry.seq:
            return _cite_entry(entry, seq - entry.seq)
        if seq < topic.seqs[0]:
            return None
        if not (cited := self._cited.get((topic, seq))):
            cited = self._cited[topic, seq] = self._look_up(topic, seq)
        return cited

    def _look_up(self, topic: Topic, seq: int) -> Cited:
        position = bisect_right(topic.seqs, seq) - 1
        offset, first = topic.offsets[position], topic.seqs[position]
        if entry := topic.unwritten.get(offset):
            return _cite_entry(entry, seq - first)
        if not (lines := self._lines.get((topic, offset))):
            lines = topic.history[offset].split(b"\n")
            if len(lines) > _FEW:
                self._lines[topic, offset] = lines
        return cite_stored(lines[0], lines[seq - first + 1], seq - first)


def _cite_entry(entry: Entry, position: int) -> Cited:
    return score_id(entry.token, position), entry.doc_id, entry.source, entry.url, entry.rows[position]
