"""Whether the group's other workers score as this one does, by the notes on their commits.

Not by describing the group: librdkafka aborts the process if the coordinator fails during that request.
"""

import logging
from collections.abc import Mapping
from hashlib import blake2b

from newsieve.runtime.broker import Commit
from newsieve.runtime.layout import NOTE_SECONDS, noted_scoring
from newsieve.text.lang.languages import decimal_mark, language_code
from newsieve.worker.settings import WorkerSettings

log = logging.getLogger(__name__)
# Other releases read these by their place, so add only at the end.
_SHARED = (
    *("model", "threshold", "lang", "topic_sentences", "idle_days", "trust_publisher_time", "forward"),
    *("story_breadth", "alert_sources", "alert_importance", "output_format", "field"),
)


def fingerprint(settings: WorkerSettings, model_digest: str) -> str:
    """A short hash of each setting that decides an output."""
    given = {**dict(settings), "model": model_digest, "lang": _dialect(settings.lang)}
    given["field"] = "\n".join(sorted(settings.field))
    values = (given[name] for name in _SHARED)
    written = (repr(value if isinstance(value, str) else float(value)) for value in values)
    return "-".join(blake2b(value.encode(), digest_size=3).hexdigest() for value in written)


def _dialect(tag: str | None) -> str:
    if tag is None:
        return "detected"
    code, mark = language_code(tag), decimal_mark(tag)
    return code + mark * (mark != decimal_mark(code))


def differences(own: str, other: str) -> list[str]:
    """The variables in which two fingerprints differ."""
    compared = zip(_SHARED, own.split("-"), other.split("-"), strict=False)
    return [f"NEWSIEVE_{name.upper()}" for name, mine, theirs in compared if theirs and mine != theirs]


class Peers:
    """A note outlasts its worker, so it counts only while it is seen to change."""

    def __init__(self, own: str) -> None:
        self._own = own
        self._notes: dict[int, str] | None = None
        self._changed_at: dict[int, float] = {}
        self._warned_of: set[str] = set()

    def mismatches(self, commits: Mapping[int, Commit], now: float) -> int:
        """How many partitions are being scored otherwise. Warns of each such way once."""
        notes = {number: commit.note for number, commit in commits.items()}
        if self._notes is not None:
            self._changed_at |= {number: now for number, _ in notes.items() - self._notes.items()}
        self._notes = notes
        live = (number for number, at in self._changed_at.items() if now - at < 4 * NOTE_SECONDS)
        prints = (noted_scoring(notes.get(number, "")) for number in live)
        others = [other for other in prints if differences(self._own, other)]
        for other in sorted(set(others) - self._warned_of):
            log.warning(
                "another worker in the consumer group has a different %s, so a topic's scores depend on who "
                "has it. Unless this is a rollout, give every worker the same model and scoring settings",
                " and ".join(differences(self._own, other)),
            )
        self._warned_of = set(others)
        return len(others)
