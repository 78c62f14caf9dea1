"""What a source repeats from item to item says nothing of an article's story.

That is a sentence, such as a footer; a label on its headlines; or a name, such as a local paper's town.
"""

import re
from collections.abc import Sequence
from itertools import compress
from zlib import crc32

import numpy as np

from newsieve.compiled import Longs
from newsieve.contract.events import Event
from newsieve.contract.outlets import site_of
from newsieve.state.story_entries import WORD_BITS, Habits
from newsieve.text.marking import FLAGS, KEY
from newsieve.text.terms import Sentence, read_sentence, term_keys
from newsieve.text.tokens import CAPITALISED, NUMBER

_SHAPES, _HEADLINES = 128, 5  # that are remembered of each source
_TERMS = 16  # of a headline
_OFTEN = 3  # of those headlines
_LONGEST_NAME = 2  # terms
_LONGEST_LABEL = 40  # characters
_RETELLS = 2  # of the headline's terms
_SEPARATOR = re.compile(r"[:\]] | [-–—|·•»] |[：｜】]")


def source_of(article: Event) -> str:
    """The feed comes first, since a list of links has its own template around many outlets' articles."""
    return article.source or article.outlet or site_of(article.url) or ""


def find_template(lead: Sequence[Sentence], source: str, habits: Habits) -> tuple[Longs, Habits]:
    """A 1 for each of the lead's terms that its source has the habit of, and its habits from now on.

    If the body opens with a repeat that retells the headline, the article is a copy, and all of it counts.
    """
    if not lead:
        return np.zeros(0, np.int64), habits
    headline, *body = lead
    keys = [sentence.rows[:, KEY].tolist() for sentence in lead]
    labels = [read_sentence(label, headline.language) for label in _labels(headline.text)]
    own_words = sorted(term_keys(source[:_LONGEST_LABEL], headline.language).intersection(keys[0]))
    shapes = [*map(_shape, (*body, *labels)), *(key & 0xFFFF for key in own_words)]
    repeats = [shape in habits.shapes for shape in shapes]
    latest = dict.fromkeys(shapes)
    later = Habits(
        [*(shape for shape in habits.shapes if shape not in latest), *latest][-_SHAPES:],
        [*habits.headlines, sorted({key & WORD_BITS for key in keys[0][:_TERMS]})][-_HEADLINES:]
        if source
        else [],
    )
    if body and repeats[0] and len(set(keys[0]).intersection(keys[1])) >= _RETELLS:
        return np.zeros(sum(map(len, keys)), np.int64), later

    names = {*compress(own_words, repeats[len(body) + len(labels) :]), *_usual_name(headline, habits)}
    heading = names.union(*(each.rows[:, KEY].tolist() for each in compress(labels, repeats[len(body) :])))
    marks = [key in heading and not heading.issuperset(keys[0]) for key in keys[0]]
    for own, is_repeat in zip(keys[1:], repeats, strict=False):
        marks += [is_repeat or key in names for key in own]
    return np.array(marks, np.int64), later


def _labels(headline: str) -> list[str]:
    """Its first and last part if they are short, as in `Police log: Fence damaged | Varn Post`."""
    parts = _SEPARATOR.split(headline)
    return [part for part in (parts[0], parts[-1]) if len(parts) > 1 and len(part) <= _LONGEST_LABEL]


def _usual_name(headline: Sentence, habits: Habits) -> list[int]:
    """A name that is in most of the source's headlines. If more words are, it is following one story."""
    usual = {
        key: flags
        for key, flags in headline.rows[:_TERMS, [KEY, FLAGS]].tolist()
        if sum(key & WORD_BITS in each for each in habits.headlines) >= _OFTEN
    }
    is_name = len(usual) <= _LONGEST_NAME and all(flags & CAPITALISED for flags in usual.values())
    return list(usual) if is_name else []


def _shape(sentence: Sentence) -> int:
    """Of its words, whatever its numbers. 16 bits are too few to give them away."""
    rows = sentence.rows
    return crc32(rows[rows[:, FLAGS] & NUMBER == 0, KEY].astype("<i4").tobytes()) & 0xFFFF
