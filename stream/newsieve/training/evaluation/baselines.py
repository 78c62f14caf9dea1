"""What people filter news with today. Each gives every sentence of a topic a score, higher for newer."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from datasketch import MinHash
from scipy.sparse import csr_array
from sklearn.feature_extraction import DictVectorizer
from sklearn.preprocessing import normalize

from newsieve.compiled import Floats
from newsieve.training.corpora.corpus import Story
from newsieve.training.evaluation.minilm import MiniLM


def _stems(story: Story) -> list[list[str]]:
    """The word-based baselines get newsieve's own cleaning and stems, which only helps them."""
    return [[term.stem for term in example.sentence.terms] for example in story.examples]


def _distance_to_nearest(story: Story, similarities: Callable[[int], Floats]) -> Floats:
    """`similarities(i)` compares sentence i with those before it."""
    return np.array([1 - similarities(i).max(initial=0.0) for i in range(len(story.examples))])


def all_novel(story: Story) -> Floats:
    return np.ones(len(story.examples))


def unseen_words(story: Story) -> Floats:
    seen: set[str] = set()
    counts = []
    for stems in _stems(story):
        counts.append(len(set(stems) - seen))
        seen.update(stems)
    return np.array(counts, float)


def tfidf_cosine(story: Story) -> Floats:
    """Document frequencies come from the sentences so far, as they must in a stream."""
    counts = csr_array(DictVectorizer().fit_transform([Counter(stems) or {"": 0} for stems in _stems(story)]))

    def similarities(i: int) -> Floats:
        so_far = counts[: i + 1]
        frequencies = np.bincount(so_far.indices, minlength=counts.shape[1])
        weighted = normalize(so_far.multiply(np.log((i + 2) / (frequencies + 1)) + 1).tocsr())
        return np.asarray(weighted @ weighted[[i]].toarray()[0])[:i]

    return _distance_to_nearest(story, similarities)


def minhash(story: Story) -> Floats:
    """The nearest estimated Jaccard similarity over 128 permutations, without LSH's misses."""
    sketches = MinHash.bulk([[stem.encode() for stem in stems] for stems in _stems(story)], num_perm=128)
    values = np.array([sketch.hashvalues for sketch in sketches])
    return _distance_to_nearest(story, lambda i: (values[:i] == values[i]).mean(axis=1))


minilm = cache(MiniLM)


def minilm_cosine(story: Story) -> Floats:
    vectors = minilm().embed([example.text for example in story.examples]).astype(np.float64)
    return _distance_to_nearest(story, lambda i: vectors[:i] @ vectors[i])


BASELINES: dict[str, Callable[[Story], Floats]] = {
    "all-novel": all_novel,
    "unseen-words": unseen_words,
    "tfidf": tfidf_cosine,
    "minhash": minhash,
    "minilm": minilm_cosine,
}


def score_baseline(name: str, stories: Sequence[Story]) -> Floats:
    """A score for each judged sentence, in the order of `extract`."""
    return np.concatenate(
        [
            BASELINES[name](story)[[example.novel is not None for example in story.examples]]
            for story in stories
        ]
    )
