"""What an article or a story is about: its weightiest terms, as whole numbers that can be stored exactly."""

import math
import re
from collections.abc import Sequence
from itertools import accumulate, takewhile

import numpy as np

from newsieve.compiled import Ints, IntTable, LongRow, Longs, entry_point, inner, long
from newsieve.compiled.table import get
from newsieve.contract.events import Event
from newsieve.text import marking, tokens
from newsieve.text.lang.languages import WITH_RULES
from newsieve.text.terms import Sentence, read_sentences

# A profile has a row for each term, in the order of KEY. SUPPORT counts the articles that had the term.
# TRAITS holds how rare the word is in the language, in its low byte, under these bits.
KEY, WEIGHT, SUPPORT, TRAITS = range(4)
# A SUBJECT is a name in the headline, and a MENTION one that the body does not take up. A FIGURE is a number.
RARITY, NAME, HEADLINE, SUBJECT, MENTION, FIGURE = 255, 256, 512, 1024, 2048, 4096
TERMS = 64
UNIT = 4096  # the weight of one mention at the top of the body

# On the way: a term opens the article with a capital, it looks like a name there, and it comes again.
_OPENS, _SEEMS_NAME, _RECURS = 8192, 16384, 32768
_ODD_NAME = re.compile(r"[a-z0-9]{1,3}-?[A-Z]")  # such as eBay or 3M
_REPEATED = 0.02  # the weight of a template's words, which stay only to show that two articles share one
_LEAD = 800  # characters; reading the rest adds half to the cost, and 0.003 to B-cubed
_SHORT = 3  # letters
_RAREST = 60_000  # the rank of a word that has none
_HUNDRED = int(np.float32(100).view(np.int32))
_UNCOMMON = round(16 * math.log(5000))  # the rarity from which a capital on a first word suggests a name
_NO_TERMS = np.zeros((0, 5), np.int32)


def read_lead(article: Event) -> list[Sentence]:
    """The headline and the opening, in whole sentences."""
    starts = accumulate(map(len, article.sentences), initial=0)
    count = sum(1 for _ in takewhile(_LEAD.__gt__, starts))
    return read_sentences(article.sentences[:count], article)


def profile_of(sentences: Sequence[Sentence], has_title: bool, ranks: Ints, template: Longs | None) -> Ints:
    """`ranks` is a table of English words' places by frequency. `template` marks terms that do not count."""
    terms = np.concatenate([_NO_TERMS, *(sentence.rows for sentence in sentences)])
    ends = np.fromiter(accumulate(len(sentence.rows) for sentence in sentences), np.int64, len(sentences))
    is_english = bool(sentences) and sentences[0].language == "en"
    template = np.zeros(len(terms), np.int64) if template is None else template
    if sentences and sentences[0].language not in WITH_RULES:
        template = template | _function_words(sentences)
    if sentences and len(sentences[0].rows) and _ODD_NAME.match(sentences[0].text):
        terms[terms[:, marking.KEY] == terms[0, marking.KEY], marking.FLAGS] = tokens.CAPITALISED
    profile = _gather(terms, ends, template, has_title, ranks, is_english)
    shows_names = is_english or any(each.flags & tokens.CAPITALISED for each in sentences)
    if has_title and not shows_names and 0 < len(profile) <= TERMS:  # or a copy might seem to lack a word
        _mark_recurring(profile, terms, ends[0])
    return profile


def _function_words(sentences: Sequence[Sentence]) -> Longs:
    """A 1 for each short word in small letters. Where stop words are not listed, they would join everything.

    A script with no capitals may have short words of any kind, so there a list is trusted if there is one.
    """
    is_listed = bool(sentences[0].language)
    return np.array(
        [
            len(term.word) <= _SHORT
            and not term.flags & (tokens.CAPITALISED | tokens.NUMBER)
            and (term.word.islower() or not is_listed)
            for sentence in sentences
            for term in sentence.terms
        ],
        np.int64,
    )


def _mark_recurring(profile: Ints, terms: Ints, body: int) -> None:
    """In German or Chinese, any word of the headline that the body takes up may be a name."""
    is_recurring = np.isin(profile[:, KEY], terms[body:, marking.KEY])
    profile[is_recurring & (profile[:, TRAITS] & (HEADLINE | FIGURE) == HEADLINE), TRAITS] |= SUBJECT


