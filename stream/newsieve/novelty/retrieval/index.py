"""A context's sentences as arrays: every term, chained to its previous occurrence, and every figure.

A hash table gives the latest occurrence of each term, each pair of neighbouring terms and each
whole sentence. What the index says depends on the retained sentences alone.
"""

from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from newsieve.compiled import (
    ByteRow,
    Bytes,
    FloatRow,
    Int8Table,
    IntColumns,
    Ints,
    IntTable,
    entry_point,
    inner,
    long,
)
from newsieve.compiled.table import copy_shifted, get, put
from newsieve.inference.vectors import Vectors
from newsieve.novelty.retrieval.figures import (
    DIMENSIONS,
    FIGURE_COLUMNS,
    TERM,
    WRITTEN,
    Profiles,
    describe_figures,
)
from newsieve.text.marking import FLAGS, KEY, MARKS, PAYLOAD, TOKEN, copy_written, written_size
from newsieve.text.terms import Placing, Sentence
from newsieve.text.tokens import KEY_BITS, NUMBER

Scalar = TypeVar("Scalar", bound=np.generic)

# A term's columns go on from KEY, FLAGS, PAYLOAD and MARKS. Here a word's PAYLOAD is its vector's row,
# or -1 for none. COUNT is how many times the term has occurred so far.
PREVIOUS, SENTENCE, COUNT = range(4, 7)
# A sentence's columns: where its terms, its figures and their spellings start; the bits of its signature
# that its key lacks; and its `placing`.
START, FIGURES, SPELLINGS, SIGNATURE, ARTICLE, PLACE = range(6)
# The low bits of a key. A term's are 1.
_PAIR, _WHOLE = 2, 3
_MAX_LOAD = 0.7


class Arrays(NamedTuple):
    terms: Ints  # by column: most reads want only the keys
    sentences: Ints  # with one more row, whose starts end the last
    table: Ints
    figures: Ints  # as in figures.py
    profiles: Profiles
    spellings: Bytes  # each figure as it was written, and a newline


class Index:
    __slots__ = ("arrays", "count", "filled")

    def __init__(self) -> None:
        self.arrays = Arrays(
            np.empty((32, 7), np.int32, order="F"),
            np.zeros((8, 6), np.int32),
            np.zeros((128, 2), np.int32),
            np.empty((4, FIGURE_COLUMNS), np.int32),
            np.empty((4, DIMENSIONS), np.int8),
            np.empty(32, np.uint8),
        )
        self.count = 0  # sentences
        self.filled = 0  # slots of the table

    @property
    def size(self) -> int:
        return sum([array.nbytes for array in self.arrays])

    def add(self, sentence: Sentence, vectors: Vectors) -> None:
        given = sentence.packed, sentence.rows, sentence.signature, sentence.placing
        while (filled := _add(*self.arrays, self.count, self.filled, *given, *vectors.arrays)) < 0:
            self.grow(sentence)
        self.count, self.filled = self.count + 1, filled

    def grow(self, sentence: Sentence) -> None:
        """Make room for one more sentence, which compiled code has found that there is not."""
        terms, sentences, table, figures, profiles, spellings = self.arrays
        length, figure_count, spelled = _room_for(sentences, self.count, sentence.packed, sentence.rows)
        if (slots := (self.filled + 2 * len(sentence.rows)) / _MAX_LOAD) > len(table):
            table = self._rehashed(int(1.6 * slots), 0)
        self.arrays = Arrays(
            _with_room(terms, length),
            _with_room(sentences, self.count + 2),
            table,
            _with_room(figures, figure_count),
            _with_room(profiles, figure_count),
            _with_room(spellings, spelled),
        )

    def evict(self, count: int) -> None:
        """Drop the oldest sentences. Those that stay are numbered from 0 again."""
        terms, sentences, table, figures, profiles, spellings = self.arrays
        dropped = sentences[count, :SIGNATURE].copy()
        self.count -= count
        _shift(sentences, count, self.count + 1)
        sentences[: self.count + 1, :SIGNATURE] -= dropped
        kept = sentences[self.count]
        _shift_terms(terms, int(kept[START]), int(dropped[START]), count)
        _shift(figures, dropped[FIGURES], kept[FIGURES])
        _shift(profiles, dropped[FIGURES], kept[FIGURES])
        _shift(spellings, dropped[SPELLINGS], kept[SPELLINGS])
        figures[: kept[FIGURES], TERM] -= dropped[START]
        figures[: kept[FIGURES], WRITTEN] -= dropped[SPELLINGS]
        self.arrays = self.arrays._replace(table=self._rehashed(len(table), int(dropped[START])))

    def _rehashed(self, slots: int, dropped: int) -> Ints:
        table = np.zeros((slots, 2), np.int32)
        self.filled = copy_shifted(self.arrays.table, table, dropped)
        return table


