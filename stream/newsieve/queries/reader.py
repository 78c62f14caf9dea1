"""What a reader knows of a topic, as far as a cursor shows."""

from collections.abc import Iterable, Iterator

from newsieve.facts.ledger import Ledger
from newsieve.facts.tellings import Telling
from newsieve.queries.cursors import Place, mark_of
from newsieve.state.entries import Withdrawal

_WITNESSES = 64


class Reader:
    """One who has read to `place`, and perhaps all of an absorbed story."""

    def __init__(self, ledger: Ledger, place: Place, withdrawn: Iterable[Withdrawal] = ()) -> None:
        self._ledger, self._place = ledger, place
        self._begun_at = place.seq if place.begun_at is None else place.begun_at
        self.is_new = place.seq <= ledger.floor and not place.absorbed
        # What stands again, now that the news which superseded it for this reader has been withdrawn.
        self.restored = [each for gone in withdrawn for each in _in_place_of(ledger, gone)]

    def unread(self) -> Iterator[Telling]:
        """The live tellings after the place."""
        tellings = (each for each in self._ledger.since(self._place.seq) if each and each.is_live)
        return (each for each in tellings if not self.has_read(each)) if self._place.absorbed else tellings

    def has_read(self, telling: Telling) -> bool:
        absorbed = telling.origin.merged_from
        return telling.seq < self._begun_at or bool(absorbed and mark_of(absorbed) == self._place.absorbed)

    def knows(self, telling: Telling) -> bool:
        """Whether another telling of its fact has been read."""
        if self.is_new or not telling.fact:
            return False
        if (first := self._ledger.first_seq(telling.fact)) is None:
            return True
        if first < self._begun_at and not telling.is_stand_in:
            return True
        others = self._ledger.tellings_of(telling.fact, _WITNESSES) if self._place.absorbed else ()
        return any(map(self.has_read, others))

    def missed(self) -> Iterator[Telling]:
        """The novel sentences. For one that is withdrawn, the next telling of its fact stands in."""
        return (
            each
            for each in self.unread()
            if (each.is_novel or self._stands_in(each)) and not self._is_known(each)
        )

    def _is_known(self, telling: Telling) -> bool:
        return (not telling.is_novel or bool(self._place.absorbed)) and self.knows(telling)

    def _stands_in(self, telling: Telling) -> bool:
        ledger = self._ledger
        if not telling.fact or (seq := ledger.first_seq(telling.fact)) is None:
            return False
        if (first := ledger.at(seq)) and (first.is_live or not first.is_novel):
            return False
        return ledger.tellings_of(telling.fact, 2)[0] is telling


def _in_place_of(ledger: Ledger, gone: Withdrawal) -> list[Telling]:
    if current := ledger.current(gone.thing):
        tellings = [telling for telling, reading in current if reading.rank < gone.rank]
    else:
        tellings = ledger.tellings_of(gone.first, 2) if gone.first else []
    return [each for each in tellings if each.kind != "seed" and ledger.stands(each)][:1]
