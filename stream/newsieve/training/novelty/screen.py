"""Fitting a model's first stage: logistic regressions on a sentence's shape, place and words."""

from collections.abc import Container, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.linear_model import LogisticRegression

from newsieve.compiled import Floats, Longs
from newsieve.novelty.features.wording import BUCKETS, WORDS, Shape, Wording
from newsieve.novelty.judges.model import BOILERPLATE_GRAPH
from newsieve.text.noise import strip_noise
from newsieve.text.terms import UNPLACED, Sentence, read_sentence
from newsieve.training.corpora.corpus import Example, Story
from newsieve.training.novelty.lessons import Lesson, read_lone_lines
from newsieve.training.novelty.shipped import is_enough, shipped_graph
from newsieve.training.onnx_graph import Graph

_SHAPE = len(Shape._fields)
_SHAPE_SCALE = 0.2  # against a word's 1: the larger, the less a weight is held back
_OPENING = 0.6, 0.3, 0.2, 0.15  # likewise of the first words, such as "He", "But" or "By"
_PAIR = 0.7  # and of two neighbours, such as "she said"
# What a sentence weighs: labelled junk, one with another `label`, one only known as novel.
_JUNK, _LABELLED, _NOVEL = 2.2, 1.0, 0.6
_LINE, _LESSON = 3.2, 0.4  # and an invented one, from lines.txt or from a story
_UNPLACED = 0.25  # of that, the share that goes to a copy with no place in an article
_CUT = 0.1  # what a headline or a short sentence weighs, if it is cut from a sentence of news


class _Taught(NamedTuple):
    sentence: Sentence
    answer: bool
    weight: float


def learnable(stories: Sequence[Story]) -> set[str]:
    """Those of `key` and `alone` that they have enough of. All screens of a fitting learn the same."""
    examples = [example for story in stories for example in story.examples]
    return {name for name in ("key", "alone") if is_enough(getattr(example, name) for example in examples)}


def fit_screen(stories: Sequence[Story], lessons: Sequence[Lesson], learns: Container[str]) -> bytes:
    examples = [example for story in stories for example in story.examples]
    graph = Graph(len(Wording.columns))
    junk = graph.apply("Sigmoid", _add_regression(graph, _about_junk(examples, lessons), 4.0))
    key = [each for e in examples if e.key is not None for each in _both_ways(e, e.key, 1.0)]
    alone = [each for e in examples if e.alone is not None for each in _both_ways(e, e.alone, 1.0)]
    if "key" in learns and _has_both(key):
        keyness = _add_regression(graph, key, 1.0)
    else:
        keyness = graph.borrow(shipped_graph(BOILERPLATE_GRAPH), "keyness")
    if "alone" in learns and _has_both(alone):
        standalone = graph.apply("Sigmoid", _add_regression(graph, alone, 1.2, reads_pairs=True))
    else:
        standalone = graph.borrow(shipped_graph(BOILERPLATE_GRAPH), "standalone")
    return graph.finish(junk, keyness=keyness, standalone=standalone)


def _has_both(taught: Sequence[_Taught]) -> bool:
    return len({each.answer for each in taught}) == 2


def _both_ways(example: Example, answer: bool, weight: float) -> list[_Taught]:
    return [
        _Taught(example.sentence, answer, weight * (1 - _UNPLACED)),
        _Taught(replace(example.sentence, placing=UNPLACED), answer, weight * _UNPLACED),
    ]


def _about_junk(examples: Sequence[Example], lessons: Sequence[Lesson]) -> list[_Taught]:
    taught = []
    for example in examples:
        if example.label or example.novel:
            is_junk = example.label == "junk"
            taught += _both_ways(
                example, is_junk, _JUNK if is_junk else _LABELLED if example.label else _NOVEL
            )
    invented = [(*line, _LINE / 2) for line in read_lone_lines()]
    for lesson in lessons:
        texts = [*lesson.told, *(judged.text for judged in lesson.judged)]
        invented += [(False, lesson.lang, text, _LESSON / 2) for text in texts]
    for number, (is_junk, lang, text, weight) in enumerate(invented):
        index = number % 12 if number % 3 else 0  # pages often open with junk, as they do with a headline
        taught.append(_Taught(read_sentence(text, lang), is_junk, weight))
        taught.append(_Taught(read_sentence(text, lang, index, 12), is_junk, weight))
    random = Random(0)
    news = dict.fromkeys((sentence.text, sentence.language) for sentence, is_junk, _ in taught if not is_junk)
    taught += [_Taught(_as_headline(text, lang, random), False, _CUT) for text, lang in news]
    return taught + [_Taught(_cut_short(text, lang, random), False, _CUT / 2) for text, lang in news]


