"""What a topic has said so far, in the form that features read."""

import numpy as np

from newsieve.compiled import Ints
from newsieve.novelty.features.evidence import Evidence
from newsieve.novelty.features.kernel import measure_sentence
from newsieve.novelty.features.recipe import Recipe
from newsieve.novelty.retrieval.index import Index
from newsieve.text.terms import Sentence, read_sentence

BOILERPLATE = 0.65  # the chance above which a sentence is taken for it. Below, the second stage weighs it.
NO_TERMS = read_sentence("", "en")


class Context:
    """Always equal, bit for bit, to a fresh one that was given only the retained sentences."""

    __slots__ = ("_average", "_erased", "_families", "_index", "_recipe", "_retained", "floor")

    def __init__(self, recipe: Recipe, floor: int = 0) -> None:
        self.floor = floor  # the seq of the oldest retained sentence
        self._recipe = recipe
        self._index = Index()
        self._erased: list[int] = []  # sentences that wait for `settle`
        self._reset_families()

    def _reset_families(self) -> None:
        self._families = self._recipe.new_families()
        self._retained: list[Sentence] = []  # only to rebuild the families from
        width = sum(len(family.columns) for family in self._families)
        self._average = [0.0] * width if self._recipe.averaging else []

    @property
    def size(self) -> int:
        """Estimated bytes."""
        size = 1000 + self._index.size
        if self._families:
            size += 2000 * len(self._retained) + sum(family.size for family in self._families)
        return size

    def measure(self, sentence: Sentence, *, remember: bool) -> Evidence:
        """A sentence with no terms and an exact repeat score 0; a topic's first terms score 1."""
        index, recipe, floor = self._index, self._recipe, self.floor
        features, seq = np.zeros(len(recipe.columns)), floor + index.count
        if sentence.boilerplate > BOILERPLATE or not len(sentence.rows):
            if remember:
                self.add(sentence)
            score = round((1 - sentence.boilerplate) / 2, 4) if len(sentence.rows) else 0.0
            return Evidence(features, score, True, [], None, 0.0, sentence.standalone, seq)
        lines = bytearray(len(sentence.packed))
        terms, sentences, table, figures, profiles, meanings, centres = index.arrays
        vector_rows, vectors, inverse_lengths = recipe.vectors.arrays
        filled, certain, closest, similarity, size, change = measure_sentence(
            terms,
            sentences,
            table,
            figures,
            profiles,
            meanings,
            centres,
            index.count,
            index.filled,
            sentence.packed,
            sentence.rows,
            sentence.signature,
            sentence.words,
            sentence.placing,
            sentence.language == "en",
            sentence.boilerplate,
            sentence.keyness,
            sentence.standalone or 0.0,
            vector_rows,
            vectors,
            inverse_lengths,
            recipe.starts,
            recipe.depths,
            remember,
            features,
            lines,
        )
        if filled < 0:
            index.grow(sentence)
            return self.measure(sentence, remember=remember)
        index.count, index.filled = index.count + remember, filled
        if recipe.shape_span.stop and sentence.shape is not None:
            features[recipe.shape_span] = sentence.shape
        if self._families:
            values = self._measure_families(sentence)
            features[-len(values) - len(self._average) :] = values + self._average
            if remember:
                self._add_to_families(sentence, values)
        return Evidence(
            features,
            None if certain < 0 else certain,
            False,
            lines[: size - 1].decode().split("\n") if size else [],
            None if closest < 0 else floor + closest,
            similarity,
            sentence.standalone,
            seq,
            change,
        )

    def add(self, sentence: Sentence) -> None:
        """Remember without measuring. Boilerplate only keeps its number, so it can hide no later news."""
        if sentence.boilerplate > BOILERPLATE:
            sentence = NO_TERMS
        self._index.add(sentence, self._recipe.vectors)
        if self._families:
            self._add_to_families(sentence, None)

    def rows_of(self, seq: int) -> Ints:
        """A sentence's terms, with their keys and flags. Boilerplate and evicted sentences have none."""
        return self._index.terms_of(seq - self.floor) if seq >= self.floor else NO_TERMS.rows

    def evict(self, floor: int) -> None:
        """Forget the sentences whose seq is below `floor`."""
        count, self.floor = floor - self.floor, floor
        self._index.evict(count)
        if self._families:
            self._start_families_from(self._retained[count:])

    def erase(self, seqs: range) -> None:
        """Leave of these sentences only their numbers, at the next `settle`."""
        self._erased += (seq - self.floor for seq in seqs if seq >= self.floor)

    def settle(self) -> None:
        """Call between `erase` and any other method. It costs the same for one retraction as for many."""
        if erased := self._erased:
            self._index.blank(erased)
            for number in erased if self._families else ():
                self._retained[number] = NO_TERMS
            if self._families:
                self._start_families_from(self._retained)
            self._erased = []

    def _start_families_from(self, retained: list[Sentence]) -> None:
        self._reset_families()
        for sentence in retained:
            self._add_to_families(sentence, None)

    def _measure_families(self, sentence: Sentence) -> list[float]:
        return [value for family in self._families for value in family.measure(sentence)]

    def _add_to_families(self, sentence: Sentence, values: list[float] | None) -> None:
        self._retained.append(sentence)
        if not len(sentence.rows):
            return
        if eta := self._recipe.averaging:
            values = values or self._measure_families(sentence)
            self._average = [eta * f + (1 - eta) * r for f, r in zip(values, self._average, strict=True)]
        for family in self._families:
            family.add(sentence)
