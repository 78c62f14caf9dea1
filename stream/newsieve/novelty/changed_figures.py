"""Putting a changed figure into words: as each sentence writes it, and what it counts."""

import re

from newsieve.novelty.retrieval.subjects import NONE, far_fate, fate_of, near_fate, noun_after
from newsieve.state.entries import ChangedFigure
from newsieve.text.lang.fates import LAST_BEFALLEN, NAMES
from newsieve.text.marking import FLAGS, MARKS
from newsieve.text.spans import as_written
from newsieve.text.terms import Sentence
from newsieve.text.tokens import AFTER_STOP, CURRENCY, FATE, MONTH, NEW_CLAUSE, NUMBER, UNIT

_LONGEST = 24  # characters of a noun
_PHRASE = 3  # words, as in "24 elderly ferry passengers"
_PLURALS = frozenset(
    "aircraft cattle children crew men people personnel police sheep staff troops women".split()
)
_PLURAL = re.compile(r"\w{2,}[^su]s")
_UNSPACED = frozenset(["ja", "km", "ko", "lo", "my", "th", "zh"])  # whose terms are pairs of characters


def changed_figure(earlier: Sentence, was: int, later: Sentence, now: int) -> ChangedFigure:
    """`was` and `now` count among each sentence's numbers. Only the later one lends words to `counts`."""
    its_at, at = _place_of(earlier, was), _place_of(later, now)
    return ChangedFigure(
        as_written(earlier.text, earlier.terms[its_at].written),
        as_written(later.text, later.terms[at].written),
        _counts(earlier, its_at, later, at),
    )


def _place_of(sentence: Sentence, figure: int) -> int:
    return [at for at, term in enumerate(sentence.terms) if term.flags & NUMBER][figure]


def _counts(earlier: Sentence, its_at: int, later: Sentence, at: int) -> str | None:
    noun, after = _noun(earlier, its_at, later, at), noun_after(later.rows, at)
    has_unit = after != NONE and bool(later.rows[after, FLAGS] & UNIT)
    if (place := _fate_place(earlier, its_at, later, at)) == NONE:
        return noun
    word, fate = later.terms[place].word, fate_of(int(later.rows[place, FLAGS]))
    if fate > LAST_BEFALLEN:  # "winds of 90 mph", but "winds cut power to 90 homes"
        return NAMES[fate] if has_unit or not noun else noun
    if has_unit:  # "died after 12 days"
        return noun
    if place == after and word.endswith("s"):  # "12 hostages"
        return word
    return " ".join(filter(None, [noun, word if word.endswith("ed") else NAMES[fate]]))


def _fate_place(earlier: Sentence, its_at: int, later: Sentence, at: int) -> int:
    """A fate outside the figure's clause counts only if the earlier figure has the same one in its own."""
    if (near := near_fate(later.rows, at)) != NONE:
        return near
    far, its = far_fate(later.rows, at), near_fate(earlier.rows, its_at)
    is_shared = NONE not in (far, its) and (later.rows[far, FLAGS] ^ earlier.rows[its, FLAGS]) & FATE == 0
    return far if is_shared else NONE


def _noun(earlier: Sentence, its_at: int, later: Sentence, at: int) -> str | None:
    """In English, a plural or a unit after the figure. Elsewhere, a word that follows both figures."""
    if (first := noun_after(later.rows, at)) == NONE or later.language in _UNSPACED:
        return None
    word = later.terms[first]
    if word.flags & (CURRENCY | MONTH | FATE) or not word.written.isalpha():
        return None
    for near in range(first, min(first + _PHRASE, len(later.rows)) if later.language == "en" else 0):
        flags, term = later.rows[near, FLAGS], later.terms[near]
        if near > first and (flags & (AFTER_STOP | FATE | NUMBER) or later.rows[near, MARKS] & NEW_CLAUSE):
            break
        if term.word in _PLURALS or _PLURAL.fullmatch(term.word):
            return term.word if len(term.word) <= _LONGEST else None
    if later.language == "en" and not word.flags & UNIT:
        return None
    its = noun_after(earlier.rows, its_at)
    is_shared = its != NONE and earlier.terms[its].stem == word.stem
    return word.written if is_shared and len(word.written) <= _LONGEST else None
