"""Edits to a sentence whose label follows from the edit: what rewrites do, and what updates do."""

import re
from functools import reduce
from itertools import groupby, pairwise
from operator import or_
from random import Random

import numpy as np

from newsieve.inference.vectors import Vectors
from newsieve.text.lang.languages import load_language
from newsieve.text.tokens import CAPITALISED, DENIAL, NEGATION, NUMBER, SHOUTED, STOP
from newsieve.text.words import tokenise

Words = list[str]
_AUXILIARIES = frozenset("is are was were has have had will would can could".split())
_COMMON_WORDS = 600  # the head of the vectors' vocabulary


class Editor:
    """Each edit returns new words, or None if the sentence does not lend itself to it.

    `other` is a sentence of the same context, and `foreign` one from a story outside it.
    """

    def __init__(self, language: str, vectors: Vectors, random: Random) -> None:
        self._language = load_language(language)
        self._vectors = vectors
        self._random = random
        self._unit = (vectors.table * vectors.inverse_lengths[:, None]).astype(np.float32)
        self._neighbours: dict[str, list[str]] = {}
        self._flags: dict[str, int] = {}

    # Edits that keep the meaning.

    def shorten(self, words: Words) -> Words | None:
        start = self._random.choice([0, 0, self._random.randrange(len(words) // 2)])
        end = self._random.randint(start + len(words) // 2, len(words))
        kept = [
            word for word in words[start:end] if self._flag(word) & NEGATION or self._random.random() > 0.15
        ]
        return kept if len(self._places(kept)) >= 3 else None

    def reorder(self, words: Words) -> Words | None:
        """Front a closing phrase, or turn the sentence passive."""
        cuts = [i for i in range(2, len(words) - 1) if self._flag(words[i]) & STOP or words[i - 1][-1] == ","]
        cuts = [i for i in cuts if not self._flag(words[i - 1]) & NEGATION]
        verbs = [
            i for i in self._places(words, plain=True) if words[i].endswith("ed") and 0 < i < len(words) - 1
        ]
        if verbs and self._random.random() < 0.5 and not self._has(words, NEGATION) and "by" not in words:
            i = self._random.choice(verbs)
            return [*words[i + 1 :], "was", words[i], "by", *words[:i]]
        if not cuts:
            return None
        i = self._random.choice(cuts)
        return [*words[i:], *self._random.choice([[","], []]), *words[:i]]

    def reword(self, words: Words) -> Words | None:
        """Words give way to near neighbours, with a common word or two besides, and the shape changes."""
        places = [i for i in self._places(words, plain=True) if self._near(words[i])]
        if not places:
            return None
        edited = list(words)
        count = min(len(places), self._random.choice([1, 2, 2, 3]))
        for i in self._random.sample(places, count):
            edited[i] = self._random.choice(self._near(words[i]))
        reshape = self._random.choice([self.shorten, self.reorder, None])
        # One word changed in place, and nothing else, is `swap_word`'s news.
        for _ in range(self._random.choice([0, 0, 1, 1, 2]) if count > 1 else reshape != self.reorder):
            common = self._random.choice(self._vectors.words[:_COMMON_WORDS])
            i = self._random.choice(places)
            if not self._flag(common) & (NUMBER | NEGATION):
                edited[i] += f" {common}"
        edited = " ".join(edited).split()
        return reshape(edited) if reshape else edited

    def round_number(self, words: Words) -> Words | None:
        places = [
            i for i, word in enumerate(words) if re.fullmatch(r"[1-9]\d{1,5}", word) and word[-1] != "0"
        ]
        if not places or self._language.code != "en":
            return None
        i = self._random.choice(places)
        value = int(words[i])
        rounded = round(value, -self._random.randint(1, len(words[i]) - 1))
        hedge = self._random.choice(["about", "more than" if value > rounded else "nearly"])
        return (
            [*words[:i], hedge, str(rounded), *words[i + 1 :]] if abs(rounded - value) < 0.1 * value else None
        )

    def merge(self, words: Words, other: Words) -> Words | None:
        """Two known statements in one sentence: on a word that they share, or as two clauses."""
        stems = {word.strip(",").lower(): j for j, word in enumerate(other[:-2])}
        pivots = [
            (i, stems[key]) for i in self._places(words)[2:] if (key := words[i].strip(",").lower()) in stems
        ]
        if pivots and self._random.random() < 0.7:
            i, j = self._random.choice(pivots)
            return [*words[:i], *other[j:]]
        first, second = self.shorten(words), self.shorten(other)
        return first and second and [*first, self._random.choice(["and", ", which", ", while"]), *second]

    # Edits that make news.

    def change_number(self, words: Words) -> Words | None:
        places = [i for i, word in enumerate(words) if self._flag(word) & NUMBER]
        if not places:
            return None
        edited = list(words)
        for i in self._random.sample(places, min(len(places), self._random.choice([1, 1, 1, 2]))):
            edited[i] = str(self._random.randrange(3, self._random.choice([20, 100, 1000])) | 1)
        return (
            edited if not {word.strip(",$") for word in words}.issuperset(set(edited) - set(words)) else None
        )

    def borrow_number(self, words: Words, other: Words) -> Words | None:
        """A number that is known, but for something else. If the sentence has two, they change places."""
        own, others = ([i for i, word in enumerate(w) if self._flag(word) & NUMBER] for w in (words, other))
        edited = list(words)
        if len(own) > 1:
            i, j = self._random.sample(own, 2)
            edited[i], edited[j] = words[j], words[i]
        elif own and others:
            edited[own[0]] = other[self._random.choice(others)]
        return edited if edited != words else None

    def add_heading(self, words: Words, foreign: Words) -> Words | None:
        shouted = [foreign[i].strip(",").upper() for i in self._places(foreign, plain=True)]
        shouted = [word for word in shouted if self._flag(word) & SHOUTED and word.lower() not in words]
        if not shouted:
            return None
        heading = " ".join(self._random.sample(shouted, min(len(shouted), self._random.choice([1, 1, 2]))))
        return [heading + self._random.choice([":", " —"]), *words]

    def deny(self, words: Words) -> Words | None:
        negations = self._language.negations
        places = [i for i in self._places(words, plain=True) if i and words[i - 1] in _AUXILIARIES]
        places = places or self._places(words, plain=True)
        if not places or not negations or self._has(words, NEGATION | DENIAL):
            return None
        i = self._random.choice(places)
        return [*words[:i], "not" if "not" in negations else min(negations), *words[i:]]

    def swap_name(self, words: Words, foreign: Words) -> Words | None:
        names, others = self._names(words), self._names(foreign)
        if not names or not others:
            return None
        edited = list(words)
        for name in sorted(
            self._random.sample(names, min(len(names), self._random.choice([1, 1, 2]))), reverse=True
        ):
            other = foreign[slice(*self._random.choice(others))]
            if {word.strip(",") for word in other} & {word.strip(",") for word in words}:
                return None
            edited[slice(*name)] = other
        return edited

    def swap_word(self, words: Words, foreign: Words) -> Words | None:
        """One word changes and nothing else does. Rewrites are rarely so exact, and corrections often are."""
        places, others = self._places(words, plain=True), self._places(foreign, plain=True)
        if not places or not others:
            return None
        i = self._random.choice(places)
        word = self._random.choice([*self._near(words[i])[2:], foreign[self._random.choice(others)]])
        return [*words[:i], word, *words[i + 1 :]] if word not in words else None

    def reverse_roles(self, words: Words) -> Words | None:
        for (a, b), (c, d) in pairwise(self._names(words)):
            middle = words[b:c]
            is_one_clause = not {"and", "by"} & set(middle) and "," not in "".join(words[a:d])
            if is_one_clause and len(middle) < 6 and self._places(middle, plain=True):
                return [*words[:a], *words[c:d], *middle, *words[a:b], *words[d:]]
        return None

    def relate(self, words: Words, other: Words) -> Words | None:
        """A known name in a known statement that was never about it."""
        names = [other[a:b] for a, b in self._names(other) if set(other[a:b]).isdisjoint(words)]
        places = self._places(words)
        if not names or len(places) < 4:
            return None
        name = [word.strip(",") for word in self._random.choice(names)]
        if self._random.random() < 0.5:
            return [*name, *words[self._random.choice(places[1:-2]) :][: self._random.randint(4, 12)]]
        return [*words[: self._random.choice(places[2:])], *name]

    def add_detail(self, words: Words, foreign: Words) -> Words | None:
        places = self._places(foreign)
        if len(places) < 4:
            return None
        size = self._random.randint(3, min(6, len(places)))
        start = self._random.randrange(len(places) - size + 1)
        detail = foreign[places[start] : places[start + size - 1] + 1]
        return [*words, self._random.choice([", and", "after", "that", ", where"]), *detail]

    def _flag(self, word: str) -> int:
        """What its tokens are; STOP if none is a term."""
        if word not in self._flags:
            terms = [
                token.flags
                for token in tokenise(word, self._language)
                if token.word and not token.flags & STOP
            ]
            self._flags[word] = reduce(or_, terms) if terms else STOP
        return self._flags[word]

    def _has(self, words: Words, kinds: int) -> bool:
        return any(self._flag(word) & kinds for word in words)

    def _places(self, words: Words, *, plain: bool = False) -> list[int]:
        """Of terms; or of plain ones, which are neither names nor numbers."""
        skipped = STOP | NEGATION | DENIAL | (NUMBER | CAPITALISED if plain else 0)
        return [i for i, word in enumerate(words) if not self._flag(word) & skipped]

    def _names(self, words: Words) -> list[tuple[int, int]]:
        spans = []
        start = 0
        for is_name, run in groupby(bool(self._flag(word) & CAPITALISED) for word in words):
            end = start + len(list(run))
            if is_name and end - start <= 3 and (end > 1 or words[0].lower() not in self._vectors.rows):
                spans.append((start, end))
            start = end
        return spans

    def _near(self, word: str) -> list[str]:
        """Its nearest words with another stem."""
        word = word.strip(",")
        if word not in self._neighbours:
            near = []
            if (row := self._vectors.rows.get(word)) is not None:
                cosines = self._unit @ self._unit[row]
                top = np.argpartition(-cosines, min(30, len(cosines) - 1))[:30]
                nearest = top[np.argsort(-cosines[top], kind="stable")]
                near = [self._vectors.words[other] for other in nearest]
            skipped = STOP | NUMBER | NEGATION | DENIAL
            self._neighbours[word] = [n for n in near if n[:4] != word[:4] and not self._flag(n) & skipped][
                :12
            ]
        return self._neighbours[word]
