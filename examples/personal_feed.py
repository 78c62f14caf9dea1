"""Show each reader only the sentences of a story that are new to them.

Reads the story's scored sentences from the start. For each it asks newsieve whether the reader knows
it (`probe`) and, if not, prints it and marks it as read (`seed`). What a reader knows lives in
newsieve, under the topic READER/STORY, so this program stores nothing. Needs confluent-kafka.
"""

import argparse
import json
import os
import re
import signal
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from confluent_kafka import Consumer, KafkaError, KafkaException, Producer, TopicPartition

Event = dict[str, Any]


class Newsieve:
    """The part of the wire contract that a feed builder needs."""

    def __init__(self, broker: str, namespace: str, lang: str | None, seconds: int) -> None:
        self._prefix = namespace if namespace[-1:] in "._-" else f"{namespace}."
        self._lang, self._seconds = lang, seconds
        self._config = {"bootstrap.servers": broker, "log_level": 0}
        self._answers = self._consumer("novelty-probes", from_start=False)
        # With one key, one partitioner and idempotence, a probe cannot overtake the seed before it.
        ordered = {"partitioner": "murmur2_random", "enable.idempotence": True, "linger.ms": 0}
        self._producer = Producer({**self._config, **ordered, "message.timeout.ms": seconds * 1000})

    def sentences(self, follow: bool) -> Iterator[Event]:
        """Each scored sentence once, though Kafka may deliver it again."""
        seen: set[str] = set()
        ended: set[int | None] = set()
        with closing(self._consumer("novelty-scores", from_start=True)) as consumer:
            while follow or len(ended) < len(consumer.assignment()):
                message = consumer.poll(1 if follow else self._seconds)
                if message is None:
                    if not follow:
                        sys.exit(f"the broker sent nothing for {self._seconds} s")
                elif (event := _decode(message)) is None:
                    ended.add(message.partition())
                elif event["type"] == "sentence" and event["score_id"] not in seen:
                    seen.add(event["score_id"])
                    yield event

    def is_new(self, topic: str, sentence: Event) -> bool:
        question = uuid.uuid4().hex  # other programs' answers share the Kafka topic
        self._send({"op": "probe", "topic": topic, "id": question}, sentence)
        deadline = time.monotonic() + self._seconds
        while time.monotonic() < deadline:
            message = self._answers.poll(0.5)
            answer = None if message is None else _decode(message)
            if answer and answer["type"] == "sentence" and answer["id"] == question:
                return bool(answer["novel"])
        sys.exit(f"no answer to a probe in {self._seconds} s; is a worker running in this namespace?")

    def mark_read(self, topic: str, sentence: Event) -> None:
        """With the `score_id` as its `id`, a seed that is sent twice counts once."""
        self._send({"op": "seed", "topic": topic, "id": sentence["score_id"]}, sentence)

    def close(self) -> None:
        self._answers.close()

    def _send(self, event: Event, sentence: Event) -> None:
        errors: list[KafkaError | None] = []
        told = {"text": sentence["text"], "lang": self._lang or sentence.get("lang")}
        value = json.dumps(event | told).encode()
        self._producer.produce(
            f"{self._prefix}sentences", value, event["topic"], on_delivery=lambda e, _: errors.append(e)
        )
        self._producer.flush()
        if errors[0]:
            raise KafkaException(errors[0])

    def _consumer(self, name: str, *, from_start: bool) -> Consumer:
        """Its offsets are fixed now: a lazy "latest" could skip the answer to the first probe."""
        name = self._prefix + name
        alone = {"group.id": f"{self._prefix}personal-feed", "enable.auto.commit": False}
        consumer = Consumer({**self._config, **alone, "enable.partition.eof": from_start})
        numbers = consumer.list_topics(name, self._seconds).topics[name].partitions
        if not numbers:
            sys.exit(f"there is no Kafka topic {name}; check --namespace, and start a worker first")
        partitions = []
        for number in numbers:
            first, end = consumer.get_watermark_offsets(TopicPartition(name, number), self._seconds)
            partitions.append(TopicPartition(name, number, first if from_start else end))
        consumer.assign(partitions)
        return consumer


def _decode(message: Any) -> Event | None:
    """None at the end of a partition."""
    if message.error() and message.error().code() != KafkaError._PARTITION_EOF:
        raise KafkaException(message.error())
    return None if message.error() else dict(json.loads(message.value()))


def build_feeds(newsieve: Newsieve, topics: list[str], follow: bool) -> None:
    for sentence in newsieve.sentences(follow):
        # The sentence's own `novel` is no guide: it is about the story, of which a reader may know less.
        for topic in topics:
            if topic.partition("/")[2] == sentence["topic"] and newsieve.is_new(topic, sentence):
                line = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", sentence["text"])  # no terminal controls
                print(f"{topic}\t{line}", flush=True)
                # A probe does not see earlier probes, so this must come before the next one.
                newsieve.mark_read(topic, sentence)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", nargs="+", metavar="READER/STORY", help="such as reader-17/story-4")
    parser.add_argument("--broker", default="localhost:9092")
    parser.add_argument("--namespace", default="", help="the worker's NEWSIEVE_NAMESPACE")
    parser.add_argument("--lang", help="the stories' language (default: each sentence's own)")
    parser.add_argument("--timeout", type=int, default=30, help="seconds to wait for Kafka or an answer")
    parser.add_argument("--follow", action="store_true", help="wait for more sentences, until Ctrl-C")
    options = parser.parse_args()
    if not all(re.fullmatch("[^/]+/.+", topic) for topic in options.topics):
        parser.error("write each as READER/STORY, such as reader-17/story-4")
    if not 0 < options.timeout <= 3600:
        parser.error("--timeout must be from 1 to 3600")
    # There is nothing to save, and confluent-kafka's `flush` can turn Ctrl-C into a SystemError.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        with closing(Newsieve(options.broker, options.namespace, options.lang, options.timeout)) as newsieve:
            build_feeds(newsieve, options.topics, options.follow)
    except BrokenPipeError:  # whoever read the feed has left
        os._exit(141)
    except KafkaException as error:
        sys.exit(f"Kafka at {options.broker}: {error.args[0].str()}")


if __name__ == "__main__":
    main()
