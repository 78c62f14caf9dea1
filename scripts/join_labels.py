"""Print labelled events: labels/changes.tsv, joined with the text that the repository may not hold."""

import csv
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from hashlib import blake2b
from pathlib import Path
from typing import Any

import orjson

from newsieve.contract.events import parse_event

LABELS = Path(__file__).parents[1] / "labels" / "changes.tsv"


def sentences(corpora: Path, source: str) -> Iterator[dict[str, Any]]:
    """As events. The topic of an article is its `story`."""
    for line in (corpora / f"{source}.jsonl").read_bytes().splitlines():
        fields = orjson.loads(line)
        event = parse_event({"topic": str(fields.get("story")), **fields})
        for place, text in enumerate(event.sentences):
            index = place if event.is_article else event.index
            place_in_article = {"doc_id": event.doc_id, "index": index, "doc_length": event.doc_length}
            yield {"topic": event.topic, **place_in_article, "text": text}


def main(corpora: Path) -> None:
    labels: defaultdict[str, dict[tuple[str, str], list[str]]] = defaultdict(dict)
    with LABELS.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            labels[row["source"]][row["topic"], row["digest"]] = (
                [row["old"], row["new"]] if row["old"] else []
            )
    for source, changes in labels.items():
        left = Counter(topic for topic, _ in changes)  # a topic ends with its last label
        for event in sentences(corpora, source):
            digest = blake2b(event["text"].encode(), digest_size=4).hexdigest()
            if left[event["topic"]]:
                left[event["topic"]] -= (event["topic"], digest) in changes
                print(orjson.dumps(event | {"change": changes.pop((event["topic"], digest), None)}).decode())
        if changes:
            print(f"{source}: {len(changes)} labelled sentences were not found", file=sys.stderr)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
