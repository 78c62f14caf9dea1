"""From answers to records on the output topics, in each topic's order."""

from collections.abc import Iterable, Iterator

import orjson

from newsieve.runtime.broker import Broker, Outgoing
from newsieve.runtime.layout import Names
from newsieve.runtime.partition import Reply

_HELD_BYTES = 4_000_000


def outputs(replies: Iterable[Reply], names: Names) -> Iterator[Outgoing]:
    by_type = {"sentence": names.scores, "document": names.documents}
    for answer, headers, _ in replies:
        key, is_probe = answer.topic.encode(), answer.entry.op == "probe"
        for output in answer.outputs():
            destination = names.probes if is_probe else by_type[output["type"]]
            yield Outgoing(destination, key, orjson.dumps(output), -1, headers)


def send_in_order(broker: Broker, records: Iterable[Outgoing]) -> None:
    """Send and flush, so that no record overtakes an earlier one with its key.

    A partition takes any sequence number from a producer that it does not know, or has forgotten.
    So each key's first record goes ahead, and the others wait for its acknowledgement.
    """
    keys: set[tuple[str, bytes | None]] = set()
    held, size = list[Outgoing](), 0

    def send_held() -> None:
        broker.flush()
        for record in held:
            broker.send(*record)
        held.clear()

    for record in records:
        if (key := record[:2]) not in keys:
            keys.add(key)
            broker.send(*record)
            continue
        held.append(record)
        if (size := size + len(record.value or b"")) > _HELD_BYTES:
            send_held()
            size = 0
    send_held()
    broker.flush()
