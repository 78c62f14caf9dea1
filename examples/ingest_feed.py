"""Publish the entries of an RSS or Atom file to newsieve, as article events, oldest first.

Run it after every download: newsieve takes an unchanged entry as a redelivery, and an edited one as a
revision. Needs newsieve, whose feed reader it uses.
"""

import argparse
import json
import re
import sys
from operator import attrgetter
from pathlib import Path
from typing import Any

from confluent_kafka import KafkaError, KafkaException, Producer

from newsieve.errors import InputError
from newsieve.sources.articles import Feed
from newsieve.sources.feeds import parse_feed


def read_feed(path: Path) -> Feed:
    try:
        return parse_feed(path.read_bytes())
    except OSError as error:
        sys.exit(f"cannot read {path}: {error.strerror} (give a file; this program fetches nothing)")
    except InputError as error:
        sys.exit(f"{path} {error}")


def article_events(feed: Feed, topic: str, source: str | None) -> list[dict[str, Any]]:
    source = source or feed.name
    if not source:
        sys.exit("the feed has no id or link to tell it from other feeds; name it with --source")
    language = re.match(r"[A-Za-z]{2,3}\b", feed.language or "")
    entries = feed.entries[::-1]  # feeds list the newest first, and newsieve credits the first to arrive
    if all(entry.time for entry in entries):
        entries.sort(key=attrgetter("time"))
    return [
        {
            "topic": topic,
            "doc_id": f"{source} {entry.name}",  # a guid such as 101 is unique only within its feed
            "title": entry.title,
            "body": entry.body,
            "lang": language and language[0],
            "time": entry.written_time,
            "source": feed.title,
            "url": entry.link,
            "meta": {"link": entry.link},
        }
        for entry in entries
    ]


def publish(events: list[dict[str, Any]], broker: str, kafka_topic: str, seconds: int) -> None:
    producer = Producer(
        {
            "bootstrap.servers": broker,
            "partitioner": "murmur2_random",  # where newsieve keeps the topic; not librdkafka's default
            "enable.idempotence": True,  # a retry keeps the order
            "message.timeout.ms": seconds * 1000,
            "log_level": 0,
        }
    )
    outcomes: list[KafkaError | None] = []
    for event in events:
        value = json.dumps(event, ensure_ascii=False).encode()
        try:
            producer.produce(kafka_topic, value, event["topic"], on_delivery=lambda e, _: outcomes.append(e))
        except KafkaException as error:  # such as an entry that is too large
            outcomes.append(error.args[0])
    producer.flush()
    if failures := [error.str() for error in outcomes if error]:
        sys.exit(
            f"{len(failures)} of {len(events)} articles were not delivered to {kafka_topic} at {broker} "
            f"({failures[0]}); running again is safe"
        )
    print(f"published {len(events)} articles to {kafka_topic}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--topic", required=True, help="the story that the entries belong to")
    parser.add_argument("--source", help="a lasting name for the feed (default: its own id or link)")
    parser.add_argument("--broker", default="localhost:9092")
    parser.add_argument("--namespace", default="", help="the worker's NEWSIEVE_NAMESPACE")
    parser.add_argument("--timeout", type=int, default=30, help="seconds to wait for delivery")
    parser.add_argument("--dry-run", action="store_true", help="print the events as JSON Lines instead")
    options = parser.parse_args()
    if not options.topic or not 0 < options.timeout <= 3600:
        parser.error("--topic must not be empty, and --timeout must be from 1 to 3600")

    events = article_events(read_feed(options.file), options.topic, options.source)
    if options.dry_run:
        sys.stdout.writelines(json.dumps(event) + "\n" for event in events)
    else:
        prefix = options.namespace if options.namespace[-1:] in "._-" else f"{options.namespace}."
        publish(events, options.broker, f"{prefix}sentences", options.timeout)


if __name__ == "__main__":
    main()
