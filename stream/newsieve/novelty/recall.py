"""What a topic told before the entry in hand, read back as far as a rule needs it."""

from collections.abc import Callable
from typing import TypeVar

from newsieve.facts.gists import Gist, gist_of
from newsieve.facts.tellings import Telling
from newsieve.novelty.changing.states import State, states_in
from newsieve.novelty.changing.tolls import Toll, tolls_in
from newsieve.novelty.citations import Citations
from newsieve.novelty.topic import Topic
from newsieve.state.entries import Cited, Entry
from newsieve.text.terms import Sentence, read_sentence

T = TypeVar("T")
_REMEMBERED = 192  # for a topic


class Recall:
    __slots__ = ("_citations", "_entry", "_topic", "ledger")

    def __init__(self, topic: Topic, entry: Entry, citations: Citations) -> None:
        self.ledger = topic.ledger
        self._topic, self._entry, self._citations = topic, entry, citations

    def cite(self, seq: int) -> Cited:
        """A sentence that the ledger has."""
        cited = self._citations.cite(self._topic, self._entry, seq)
        assert cited
        return cited

    def text(self, telling: Telling) -> str:
        return self.cite(telling.seq).row.text

    def sentence(self, telling: Telling) -> Sentence:
        cited = self.cite(telling.seq)
        return read_sentence(cited.row.text, cited.entry.lang)

    def gist(self, telling: Telling) -> Gist:
        return self._read(telling, gist_of)

    def tolls(self, telling: Telling) -> list[Toll]:
        return self._read(telling, tolls_in)

    def states(self, telling: Telling) -> list[State]:
        return self._read(telling, states_in)

    def _read(self, telling: Telling, read: Callable[[Sentence], T]) -> T:
        if (key := (telling.seq, read)) not in (known := self._topic.recalled):
            if len(known) >= _REMEMBERED:
                known.clear()
            known[key] = read(self.sentence(telling))
        found: T = known[key]
        return found
