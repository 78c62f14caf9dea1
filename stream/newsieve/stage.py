"""What a runtime and a stage give each other."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple, Protocol

from newsieve.contract.events import Event, parse_event
from newsieve.contract.outputs import DocumentScore, Merge, SentenceScore, StoryEvent
from newsieve.state.entries import Entry
from newsieve.state.history import History, Write
from newsieve.state.outputs import (
    developments,
    document_score,
    forgotten,
    kept_scores,
    receipts,
    sentence_scores,
)
from newsieve.state.versions import Kept
from newsieve.text.terms import Sentence

Output = SentenceScore | DocumentScore


class State(Protocol):
    """A read-only view of each topic's history."""

    def get(self, topic: str, /) -> History | None: ...
    def __iter__(self) -> Iterator[str]: ...


class Input(NamedTuple):
    offset: int
    clock: int  # the journal's, in milliseconds
    event: Event
    sentences: list[Sentence]  # as `Stage.read` gave them
    earlier: Sequence[tuple[str, bytes]] = ()  # the topics and entries that a run before a crash wrote for it
    timestamp: int = 0  # its record's


class Answer(NamedTuple):
    """The entry whose outputs answer the event at `offset`."""

    offset: int
    topic: str
    entry: Entry
    is_redelivery: bool = False
    forgotten: int | None = None  # how many sentences a `forget` erased
    kept: Kept | None = None  # the sentences that a revision has not stored again

    def sentences(self) -> list[SentenceScore]:
        if self.entry.merged_from:
            return []
        scores = sentence_scores(self.topic, self.entry)
        if self.kept:
            return sorted(scores + kept_scores(self.topic, self.entry, self.kept), key=itemgetter("index"))
        return scores

    def outputs(self) -> list[Output]:
        outputs: list[Output] = [*self.sentences()]
        if not self.entry.merged_from and (document := document_score(self.topic, self.entry)):
            outputs.append(document)
        return outputs

    def story_events(self) -> Sequence[StoryEvent]:
        """A feed that is polled again must not ring the alarm again."""
        if self.forgotten is not None:
            return [forgotten(self.topic, self.entry, self.forgotten)]
        if self.entry.erasure is not None:
            return receipts(self.topic, self.entry, self.entry.erasure)
        return [] if self.is_redelivery else developments(self.topic, self.entry)


class Onward(NamedTuple):
    """What the event at `offset` gives the next stage: any seeds, and then itself with a topic.

    A retraction goes to every story that has had the article, and the article itself nowhere after that.
    """

    offset: int
    events: list[Event]
    merge: Merge | None = None
    earlier: Sequence[str] = ()  # absorbed stories that hold an older version of it

    def with_notices(self) -> list[Event]:
        """Seeds tell an absorbed topic where it went, and what its articles have dropped since."""
        if self.merge:
            notice = {"topic": self.merge.topic, "op": "seed", "body": "", "merged_into": self.merge.into}
            return [*self.events, parse_event(notice, self.events[-1].lang)]
        revisions = (
            replace(self.events[-1], topic=topic, op="seed", merged_into=into)
            for topic, into in pairwise([*self.earlier, *(event.topic for event in self.events[-1:])])
        )
        return [*self.events, *revisions]


class Result(NamedTuple):
    writes: list[Write]
    answers: Sequence[Answer]
    counts: Mapping[str, int]  # for the metrics
    onward: Sequence[Onward] = ()


class Stage(Protocol):
    """The same state and inputs give the same result, however the inputs are cut into calls.

    A stage may cache what it derives from the state. So the runtime applies a call's writes before the
    next call, and says when it changes the state in any other way.
    """

    def read(self, events: Sequence[Event]) -> list[list[Sentence]]:
        """The work that needs no state."""

    def __call__(self, state: State, source: str, inputs: Iterator[Input]) -> Result:
        """Take inputs from one ordered `source`: at least one, and as many as its memory allows."""

    def drop(self, source: str, topic: str | None = None) -> None:
        """Discard what is cached of a topic, or of all the source's topics."""

    def purge(self) -> None:
        """Discard what is cached across topics, which may hold words of erased ones. This costs time."""
