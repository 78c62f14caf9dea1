"""Measures are taken per topic, skipping topics where one is undefined, then averaged within each
corpus, then over the corpora."""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy.stats import binomtest, rankdata

from newsieve.compiled import Floats, Longs
from newsieve.training.corpora.dataset import Mask, Rows

MEASURES = ("f", "precision", "recall", "auc", "removed_at_90")


def by_corpus(rows: Rows, scores: Floats, called_novel: Mask) -> dict[int, dict[str, float]]:
    results = {}
    for corpus in np.unique(rows.corpus):
        chosen = rows.corpus == corpus
        per_topic = np.array(
            [_topic(rows.novel[at], scores[at], called_novel[at]) for at in _topics(rows.story, chosen)]
        )
        values = [mean_of_defined(column) for column in per_topic.T]
        values.append(_removed_at_90(rows.novel[chosen], scores[chosen]))
        results[int(corpus)] = dict(zip(MEASURES, values, strict=True))
    return results


def overall(results: dict[int, dict[str, float]]) -> dict[str, float]:
    return {
        name: mean_of_defined(np.array([result[name] for result in results.values()])) for name in MEASURES
    }


def mean_of_defined(values: Floats) -> float:
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if len(defined) else float("nan")


def share(outcomes: Iterable[bool]) -> float:
    return mean_of_defined(np.array(list(outcomes), float))


def best_threshold(rows: Rows, scores: Floats) -> float:
    """The one threshold, for all corpora, with the highest mean F."""
    stories, first, story = np.unique(rows.story, return_index=True, return_inverse=True)
    novel = np.bincount(story, rows.novel)
    corpus = rows.corpus[first]
    weights = (novel > 0) / np.maximum(np.bincount(corpus, novel > 0)[corpus], 1)

    def mean_f(threshold: float) -> float:
        called = scores > threshold
        hits = np.bincount(story, called & rows.novel, len(stories))
        return float(weights @ (2 * hits / np.maximum(np.bincount(story, called) + novel, 1)))

    return float(max(_thresholds(scores), key=mean_f))


def most_accurate_threshold(novel: Mask, scores: Floats) -> float:
    return float(max(_thresholds(scores), key=lambda threshold: ((scores > threshold) == novel).sum()))


def _thresholds(scores: Floats) -> Floats:
    cuts = np.unique(np.quantile(scores, np.linspace(0, 1, 201), method="lower"))
    return np.concatenate([[cuts[0] - 1], cuts])


def area_under_curve(novel: Mask, scores: Floats) -> float:
    positives, negatives = novel.sum(), (~novel).sum()
    if not positives or not negatives:
        return float("nan")
    return float((rankdata(scores)[novel].sum() - positives * (positives + 1) / 2) / (positives * negatives))


def mcnemar(first_right: Mask, second_right: Mask) -> tuple[int, int, float]:
    """How many sentences only the first and only the second got right, and the exact two-sided p."""
    only_first, only_second = (
        int((first_right & ~second_right).sum()),
        int((second_right & ~first_right).sum()),
    )
    trials = only_first + only_second
    return only_first, only_second, float(binomtest(only_first, trials).pvalue) if trials else 1.0


def _topics(story: Longs, chosen: Mask) -> Iterator[Longs]:
    for number in np.unique(story[chosen]):
        yield np.flatnonzero(story == number)


def _topic(novel: Mask, scores: Floats, called: Mask) -> tuple[float, float, float, float]:
    positives, calls, hits = novel.sum(), called.sum(), (called & novel).sum()
    nan = float("nan")
    return (
        2 * hits / (calls + positives) if positives else nan,
        hits / calls if calls else nan,
        hits / positives if positives else nan,
        area_under_curve(novel, scores),
    )


def _removed_at_90(novel: Mask, scores: Floats) -> float:
    """The share of a corpus's repeats below the highest cut that keeps 90% of its novel sentences."""
    if novel.all() or not novel.any():
        return float("nan")
    cut = np.sort(scores[novel])[int(novel.sum()) // 10]
    return float((scores[~novel] < cut).mean())
