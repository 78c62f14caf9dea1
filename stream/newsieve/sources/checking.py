"""From sources' lines to events, saying once what went wrong without costing one."""

from collections.abc import Callable, Iterator

from newsieve.contract.events import Event
from newsieve.contract.names import UnreadFields
from newsieve.contract.times import unusable
from newsieve.errors import EventError
from newsieve.sources.source import Line, Source

Say = Callable[[str], None]  # given a message that lacks its source's name


class Checker:
    def __init__(self, lang: str | None) -> None:
        self._lang = lang
        self._mistimed: set[str] = set()  # the sources that have been warned of
        self._noticed: set[str] = set()
        self._unread = UnreadFields()

    def event(self, name: str, line: Line, refuse: Say, warn: Say) -> Event | None:
        """None for a line that is refused."""
        try:
            event = line.event(self._lang)
        except EventError as error:
            refuse(f"{line.unit} {line.number}: {error}")
            return None
        if not event.topic and name not in self._mistimed and (problem := unusable(event.time)):
            self._mistimed.add(name)
            warn(f"{line.unit} {line.number}: {problem}; such articles are grouped with no time")
        for notice in self._unread.notices([line.unread or event.unread]):
            warn(f"{line.unit} {line.number}: {notice}")
        return event

    def with_notices(self, source: Source, warn: Say) -> Source:
        def lines() -> Iterator[Line]:
            line = None
            for line in source.lines:
                yield line
            if line is None and not source.feeds:
                warn(f"is empty: it holds no {'articles' if source.is_listing else 'events'}")

        if source.notice and source.name not in self._noticed:
            self._noticed.add(source.name)
            warn(source.notice)
        return source._replace(lines=lines())
