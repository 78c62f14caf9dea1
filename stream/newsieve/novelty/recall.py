"""What a topic told before the entry in hand, read back as far as a rule needs it."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import TypeVar

from newsieve.facts.gists import Gist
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
    __slots__ = ("_citations", "_entry", "_gists", "_topic", "ledger")

    def __init__(self, topic: Topic, entry: Entry, citations: Citations, gists: dict[int, Gist]) -> None:
        """`gists` are the topic's, by seq. Like the `citations`, they must not outlive the batch."""
        self.ledger, self._gists = topic.ledger, gists
        self._topic, self._entry, self._citations = topic, entry, citations

    def cite(self, seq: int) -> Cited:
        """A sentence that the ledger has."""
        cited = self._citations.cite(self._topic, self._entry, seq)
        assert cited
        return cited

    def text(self, telling: Telling) -> str:
        return self.cite(telling.seq).row.text

    def sentence(self, telling: Telling) -> Sentence:
        return _sentence(self._citations, self._topic, self._entry, telling.seq)

    def gist(self, telling: Telling) -> Gist:
        if (gist := self._gists.get(telling.seq)) is None:
            rows = self._topic.context.rows_of(telling.seq)
            read = partial(_sentence, self._citations, self._topic, self._entry, telling.seq)  # and no cycle
            gist = self._gists[telling.seq] = Gist(rows if len(rows) else read().rows, read)
        return gist

    def note(self, seq: int, tolls: Sequence[Toll], states: Sequence[State]) -> None:
        """What has been read in a new sentence, which the next ones are likely to ask for."""
        self._remember((seq, tolls_in), tolls)
        if states:  # they may not have been looked for
            self._remember((seq, states_in), states)

    def tolls(self, telling: Telling) -> list[Toll]:
        return self._read(telling, tolls_in)

    def states(self, telling: Telling) -> list[State]:
        return self._read(telling, states_in)

    def _read(self, telling: Telling, read: Callable[[Sentence], T]) -> T:
        if (key := (telling.seq, read)) not in self._topic.recalled:
            self._remember(key, read(self.sentence(telling)))
        found: T = self._topic.recalled[key]
        return found

    def _remember(self, key: Hashable, found: object) -> None:
        if len(known := self._topic.recalled) >= _REMEMBERED:
            known.clear()
        known[key] = found


def _sentence(citations: Citations, topic: Topic, entry: Entry, seq: int) -> Sentence:
    cited = citations.cite(topic, entry, seq)
    assert cited
    return read_sentence(cited.row.text, cited.entry.lang)
