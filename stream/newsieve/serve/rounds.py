"""Scoring what is new in a round. The note that an entry was seen commits with what the entry changed.

So a crash takes back both or neither, and the feed is asked for again in full until its round has ended.
"""

from collections import defaultdict, deque
from collections.abc import Mapping
from time import monotonic

from msgspec.structs import replace

from newsieve.contract.events import Event
from newsieve.contract.replies import Feed
from newsieve.contract.times import iso_timestamp
from newsieve.report.escaping import legible
from newsieve.runtime.stored import StoredRuntime
from newsieve.serve.following import Look
from newsieve.sources.checking import Checker
from newsieve.sources.source import Line
from newsieve.stage import Answer
from newsieve.state.store.polled import SourceRecord

_TRANSACTION_SECONDS = 0.3  # reads wait for it
_SENTENCES_AT_ONCE = 256
_DAY = 86_400


class Rounds:
    """Call `take` and `finish` on the runtime's thread."""

    def __init__(self, runtime: StoredRuntime, checker: Checker) -> None:
        self._runtime, self._polled, self._checker = runtime, runtime.store.polled, checker
        with runtime.transaction():
            self.records = defaultdict(SourceRecord, self._polled.records())
        self._next_tries: dict[bytes, float] = {}

    def take(self, lines: deque[Line], looks: Mapping[bytes, Look]) -> list[Answer]:
        """Take lines from the front for a moment, in one transaction."""
        deadline, answers = monotonic() + _TRANSACTION_SECONDS, list[Answer]()
        changed: dict[bytes, SourceRecord] = {}
        with self._runtime.transaction():
            while lines and monotonic() < deadline:
                source, events = self._fresh(lines, looks)
                if events:
                    own = [each for each in self._runtime.answers(events) if isinstance(each, Answer)]
                    self._runtime.novelty.counts.update(event.op for event in events)
                    changed[source] = _counting(changed.get(source) or self.records[source], events, own)
                    answers += own
            self._keep(changed)
        self.records.update(changed)
        return answers

    def finish(self, looks: Mapping[bytes, Look]) -> None:
        """Once all the round's lines have been taken."""
        now, changed = self._runtime.clock(), dict[bytes, SourceRecord]()
        with self._runtime.transaction():
            for source, look in looks.items():
                record = changed[source] = replace(self.records[source], poll=look.state)
                record.error = look.error and legible(look.error)
                self._next_tries[source] = now + look.wait
                if not look.error:
                    record.last_success = now
                if look.is_changed and not look.error:
                    others = f" (and {look.notice_count - 1:,} more)" * (look.notice_count > 1)
                    record.notice = legible(look.first_notice + others) or None
                    self._polled.prune(source, int(now // _DAY))
            self._keep(changed)
        self.records.update(changed)

    def feeds(self, names: Mapping[bytes, str]) -> list[Feed]:
        """For any thread."""
        return [
            Feed(
                name=legible(name),
                title=(record := self.records.get(source) or SourceRecord()).title or None,
                last_success=iso_timestamp(1000 * record.last_success),
                error=record.error,
                notice=record.notice,
                next_try=iso_timestamp(1000 * self._next_tries.get(source, record.poll.not_before)),
                articles=record.articles,
                sentences=record.sentences,
                novel_sentences=record.novel_sentences,
            )
            for source, name in names.items()
        ]

    def _fresh(self, lines: deque[Line], looks: Mapping[bytes, Look]) -> tuple[bytes, list[Event]]:
        """The new and changed among the first source's next few. A bad one is reported once."""
        source, events, room = b"", list[Event](), _SENTENCES_AT_ONCE
        day = int(self._runtime.clock() // _DAY)
        while lines and room > 0 and (mark := lines[0].mark) and source in (b"", mark.source):
            line, source, look = lines.popleft(), mark.source, looks[mark.source]
            if self._polled.see(mark, day) and (
                event := self._checker.event(look.name, line, look.notice, look.notice)
            ):
                events.append(event)
                room -= len(event.sentences)
            room -= 1
        return source, events

    def _keep(self, records: Mapping[bytes, SourceRecord]) -> None:
        if records:
            self._polled.put(records.items())


def _counting(record: SourceRecord, events: list[Event], answers: list[Answer]) -> SourceRecord:
    """An article that another feed has brought already is none of it new."""
    rows = [
        row.novel and not answer.is_redelivery
        for answer in answers
        if answer.entry.op == "score"
        for row in answer.entry.scored_rows
        if row.kind != "boilerplate"
    ]
    names = {record.title, *(event.source for event in events)} - {None}
    return replace(
        record,
        title=names.pop() if len(names) == 1 else "" if names else None,
        articles=record.articles + sum(event.is_article and event.op == "score" for event in events),
        sentences=record.sentences + len(rows),
        novel_sentences=record.novel_sentences + sum(rows),
    )
