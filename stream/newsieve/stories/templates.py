"""What a source repeats from item to item says nothing of an article's story.

That is a sentence, such as a footer; a label on its headlines; or a name, such as a local paper's town.
"""

import re
from collections.abc import Sequence
from itertools import chain, filterfalse
from zlib import crc32

import numpy as np

from newsieve.compiled import Longs
from newsieve.contract.events import Event
from newsieve.contract.outlets import site_of
from newsieve.state.story_entries import WORD_BITS, Habits
from newsieve.text.marking import FLAGS, KEY
from newsieve.text.memo import Memo
from newsieve.text.terms import Sentence, read_sentence, term_keys
from newsieve.text.tokens import CAPITALISED, NUMBER

_SHAPES, _HEADLINES = 128, 5  # that are remembered of each source
_TERMS = 16  # of a headline
_OFTEN = 3  # of those headlines
_LONGEST_NAME = 2  # terms
_LONGEST_LABEL = 40  # characters
_RETELLS = 2  # of the headline's terms
_ENDING, _SHORT = 6, 4  # terms, and the sentences of a body that a footer could outweigh
_SHAPE, _NEWS = 0xFFFF, 0x10000  # a sentence's hash, and a mark on it
_SEPARATOR = re.compile(r"[:\]] | [-–—|·•»] |[：｜】]")
_NAMES = Memo[tuple[str, str], set[int]](lambda name: term_keys(*name), lambda name: len(name[0]), 10_000)


def source_of(article: Event) -> str:
    """The feed comes first, since a list of links has its own template around many outlets' articles."""
    return article.source or article.outlet or site_of(article.url) or ""


def find_template(lead: Sequence[Sentence], source: str, habits: Habits) -> tuple[Longs, Habits]:
    """A 1 for each of the lead's terms that its source has the habit of, and its habits from now on."""
    if not lead:
        return np.zeros(0, np.int64), habits
    headline, known = lead[0], set(habits.shapes)
    own_keys, *keys = (sentence.rows[:, KEY].tolist() for sentence in lead)
    shapes = [shape | _NEWS * (shape | _NEWS in known) for shape in map(_shape, lead[1:])]
    if shapes and shapes[0] not in known and len(set(own_keys).intersection(keys[0])) >= _RETELLS:
        shapes[0] |= _NEWS  # it retells its headline, and stays news wherever the source repeats it
    labels = {_shape(label): label.rows[:, KEY].tolist() for label in _labels(headline)}
    own_name = _NAMES[source[:_LONGEST_LABEL], headline.language]
    own_words = {key & _SHAPE: key for key in sorted(own_name.intersection(own_keys))}

    names, heading = set[int](), set[int]()
    if not any(shape & _NEWS and shape in known for shape in shapes):  # or it follows its own story up
        names = {
            *(own_words[shape] for shape in known.intersection(own_words)),
            *_usual_name(headline, habits),
        }
        heading = names.union(*(labels[shape] for shape in known.intersection(labels)))
    marks = bytearray(len(own_keys) if heading.issuperset(own_keys) else map(heading.__contains__, own_keys))
    endings = [_ending(each) if source and len(keys) <= _SHORT else None for each in keys]
    for each, shape, ending in zip(keys, shapes, endings, strict=True):
        names_itself = len(own_name) > 1 and own_name.issubset(each)  # as a footer does, the first time too
        is_repeat = (shape in known or names_itself) and not shape & _NEWS
        if ending in known and shape not in known and not is_repeat:  # a footer has run into its text
            marks.extend(key in names or key not in own_keys for key in each)
        else:
            marks.extend(
                map(names.__contains__, each) if names and not is_repeat else [is_repeat] * len(each)
            )

    latest = dict.fromkeys([*shapes, *filter(None, endings), *labels, *own_words])
    words = [sorted({key & WORD_BITS for key in own_keys[:_TERMS]})] if source else []
    remembered = [*filterfalse(latest.__contains__, habits.shapes), *latest]
    habits = Habits(remembered[-_SHAPES:], [*habits.headlines, *words][-_HEADLINES:])
    return np.frombuffer(marks, np.uint8).astype(np.int64), habits


def main_part(headline: str) -> str:
    """Without any label."""
    return max(_SEPARATOR.split(headline), key=len)


def _labels(headline: Sentence) -> list[Sentence]:
    """Its first and last part if they are short, as in `Police log: Fence damaged | Varn Post`."""
    parts = _SEPARATOR.split(headline.text)
    ends = (parts[0], parts[-1]) if len(parts) > 1 else ()
    return [read_sentence(part, headline.language) for part in ends if len(part) <= _LONGEST_LABEL]


def _usual_name(headline: Sentence, habits: Habits) -> list[int]:
    """A name that is in most of the source's headlines. If more words are, it is following one story."""
    if len(habits.headlines) < _OFTEN:
        return []
    earlier = [*chain.from_iterable(habits.headlines)]
    terms = headline.rows[:_TERMS].tolist()
    usual = {term[KEY]: term[FLAGS] for term in terms if earlier.count(term[KEY] & WORD_BITS) >= _OFTEN}
    is_name = len(usual) <= _LONGEST_NAME and all(flags & CAPITALISED for flags in usual.values())
    return list(usual) if is_name else []


def _ending(keys: list[int]) -> int | None:
    return crc32(np.array(keys[-_ENDING:], "<i4").tobytes()) & _SHAPE if len(keys) >= _ENDING else None


def _shape(sentence: Sentence) -> int:
    """Of its words, whatever its numbers. 16 bits are too few to give them away."""
    keys = sentence.rows[:, KEY]
    if sentence.flags & NUMBER:
        keys = keys[sentence.rows[:, FLAGS] & NUMBER == 0]
    return crc32(keys.astype("<i4").tobytes()) & _SHAPE
