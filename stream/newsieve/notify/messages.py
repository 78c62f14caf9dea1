"""Developments as notifications.

Apprise escapes plain text for a service that reads markup. But chats find mentions even in plain text, and a
webhook may lead to one, so those are broken here with a space of no width.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from newsieve.report.escaping import legible, web_link
from newsieve.report.tally import counted

Event = Mapping[str, Any]
_TITLE, _TEXT, _LINE, _NAME = 200, 1000, 240, 60  # characters
_OUTLETS, _IN_A_DIGEST = 4, 5
# @everyone, <!channel>, <#C1>, <https://…|a label> and [a label](https://…)
_LIVE = re.compile(r"@(?=\S)|<(?=[!@#]|[a-z]+:)|\](?=\()", re.IGNORECASE)


class Message(NamedTuple):
    title: str
    body: str


def message_of(event: Event) -> Message:
    names, others = event["sources"][:_OUTLETS], len(event["sources"]) - _OUTLETS
    outlets = ", ".join(_text(name, _NAME) for name in names) + f" and {others:,} more" * (others > 0)
    headline = "" if event["headline"] == event["text"] else event["headline"] or ""
    lines = _text(event["text"], _TEXT), outlets and f"Told by {outlets}", _link(event)
    return Message(_text(headline, _TITLE), "\n".join(filter(None, lines)))


def digest_of(events: Sequence[Event], total: int) -> Message:
    """Those that matter most of some that were held back, in their order."""
    lines = [f"• {_text(each['text'], _LINE)} {_link(each)}".rstrip() for each in events]
    rest = [f"…and {total - len(events):,} more"] * (total > len(events))
    return Message(f"{counted(total, 'development')} waited for the hourly cap", "\n".join(lines + rest))


def weightiest(events: Sequence[Event]) -> list[Event]:
    """As many as a digest shows, in their order. Among equals, the latest."""
    ranked = sorted(range(len(events)), key=lambda at: (events[at]["importance"] or 0, at))
    return [events[at] for at in sorted(ranked[-_IN_A_DIGEST:])]


def _text(text: str, room: int) -> str:
    line = " ".join(legible(text).split())
    return _LIVE.sub("\\g<0>\u200b", line[:room] + "…" * (len(line) > room))


def _link(event: Event) -> str:
    """Escaped, what would be a mention or a label means the same to a web server."""
    link = web_link(event["url"]) or ""
    return link.replace("@", "%40").replace("](", "]%28") if len(link) <= _TEXT else ""
