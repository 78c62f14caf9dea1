"""Sending `retract` and `forget`, and waiting for the workers' receipts."""

from collections.abc import Iterator, Sequence
from time import monotonic
from typing import Any
from uuid import uuid4

from confluent_kafka import Message

from newsieve.contract.events import Event
from newsieve.errors import BrokerError, ConfigurationError, RegistryAwayError
from newsieve.kafka import clients
from newsieve.kafka.admin.topics import partition_counts
from newsieve.kafka.follower import Follower, outputs_in
from newsieve.kafka.reader import headers_of
from newsieve.kafka.settings import ReceiptSettings
from newsieve.kafka.values import Decoder

_ORDER = "erasure"  # a header, which every receipt of an event carries
_LINGER = 1.0  # seconds, for an article that was in several stories


def erase(settings: ReceiptSettings, events: Sequence[Event], patience: float) -> Iterator[dict[str, Any]]:
    """Yields the receipts, and gives up after `patience` seconds without one. With 0, it only sends."""
    decode = Decoder(settings)
    names, counts = settings.names, partition_counts(clients.connect(settings), settings)
    records = [names.addressed(event, event.encode()) for event in events]
    for name in {record.topic for record in records} - counts.keys():
        raise ConfigurationError(f"cannot see the Kafka topic {name}; check --namespace and permissions")
    if patience and names.stories not in counts:
        raise ConfigurationError(
            f"cannot see the Kafka topic {names.stories}, where receipts go; --wait 0 does without them"
        )
    follower = Follower(settings, {names.stories: counts[names.stories]}, 0) if patience else None
    sender, run = clients.sender(settings), uuid4().hex
    tags = [f"{run} {number}".encode() for number in range(len(records))]
    for record, tag in zip(records, tags, strict=True):
        sender.send(*record._replace(headers=[(_ORDER, tag)]))
    sender.flush()

    own, waiting, seen, heard_at = set(tags), set(tags), set[str](), monotonic()
    linger = _LINGER * any(event.op == "retract" and event.is_for_stories for event in events)
    while follower and monotonic() - heard_at < (patience if waiting else linger):
        try:
            receipts = list(outputs_in((each for each in follower.poll() if _tag(each) in own), decode))
        except (ConfigurationError, RegistryAwayError) as error:
            raise BrokerError(f"the erasing goes ahead, but its receipts cannot be shown: {error}") from None
        for receipt, message in receipts:
            if receipt["score_id"] not in seen:
                seen.add(receipt["score_id"])
                waiting.discard(_tag(message))
                heard_at = monotonic()
                yield receipt
    if follower and waiting:
        raise BrokerError(
            f"no receipt for {len(waiting):,} of {len(tags):,} within {patience:g} s. They are on Kafka, and "
            "will be carried out when a worker gets to them; `newsieve tail --stories` shows when"
        )


def _tag(message: Message) -> bytes:
    return dict(headers_of(message) or ()).get(_ORDER) or b""
