"""KL divergence with asymmetric smoothing, at a cost of O(sentence)."""

from collections import Counter
from collections.abc import Mapping
from math import log

from newsieve.inference.vectors import Vectors
from newsieve.novelty.features.family import StatefulFamily
from newsieve.novelty.features.lee.stems import stems
from newsieve.text.terms import Sentence


class Divergence(StatefulFamily):
    """Both distributions range over the words of context and sentence together. Each count gets
    `seen` added if the context has the word, and `unseen` if it has not.

    Every context word outside the sentence has the same mass in the sentence, so two running sums
    stand for all of them, and only the sentence's own words need a correction.
    """

    columns = (
        "kl_context_sentence",
        "kl_sentence_context",
        "kl_context_sentence_scaled",
        "kl_sentence_context_scaled",
    )
    defaults = {"seen": 10.0, "unseen": 0.1}  # noqa: RUF012

    def __init__(self, constants: Mapping[str, float], vectors: Vectors) -> None:
        super().__init__(constants, vectors)
        self._counts: dict[str, int] = {}
        self._total = 0
        self._sum_log = 0.0  # of log(c + s) over the context's words
        self._sum_mass_log = 0.0  # of (c + s) log(c + s)

    def measure(self, sentence: Sentence) -> list[float]:
        s, u = self.constants["seen"], self.constants["unseen"]
        words = stems(sentence)
        vocabulary = len(self._counts)
        # Sums of a log(a / b) and b log(b / a) over unnormalised masses: a in the context, b in the sentence.
        context_mass = self._total + s * vocabulary
        sentence_mass = len(words) + s * vocabulary
        forward = self._sum_mass_log - context_mass * log(s)
        backward = s * (vocabulary * log(s) - self._sum_log)
        for word, n in Counter(words).items():
            if count := self._counts.get(word):
                a, b = count + s, n + s
                forward += a * log(s / b)
                backward += b * log(b / a) - s * log(s / a)
            else:
                context_mass += u
                sentence_mass += u
                forward += u * log(u / (n + u))
                backward += (n + u) * log((n + u) / u)
        forward = forward / context_mass + log(sentence_mass / context_mass)
        backward = backward / sentence_mass + log(context_mass / sentence_mass)
        return [forward, backward, forward / len(words), backward / len(words)]

    def add(self, sentence: Sentence) -> None:
        s = self.constants["seen"]
        for word, n in Counter(stems(sentence)).items():
            count = self._counts.get(word, 0)
            if count:
                self._sum_log -= log(count + s)
                self._sum_mass_log -= (count + s) * log(count + s)
            self._counts[word] = count + n
            self._sum_log += log(count + n + s)
            self._sum_mass_log += (count + n + s) * log(count + n + s)
            self._total += n

    @property
    def size(self) -> int:
        return 100 * len(self._counts)
