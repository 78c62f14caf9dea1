"""What the runtime must know of its Kafka topics, and the settings that it follows."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import orjson

from newsieve.contract.events import Event
from newsieve.runtime.broker import Outgoing

PRODUCER_LIMIT = 1_000_000  # bytes in a record
MARGIN = 32 * 1024  # of those, for headers and framing
DAY = 86_400_000  # milliseconds
NOTE_SECONDS = 5.0
UNKNOWN_ID = "A" * 22  # all zeros, from a broker that gives Kafka topics no ids


Encoder = Callable[[str, Mapping[str, Any]], bytes]  # of an output, for this Kafka topic


def as_json(_: str, output: Mapping[str, Any]) -> bytes:
    return orjson.dumps(output)


class Names(NamedTuple):
    """Every name that the service uses on a cluster."""

    sentences: str
    scores: str
    documents: str
    probes: str
    dead_letters: str
    changelog: str
    group: str
    articles: str
    stories: str
    stories_changelog: str
    stories_group: str

    @property
    def topics(self) -> tuple[str, ...]:
        """The novelty stage's Kafka topics."""
        outputs = self.scores, self.documents, self.probes, self.stories, self.dead_letters
        return self.sentences, *outputs, self.changelog

    @property
    def story_topics(self) -> tuple[str, str]:
        """The stories stage's own: its input and its changelog."""
        return self.articles, self.stories_changelog

    @property
    def inputs(self) -> tuple[str, str]:
        return self.sentences, self.articles

    @property
    def changelogs(self) -> tuple[str, str]:
        return self.changelog, self.stories_changelog

    def addressed(self, event: Event, value: bytes) -> Outgoing:
        """Where a publisher sends an event."""
        if event.is_for_stories:
            return Outgoing(self.articles, None, value, 0)
        return Outgoing(self.sentences, event.topic.encode(), value)


class Layout(NamedTuple):
    """One stage's."""

    names: Names
    partitions: int
    input_id: str  # each id changes if its Kafka topic is deleted and created again
    changelog_id: str
    forward_room: int = PRODUCER_LIMIT - MARGIN  # bytes of key and value that a record may hold
    dead_letter_room: int = PRODUCER_LIMIT - MARGIN
    article_room: int = PRODUCER_LIMIT - MARGIN  # only the stories stage's knows it
    scoring: str = ""  # a fingerprint of the model and the settings
    onward: "Layout | None" = None  # the novelty stage's, if this is the stories stage's
    api: str = ""  # where other workers can ask this one
    live: "Layout | None" = None  # the deployment's, if this is a shadow of it
    encode: Encoder = as_json

    @property
    def input(self) -> str:
        return self.names.articles if self.onward else self.names.sentences

    @property
    def changelog(self) -> str:
        return self.names.stories_changelog if self.onward else self.names.changelog

    @property
    def group(self) -> str:
        return self.names.stories_group if self.onward else self.names.group

    @property
    def has_input_id(self) -> bool:
        return self.input_id != UNKNOWN_ID

    def note(self, now: float) -> str:
        """Goes with each commit. It changes with the time, which shows other workers that this one lives."""
        note = f"{self.partitions} partitions, scoring {self.scoring}, beat {int(now // NOTE_SECONDS)}"
        return f"{note}, api {self.api} ." if self.api else note

    def source(self, partition: int) -> str:
        """A partition's name to a stage. It goes into every `score_id`."""
        return f"{self.input}/{partition}"


class IntakeLayout(NamedTuple):
    """Of a Kafka topic that is only read, and of the two stages that its records go on to."""

    topic: str
    topic_id: str
    group: str
    origin: int  # that of its partition 0, to the stages
    novelty: Layout
    stories: Layout


class Policy(NamedTuple):
    lang: str | None
    idle: int  # milliseconds after which a topic expires; 0 for never
    trust_publisher_time: bool
    forward: bool
    start_afresh: bool = False

    @property
    def marker_life(self) -> int:
        """Past the idle period, what a marker retired would expire anyway."""
        return min(DAY, self.idle or DAY)


def is_same_topic(one_id: str, other_id: str) -> bool:
    """As far as the ids can tell."""
    return one_id == other_id or UNKNOWN_ID in (one_id, other_id)


def noted_count(note: str) -> int | None:
    found = re.match(r"([0-9]+) partitions", note)
    return int(found[1]) if found else None


def noted_scoring(note: str) -> str:
    found = re.search(r", scoring ([0-9a-f-]+),", note)
    return found[1] if found else ""


def noted_api(note: str) -> str | None:
    found = re.search(r", api (\S+) \.", note)
    return found[1] if found else None


def recreated(layout: Layout) -> str:
    return (
        f"{layout.input} was created again or cut short since the journal was written, so its offsets "
        f"mean other events; delete {layout.changelog} too, or use a new NEWSIEVE_NAMESPACE"
    )


def intake_cut_short(topic: str) -> str:
    return (
        f"{topic} ends before the offset that was read, so its new records would be taken for old ones; "
        "give a new --intake-group, after setting that group's offsets to where reading should go on"
    )


def repartitioned(before: int, now: int) -> str:
    return (
        f"the journal was written with {before} partitions and there are now {now}, which would part topics "
        "from their contexts; start over in a new NEWSIEVE_NAMESPACE and `seed` it"
    )
