"""All that is remembered of a topic: its entries, in order, as the bytes that the journal stores."""

from array import array
from bisect import bisect_left, bisect_right

from newsieve.scoring.entry import Entry, count_rows


class Topic:
    __slots__ = ("clock", "floor", "keep", "name", "next_seq", "offsets", "records", "seqs")

    def __init__(self, name: str) -> None:
        self.name = name
        self.offsets = array("q")
        self.seqs = array("q")  # of each entry's first sentence
        self.records: list[bytes] = []  # lacks the latest entries while they wait for their scores
        self.next_seq = 0
        self.floor = 0
        self.keep = 0
        self.clock = 0  # when it last changed

    def open_entry(self, offset: int, clock: int) -> None:
        if not self.offsets:
            self.keep = offset
        self.offsets.append(offset)
        self.seqs.append(self.next_seq)
        self.clock = clock

    def restore(self, offset: int, record: bytes, latest: Entry) -> None:
        """Append an entry that was finished before. `latest` is the last one that will be restored."""
        self.offsets.append(offset)
        self.seqs.append(self.next_seq)
        self.records.append(record)
        self.next_seq += count_rows(record)
        self.floor, self.keep, self.clock = latest.floor, latest.keep, latest.clock

    def make_room(self, limit: int) -> bool:
        """Past the limit, move the floor up by a block, a tenth of the limit. Says whether it moved."""
        block = limit // 10 or 1
        if self.next_seq - self.floor >= limit + block:
            self.floor = (self.next_seq - limit) // block * block
            self.keep = self.offsets[bisect_right(self.seqs, self.floor) - 1]
            return True
        if len(self.offsets) > 2 * limit:  # only empty articles lead here
            first = self.position_of(self.keep)
            if len(self.offsets) - first > 2 * limit:
                self.floor, self.keep = max(self.floor, self.seqs[first + block]), self.offsets[first + block]
                return True
        return False

    def trim(self, keep: int) -> list[tuple[int, bytes]]:
        """Drop the entries below an offset, and return them."""
        if self.offsets[0] >= keep:
            return []
        count = self.position_of(keep)
        dropped = list(zip(self.offsets[:count], self.records[:count], strict=True))
        del self.offsets[:count], self.seqs[:count], self.records[:count]
        return dropped

    def position_of(self, offset: int) -> int:
        return bisect_left(self.offsets, offset)

    def record_at(self, offset: int) -> bytes | None:
        position = self.position_of(offset)
        return (
            self.records[position]
            if position < len(self.records) and self.offsets[position] == offset
            else None
        )
