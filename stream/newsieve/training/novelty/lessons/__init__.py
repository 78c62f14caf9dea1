"""Invented text that `default` is fitted to beside any corpus. It is model-written and model-labelled.

Corpora hold few updates and denials, and little of the boilerplate that there is.

- stories.txt: after `# name`, a story's `told` sentences, then sentences that are each judged against
  those alone: `repeat`, `new`, `denial`, or `update OLD => NEW | text`.
- lines.txt: `junk` or `news`, a language, and the text.
"""

from importlib.resources import files
from typing import NamedTuple


class Lesson(NamedTuple):
    told: list[str]
    judged: list[tuple[str, str]]  # label and text


def read_lessons() -> list[Lesson]:
    lessons: list[Lesson] = []
    for label, text in (line.split(" ", 1) for line in _lines("stories.txt")):
        if label == "#":
            lessons.append(Lesson([], []))
        elif label == "told":
            lessons[-1].told.append(text)
        else:
            lessons[-1].judged.append((label, text.split(" | ", 1)[1] if label == "update" else text))
    return lessons


def read_lone_lines() -> list[tuple[bool, str, str]]:
    """Whether each is boilerplate, its language, and its text."""
    split = (line.split(" ", 2) for line in _lines("lines.txt"))
    return [(label == "junk", lang, text) for label, lang, text in split]


def _lines(name: str) -> list[str]:
    return list(filter(None, files(__name__).joinpath(name).read_text("utf-8").splitlines()))
