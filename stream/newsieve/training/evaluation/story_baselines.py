"""What people group news with today. Each takes one pass, and gives a grouping for every threshold."""

from collections.abc import Callable, Sequence

import numpy as np
from datasketch import MinHash
from sklearn.feature_extraction.text import TfidfVectorizer

from newsieve.compiled import Floats, Longs
from newsieve.stories.index import LAST
from newsieve.text.terms import read_sentences
from newsieve.training.evaluation.baselines import minilm
from newsieve.training.stories.grouping import Labelled

THRESHOLDS = np.arange(0.025, 0.9, 0.025)
_FADING_DAYS, _FADED = 3.0, 0.3
_EMBEDDED_CHARACTERS = 1000


def _stems(articles: Sequence[Labelled]) -> list[list[str]]:
    """The word-based baselines get newsieve's own cleaning and stems, which only helps them."""
    read = (read_sentences(each.event.sentences, each.event) for each in articles)
    return [[term.stem for sentence in sentences for term in sentence.terms] or [""] for sentences in read]


def _by_centroids(articles: Sequence[Labelled], cosines: Callable[[int], Floats]) -> Longs:
    """`cosines(i)` compares article i with those before it. A story fades with the days since its latest."""
    shape = len(THRESHOLDS), len(articles)
    topics, squares, latest = np.zeros(shape, np.int64), np.ones(shape), np.full(shape, np.nan)
    for i, each in enumerate(articles):
        row, day = cosines(i), each.article.row[LAST]
        for at, threshold in enumerate(THRESHOLDS):
            dots = np.bincount(topics[at, :i], row, i + 1)
            days = np.nan_to_num(abs(day - latest[at, : i + 1]))
            likeness = (
                dots / np.sqrt(squares[at, : i + 1]) * (_FADED + (1 - _FADED) * np.exp(-days / _FADING_DAYS))
            )
            topic = topics[at, i] = likeness.argmax() if likeness.max() > threshold else i
            squares[at, topic] += 2 * dots[topic] + (topic != i)
            latest[at, topic] = day
    return topics


def tfidf(articles: Sequence[Labelled]) -> Longs:
    """It is given the whole corpus's document frequencies, which a stream would not have."""
    vectors = TfidfVectorizer(analyzer=list, sublinear_tf=True).fit_transform(_stems(articles))
    return _by_centroids(articles, lambda i: (vectors @ vectors[i].toarray()[0])[:i])


def minhash(articles: Sequence[Labelled]) -> Longs:
    """Joins the nearest article by Jaccard similarity over 128 permutations, without LSH's misses."""
    sketches = MinHash.bulk(
        [[stem.encode() for stem in set(stems)] for stems in _stems(articles)], num_perm=128
    )
    values = np.array([sketch.hashvalues for sketch in sketches])
    topics = np.zeros((len(THRESHOLDS), len(articles)), np.int64)
    for i in range(1, len(articles)):
        likeness = (values[:i] == values[i]).mean(axis=1)
        topics[:, i] = np.where(likeness.max() > THRESHOLDS, topics[:, likeness.argmax()], i)
    return topics


def minilm_centroids(articles: Sequence[Labelled]) -> Longs:
    vectors = minilm().embed([" ".join(each.event.sentences)[:_EMBEDDED_CHARACTERS] for each in articles])
    return _by_centroids(articles, lambda i: (vectors[:i] @ vectors[i]).astype(np.float64))


STORY_BASELINES: dict[str, Callable[[Sequence[Labelled]], Longs]] = {
    "tfidf": tfidf,
    "minhash": minhash,
    "minilm": minilm_centroids,
}
