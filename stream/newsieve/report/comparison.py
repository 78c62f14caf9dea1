"""Two scorers' verdicts on the same sentences."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from newsieve.report.tally import counted
from newsieve.sources.scores import Scored


class Flip(NamedTuple):
    a: Scored
    b: Scored

    def fields(self) -> dict[str, Any]:
        shared = {name: getattr(self.a, name) for name in ("score_id", "topic", "text")}
        own = "score", "novel", "kind", "model", "closest_text", "revises_text", "importance", "standalone"
        return shared | {side: {n: getattr(each, n) for n in own} for side, each in self._asdict().items()}


class Comparison:
    """Of a sentence that comes twice, the first counts."""

    def __init__(self, a: Iterable[Scored], b: Iterable[Scored]) -> None:
        waiting: dict[str, Scored] = {}
        for each in a:
            waiting.setdefault(each.score_id, each)
        self.joined = self._other_kinds = 0
        self.flips: list[Flip] = []
        self._novel, self._models = [0, 0], (Counter[str](), Counter[str]())
        seen = set[str]()
        for second in b:
            seen.add(second.score_id)
            if first := waiting.pop(second.score_id, None):
                self._add(first, second)
        self._alone = len(waiting), len(seen) - self.joined
        self.flips.sort(key=lambda flip: -abs(flip.a.score - flip.b.score))

    def summary(self, *names: str) -> Iterator[str]:
        for side, name in enumerate(names):
            models = ", ".join(model for model, _ in self._models[side].most_common(3) if model)
            share = self._novel[side] / self.joined
            alone = f"; {self._alone[side]:,} more only here" * bool(self._alone[side])
            yield f"{'AB'[side]}: {name}{f' ({models})' * bool(models)}, {share:.1%} novel{alone}"
        yield (
            f"{counted(self.joined, 'sentence')} in both: {len(self.flips):,} flipped "
            f"({len(self.flips) / self.joined:.1%}), and {self._other_kinds:,} more changed only their kind."
        )
        if same := sum(flip.a.score == flip.b.score for flip in self.flips):
            yield f"The thresholds differ: {same:,} of the flips have the same score in both."

    def listing(self, limit: int | None) -> Iterator[str]:
        for is_novel, title in ((True, "Novel only in B"), (False, "Novel only in A")):
            if flips := [flip for flip in self.flips if flip.b.novel == is_novel]:
                yield from ("", f"{title}: {len(flips):,}")
            for a, b in flips[:limit]:
                yield f"  {a.score:.2f} {a.kind} → {b.score:.2f} {b.kind} · {a.topic}"
                yield f"    {a.text}"
                if closest := (a if is_novel else b).closest_text:
                    yield f"    closest: {closest}"
                if revised := (b if is_novel else a).revises_text:
                    yield f"    revises: {revised}"
            if limit and flips[limit:]:
                yield f"  and {len(flips) - limit:,} more; --limit 0 shows them all"

    def _add(self, *pair: Scored) -> None:
        self.joined += 1
        for side, each in enumerate(pair):
            self._novel[side] += each.novel
            self._models[side][each.model] += 1
        if pair[0].novel != pair[1].novel:
            self.flips.append(Flip(*pair))
        else:
            self._other_kinds += len({each.kind for each in pair} - {""}) > 1
