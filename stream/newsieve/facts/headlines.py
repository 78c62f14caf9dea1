"""A story's headline: the best of those that stand."""

from typing import Protocol

from newsieve.facts.gists import Gist, centrality
from newsieve.facts.ledger import Ledger
from newsieve.facts.tellings import Telling
from newsieve.state.entries import Cited
from newsieve.text.lang.reports import is_aside

_LOOKED_AT, _WEIGHED = 200, 8  # at either end of the story
_SENTENCE = 0.7  # what an article's first sentence is worth beside a title
_AS_GOOD = 0.85  # a later one must beat an earlier by more than this, or the headline would keep changing
_POOR = 0.15


class Story(Protocol):
    """A ledger, with a way to read its sentences."""

    @property
    def ledger(self) -> Ledger: ...
    def cite(self, seq: int) -> Cited: ...
    def gist(self, telling: Telling) -> Gist: ...


def headline_of(story: Story) -> Telling | None:
    """Of the articles' titles and first sentences, the one that matters most and is most like the others.

    If all are poor, any early sentence may serve.
    """
    ledger = story.ledger
    early = ledger.standing(ledger.openings[:_LOOKED_AT], _WEIGHED)
    late = ledger.standing(reversed(ledger.openings[-_LOOKED_AT:]), _WEIGHED)
    tellings = list(dict.fromkeys(early + late))
    if max(map(_value, tellings), default=0) < _POOR:
        tellings += ledger.standing(range(ledger.floor, ledger.end), _WEIGHED)
    gists = list(map(story.gist, tellings))
    shares = centrality(gists) if len(gists) > 2 else [0.0] * len(gists)
    values = {each: _value(each) * (1 + share) for each, share in zip(tellings, shares, strict=True)}
    while values:
        bar = _AS_GOOD * max(values.values())
        best = next(each for each, value in values.items() if value >= bar)
        if len(values) == 1 or not is_aside(story.cite(best.seq).row.text):
            return best
        del values[best]
    return None


def _value(telling: Telling) -> float:
    return telling.worth * (1 if telling.opening == "title" else _SENTENCE)
