"""A context's sentences as arrays: every term, chained to its previous occurrence, and every figure.

A hash table gives the latest occurrence of each term, each pair of neighbouring terms and each
whole sentence. What the index says depends on the retained sentences alone.
"""

from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from newsieve.compiled import (
    FloatRow,
    Floats,
    Int8Table,
    IntColumns,
    Ints,
    IntTable,
    allocating,
    entry_point,
    inner,
    long,
)
from newsieve.compiled.table import copy_shifted, get, put
from newsieve.inference.vectors import Vectors
from newsieve.novelty.retrieval.figures import FIGURE_COLUMNS, TERM, describe_figures
from newsieve.novelty.retrieval.meanings import DIMENSIONS, Profiles, meaning_of
from newsieve.text.marking import FLAGS, KEY, MARKS, PAYLOAD
from newsieve.text.terms import Placing, Sentence
from newsieve.text.tokens import KEY_BITS, NUMBER

Scalar = TypeVar("Scalar", bound=np.generic)

# A term's columns go on from KEY, FLAGS, PAYLOAD and MARKS. Here a word's PAYLOAD is its vector's row,
# or minus its key
# for none. COUNT is how many times the term has occurred so far.
PREVIOUS, SENTENCE, COUNT = range(4, 7)
# A sentence's columns: where its terms and its figures start; the bits of its signature that its key lacks;
# its `placing`; its `keyness`, in thousandths; how many stop words it has; and its key in the table.
START, FIGURES, SIGNATURE, ARTICLE, PLACE, KEYNESS, STOPS, OWN_KEY = range(8)
# The rows of `centres`, which are sums of meanings: of all sentences, and of those that open their articles.
ALL, LEADS = range(2)
LEAD = 2  # the last place that opens an article
# The low bits of a key. A term's are 1.
_PAIR, _WHOLE = 2, 3
_MAX_LOAD = 0.7


class Arrays(NamedTuple):
    terms: Ints  # by column: most reads want only the keys
    sentences: Ints  # with one more row, whose starts end the last
    table: Ints
    figures: Ints  # as in figures.py
    profiles: Profiles
    meanings: Profiles  # by sentence
    centres: Ints


class Given(NamedTuple):
    """What is known of a sentence before it meets a context."""

    rows: Ints  # its terms, as in marking.py, but with a word's PAYLOAD turned into its vector's row
    signature: int
    words: int  # stop words included
    placing: Placing
    keyness: float
    figures: Ints  # as in figures.py
    profiles: Profiles
    meaning: Profiles


