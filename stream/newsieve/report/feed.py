"""The scored feed in a terminal: news bright, and repeats dim beside what they repeat."""

import re
from collections.abc import Mapping
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from newsieve.events import is_assigned
from newsieve.report.names import story_name
from newsieve.report.terminal import printable
from newsieve.report.verdicts import verdict

_COLOURS = {"new": "green", "update": "yellow", "denial": "magenta"}
_NAMES = 10_000


class Feed:
    """Kafka may still hold older workers' scores, so every later field is optional here."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._heading: tuple[str | None, ...] = ()
        self._names: dict[str, str] = {}  # of the latest assigned stories

    def show_merge(self, merge: Mapping[str, Any]) -> None:
        absorbed, into = (self._names.get(topic, topic) for topic in (merge["topic"], merge["into"]))
        self._console.print()
        self._console.print(Text(printable(f"“{absorbed}” proves to be the same story as “{into}”"), "blue"))

    def show(self, score: Mapping[str, Any]) -> None:
        self._head(score)
        word = verdict(score, shown=score["novel"])
        text = Text(printable(score["text"]), "bold" if score["novel"] else "dim")
        if score["novel"]:
            label = Text(word.upper(), f"bold {_COLOURS[word]}")
            for term in score["new_terms"] if score["closest"] else ():
                text.highlight_regex(rf"(?<!\w){re.escape(printable(term))}(?!\w)", "green")
            for change in score.get("changes", ()):
                text.append(f"\n{printable(change['from'])} → {printable(change['to'])}", _COLOURS["update"])
        else:
            label = Text(word, "dim")
        if score["closest"] and word in ("repeat", "denial"):
            sign = "=" if word == "repeat" else "compare:"
            text.append(f"\n{sign} {printable(score['closest']['text'])}", "not bold dim italic")
        row = Table.grid(padding=(0, 1))
        row.add_column(width=len("boilerplate"), justify="right")
        row.add_column(width=4)
        row.add_column(overflow="fold")
        row.add_row(label, Text(f"{score['score']:.2f}", "" if score["novel"] else "dim"), text)
        self._console.print(row)

    def _head(self, score: Mapping[str, Any]) -> None:
        heading = score["topic"], score.get("source"), score["doc_id"], score.get("url")
        if is_assigned(topic := score["topic"]):
            name = self._names[topic] = self._names.pop(topic, "") or story_name(score)
            if len(self._names) > _NAMES:
                del self._names[next(iter(self._names))]
            heading = f"“{name}”", heading[1], heading[3] or heading[2], None
        if heading != self._heading:
            self._heading = heading
            line = " · ".join(dict.fromkeys(filter(None, heading)))  # a `doc_id` is often the `url`
            self._console.print()
            self._console.print(Text(printable(line), "cyan"), soft_wrap=True)
