"""Putting a changed figure into words: as each sentence writes it, and what it counts."""

import re
from decimal import Decimal

from newsieve.novelty.retrieval.subjects import NONE, fate_of, near_fate, noun_after
from newsieve.state.entries import ChangedFigure
from newsieve.text.lang.fates import LAST_BEFALLEN, NAMES
from newsieve.text.marking import FLAGS, KEY, MARKS
from newsieve.text.spans import as_written
from newsieve.text.terms import Sentence
from newsieve.text.tokens import AFTER_STOP, CURRENCY, FATE, FROM, MONTH, NEGATED, NEW_CLAUSE, NUMBER, UNIT

_LONGEST = 24  # characters of a noun
_ROUNDED = Decimal("0.025")  # the most that rounding may move a figure, as a share of it
_PHRASE = 3  # words, as in "24 elderly ferry passengers"
_PLURALS = frozenset(
    "aircraft cattle children crew men people personnel police sheep staff troops women".split()
)
_PLURAL = re.compile(r"\w{2,}[^su]s")
_FILLERS = frozenset(  # as in "feared dead"
    """badly beaten burned confirmed critically crushed declared feared found gravely left presumed pronounced
    remain remained reported seriously severely shot slightly stabbed""".split()
)
_UNSPACED = frozenset(["ja", "km", "ko", "lo", "my", "th", "zh"])  # whose terms are pairs of characters


def changed_figure(earlier: Sentence, was: int, later: Sentence, now: int) -> ChangedFigure | None:
    """`was` and `now` count among each sentence's numbers. Only the later one lends words to `counts`.

    None if one is only the other rounded.
    """
    its_at, at = _place_of(earlier, was), _place_of(later, now)
    if _is_rounding(abs(earlier.terms[its_at].value), abs(later.terms[at].value)):
        return None
    return ChangedFigure(
        as_written(earlier.text, earlier.terms[its_at].written),
        as_written(later.text, later.terms[at].written),
        _counts(earlier, its_at, later, at),
    )


def swapped_figure(earlier: Sentence, later: Sentence) -> ChangedFigure | None:
    """If each has just one number that the other lacks. The later may still give the old one after "from"."""
    its, own = _counted_numbers(earlier), _counted_numbers(later)
    was, now = its.keys() - own.keys(), own.keys() - its.keys()
    if len(was) != 1 or len(now) != 1:
        return None
    return changed_figure(earlier, its[was.pop()], later, own[now.pop()])


def _counted_numbers(sentence: Sentence) -> dict[int, int]:
    """By key, each one's place among its numbers. Not a time of day, or a stamp such as "5 minutes ago"."""
    found: dict[int, int] = {}
    terms = sentence.terms
    for figure, at in enumerate(at for at, term in enumerate(terms) if term.flags & NUMBER):
        is_stamp = not terms[at].value or "ago" in [term.word for term in terms[at + 1 : at + 3]]
        if not (is_stamp or sentence.rows[at, MARKS] & FROM):
            found.setdefault(int(sentence.rows[at, KEY]), figure)
    return found


def counted(sentence: Sentence, at: int) -> str | None:
    """What the figure in this row counts, in a word or two."""
    return _counts(sentence, at, sentence, at)


def _is_rounding(one: Decimal, other: Decimal) -> bool:
    """As 2.3 million is of 2,292,599. But 60 may have become 64."""
    step = Decimal(10) ** max(int(value.normalize().as_tuple().exponent) for value in (one, other))
    return bool(one and other) and abs(one - other) <= min(step / 2, max(one, other) * _ROUNDED)


def _place_of(sentence: Sentence, figure: int) -> int:
    return [at for at, term in enumerate(sentence.terms) if term.flags & NUMBER][figure]


def _counts(earlier: Sentence, its_at: int, later: Sentence, at: int) -> str | None:
    noun, after = _noun(earlier, its_at, later, at), noun_after(later.rows, at)
    has_unit = after != NONE and bool(later.rows[after, FLAGS] & UNIT)
    if (place := fate_place(later, at)) == NONE:
        return noun
    word, fate = later.terms[place].word, fate_of(int(later.rows[place, FLAGS]))
    if fate > LAST_BEFALLEN:  # "winds of 90 mph", but "winds cut power to 90 homes"
        return NAMES[fate] if has_unit or not noun else noun
    if has_unit:  # "died after 12 days"
        return noun
    if place == after and word.endswith("s"):  # "12 hostages"
        return word
    return " ".join(filter(None, [noun, word if word.endswith("ed") else NAMES[fate]]))


def fate_place(sentence: Sentence, at: int) -> int:
    """A fate after the figure must be said of it: "12 people were hurt", not "12 people mourned the dead"."""
    place = near_fate(sentence.rows, at)
    if place == NONE or sentence.rows[place, MARKS] & NEGATED:
        return NONE
    if place <= at + 1:
        return place
    word, before = sentence.terms[place].word, sentence.terms[place - 1].word
    follows_noun = _is_plural(before) or before in _FILLERS or sentence.rows[place - 1, FLAGS] & UNIT
    return place if follows_noun and (word == "missing" or not word.endswith(("ing", "ly"))) else NONE


def _is_plural(word: str) -> bool:
    return word in _PLURALS or bool(_PLURAL.fullmatch(word))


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
        if _is_plural(term.word):
            return term.word if len(term.word) <= _LONGEST else None
    if later.language == "en" and not word.flags & UNIT:
        return None
    its = noun_after(earlier.rows, its_at)
    is_shared = its != NONE and earlier.terms[its].stem == word.stem
    return word.written if is_shared and len(word.written) <= _LONGEST else None