class Index:
    __slots__ = ("arrays", "count", "filled")

    def __init__(self) -> None:
        self.arrays = Arrays(
            np.empty((32, 7), np.int32, order="F"),
            np.zeros((8, 8), np.int32),
            np.zeros((128, 2), np.int32),
            np.empty((4, FIGURE_COLUMNS), np.int32),
            np.empty((4, DIMENSIONS), np.int8),
            np.empty((8, DIMENSIONS), np.int8),
            np.zeros((2, DIMENSIONS), np.int32),
        )
        self.count = 0  # sentences
        self.filled = 0  # slots of the table

    @property
    def size(self) -> int:
        return sum([array.nbytes for array in self.arrays])

    def terms_of(self, number: int) -> Ints:
        start, end = self.arrays.sentences[number : number + 2, START].tolist()
        return self.arrays.terms[start:end]

    def add(self, sentence: Sentence, vectors: Vectors) -> None:
        given = sentence.rows, sentence.signature, sentence.words, sentence.placing, sentence.keyness
        while (filled := _add(*self.arrays, self.count, self.filled, *given, *vectors.arrays)) < 0:
            self.grow(sentence)
        self.count, self.filled = self.count + 1, filled

    def grow(self, sentence: Sentence) -> None:
        """Make room for one more sentence, which compiled code has found that there is not."""
        terms, sentences, table, figures, profiles, meanings, centres = self.arrays
        length = sentences[self.count, START] + len(sentence.rows)
        figure_count = sentences[self.count, FIGURES] + np.count_nonzero(sentence.rows[:, FLAGS] & NUMBER)
        if (slots := (self.filled + 2 * len(sentence.rows)) / _MAX_LOAD) > len(table):
            table = self._rehashed(int(1.6 * slots), 0)
        self.arrays = Arrays(
            _with_room(terms, length),
            _with_room(sentences, self.count + 2),
            table,
            _with_room(figures, figure_count),
            _with_room(profiles, figure_count),
            _with_room(meanings, self.count + 1),
            centres,
        )

    def evict(self, count: int) -> None:
        """Drop the oldest sentences. Those that stay are numbered from 0 again."""
        terms, sentences, table, figures, profiles, meanings, _ = self.arrays
        dropped = sentences[count, :SIGNATURE].copy()
        self._leave_centres(slice(count))
        self.count -= count
        _shift(sentences, count, self.count + 1)
        sentences[: self.count + 1, :SIGNATURE] -= dropped
        kept = sentences[self.count]
        _shift_terms(terms, int(kept[START]), int(dropped[START]), count)
        _shift(figures, dropped[FIGURES], kept[FIGURES])
        _shift(profiles, dropped[FIGURES], kept[FIGURES])
        _shift(meanings, count, self.count)
        figures[: kept[FIGURES], TERM] -= dropped[START]
        self.arrays = self.arrays._replace(table=self._rehashed(len(table), int(dropped[START])))

    def blank(self, numbers: list[int]) -> None:
        """Leave these sentences as if they had come with no terms and no place."""
        terms, sentences, table, figures, profiles, meanings, _ = self.arrays
        self._leave_centres(numbers)
        is_kept = np.ones(self.count, np.bool_)
        is_kept[numbers] = False
        sizes = np.diff(sentences[: self.count + 1, :SIGNATURE], axis=0)
        kept_terms, kept_figures = (
            np.flatnonzero(is_kept.repeat(sizes[:, each])) for each in (START, FIGURES)
        )
        for column in terms.T:
            column[: len(kept_terms)] = column[kept_terms]
        for array in (figures, profiles):
            array[: len(kept_figures)] = array[kept_figures]
        figures[: len(kept_figures), TERM] = kept_terms.searchsorted(figures[: len(kept_figures), TERM])
        sentences[1 : self.count + 1, :SIGNATURE] = (sizes * is_kept[:, None]).cumsum(axis=0)
        sentences[numbers, SIGNATURE:], meanings[numbers], table[:] = 0, 0, 0
        sentences[numbers, PLACE] = -1
        self.filled = _link_again(terms, sentences, table, len(kept_terms))

    def _leave_centres(self, numbers: slice | list[int]) -> None:
        meanings, centres = self.arrays.meanings[numbers], self.arrays.centres
        places = self.arrays.sentences[numbers, PLACE]
        centres[ALL] -= meanings.sum(axis=0, dtype=np.int32)
        centres[LEADS] -= meanings[(places >= 0) & (places <= LEAD)].sum(axis=0, dtype=np.int32)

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
def find_term(terms: Ints, key: int) -> int:
    """Among one sentence's, or -1."""
    for at in range(len(terms)):
        if terms[at, KEY] == key:
            return at
    return -1


@allocating
def describe(
    rows: Ints,
    signature: int,
    words: int,
    placing: Placing,
    keyness: float,
    vector_rows: Ints,
    vectors: NDArray[np.int8],
    inverse_lengths: Floats,
) -> Given:
    found = np.empty_like(rows)
    for row in range(len(rows)):
        for column in range(rows.shape[1]):
            found[row, column] = rows[row, column]
        if not rows[row, FLAGS] & NUMBER:
            vector = get(vector_rows, long(rows[row, PAYLOAD]))
            found[row, PAYLOAD] = vector if vector >= 0 else -rows[row, PAYLOAD]
    figures, profiles = describe_figures(found, vectors, inverse_lengths)
    meaning = meaning_of(found, vectors, inverse_lengths)
    return Given(found, signature, words, placing, keyness, figures, profiles, meaning)


