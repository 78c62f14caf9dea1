"""What a topic told before the entry in hand, read back as far as a rule needs it."""

from newsieve.facts.gists import Gist, gist_of
from newsieve.facts.tellings import Telling
from newsieve.novelty.citations import Citations
from newsieve.novelty.tolls import Toll, tolls_in
from newsieve.novelty.topic import Topic
from newsieve.state.entries import Cited, Entry
from newsieve.text.terms import Sentence, read_sentence

_REMEMBERED = 96  # of each kind, for a topic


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
        if (gist := (gists := self._topic.gists).get(telling.seq)) is None:
            if len(gists) >= _REMEMBERED:
                gists.clear()
            gist = gists[telling.seq] = gist_of(self.sentence(telling))
        return gist

    def tolls(self, telling: Telling) -> list[Toll]:
        if (found := (tolls := self._topic.tolls).get(telling.seq)) is None:
            if len(tolls) >= _REMEMBERED:
                tolls.clear()
            found = tolls[telling.seq] = tolls_in(self.sentence(telling))
        return found
