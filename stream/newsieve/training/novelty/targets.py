"""From a sentence's labels to the right answer for each of its pairs: 1, 0, or NaN where they do not say."""

from collections.abc import Sequence
from math import nan

from newsieve.compiled import Floats
from newsieve.text.terms import Sentence
from newsieve.text.tokens import NUMBER
from newsieve.training.corpora.corpus import Example
from newsieve.training.corpora.tellings import are_alike, origins_of


class Labels:
    """Of one topic. `slots` has a row for each pair, as in sources.py or changes.py."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._examples, self._origins = examples, origins_of(examples)
        self._changes = [example.change for example in examples if example.change]

    def retells(self, place: int, told: int, slots: Floats) -> list[float]:
        """`told` is how many of the examples the context holds. Before those came other stories."""
        example, origin = self._examples[place], self._origins[place]

        def answer(earlier: int) -> float:
            if earlier < 0:
                return 0.0
            other = self._examples[earlier]
            if origin == self._origins[earlier] or (example.facts or set()) & (other.facts or set()):
                return 1.0
            return 0.0 if other.label and self._origins[earlier] is not None else nan

        is_known = example.label and origin is not None
        return [answer(told - int(back)) if back and is_known else nan for back in slots[:, 0].tolist()]

    def denies(self, place: int, told: int, slots: Floats) -> list[float]:
        """A reader's `update` with no figure may be a denial or not."""
        example = self._examples[place]
        if not example.label or (example.label == "update" and not example.change):
            return [nan] * len(slots)
        denied = example.tells if example.label == "denial" else None
        return [float(told - back == denied) if back else nan for back in slots[:, 0].tolist()]

    def replaces(self, place: int, told: int, slots: Floats) -> list[float]:
        """One change is labelled in a sentence, so its other figures may have changed too."""
        example = self._examples[place]
        if example.change is None and example.label in (None, "update"):
            return [nan] * len(slots)
        if not example.change:
            return [0.0 if back else nan for back in slots[:, 0].tolist()]
        values = self._values_of(example.change) if told == place else {example.change[0]}
        answers = []
        for back, its_figure, figure in slots[:, :3].astype(int).tolist():
            if not back or not are_alike(_figures(example.sentence)[figure], example.change[1]):
                answers.append(nan)
            elif back > told:
                answers.append(0.0)
            else:
                was = _figures(self._examples[told - back].sentence)[its_figure]
                answers.append(float(any(are_alike(was, value) for value in values)))
        return answers

    def _values_of(self, change: tuple[str, ...]) -> set[str]:
        """All that the topic's labels give for the same thing, by a chain of changes."""
        values = set(change)
        while more := {new for each in self._changes if values.intersection(each) for new in each} - values:
            values |= more
        return values


def _figures(sentence: Sentence) -> list[str]:
    return [term.written for term in sentence.terms if term.flags & NUMBER]