@inner
def has_room(index: Arrays, count: int, filled: int, rows: Ints) -> bool:
    figures = long(index.sentences[count, FIGURES])
    for row in range(len(rows)):
        figures += rows[row, FLAGS] & NUMBER
    return (
        long(index.sentences[count, START]) + len(rows) <= len(index.terms)
        and count + 2 <= len(index.sentences)
        and count < len(index.meanings)
        and (filled + 2 * len(rows)) / _MAX_LOAD <= len(index.table)
        and figures <= len(index.figures)
    )


@entry_point
def _add(
    terms: IntColumns,
    sentences: IntTable,
    table: IntTable,
    figures: IntTable,
    profiles: Profiles,
    meanings: Profiles,
    centres: IntTable,
    count: int,
    filled: int,
    rows: IntTable,
    signature: int,
    words: int,
    placing: Placing,
    keyness: float,
    vector_rows: IntTable,
    vectors: Int8Table,
    inverse_lengths: FloatRow,
) -> int:
    """Returns how many slots of the table are now filled, or -1 if the index must grow first."""
    index = Arrays(terms, sentences, table, figures, profiles, meanings, centres)
    if not has_room(index, count, filled, rows):
        return -1
    given = describe(rows, signature, words, placing, keyness, vector_rows, vectors, inverse_lengths)
    return filled + append(index, count, given)


@inner
def append(index: Arrays, number: int, given: Given) -> int:
    """Returns how many slots of the table it filled."""
    terms, sentences, rows, figures = index.terms, index.sentences, given.rows, given.figures
    start, first = sentences[number, START], sentences[number, FIGURES]
    filled = long(0)
    sentences[number, OWN_KEY] = sentence_key(given.signature) if len(rows) else 0
    for i in range(len(rows)):
        at = long(start + i)
        for column in (KEY, FLAGS, PAYLOAD, MARKS):
            terms[at, column] = rows[i, column]
        terms[at, SENTENCE] = number
        filled += _link(terms, sentences, index.table, at)
    for f in range(len(figures)):
        for column in range(FIGURE_COLUMNS):
            index.figures[first + f, column] = figures[f, column]
        for k in range(DIMENSIONS):
            index.profiles[first + f, k] = given.profiles[f, k]
        index.figures[first + f, TERM] += start
    article, place, _ = given.placing
    for k in range(DIMENSIONS):
        index.meanings[number, k] = given.meaning[0, k]
        index.centres[ALL, k] += given.meaning[0, k]
    for k in range(DIMENSIONS if 0 <= place <= LEAD else 0):
        index.centres[LEADS, k] += given.meaning[0, k]
    sentences[number, SIGNATURE], sentences[number, KEYNESS] = (
        rest_of(given.signature),
        int(1000 * given.keyness),
    )
    sentences[number, ARTICLE], sentences[number, PLACE] = article, place
    sentences[number, STOPS] = given.words - len(rows)
    sentences[number + 1, START], sentences[number + 1, FIGURES] = start + len(rows), first + len(figures)
    return filled


@inner
def _link(terms: Ints, sentences: Ints, table: Ints, at: int) -> int:
    """Make a term the latest of its chain. Returns how many slots of the table that filled."""
    key, number = long(terms[at, KEY]), terms[at, SENTENCE]
    terms[at, PREVIOUS] = put(table, key, at)
    _count(terms, at)
    other = long(sentences[number, OWN_KEY])
    if at > sentences[number, START]:
        other = pair_key(long(terms[at - 1, KEY]), key)
    return long(terms[at, PREVIOUS] < 0) + long(put(table, other, at) < 0)


@entry_point
def _link_again(terms: IntColumns, sentences: IntTable, table: IntTable, length: int) -> int:
    """Into an empty table."""
    filled = long(0)
    for at in range(length):
        filled += _link(terms, sentences, table, long(at))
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
