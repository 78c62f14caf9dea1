"""From answers to records on the output topics, in each topic's order."""

from collections.abc import Iterable, Iterator

import orjson

from newsieve.runtime.broker import Broker, Headers
from newsieve.runtime.layout import Names
from newsieve.runtime.partition import Reply

Addressed = tuple[str, bytes, object, Headers | None]  # a Kafka topic, a key, an output and its headers


def outputs(replies: Iterable[Reply], names: Names) -> Iterator[Addressed]:
    by_type = {"sentence": names.scores, "document": names.documents}
    for answer, headers, _ in replies:
        key, is_probe = answer.topic.encode(), answer.entry.op == "probe"
        for output in answer.outputs():
            yield names.probes if is_probe else by_type[output["type"]], key, output, headers


def send_in_order(broker: Broker, outputs: Iterable[Addressed]) -> None:
    """Send and flush, so that no output overtakes an earlier one with its key.

    A partition takes any sequence number from a producer that it does not know, or has forgotten.
    So each key's first output goes ahead, and the others wait for its acknowledgement. They wait
    unserialised, since an article's outputs all share its `meta`.
    """
    firsts: dict[tuple[str, bytes], Addressed] = {}
    others = [each for each in outputs if firsts.setdefault(each[:2], each) is not each]
    for group in (firsts.values(), others):
        for topic, key, output, headers in group:
            broker.send(topic, key, orjson.dumps(output), -1, headers)
        broker.flush()
