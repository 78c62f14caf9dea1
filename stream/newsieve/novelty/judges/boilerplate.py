"""A model's first stage, which tells boilerplate, and what else a sentence's wording says of it.

It reads each sentence alone. So its verdict is known before the sentence would enter a context, and is
the same for a seed and when a context is rebuilt.
"""

from collections.abc import Sequence
from itertools import repeat

import numpy as np

from newsieve.contract.outputs import Kind
from newsieve.inference.sessions import ROWS_PER_CALL, open_session, run
from newsieve.novelty.features.news.shape import Shaped
from newsieve.novelty.features.wording import Wording
from newsieve.text.terms import Sentence


class BoilerplateScreen:
    """With no graph, as in a model that was not fitted for it, nothing is boilerplate."""

    def __init__(self, graph: bytes | None) -> None:
        self._session = open_session(graph) if graph else None
        self._outputs = [output.name for output in self._session.get_outputs()] if self._session else []
        self.empty_kind: Kind = "boilerplate" if graph else "repeat"  # of a sentence that says nothing

    def __call__(self, sentences: Sequence[Sentence]) -> None:
        """Set each sentence's `boilerplate` and `shape`, and any `keyness` and `standalone`."""
        for start in range(0, len(sentences) if self._session else 0, ROWS_PER_CALL):
            some = sentences[start : start + ROWS_PER_CALL]
            outputs = run(self._session, self._outputs, wording := Wording.measure(some))
            found = dict(zip(self._outputs, np.hstack(outputs).round(4).T.tolist(), strict=True))
            keyness, standalone = found.get("keyness", repeat(0.0)), found.get("standalone", repeat(None))
            shapes = wording[:, : len(Shaped.columns)]
            for each, values in zip(
                some, zip(found["score"], keyness, standalone, shapes, strict=False), strict=True
            ):
                each.boilerplate, each.keyness, each.standalone, each.shape = values
