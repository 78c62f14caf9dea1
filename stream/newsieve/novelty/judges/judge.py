"""The slot for a model."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from msgspec import Struct

from newsieve.compiled import Floats
from newsieve.contract.outputs import Kind
from newsieve.novelty.features.recipe import Recipe
from newsieve.novelty.judges.boilerplate import BoilerplateScreen


class Earlier(NamedTuple):
    """A sentence of the topic that was retrieved for a later one."""

    seq: int
    text: str
    doc_id: str | None
    source: str | None
    time: str | int | float | None


class Case(Protocol):
    """A sentence to be judged. Copies, boilerplate and a topic's first sentence need no judge."""

    @property
    def text(self) -> str: ...

    @property
    def lang(self) -> str: ...

    @property
    def columns(self) -> Floats:
        """Those of the judge's `recipe`."""

    def earlier(self) -> list[Earlier]:
        """The closest sentence, and then those that this most likely retells. Only asking reads them."""


class Verdict(Struct, frozen=True, gc=False):
    score: float  # the chance that it is novel, to four decimals
    kind: Kind  # if it is news
    importance: float | None = None  # the chance that it tells a key fact, to four decimals
    standalone: float | None = None  # the chance that it can be quoted alone, to four decimals


class Judge(Protocol):
    @property
    def name(self) -> str:
        """As each output gives it."""

    @property
    def digest(self) -> str:
        """Equal for two judges only if their verdicts are."""

    @property
    def recipe(self) -> Recipe:
        """The features to measure for it."""

    @property
    def screen(self) -> BoilerplateScreen: ...

    def judge(self, cases: Sequence[Case]) -> Sequence[Verdict]:
        """One for each. It must not depend on which others are judged with it, or a replay would differ."""
