"""What the runtime must know of its Kafka topics, and the settings that it follows."""

import re
from typing import NamedTuple

PRODUCER_LIMIT = 1_000_000  # bytes in a record
MARGIN = 32 * 1024  # of those, for headers and framing
DAY = 86_400_000  # milliseconds


class Names(NamedTuple):
    """Every name that the service uses on a cluster."""

    sentences: str
    scores: str
    documents: str
    probes: str
    dead_letters: str
    changelog: str
    group: str

    @property
    def topics(self) -> tuple[str, ...]:
        return self[:-1]


class Layout(NamedTuple):
    names: Names
    partitions: int
    input_id: str  # each id changes if its Kafka topic is deleted and created again
    changelog_id: str
    forward_room: int = PRODUCER_LIMIT - MARGIN  # bytes of key and value that a record may hold
    dead_letter_room: int = PRODUCER_LIMIT - MARGIN

    @property
    def note(self) -> str:
        """Goes with each commit. Not a bare number, which stray digits after it would change."""
        return f"{self.partitions} partitions"

    def source(self, partition: int) -> str:
        """A partition's name to a stage. It goes into every `score_id`."""
        return f"{self.names.sentences}/{partition}"


class Policy(NamedTuple):
    lang: str
    idle: int  # milliseconds after which a topic expires; 0 for never
    trust_publisher_time: bool
    forward: bool

    @property
    def marker_life(self) -> int:
        """Past the idle period, what a marker retired would expire anyway."""
        return min(DAY, self.idle or DAY)


def noted_count(note: str) -> int | None:
    found = re.match(r"([0-9]+) partitions", note)
    return int(found[1]) if found else None


def repartitioned(before: int, now: int) -> str:
    return (
        f"the journal was written with {before} partitions and there are now {now}, which would part topics "
        "from their contexts; start over in a new NEWSIEVE_NAMESPACE and `seed` it"
    )
