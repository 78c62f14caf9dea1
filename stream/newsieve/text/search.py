"""What a reader searches for, and the keys by which an index finds it.

This reads words more plainly than the pipeline does: to a reader, "not" and "twelve" are words like any
other. Stored indexes hold these keys, so a change to them needs a new format of the store.
"""

import re
import unicodedata
from base64 import b32encode
from collections.abc import Iterable, Iterator
from functools import partial
from hashlib import blake2b
from itertools import chain, pairwise

import regex

from newsieve.text.lang import english
from newsieve.text.lang.languages import language_code, load_language
from newsieve.text.markup import strip_markup
from newsieve.text.memo import Memo
from newsieve.text.words import LETTER, UNSPACED

_WORD = regex.compile(
    rf"""(?P<unspaced>[[{UNSPACED}]&&[\p{{L}}\p{{M}}]]++)
       |(?P<joined>(?:{LETTER}\.){{2,}}+|\d{{1,3}}(?:[.,]\d{{3}})++(?!\d))
       |(?P<plain>\d++(?:[.,]\d++)*+|{LETTER}++)(?:['’ʼ][sS](?!{LETTER}))?""",
    regex.VERBOSE | regex.V1,
)
_IS_UNSPACED = regex.compile(rf"[{UNSPACED}]").match
_UNSEEN = regex.compile(r"\p{Cf}")
_ACCENT = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Arabic}\p{Hebrew}])\p{Mn}+")
_JOINING = "and", "or", "the"  # which people type in capitals, and mean nothing by
_STROKES = str.maketrans("ıłøđ", "ilod")
_QUOTED = re.compile('["“”„«»]([^"“”„«»]*)["“”„«»]')


def _words(chunk: str) -> Iterator[str]:
    """In a script with no spaces, a whole run is one."""
    for found in _WORD.finditer(unicodedata.normalize("NFKC", _UNSEEN.sub("", chunk.replace("ʼ", "'")))):
        yield re.sub("[.,]", "", found[0]) if found["joined"] else found["plain"] or found[0]


def _bare(word: str) -> str:
    """As someone would type it on another keyboard."""
    if word.isascii():
        return word
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", word))).translate(
        _STROKES
    )


def _spelling(chunk: str) -> str:
    """Its words, or its characters where there are no spaces, with a space after each."""
    pieces = chain.from_iterable(
        word if _IS_UNSPACED(word) else [_bare(word.casefold())] for word in _words(chunk)
    )
    return "".join(f"{piece} " for piece in pieces)


def _choices(code: str, written: str) -> list[set[str]]:
    """Text has the word if it has a key from each of these."""
    word = written.casefold()
    if _IS_UNSPACED(word):
        return [{_key(code, piece)} for piece in [*word, *map("".join, pairwise(word))]]
    stem, forms = load_language(code).stem, {word, _bare(word)}
    stems = {_bare(stem(english.base_form(form) if code == "en" else form)) for form in forms}
    capitals = [{_key(code, written)}] if _is_acronym(code, written) else []
    return [{_key(code, each) for each in stems}, *capitals]


def _is_acronym(code: str, written: str) -> bool:
    """One that only its capitals tell from a small word, such as WHO. Nobody minds those of NATO."""
    if len(written) < 2 or not written.isupper() or (word := written.casefold()) in _JOINING:
        return False
    return word in load_language(code).stop_words or word == "us"  # which the list leaves out for this reason


def _key(code: str, stem: str) -> str:
    return b32encode(blake2b(f"{code} {stem}".encode(), digest_size=5).digest()).decode().lower()


def _keys(code: str, chunk: str) -> tuple[str, ...]:
    return tuple(key for word in _words(chunk) for keys in _choices(code, word) for key in keys)


_SPELLINGS = Memo(_spelling, len, 50_000)
_KEYS = Memo[str, Memo[str, tuple[str, ...]]](lambda code: Memo(partial(_keys, code), len, 50_000), len)


def _chunks(text: str) -> list[str]:
    return (strip_markup(text) if "<" in text or "&" in text else text).split()


def keys_in(texts: Iterable[str], lang: str) -> set[str]:
    """Hashes of their words' stems."""
    chunks = set(chain.from_iterable(map(_chunks, texts)))
    return set(chain.from_iterable(map(_KEYS[language_code(lang)].__getitem__, chunks)))


class Search:
    """Every word must be there, by its stem, and every quoted phrase as it is spelled. Nothing is syntax.

    >>> search = Search('ferries "Port of  Varn"')
    >>> text = "A ferry left the port of Varn’s island."
    >>> all(keys & keys_in([text], "en") for keys in search.needs("en")), search.phrases_in(text)
    (True, {' port of varn '})
    """

    def __init__(self, query: str) -> None:
        if query.isupper() and len(query.split()) > 1:  # capitals throughout mark no acronym
            query = query.lower()
        parts = _QUOTED.split(query)
        self._loose, self._quoted = " ".join(parts[::2]).split(), " ".join(parts[1::2]).split()
        self.phrases = {_spelled(part.split()) for part in parts[1::2]} - {" "}

    def needs(self, code: str) -> list[set[str]]:
        """Text in this language may match if it has a key from each. With none, nothing matches."""
        small = load_language(code).stop_words
        chunks = [
            chunk for chunk in self._loose if chunk not in small and chunk.lower() not in _JOINING
        ] + self._quoted or self._loose
        return [keys for chunk in chunks for word in _words(chunk) for keys in _choices(code, word)]

    def phrases_in(self, text: str) -> set[str]:
        spelled = _spelled(_chunks(text))
        return {phrase for phrase in self.phrases if phrase in spelled}


def _spelled(chunks: Iterable[str]) -> str:
    return " " + "".join(map(_SPELLINGS.__getitem__, chunks))
