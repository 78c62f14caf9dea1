"""From a model's outputs to its verdicts: what is likely enough to be said.

Beside `score`, a graph may give `importance`, `standalone` and `junk`; `retells` and `denies`, with a
column for each slot of `Sources`; and `replaces`, with one for each slot of `Changes`. All are chances.
A `default@2` model gives `kinds` instead: the log odds of new, update and denial.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from newsieve.compiled import Floats
from newsieve.novelty.features.evidence import Evidence
from newsieve.novelty.features.news.changes import Changes
from newsieve.novelty.features.news.sources import Sources
from newsieve.novelty.features.recipe import Recipe
from newsieve.novelty.judges.judge import Replaced, Verdict

# The chance above which each is claimed. docs/reference/models.md says how often the claims are then right.
RETELLS, DENIES, JUNK = 0.615, 0.75, 0.5
# Most real changes that are labelled are of the dead and injured. For prices, sums and other counts the model
# leans on invented ones, and real text bears it out less often than it says.
REPLACES_TOLL, REPLACES = 0.33, 0.7
_TOLL = [Changes.columns.index(name) for name in ("is_dead", "is_injured")]
_MATTER = [Sources.columns.index(name) for name in ("swapped", "opening_dropped", "before_denial_held")]
_LINK = [
    Sources.columns.index(name)
    for name in "back numbers_added numbers_dropped names_added names_dropped negated its_negated".split()
]
_PLAINLY_RETOLD = 0.75  # the share of its terms that the closest must hold, for a model that judges no pairs


def verdicts_from(
    outputs: Mapping[str, Floats], features: Floats, measured: Sequence[Evidence], recipe: Recipe
) -> list[Verdict]:
    chances = {name: values.round(4) for name, values in outputs.items()}
    importance, standalone = (
        chances[name][:, 0].tolist() if name in chances else repeat(None)
        for name in ("importance", "standalone")
    )
    verdicts = list(map(Verdict, chances["score"][:, 0].tolist(), importance, standalone))
    if "retells" not in chances:
        _claim_by_rule(verdicts, measured, chances.get("kinds"))
        return verdicts

    sources, changes = recipe.slots(Sources, features), recipe.slots(Changes, features)
    for row in np.flatnonzero(chances["junk"] > JUNK).tolist():
        verdicts[row].is_junk = True
    for row, chance, (back, *differences) in _above(chances["retells"], RETELLS, sources[..., _LINK]):
        verdict, seq = verdicts[row], measured[row].seq - back
        verdict.retells = (*verdict.retells, (seq, chance))
        if not (all(differences[:2]) or all(differences[2:4]) or any(differences[4:])):
            verdict.confirms = (*verdict.confirms, seq)
    for row, _, (back,) in _above(
        chances["denies"] * _is_same_matter(sources), DENIES, sources[..., : Sources.pointers]
    ):
        if verdicts[row].denies is None:
            verdicts[row].denies = measured[row].seq - back
    bars = np.where(changes[..., _TOLL].any(axis=-1), REPLACES_TOLL, REPLACES)
    for row, _, (back, was, now) in _above(chances["replaces"], bars, changes[..., : Changes.pointers]):
        verdicts[row].changes = (*verdicts[row].changes, Replaced(measured[row].seq - back, was, now))
    return verdicts


def _is_same_matter(sources: Floats) -> NDArray[np.bool_]:
    """Not if another word stands in one's place, or before the denial: "the driver", then "the passenger"."""
    swapped, dropped, held = (sources[..., column] for column in _MATTER)
    return np.asarray((swapped == 0) & ((dropped == 0) | (held == 1)))


def _above(chances: Floats, bar: float | Floats, pointers: Floats) -> Iterator[tuple[int, float, list[int]]]:
    """The row, chance and pointers of each filled slot that passes, the likeliest first."""
    rows, slots = np.nonzero((chances > bar) & (pointers[..., 0] > 0))
    order = np.argsort(-chances[rows, slots], kind="stable")
    rows, slots = rows[order], slots[order]
    return zip(
        rows.tolist(),
        chances[rows, slots].tolist(),
        np.ceil(pointers[rows, slots]).astype(int).tolist(),
        strict=True,
    )


def _claim_by_rule(verdicts: Sequence[Verdict], measured: Sequence[Evidence], kinds: Floats | None) -> None:
    likeliest = repeat(0) if kinds is None else kinds.argmax(axis=1).tolist()
    for verdict, evidence, kind in zip(verdicts, measured, likeliest, strict=False):
        if evidence.closest is not None and evidence.similarity >= _PLAINLY_RETOLD:
            verdict.retells = ((evidence.closest, 1.0),)
        back, was, now = evidence.likeliest_change
        if kind == 1 and back:
            verdict.changes = (Replaced(evidence.seq - back, was, now),)
        elif kind == 2:
            verdict.denies = evidence.closest
