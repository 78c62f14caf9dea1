"""What a reader would be told of each story now."""

from contextlib import suppress
from functools import partial

from newsieve.api.reads import Reads
from newsieve.errors import UnknownTopicError
from newsieve.queries.catch_up import catch_up
from newsieve.queries.steps import finish
from newsieve.queries.summaries import detail


def what_stands(worker, events, *, ids=True):
    """For the topics of these events. Without `ids`, only the texts, which do not depend on offsets."""
    reads, numbers, found = Reads(worker.runtime), range(worker.world.cluster.partitions), {}
    for topic in sorted({event["topic"] for event in events}):
        queries = detail, *(partial(catch_up, since=None, words=words) for words in (None, 60))
        with suppress(UnknownTopicError):
            story, *news = found[topic] = [finish(reads.about(topic, numbers, query)) for query in queries]
            if not ids:
                latest = story["latest_development"] or {}
                found[topic] = [
                    (story["headline"], story["sources"], story["merged_into"], latest.get("text")),
                    [[sentence.text for sentence in each.sentences] for each in news],
                ]
    return found
