"""Choosing the sentences that tell most in few words, without those that later ones supersede."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import regex

from newsieve.compiled import Ints
from newsieve.state.entries import Entry
from newsieve.text.marking import FLAGS, KEY
from newsieve.text.terms import read_sentence, term_keys
from newsieve.text.tokens import NUMBER

_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
_REACH = 2  # terms on either side of a figure, which say what it counts
# A sentence costs its words to this power, since a long one holds more words than facts. A fragment is no
# cheaper than a short sentence.
_BREVITY, _SHORT = 1.5, 8
_LEAD = 4  # sentences. An article puts its main news first, so later ones cost more.


class Gist(NamedTuple):
    """A sentence as hashes."""

    terms: Ints
    words: int
    depth: int  # its index in its article; 0 unless that and the article's length are known
    claims: tuple[int, ...]  # its fact, and each figure with each word near it
    voids: tuple[int, ...]  # the claims that it supersedes


def count_words(text: str) -> int:
    """In a script without spaces, two characters count as a word."""
    return len(text.split()) + (0 if text.isascii() else len(_UNSPACED.findall(text)) // 2)


def gist_of(entry: Entry, position: int) -> Gist:
    row, lang = entry.scored_rows[position], entry.lang
    terms = read_sentence(row.text, lang).rows
    keys, is_number = terms[:, KEY].tolist(), (terms[:, FLAGS] & NUMBER).tolist()
    figures = {
        (keys[at], keys[near])
        for at in range(len(keys))
        if is_number[at]
        for near in range(max(at - _REACH, 0), min(at + _REACH + 1, len(keys)))
        if not is_number[near]
    }
    superseded = row.supersedes
    replaced: set[tuple[int, object]] = set()
    for change in row.changes:
        new = term_keys(change.now, lang)
        counted = [word for figure, word in figures if figure in new] + [superseded] * bool(superseded)
        replaced |= {(old, what) for old in term_keys(change.was, lang) for what in counted}
    depth = position if entry.is_article else (entry.doc_length and entry.index) or 0
    # An update claims what it replaced too, so that of two which replace one figure, the later stands.
    claims = {entry.fact_id(position), *figures, *replaced}
    voids = {superseded, *replaced} - {None}
    return Gist(
        np.unique(terms[:, KEY]), count_words(row.text), depth, (*map(hash, claims),), (*map(hash, voids),)
    )


def not_superseded(gists: Sequence[Gist]) -> list[int]:
    """The places of those that no later one supersedes."""
    places, void = [], set[int]()
    for place in reversed(range(len(gists))):
        if void.isdisjoint(gists[place].claims):
            places.append(place)
        void.update(gists[place].voids)
    return places[::-1]


def select(gists: Sequence[Gist], words: int) -> list[int]:
    """Their places, in order: a greedy cover of the terms, each weighed by how many sentences use it."""
    if not gists:
        return []
    _, terms, uses = np.unique(
        np.concatenate([gist.terms for gist in gists]), return_inverse=True, return_counts=True
    )
    sizes, lengths, depths = np.array([(len(gist.terms), gist.words, gist.depth) for gist in gists]).T
    owners, weights = np.repeat(np.arange(len(gists)), sizes), np.sqrt(uses)
    costs = np.maximum(lengths, _SHORT) ** _BREVITY * np.sqrt(1 + depths / _LEAD)
    is_open, chosen = np.zeros(len(gists), bool), list[int]()
    is_open[not_superseded(gists)] = True
    while (is_open := is_open & (lengths <= words)).any():
        if lengths[is_open].sum() <= words:
            return sorted(chosen + np.flatnonzero(is_open).tolist())
        worth = np.bincount(owners, weights[terms], len(gists)) / costs
        chosen.append(best := int(np.where(is_open, worth, -1).argmax()))
        weights[terms[owners == best]], is_open[best] = 0, False
        words -= int(lengths[best])
    return sorted(chosen)
