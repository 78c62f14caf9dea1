"""The text pipeline: a sentence as the features see it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol
from zlib import crc32

import numpy as np

from newsieve.compiled import Floats, Ints
from newsieve.text.lang.languages import decimal_mark, language_code, load_language
from newsieve.text.marking import KEY, TOKEN, mark_terms
from newsieve.text.markup import strip_markup
from newsieve.text.memo import Memo
from newsieve.text.noise import strip_noise
from newsieve.text.numbers import join_numbers
from newsieve.text.tokens import SMALLEST, Token, token_at
from newsieve.text.words import tokenise

# Named in model manifests. Whatever changes a released version's terms needs a new version beside it.
PIPELINE = "news@1"

# Negations that deny nothing, and the "one" of "no one", which counts nothing.
_EMPTY_WORDS = re.compile(
    r"\b(?:not (?:only|just)|no (?:fewer|less) than|no\.(?= ?\d)|(?<=\bno[ -])one\b)", re.IGNORECASE
)
_PHRASES = {"per cent": "percent", "per-cent": "percent", "us$": "$", "usd": "$"}
_PHRASE = re.compile(
    r"\b(?:per[ -]cent\b|US\$|USD(?=[ $]?\d))",
    re.IGNORECASE | re.ASCII,
)
_PUNCTUATION = ',.;:!?"“”()<>'
Placing = tuple[int, int, int]  # a sentence's `doc_id` as a key or 0, `index` or -1, and `doc_length` or 0
UNPLACED = 0, -1, 0
_TOKENS = Memo(Token.unpack, len, 300_000)


@dataclass(slots=True)
class Sentence:
    text: str  # without markup
    packed: bytes  # its tokens, stop words and pauses included
    rows: Ints  # one for each term, with the columns in marking.py
    words: int  # stop words included
    signature: int  # equal for sentences with the same words in the same order, stop words included
    flags: int  # of all its tokens together
    placing: Placing
    language: str
    boilerplate: float = 0.0  # the chance that it is, once a model has said
    keyness: float = 0.0  # likewise the log odds, by its wording alone, that it tells a key fact
    standalone: float | None = None  # and the chance that it can be quoted alone
    shape: Floats | None = None  # as a model's first stage measured it
    _terms: list[Token] | None = field(default=None, init=False)

    @property
    def position(self) -> float:
        """In its article, from 0 to 1; 0.5 if unknown."""
        _, index, doc_length = self.placing
        return min(index / doc_length, 1.0) if index >= 0 and doc_length else 0.5

    @property
    def terms(self) -> list[Token]:
        if self._terms is None:
            self._terms = [_TOKENS[token_at(self.packed, start)] for start in self.rows[:, TOKEN].tolist()]
        return self._terms

    def term(self, at: int) -> Token:
        """Without unpacking the others."""
        return _TOKENS[token_at(self.packed, self.rows[at, TOKEN])]


def _lexicon(dialect: tuple[str, str]) -> Memo[str, bytes]:
    language = load_language(*dialect)

    def packed(chunk: str) -> bytes:
        word = chunk.strip(_PUNCTUATION)
        if word != chunk and word.isalpha():  # the bare word is likely to be known
            return b"".join(map(lexicon.__getitem__, chunk.partition(word)))
        return b"".join(map(Token.pack, tokenise(chunk, language)))

    lexicon: Memo[str, bytes] = Memo(packed, len, 150_000 if language.code == "en" else 40_000)
    return lexicon


_LEXICONS = Memo(_lexicon, len)
_DIALECTS = Memo[str, tuple[str, str]](lambda tag: (language_code(tag), decimal_mark(tag)), len, 1000)


def read_sentence(
    text: str, lang: str, index: int | None = None, doc_length: int | None = None, doc_id: str | None = None
) -> Sentence:
    """
    >>> [term.stem for term in read_sentence("OSLO (AP) - Twelve ferries didn't sail.", "en").terms]
    ['12', 'ferri', 'not', 'sail']
    """
    visible = strip_markup(text) if "<" in text or "&" in text else text
    text = strip_noise(visible)
    lowered = text.lower()  # looking for a substring is far cheaper than running a pattern
    if "no" in lowered and any(map(lowered.__contains__, ("not only", "not just", "no.", "no ", "no-one"))):
        text = _EMPTY_WORDS.sub(" ", text)
    if " cent" in lowered or "-cent" in lowered or "US$" in text or "USD" in text:
        text = _PHRASE.sub(lambda phrase: _PHRASES[phrase[0].lower()], text)
    dialect = _DIALECTS[lang]
    packed = join_numbers(b"".join(map(_LEXICONS[dialect].__getitem__, text.split())))
    rows = np.empty((len(packed) // SMALLEST, 5), np.int32)
    count, words, signature, flags = mark_terms(packed, "..." in text[-6:] or "…" in text[-4:], rows)
    placing = (
        crc32(doc_id.encode()) >> 1 | 1 if doc_id else 0,
        -1 if index is None else index,
        doc_length or 0,
    )
    return Sentence(visible, packed, rows[:count], words, signature, flags, placing, dialect[0])


def term_keys(text: str, lang: str) -> set[int]:
    """A hash of each of its terms."""
    return set(read_sentence(text, lang).rows[:, KEY].tolist())


class Origin(Protocol):
    """An event, or the entry that stores it."""

    lang: str
    is_article: bool
    doc_id: str | None
    index: int | None
    doc_length: int | None


def read_sentences(texts: Sequence[str], origin: Origin) -> list[Sentence]:
    lang, doc_length, doc_id = origin.lang, origin.doc_length, origin.doc_id
    if origin.is_article:
        return [read_sentence(text, lang, index, doc_length, doc_id) for index, text in enumerate(texts)]
    return [read_sentence(texts[0], lang, origin.index, doc_length, doc_id)]