def _as_headline(text: str, lang: str, random: Random) -> Sentence:
    """Corpora of articles hold few headlines, and much junk that is as short and has as many capitals."""
    words = [word for word in strip_noise(text).split() if word.lower() not in ("a", "an", "the")]
    words = words[: random.randint(5, 11)]
    if random.random() < 0.5:
        words = [word[0].upper() + word[1:] for word in words]
    index, length = random.choice([(0, 1), (0, 20), (None, None), (None, None)])
    return read_sentence(" ".join(words).rstrip(".,;:"), lang, index, length)


def _cut_short(text: str, lang: str, random: Random) -> Sentence:
    """Corpora hold few short sentences too, and a third of those are junk."""
    words = strip_noise(text).split()[: random.randint(3, 7)]
    return read_sentence(" ".join(words).rstrip(".,;:") + ".", lang, random.randrange(12), 12)


def _add_regression(
    graph: Graph, taught: Sequence[_Taught], strength: float, *, reads_pairs: bool = False
) -> str:
    """Returns the log odds."""
    sentences, answers, weights = zip(*taught, strict=True)
    features = Wording.measure(sentences)
    shape, words = features[:, :_SHAPE], features[:, _SHAPE + 1 :].astype(np.int64)
    centre, scale = shape.mean(axis=0), _SHAPE_SCALE / np.maximum(shape.std(axis=0), 0.01)
    each = features[:, [_SHAPE]] * (words > 0)
    opening = words[:, : len(_OPENING)]
    bags = [_bag(words, each), _bag(opening, np.multiply(_OPENING, opening > 0))]
    if reads_pairs:
        bags.append(_bag((words[:, :-1] - words[:, 1:]) % BUCKETS, _PAIR * each[:, :-1]))
    inputs = hstack([csr_array((shape - centre) * scale), *bags], format="csr")
    fitted = LogisticRegression(C=strength, max_iter=1000).fit(inputs, answers, np.array(weights))
    of_shape, tables = fitted.coef_[0, :_SHAPE] * scale, fitted.coef_[0, _SHAPE:].reshape(len(bags), BUCKETS)

    def buckets(first: int, end: int) -> str:
        return graph.apply("Cast", graph.span(slice(_SHAPE + 1 + first, _SHAPE + 1 + end)), to=Graph.INTEGER)

    def summed(table: Floats, chosen: str, shares: Sequence[float]) -> str:
        found = graph.apply("Cast", graph.apply("Gather", graph.singles(table), chosen), to=Graph.DOUBLE)
        return graph.apply("MatMul", found, np.array(shares)[:, None])

    bias = fitted.intercept_[0] - centre @ of_shape
    odds = graph.affine(graph.span(slice(0, _SHAPE)), of_shape[:, None], bias)
    of_words = summed(tables[0], buckets(0, WORDS), [1.0] * WORDS)
    odds = graph.apply("Add", odds, summed(tables[1], buckets(0, len(_OPENING)), _OPENING))
    if reads_pairs:
        # The difference of two buckets is one too: a negative index counts from the table's end.
        pairs = graph.apply("Sub", buckets(0, WORDS - 1), buckets(1, WORDS))
        of_words = graph.apply("Add", of_words, summed(tables[2], pairs, [_PAIR] * (WORDS - 1)))
    return graph.apply("Add", odds, graph.apply("Mul", of_words, graph.span(slice(_SHAPE, _SHAPE + 1))))


def _bag(buckets: Longs, shares: Floats) -> csr_array:
    """Bucket 0 is for no word, and must weigh nothing."""
    rows, places = np.nonzero(shares * buckets)
    return csr_array((shares[rows, places], (rows, buckets[rows, places])), (len(buckets), BUCKETS))
