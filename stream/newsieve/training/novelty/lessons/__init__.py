"""Invented text that `default` is fitted to beside any corpus. It is model-written and model-labelled.

Corpora hold few updates, hardly a denial, little boilerplate, and little that is not English.

- Each of `_STORIES`: after `# name` and any language, a story's `told` sentences, and
  then sentences that are each judged against those alone. A number is that of a told sentence, from 1.
  They are `new text`, `repeat 2 | text`, `denial 2 | text` and `update 2 OLD => NEW | text`.
- lines.txt: `junk` or `news`, a language, and the text.
"""

from collections.abc import Iterable
from importlib.resources import files
from typing import NamedTuple

_STORIES = "stories.txt", "claims.txt", "swaps.txt", "turns.txt", "numbers.txt", "languages.txt"


class Judged(NamedTuple):
    label: str
    text: str
    tells: int | None = None  # the place, from 0, of the told sentence that it repeats, changes or denies
    change: tuple[str, ...] = ()  # the old figure and the new


class Lesson(NamedTuple):
    lang: str
    told: list[str]
    judged: list[Judged]


def read_lessons() -> list[Lesson]:
    return parse_lessons(line for name in _STORIES for line in _lines(name))


def parse_lessons(lines: Iterable[str]) -> list[Lesson]:
    lessons: list[Lesson] = []
    for label, rest in (line.split(" ", 1) for line in lines if line):
        if label == "#":
            lessons.append(Lesson(rest.partition(" ")[2] or "en", [], []))
        elif label == "told":
            lessons[-1].told.append(rest)
        elif label == "new":
            lessons[-1].judged.append(Judged(label, rest))
        else:
            head, text = rest.split(" | ", 1)
            number, _, change = head.partition(" ")
            figures = tuple(change.split(" => ")) if change else ()
            lessons[-1].judged.append(Judged(label, text, int(number) - 1, figures))
    return lessons


def read_lone_lines() -> list[tuple[bool, str, str]]:
    """Whether each is boilerplate, its language, and its text."""
    split = (line.split(" ", 2) for line in _lines("lines.txt"))
    return [(label == "junk", lang, text) for label, lang, text in split]


def _lines(name: str) -> list[str]:
    return list(filter(None, files(__name__).joinpath(name).read_text("utf-8").splitlines()))
