"""How often a model is right to claim an update, a changed figure, or that two sentences tell one fact."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import nan

from newsieve.training.corpora.tellings import are_alike, origins_of
from newsieve.training.evaluation.measures import share
from newsieve.training.evaluation.readers import Topic


@dataclass
class _Outcomes:
    right: list[bool] = field(default_factory=list)  # for each claim
    found: list[bool] = field(default_factory=list)  # for each row whose labels call for one
    is_judged: bool = False

    def measures(self, name: str) -> dict[str, float]:
        return {
            f"{name}_right": share(self.right),
            f"{name}_claimed": len(self.right) if self.is_judged else nan,
            f"{name}_found": share(self.found),
            f"{name}_labelled": len(self.found) if self.is_judged else nan,
        }


def claims_measures(corpora: Iterable[Sequence[Topic]]) -> dict[str, float]:
    """Of all their labelled sentences together. A corpus judges only the claims that it has labels for."""
    updates, changes, links = _Outcomes(is_judged=True), _Outcomes(), _Outcomes()
    denials: list[bool] = []
    for topics in corpora:
        labelled = [(example, served) for topic in topics for example, served in topic if example.label]
        updates.right += (e.label == "update" for e, served in labelled if _is_revision(served.kind))
        updates.found += (_is_revision(served.kind) for e, served in labelled if e.label == "update")
        denials += (e.label == "update" for e, served in labelled if served.kind == "denial")
        if any(example.change is not None for example, _ in labelled):
            for topic in topics:
                _judge_changes(topic, changes)
        if any(example.label == "repeat" and example.tells is not None for example, _ in labelled):
            for topic in topics:
                _judge_links(topic, links)
    return {
        **updates.measures("updates"),
        "denials_right": share(denials),
        "denials_claimed": len(denials),
        **changes.measures("changes"),
        **links.measures("links"),
    }


def _is_revision(kind: str | None) -> bool:
    return kind in ("update", "denial")


def _judge_changes(topic: Topic, outcomes: _Outcomes) -> None:
    """A sentence has one labelled change. Any labelled figure of the topic will do as the old one."""
    outcomes.is_judged = True
    figures = [figure for example, _ in topic for figure in example.change or ()]
    for example, served in topic:
        if not example.label:
            continue
        is_right = any(
            are_alike(change["to"], example.change[1])
            and any(are_alike(change["from"], figure) for figure in figures)
            for change in served.changes
            if example.change
        )
        if served.changes:
            outcomes.right.append(is_right)
        if example.change:
            outcomes.found.append(is_right)


def _judge_links(topic: Topic, outcomes: _Outcomes) -> None:
    """Two rows tell one fact if they share a key fact, or are repeats that lead back to one row."""
    outcomes.is_judged = True
    examples = [example for example, _ in topic]
    origins = origins_of(examples)
    for place, (example, served) in enumerate(topic):
        first = place if served.fact is None else served.fact
        if not example.label or None in (origins[place], origins[first]):
            continue
        shares_a_fact = bool(example.facts and example.facts.intersection(examples[first].facts or ()))
        is_right = first != place and (origins[place] == origins[first] or shares_a_fact)
        if first != place and examples[first].label:
            outcomes.right.append(is_right)
        if example.label == "repeat":
            outcomes.found.append(is_right)