@entry_point
def _gather(
    terms: IntTable, ends: LongRow, template: LongRow, has_title: bool, ranks: IntTable, is_english: bool
) -> Ints:
    """Every term, and every pair of neighbours in a name. The top of an article counts for most."""
    keys, traits = np.empty(2 * len(terms), np.int64), np.empty(2 * len(terms), np.int64)
    weights, votes = np.empty(2 * len(terms)), np.zeros(2 * len(terms), np.int64)
    count = start = seen = 0
    for number, end in enumerate(ends):
        is_title = has_title and number == 0
        capitals = 0
        for at in range(start, end):
            capitals += terms[at, marking.FLAGS] & (tokens.CAPITALISED | tokens.NUMBER) != 0
        shows_names = capitals < 0.8 * (end - start)  # unlike A Headline In Title Case
        was_name, credit = False, _credit(terms, start, end)
        for at in range(start, end):
            flags = long(terms[at, marking.FLAGS])
            if flags & tokens.NEGATION:
                continue
            is_name = shows_names and flags & tokens.CAPITALISED != 0 and not flags & tokens.MONTH
            keys[count] = terms[at, marking.KEY]
            weights[count] = 2.5 if is_title else 0.25 + 0.75 * 50 / (50 + seen)
            weights[count] *= _REPEATED if template[at] else 1.0
            traits[count] = _rarity(terms[at], ranks, is_english) | HEADLINE * is_title
            traits[count] |= FIGURE * (flags & tokens.NUMBER != 0) | _RECURS * (number > 0)
            if number == 0 and at < credit and _is_capitalised(terms[at]):
                is_rare = is_english and traits[count] & RARITY >= _UNCOMMON
                is_rare = is_rare and (shows_names or len(ends) == 1)  # or the body will tell
                starts_name = shows_names and at + 1 < end and _continues_name(terms[at + 1])
                traits[count] |= _OPENS | _SEEMS_NAME * (is_rare or starts_name)
            if shows_names and (terms[at, marking.TOKEN] or not is_name):  # any first word has a capital
                votes[count] = 2 if is_name else -2
            elif is_name and is_english and traits[count] & RARITY >= _UNCOMMON:
                votes[count] = 1
            count, seen = count + 1, seen + (not (is_title or template[at]))
            if is_name and was_name and not terms[at, marking.MARKS] & tokens.NEW_CLAUSE and not is_title:
                pair = long(terms[at - 1, marking.KEY]) * 0x9E3779B1 + keys[count - 1] * 0x7FEB352D
                keys[count], weights[count], votes[count] = pair >> 24 & 0x7FFFFFFF, weights[count - 1], 1
                traits[count] = min(RARITY, 30 + (traits[count - 1] & RARITY))
                count += 1
            was_name = is_name
        start = end

    order = np.argsort(keys[:count] << 24 | np.arange(count))
    profile, size, first = np.zeros((count, 4), np.int32), 0, 0
    while first < count:
        key, weight, vote, rarity, bits = keys[order[first]], 0.0, 0, RARITY, 0
        while first < count and keys[order[first]] == key:
            at = order[first]
            weight, vote = weight + weights[at], vote + votes[at]
            rarity, bits = min(rarity, traits[at] & RARITY), bits | traits[at] & ~RARITY
            first += 1
        profile[size, KEY], profile[size, WEIGHT] = key, round(UNIT * math.pow(weight, 0.7))
        if bits & _OPENS and vote >= 0 and (vote > 0 or bits & (_SEEMS_NAME | _RECURS)):
            bits |= MENTION if has_title and len(ends) > 1 and not bits & _RECURS else SUBJECT
        bits |= NAME * (vote > 0)
        profile[size, SUPPORT], profile[size, TRAITS] = 1, rarity | bits & (_OPENS - 1)
        size += 1
    return profile[:size]


@inner
def _is_capitalised(term: Ints) -> bool:
    return bool(
        term[marking.FLAGS] & (tokens.CAPITALISED | tokens.MONTH | tokens.NUMBER) == tokens.CAPITALISED
    )


@inner
def _continues_name(term: Ints) -> bool:
    is_apart = term[marking.MARKS] & tokens.NEW_CLAUSE != 0 or term[marking.FLAGS] & tokens.AFTER_STOP != 0
    return _is_capitalised(term) and not is_apart


@inner
def _credit(terms: Ints, start: int, end: int) -> int:
    """Where a sentence's closing names start if they stand apart, as an outlet's does. Else its end."""
    found = end
    for at in range(end - 1, start, -1):
        if not _is_capitalised(terms[at]):
            break
        if terms[at, marking.MARKS] & tokens.NEW_CLAUSE:
            found = at
    return found


@inner
def _rarity(term: Ints, ranks: Ints, is_english: bool) -> int:
    """Sixteenths of the logarithm of a word's rank. With no list for the language, all are middling."""
    flags = term[marking.FLAGS]
    if flags & tokens.NUMBER:
        rank = 200 if term[marking.PAYLOAD] < _HUNDRED else 2000  # positive floats sort as their bits do
    elif is_english:
        rank = get(ranks, long(term[marking.PAYLOAD]))
    else:
        rank = 8000 if flags & tokens.CAPITALISED else 2000
    return round(16 * math.log(30 + (_RAREST if rank < 0 else rank)))
