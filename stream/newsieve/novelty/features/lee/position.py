"""Where the sentence stands in its article."""

from newsieve.novelty.features.family import StatefulFamily
from newsieve.text.terms import Sentence


class Position(StatefulFamily):
    columns = ("relative_position",)

    def measure(self, sentence: Sentence) -> list[float]:
        return [sentence.position]

    def add(self, sentence: Sentence) -> None:
        """Position needs no context."""
