"""The slot for a model."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from msgspec import Struct

from newsieve.novelty.features.evidence import Evidence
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
    """A sentence to be judged: any that has terms and passes the screen.

    A copy scores 0, and a topic's first sentence 1, whatever its verdict says.
    """

    @property
    def text(self) -> str: ...

    @property
    def lang(self) -> str: ...

    @property
    def evidence(self) -> Evidence:
        """With the `features` of the judge's `recipe`."""

    def earlier(self) -> list[Earlier]:
        """The closest sentence, and then those in the slots of `Sources`. Only asking reads them."""


class Replaced(NamedTuple):
    """A figure that an update changes. Each is counted among its own sentence's numbers, from 0."""

    seq: int  # of the earlier sentence
    was: int
    now: int


class Verdict(Struct, gc=False):
    """Chances have four decimals. A judge claims only what is likely right, and leaves the rest unset."""

    score: float  # the chance that it is novel
    importance: float | None = None  # the chance that it tells a key fact
    standalone: float | None = None  # the chance that it can be quoted alone
    is_junk: bool = False
    retells: Sequence[tuple[int, float]] = ()  # the seq of each sentence that it may, and the chance
    confirms: Sequence[int] = ()  # those of them with which it swaps no name or number
    changes: Sequence[Replaced] = ()  # the surest first
    denies: int | None = None  # a seq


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
