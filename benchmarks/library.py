"""newsieve and its peers with no broker, each as a `Contestant`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from typing import Any

import numpy as np

from benchmarks.turns import in_turns
from benchmarks.workload import Event

_WORD = re.compile(r"\w+")
_PERMUTATIONS, _THRESHOLD = 128, 0.5
_BATCH = 512


def newsieve(events: list[Event], model: str = "default", prefill: int = 0, **settings: Any) -> Iterator[int]:
    from newsieve import Scorer
    from newsieve.text.detection import language_in

    language_in("Die Brücke bleibt zu.")  # loads the detector, which is start-up
    scorer = Scorer(model, **settings)
    scorer.score_many(events[:prefill])

    def score(turn: range) -> int:
        return sum(len(scorer.score_many(events[at : min(at + _BATCH, turn.stop)])) for at in turn[::_BATCH])

    return map(score, in_turns(len(events), prefill))


def one_topic(events: list[Event], size: int) -> Iterator[int]:
    """The same 6,000 sentences, in a topic that is full at this size and keeps evicting."""
    texts = islice(cycle(event["text"] for event in events), 28_000)
    return newsieve([{"topic": "t", "text": text} for text in texts], prefill=22_000, topic_sentences=size)


def datasketch(events: list[Event]) -> Iterator[int]:
    """With the permutations made once, which is its fast way."""
    from datasketch import MinHash, MinHashLSH

    words = ([word.encode() for word in set(_WORD.findall(event["text"].lower()))] for event in events)
    sketches = MinHash.generator(words, num_perm=_PERMUTATIONS)
    return _query_then_insert(events, sketches, lambda: MinHashLSH(_THRESHOLD, _PERMUTATIONS))


def rensa(events: list[Event]) -> Iterator[int]:
    from rensa import RMinHash, RMinHashLSH

    def sketches() -> Iterator[Any]:
        for event in events:
            sketch = RMinHash(_PERMUTATIONS, 1)
            sketch.update(_WORD.findall(event["text"].lower()))
            yield sketch

    return _query_then_insert(events, sketches(), lambda: RMinHashLSH(_THRESHOLD, _PERMUTATIONS, 32))


def _query_then_insert(
    events: list[Event], sketches: Iterator[Any], new_index: Callable[[], Any]
) -> Iterator[int]:
    indexes = {topic: new_index() for topic in {event["topic"] for event in events}}

    def score(turn: range) -> int:
        for number in turn:
            index, sketch = indexes[events[number]["topic"]], next(sketches)
            index.query(sketch)
            index.insert(number, sketch)
        return len(turn)

    return map(score, in_turns(len(events)))


def minilm(events: list[Event]) -> Iterator[int]:
    """In order of length, which spares it padding."""
    from newsieve.training.evaluation.minilm import MiniLM

    events = sorted(events, key=lambda event: len(event["text"]))
    model = MiniLM()
    vectors = np.zeros((len(events), 384), np.float32)
    earlier: defaultdict[str, list[int]] = defaultdict(list)

    def score(turn: range) -> int:
        if turn:
            vectors[turn] = model.embed([events[number]["text"] for number in turn])
        for number in turn:
            np.max(vectors[earlier[events[number]["topic"]]] @ vectors[number], initial=0)
            earlier[events[number]["topic"]].append(number)
        return len(turn)

    return map(score, in_turns(len(events)))
