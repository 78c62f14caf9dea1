"""Which language a text is in, by py3langid. docs/reference/text.md has the rules and their accuracy."""

import re
from collections import defaultdict
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from newsieve.errors import ConfigurationError
from newsieve.text.lang.languages import language_of
from newsieve.text.markup import strip_markup
from newsieve.text.memo import Memo

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

_SAMPLE = 300  # characters
_MARKUP = 20_000  # characters, within which a sample's text is sought
# By how much another language must beat English, and one that a tag, a feed or a topic has led us to expect.
_ODDS, _ODDS_IN_CONTEXT = 10, 100
_DECISIVE_ODDS = 10**4  # which another script gives, and a headline's names do not
_SURE = 0.95
# Below these shares, before and after `_PRIORS`, a language is merely the best of many poor guesses.
_LEAST_UNWEIGHED, _LEAST = 0.15, 0.2
# By how much news is written in each. The rest resemble one of these, and get the least.
_PRIORS = dict.fromkeys("ar de en es fr hi id it ja ko nl pl pt ru tr zh".split(), 1.0) | dict.fromkeys(
    "bg bn ca cs da el et fa fi he hu lt lv no ro sk sl sr sv ta th uk ur vi".split(), 0.3
)
_LEAST_PRIOR = 0.03
_NO_LANGUAGE = "zxx"
_LETTERS = re.compile(r"[^\W\d_]{2}")
_NOT_WORDS = re.compile(r"(?:https?://|www\.|[@#])\S+|[0-9][0-9.,:]*")
# These spare most English text the model, and its loading. Some other language has each of the first.
_SHARED = frozenset("has have over are will was of to for by at but not it".split())
_ENGLISH = _SHARED.union(
    """the The and with that from said says after been were this their they which would could about into its
    who his she when there than said. said, It one two three four five seven eight nine year years people
    more while against before during between through where what should other these those being them any
    because since until without both each such only many you our how why""".split()
)


def sample_of(title: str | None, body: str | None) -> str:
    """As much visible text as it takes to tell an article's language."""
    text = f"{title}\n{body or ''}" if title else body or ""
    if "<" in text or "&" in text:
        text = " ".join(strip_markup(text[:_MARKUP]).split())
    return text.lstrip()[:_SAMPLE]


def language_in(text: str, expected: str | None = None) -> str:
    """The tag `expected`, or else English, unless the text is plainly in another language.

    >>> language_in("Das Trinkwasser ist nicht sicher."), language_in("Varn 2, Tarnby 1", "pt-BR")
    ('de', 'pt-BR')
    """
    code = _language(tag := expected or "en")
    if (code == "en" and _is_english(text)) or not _LETTERS.search(text) or code not in _known():
        return tag
    words = _NOT_WORDS.sub("", text[:_SAMPLE])
    best = _DETECTED[words, code, _ODDS_IN_CONTEXT if expected else _ODDS]
    return tag if best in (code, _NO_LANGUAGE) else best


def _detected(text: str, code: str, odds: float) -> str:
    label, chance = _identifier().classify(text)
    if (best := _language(label)) == code or chance < _LEAST_UNWEIGHED:
        return code
    return best if chance >= _SURE and best in _PRIORS else _challenger(text, code, odds)


# A feed's entries are asked about several times, and again at each poll.
_DETECTED = Memo[tuple[str, str, float], str](
    lambda asked: _detected(*asked), lambda asked: len(asked[0]), 30_000
)


def _challenger(text: str, code: str, odds: float) -> str:
    """The language that beats `code` by these odds, and not by the text's names alone. Else `code`."""
    chances = _chances(text, code)
    best = max(chances, key=chances.__getitem__)
    if chances[best] <= max(odds * chances[code], _LEAST * sum(chances.values())):
        return code
    if chances[best] > _DECISIVE_ODDS * chances[code]:
        return best
    words = " ".join(word for word in text.split() if word.islower())
    plain = _chances(words, code)
    return best if words and plain[best] > plain[code] else code


def _chances(text: str, expected: str) -> dict[str, float]:
    chances = defaultdict[str, float](float)
    for label, chance in _identifier().rank(text):
        language = _language(label)
        chances[language] += chance * (1 if language == expected else _PRIORS.get(language, _LEAST_PRIOR))
    return chances


def _is_english(text: str) -> bool:
    words = text[:_SAMPLE].split()
    found = _ENGLISH.intersection(words)
    return (2 * len(found) - len(found & _SHARED)) * 8 >= max(len(words), 16)


_language = lru_cache(1024)(language_of)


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
