"""The scored feed in a terminal: news bright, and repeats dim beside what they repeat."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from newsieve.contract.events import is_assigned
from newsieve.report.escaping import printable
from newsieve.report.names import story_name
from newsieve.report.receipts import receipt_line
from newsieve.report.tally import counted
from newsieve.report.times import readable_time
from newsieve.report.verdicts import change_line, verdict

_COLOURS = {"new": "green", "update": "yellow", "denial": "magenta"}
_NAMES = 10_000


class Feed:
    """Kafka may still hold older workers' scores, so every later field is optional here."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._heading: tuple[str | None, ...] = ()
        self._is_opening = False  # in a story's first article, where nearly every term is new
        self._names: dict[str, str] = {}  # of the latest assigned stories

    def show(self, output: Mapping[str, Any]) -> None:
        """A type that this version does not know is skipped."""
        shows = {
            "sentence": self._sentence,
            "document": self._document,
            "merge": self._merge,
            "development": self._development,
            "retraction": self._receipt,
            "forgotten": self._receipt,
        }
        if show := shows.get(output["type"]):
            show(output)

    def _development(self, development: Mapping[str, Any]) -> None:
        topic = development["topic"]
        text = Text(printable(development["text"]), "bold")
        _add_changes(text, development)
        notes = ["a denial"] * (development["kind"] == "denial") + ["since superseded"] * bool(
            development["superseded_by"]
        )
        text.append("\n" + printable(" · ".join([*development["sources"], *notes])), "not bold blue")
        if self._heading[:1] != (topic,):
            self._heading = (topic,)
            self._console.print()
            self._line([self._names.get(topic, topic)], "cyan")
        self._row(Text(counted(len(development["sources"]), "source").upper(), "bold blue"), Text(""), text)

    def _merge(self, merge: Mapping[str, Any]) -> None:
        absorbed, into = (self._names.get(topic, topic) for topic in (merge["topic"], merge["into"]))
        self._announce(f"“{absorbed}” proves to be the same story as “{into}”", "bold blue")

    def _receipt(self, receipt: Mapping[str, Any]) -> None:
        self._names.pop(receipt["topic"], None)  # it may be a headline that is now erased
        self._announce(receipt_line(receipt), "bold red")

    def _announce(self, line: str, style: str) -> None:
        self._heading = ()
        self._console.print()
        self._line([line], style)

    def _document(self, document: Mapping[str, Any]) -> None:
        heading = document["topic"], document.get("source"), document["doc_id"], document.get("url")
        if heading != self._heading:
            self._heading = heading
            self._console.print()
            self._line(heading, "cyan")
        news = f"{document['novel_sentences']:,} of {counted(document['sentences'], 'sentence')} new"
        text = Text(news + (f"\n{printable(top)}" if (top := document["top_sentence"]) else ""))
        self._row(Text("ARTICLE", "bold cyan"), Text(f"{document['score']:.2f}"), text)

    def _sentence(self, score: Mapping[str, Any]) -> None:
        self._head(score)
        word = verdict(score, shown=score["novel"])
        text = Text(printable(score["text"]), "bold" if score["novel"] else "dim")
        if score["novel"]:
            label = Text(word.upper(), f"bold {_COLOURS[word]}")
            for term in score["new_terms"] if score["closest"] and not self._is_opening else ():
                text.highlight_regex(rf"(?<!\w){re.escape(printable(term))}(?!\w)", "green")
            _add_changes(text, score)
        else:
            label = Text(word, "dim")
        earlier = score.get("revises") or score["closest"]
        if earlier and word in ("repeat", "denial"):
            sign = "=" if word == "repeat" else "compare:"
            text.append(f"\n{sign} {printable(earlier['text'])}", "not bold dim italic")
        self._row(label, Text(f"{score['score']:.2f}", "" if score["novel"] else "dim"), text)

    def _row(self, label: Text, score: Text, text: Text) -> None:
        row = Table.grid(padding=(0, 1))
        row.add_column(width=len("boilerplate"), justify="right")
        row.add_column(width=4)
        row.add_column(overflow="fold")
        row.add_row(label, score, text)
        self._console.print(row)

    def _head(self, score: Mapping[str, Any]) -> None:
        heading = score["topic"], score.get("source"), score["doc_id"], score.get("url")
        is_story = is_assigned(score["topic"])
        if heading == self._heading and not (is_story and score["index"] == 0):
            return
        self._heading, self._is_opening = heading, is_story and score["seq"] == 0
        self._console.print()
        if is_story:
            self._line([self._introduce(score)], "bold cyan")
            time = None if score["time"] is None else readable_time(score["time"])
            self._line([score.get("source"), time, score.get("url") or score["doc_id"]], "cyan")
        else:
            self._line([*heading, "a probe" if score["op"] == "probe" else None], "cyan")

    def _introduce(self, score: Mapping[str, Any]) -> str:
        """A story goes by the first of its sentences that was shown."""
        name = self._names.pop(score["topic"], None)
        if name is None and score["op"] == "probe":
            return "Probe"
        self._names[score["topic"]] = name or story_name(score)
        if len(self._names) > _NAMES:
            del self._names[next(iter(self._names))]
        if self._is_opening:
            return "New story"
        return f"More on “{name}”" if name else "More on an earlier story"

    def _line(self, parts: Iterable[str | None], style: str) -> None:
        if line := " · ".join(dict.fromkeys(filter(None, parts))):  # a `doc_id` is often the `url`
            self._console.print(Text(printable(line), style), soft_wrap=True)


def _add_changes(text: Text, output: Mapping[str, Any]) -> None:
    for change in output.get("changes", ()):
        text.append(f"\n{printable(change_line(change))}", _COLOURS["update"])
