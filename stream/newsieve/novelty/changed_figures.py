"""Putting a changed figure into words: as each sentence writes it, and what it counts."""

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
    fate, noun = _fate(later, at), _noun(earlier, its_at, later, at)
    if near_fate(later.rows, at) == NONE and fate != _fate(earlier, its_at):
        fate = 0
    if fate > LAST_BEFALLEN:
        return NAMES[fate]
    after = noun_after(later.rows, at)
    if after != NONE and later.rows[after, FLAGS] & UNIT:  # "died after 12 days" counts no dead
        return noun
    return " ".join(filter(None, [noun, NAMES[fate]])) or None


def _fate(sentence: Sentence, at: int) -> int:
    near = near_fate(sentence.rows, at)
    near = far_fate(sentence.rows, at) if near == NONE else near
    return 0 if near == NONE else fate_of(int(sentence.rows[near, FLAGS]))


def _noun(earlier: Sentence, its_at: int, later: Sentence, at: int) -> str | None:
    """An English plural after the figure, or else a word that follows both figures."""
    if (first := noun_after(later.rows, at)) == NONE or later.language in _UNSPACED:
        return None
    word = later.terms[first]
    if word.flags & (CURRENCY | MONTH | FATE) or not word.written.isalpha():
        return None
    for near in range(first, min(first + _PHRASE, len(later.rows)) if later.language == "en" else 0):
        flags, term = later.rows[near, FLAGS], later.terms[near]
        if near > first and (flags & (AFTER_STOP | FATE | NUMBER) or later.rows[near, MARKS] & NEW_CLAUSE):
            break
        if term.word in _PLURALS or (term.word.endswith("s") and not term.word.endswith(("ss", "us"))):
            return term.word if len(term.word) <= _LONGEST else None
    its = noun_after(earlier.rows, its_at)
    is_shared = its != NONE and earlier.terms[its].stem == word.stem
    return word.written if is_shared and len(word.written) <= _LONGEST else None
