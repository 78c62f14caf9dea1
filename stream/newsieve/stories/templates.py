"""What a source repeats from one item to the next, such as a footer, says nothing of an article's story."""

import re
from collections.abc import Sequence
from itertools import compress
from zlib import crc32

import numpy as np

from newsieve.compiled import Longs
from newsieve.contract.events import Event
from newsieve.contract.outlets import site_of
from newsieve.text.marking import FLAGS, KEY
from newsieve.text.terms import Sentence, read_sentence
from newsieve.text.tokens import NUMBER

_REMEMBERED = 128  # sentences of each source
_RETELLS = 2  # of the headline's terms
_SEPARATOR = re.compile(r"[:\]] | [-–—|·•»] |[：｜】]")
_LONGEST_LABEL = 40  # characters


def source_of(article: Event) -> str:
    """The feed comes first, since a list of links has its own template around many outlets' articles."""
    return article.source or article.outlet or site_of(article.url) or ""


def find_template(lead: Sequence[Sentence], recent: Sequence[int]) -> tuple[Longs, list[int]]:
    """A 1 for each term in one of its source's `recent` sentences or labels, and what those are from now on.

    If the body opens with a repeat that retells the headline, the article is a copy, and all of it counts.
    """
    if not lead:
        return np.zeros(0, np.int64), list(recent)
    headline, *body = lead
    labels = [read_sentence(label, headline.language) for label in _labels(headline.text)]
    shapes, keys = [_shape(each) for each in (*body, *labels)], headline.rows[:, KEY].tolist()
    repeats = [shape in recent for shape in shapes]
    if body and repeats[0] and len(set(keys).intersection(body[0].rows[:, KEY].tolist())) >= _RETELLS:
        repeats = [False] * len(repeats)
    labelling = {
        key for label in compress(labels, repeats[len(body) :]) for key in label.rows[:, KEY].tolist()
    }
    marks = [key in labelling and not labelling.issuperset(keys) for key in keys]
    for sentence, is_repeat in zip(body, repeats, strict=False):
        marks += [is_repeat] * len(sentence.rows)
    own = dict.fromkeys(shapes)
    return np.array(marks, np.int64), [*(shape for shape in recent if shape not in own), *own][-_REMEMBERED:]


def _labels(headline: str) -> list[str]:
    """Its first and last part if they are short, as in `Police log: Fence damaged | Varn Post`."""
    parts = _SEPARATOR.split(headline)
    return [part for part in (parts[0], parts[-1]) if len(parts) > 1 and len(part) <= _LONGEST_LABEL]


def _shape(sentence: Sentence) -> int:
    """Of its words, whatever its numbers. 16 bits are too few to give them away."""
    rows = sentence.rows
    return crc32(rows[rows[:, FLAGS] & NUMBER == 0, KEY].astype("<i4").tobytes()) & 0xFFFF