def _with_room(array: NDArray[Scalar], rows: int) -> NDArray[Scalar]:
    if rows <= len(array):
        return array
    grown = np.empty_like(array, shape=(rows + rows // 2 + 8, *array.shape[1:]))
    grown[: len(array)] = array
    return grown


def _shift(array: NDArray[Scalar], dropped: int, kept: int) -> None:
    array[:kept] = array[dropped : dropped + kept]


@inner
def pair_key(first: int, second: int) -> int:
    return ((first * 0x5851F42D + second * 0x14057B7F) >> 13) & KEY_BITS | _PAIR


@inner
def sentence_key(signature: int) -> int:
    return signature & KEY_BITS | _WHOLE


@inner
def rest_of(signature: int) -> int:
    return signature >> 31 << 2 | signature & 3


@inner
def is_same_article(sentences: Ints, number: int, placing: Placing) -> bool:
    """Whether a sentence is of the next one's article. With no `doc_id`, its `index` must lead up to it.

    `sentences` has only the filled rows, and the one that ends them.
    """
    article, place, _ = placing
    if sentences[number, ARTICLE] != article:
        return False
    its_place = sentences[number, PLACE]
    if article:
        return bool(place < 0 or its_place < place)
    return bool(its_place >= 0 and place - its_place == len(sentences) - 1 - number)


@inner
def look_up(rows: Ints, vector_rows: Ints, found: Ints) -> None:
    """A sentence's terms as the index holds them, with each word's PAYLOAD turned into its vector's row."""
    for row in range(len(rows)):
        for column in range(rows.shape[1]):
            found[row, column] = rows[row, column]
        if not rows[row, FLAGS] & NUMBER:
            found[row, PAYLOAD] = get(vector_rows, long(rows[row, PAYLOAD]))


@inner
def _ends_after(sentences: Ints, count: int, packed: bytes, rows: Ints) -> tuple[int, int, int]:
    """How many terms, figures and bytes of spellings there would be with this sentence."""
    figures, spelled = long(sentences[count, FIGURES]), long(sentences[count, SPELLINGS])
    for row in range(len(rows)):
        if rows[row, FLAGS] & NUMBER:
            figures, spelled = figures + 1, spelled + written_size(packed, long(rows[row, TOKEN]))
    return long(sentences[count, START]) + len(rows), figures, spelled


@entry_point
def _room_for(sentences: IntTable, count: int, packed: bytes, rows: IntTable) -> tuple[int, int, int]:
    return _ends_after(sentences, count, packed, rows)


@inner
def has_room(index: Arrays, count: int, filled: int, packed: bytes, rows: Ints) -> bool:
    length, figures, spelled = _ends_after(index.sentences, count, packed, rows)
    return (
        length <= len(index.terms)
        and count + 2 <= len(index.sentences)
        and (filled + 2 * len(rows)) / _MAX_LOAD <= len(index.table)
        and figures <= len(index.figures)
        and spelled <= len(index.spellings)
    )


@entry_point
def _add(
    terms: IntColumns,
    sentences: IntTable,
    table: IntTable,
    figures: IntTable,
    profiles: Profiles,
    spellings: ByteRow,
    count: int,
    filled: int,
    packed: bytes,
    rows: IntTable,
    signature: int,
    placing: Placing,
    vector_rows: IntTable,
    vectors: Int8Table,
    inverse_lengths: FloatRow,
) -> int:
    """Returns how many slots of the table are now filled, or -1 if the index must grow first."""
    index = Arrays(terms, sentences, table, figures, profiles, spellings)
    if not has_room(index, count, filled, packed, rows):
        return -1
    found = np.empty_like(rows)
    look_up(rows, vector_rows, found)
    own, own_profiles = describe_figures(found, vectors, inverse_lengths)
    return filled + append(index, count, packed, found, signature, placing, own, own_profiles)


@inner
def append(
    index: Arrays,
    number: int,
    packed: bytes,
    rows: Ints,
    signature: int,
    placing: Placing,
    figures: Ints,
    profiles: Profiles,
) -> int:
    """Add a sentence whose `rows` have been looked up. Returns how many slots of the table it filled."""
    terms, sentences = index.terms, index.sentences
    start, first, spelled = (
        sentences[number, START],
        sentences[number, FIGURES],
        long(sentences[number, SPELLINGS]),
    )
    filled = long(0)
    for i in range(len(rows)):
        at, key = long(start + i), long(rows[i, KEY])
        for column in (KEY, FLAGS, PAYLOAD, MARKS):
            terms[at, column] = rows[i, column]
        terms[at, SENTENCE] = number
        terms[at, PREVIOUS] = put(index.table, key, at)
        _count(terms, at)
        other = pair_key(long(rows[i - 1, KEY]), key) if i else sentence_key(signature)
        filled += terms[at, PREVIOUS] < 0
        filled += put(index.table, other, at) < 0
    for f in range(len(figures)):
        for column in range(FIGURE_COLUMNS):
            index.figures[first + f, column] = figures[f, column]
        for k in range(DIMENSIONS):
            index.profiles[first + f, k] = profiles[f, k]
        index.figures[first + f, TERM], index.figures[first + f, WRITTEN] = start + figures[f, TERM], spelled
        spelled = copy_written(packed, long(rows[figures[f, TERM], TOKEN]), index.spellings, spelled)
    sentences[number, SIGNATURE] = rest_of(signature)
    sentences[number, ARTICLE], sentences[number, PLACE], _ = placing
    sentences[number + 1, START], sentences[number + 1, FIGURES] = start + len(rows), first + len(figures)
    sentences[number + 1, SPELLINGS] = spelled
    return filled


@inner
def _count(terms: Ints, at: int) -> None:
    previous = terms[at, PREVIOUS]
    terms[at, COUNT] = terms[previous, COUNT] + 1 if previous >= 0 else 1


@entry_point
def _shift_terms(terms: IntColumns, length: int, dropped_terms: int, dropped_sentences: int) -> None:
    for at in range(length):
        for column in range(COUNT):
            terms[at, column] = terms[at + dropped_terms, column]
        terms[at, PREVIOUS] = max(terms[at, PREVIOUS] - dropped_terms, -1)
        terms[at, SENTENCE] -= dropped_sentences
        _count(terms, at)
