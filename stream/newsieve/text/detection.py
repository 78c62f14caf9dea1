"""Which language a text is in, by py3langid. docs/reference/text.md has the rules and their accuracy."""

import re
from collections import defaultdict
from functools import cache
from typing import TYPE_CHECKING

from newsieve.errors import ConfigurationError
from newsieve.text.lang.languages import language_of
from newsieve.text.markup import strip_markup

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

_SAMPLE = 300  # characters
_MARKUP = 20_000  # characters, within which a sample's text is sought
_ODDS = 10  # by which another language must beat the expected one
_SURE = _ODDS / (_ODDS + 1)
_LEAST = 0.2  # or it is merely the best of many poor guesses, as for a list of names
# Little news is written in the others, and each resembles one of these. So they count for less.
_USUAL = frozenset(
    """ar bg bn ca cs da de el en es et fa fi fr he hi hu id it ja ko lt lv nl no pl pt ro ru sk sl sr sv ta
    th tr uk ur vi zh""".split()
)
_UNUSUAL_PRIOR = 0.05
_NO_LANGUAGE = "zxx"
_LETTERS = re.compile(r"[^\W\d_]{2}")
_NOT_WORDS = re.compile(r"(?:https?://|www\.|[@#])\S+")
# These spare most English text the model, and its loading. Some other language has each of the first.
_SHARED = frozenset("has have over are will was of to for by at but not".split())
_ENGLISH = _SHARED.union(
    """the The and with that from said says after been were this their they which would could about into its
    who his she when there than""".split()
)


def sample_of(title: str | None, body: str | None) -> str:
    """As much visible text as it takes to tell an article's language."""
    text = f"{title}\n{body or ''}" if title else body or ""
    if "<" in text or "&" in text:
        text = " ".join(strip_markup(text[:_MARKUP]).split())
    return text.lstrip()[:_SAMPLE]


def language_in(text: str, expected: str = "en") -> str:
    """The tag `expected`, unless the text is plainly in another language.

    >>> language_in("Das Trinkwasser ist nicht sicher."), language_in("Varn 2, Tarnby 1", "pt-BR")
    ('de', 'pt-BR')
    """
    code = language_of(expected)
    if (code == "en" and _is_english(text)) or not _LETTERS.search(text):
        return expected
    text = _NOT_WORDS.sub("", text[:_SAMPLE])
    label, chance = _identifier().classify(text)
    best, prior = _language_and_prior(label)
    if best != code and chance * prior < _SURE:
        chances = defaultdict[str, float](float)
        for label, chance in _identifier().rank(text):
            language, prior = _language_and_prior(label)
            chances[language] += chance * (1 if language == code else prior)
        best = max(chances, key=chances.__getitem__)
        if chances[best] <= max(_ODDS * chances[code], _LEAST * sum(chances.values())):
            return expected
    return expected if best in (code, _NO_LANGUAGE) or code not in _known() else best


def _is_english(text: str) -> bool:
    words = text[:_SAMPLE].split()
    found = _ENGLISH.intersection(words)
    return (2 * len(found) - len(found & _SHARED)) * 8 >= max(len(words), 16)


@cache
def _language_and_prior(label: str) -> tuple[str, float]:
    return (language := language_of(label)), 1 if language in _USUAL else _UNUSUAL_PRIOR


@cache
def _known() -> frozenset[str]:
    return frozenset(map(language_of, _identifier().labels))


@cache
def _identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    try:
        return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    except OSError as error:
        raise ConfigurationError(
            f"cannot unpack the language detector: {error}; point TMPDIR to a folder with 100 MB free, "
            "or set NEWSIEVE_LANG"
        ) from None
