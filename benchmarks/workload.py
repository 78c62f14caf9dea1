"""The benchmarks' input, shaped from any events file or a folder of them."""

from collections.abc import Iterator
from itertools import cycle, groupby, islice
from pathlib import Path
from typing import Any

from newsieve.sources.files import read_lines
from newsieve.training.corpora.corpus import corpus_files

Event = dict[str, Any]


def sentence_events(source: Path) -> list[Event]:
    """Every sentence as an event of its own, with articles already split."""
    events = []
    for path in corpus_files(source):
        for line in read_lines(path):
            event = line.event()
            if event.op == "score" and not event.is_article:
                events.append(line.fields)
            elif event.op == "score":
                shared = {
                    "topic": event.topic,
                    "doc_id": event.doc_id,
                    "lang": event.lang,
                    "doc_length": event.doc_length,
                }
                events += (
                    {**shared, "index": index, "text": text} for index, text in enumerate(event.sentences)
                )
    return events


def article_events(events: list[Event]) -> list[Event]:
    """Runs of up to 50 sentences that share a topic and `doc_id`, joined again."""
    articles: list[Event] = []
    for (topic, _, lang), run in groupby(events, lambda e: (e["topic"], e.get("doc_id"), e.get("lang"))):
        while texts := [event["text"] for event in islice(run, 50)]:
            articles.append(
                {"topic": topic, "doc_id": str(len(articles)), "lang": lang, "body": " ".join(texts)}
            )
    return articles


def repeated(events: list[Event], count: int) -> Iterator[Event]:
    """The events again and again, each round under new topics so that none is a redelivery."""
    for number, event in enumerate(islice(cycle(events), count)):
        yield {**event, "topic": f"{number // len(events)}/{event['topic']}"}


def many_topics(events: list[Event], topics: int, each: int, live: int) -> Iterator[Event]:
    """Each topic gets a stretch of the input. `live` of them take turns, and then the next lot.

    Every third keeps its last ten sentences until the end, by when its context has long been dropped.
    """

    def sentence(topic: int, turn: int) -> Event:
        return {
            **events[(topic * each + turn) % len(events)],
            "topic": f"topic-{topic}",
            "doc_id": f"{topic}-{turn // 10}",
            "index": turn % 10,
            "doc_length": 10,
            "id": None,
        }

    for first in range(0, topics, live):
        for turn in range(each):
            lot = range(first, min(first + live, topics))
            yield from (sentence(topic, turn) for topic in lot if topic % 3 or turn < each - 10)
    for topic in range(0, topics, 3):
        yield from (sentence(topic, turn) for turn in range(each - 10, each))
