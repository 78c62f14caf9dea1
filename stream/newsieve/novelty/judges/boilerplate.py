"""A model's first stage, which tells boilerplate.

It reads each sentence alone. So its verdict is known before the sentence would enter a context, and is
the same for a seed and when a context is rebuilt.
"""

from collections.abc import Sequence

from newsieve.contract.outputs import Kind
from newsieve.inference.sessions import ROWS_PER_CALL, open_session, run
from newsieve.novelty.features.wording import Wording
from newsieve.text.terms import Sentence


class BoilerplateScreen:
    """With no graph, as in a model that was not fitted for it, nothing is boilerplate."""

    def __init__(self, graph: bytes | None) -> None:
        self._session = open_session(graph) if graph else None
        self.empty_kind: Kind = "boilerplate" if graph else "repeat"  # of a sentence that says nothing

    def __call__(self, sentences: Sequence[Sentence]) -> None:
        """Set each sentence's `boilerplate`."""
        for start in range(0, len(sentences) if self._session else 0, ROWS_PER_CALL):
            some = sentences[start : start + ROWS_PER_CALL]
            chances = run(self._session, ["score"], Wording.measure(some))[0]
            for sentence, chance in zip(some, chances[:, 0].round(4).tolist(), strict=True):
                sentence.boilerplate = chance
