"""What a source repeats from item to item says nothing of an article's story.

That is a sentence, such as a footer; a label on its headlines; or a name, such as a local paper's town.
"""

import re
from collections.abc import Sequence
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
_SHAPE, _NEWS = 0xFFFF, 0x10000  # a sentence's hash, and a mark on it
_SEPARATOR = re.compile(r"[:\]] | [-–—|·•»] |[：｜】]")


def source_of(article: Event) -> str:
    """The feed comes first, since a list of links has its own template around many outlets' articles."""
    return article.source or article.outlet or site_of(article.url) or ""


def find_template(lead: Sequence[Sentence], source: str, habits: Habits) -> tuple[Longs, Habits]:
    """A 1 for each of the lead's terms that its source has the habit of, and its habits from now on."""
    if not lead:
        return np.zeros(0, np.int64), habits
    headline, known = lead[0], set(habits.shapes)
    own_keys, *keys = (sentence.rows[:, KEY].tolist() for sentence in lead)
    shapes = _body_shapes(lead, known)
    labels = {_shape(label): label.rows[:, KEY].tolist() for label in _labels(headline)}
    own_name = term_keys(source[:_LONGEST_LABEL], headline.language)
    own_words = {key & _SHAPE: key for key in sorted(own_name.intersection(own_keys))}

    names, heading = set[int](), set[int]()
    if not any(shape & _NEWS and shape in known for shape in shapes):  # or it follows its own story up
        names = {
            *(own_words[shape] for shape in known.intersection(own_words)),
            *_usual_name(headline, habits),
        }
        heading = names.union(*(labels[shape] for shape in known.intersection(labels)))
    marks = [key in heading and not heading.issuperset(own_keys) for key in own_keys]
    for each, shape in zip(keys, shapes, strict=True):
        names_itself = len(own_name) > 1 and own_name.issubset(each)  # as a footer does, the first time too
        is_repeat = (shape in known or names_itself) and not shape & _NEWS
        marks += [is_repeat or key in names for key in each]

    latest = dict.fromkeys([*shapes, *labels, *own_words])
    words = [sorted({key & WORD_BITS for key in own_keys[:_TERMS]})] if source else []
    remembered = [*(shape for shape in habits.shapes if shape not in latest), *latest]
    return np.array(marks, np.int64), Habits(remembered[-_SHAPES:], [*habits.headlines, *words][-_HEADLINES:])


def main_part(headline: str) -> str:
    """Without any label."""
    return max(_SEPARATOR.split(headline), key=len)


def _body_shapes(lead: Sequence[Sentence], known: set[int]) -> list[int]:
    """A first sentence that retells its headline is news, and stays so wherever the source repeats it."""
    shapes = [shape | _NEWS * (shape | _NEWS in known) for shape in map(_shape, lead[1:])]
    if shapes and shapes[0] not in known:
        retold = set(lead[0].rows[:, KEY].tolist()).intersection(lead[1].rows[:, KEY].tolist())
        shapes[0] |= _NEWS * (len(retold) >= _RETELLS)
    return shapes


def _labels(headline: Sentence) -> list[Sentence]:
    """Its first and last part if they are short, as in `Police log: Fence damaged | Varn Post`."""
    parts = _SEPARATOR.split(headline.text)
    ends = (parts[0], parts[-1]) if len(parts) > 1 else ()
    return [read_sentence(part, headline.language) for part in ends if len(part) <= _LONGEST_LABEL]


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
    return crc32(rows[rows[:, FLAGS] & NUMBER == 0, KEY].astype("<i4").tobytes()) & _SHAPE
