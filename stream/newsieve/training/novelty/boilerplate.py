"""Fitting a model's first stage: a logistic regression on a sentence's shape, place and words."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.linear_model import LogisticRegression

from newsieve.compiled import Floats
from newsieve.novelty.features.wording import BUCKETS, WORDS, Shape, Wording
from newsieve.text.noise import strip_noise
from newsieve.text.terms import UNPLACED, Sentence, read_sentence
from newsieve.training.corpora.corpus import Story
from newsieve.training.novelty.lessons import read_lessons, read_lone_lines
from newsieve.training.onnx_graph import Graph

_SHAPE = len(Shape._fields)
_SHAPE_SCALE = 0.2  # against a word's 1: the larger, the less a weight is held back
_STRENGTH = 10.0
# What a sentence weighs: labelled junk, one with another `label`, one only known as novel, an invented one.
_JUNK, _LABELLED, _NOVEL, _INVENTED = 1.8, 1.0, 0.3, 0.7
_UNPLACED = 0.25  # of that, the share that goes to a copy with no place in an article
_CUT = 0.1  # what a headline or a short sentence weighs, if it is cut from a sentence of news


def fit_screen(stories: Sequence[Story]) -> bytes:
    taught: list[tuple[Sentence, bool, float]] = []
    for example in (example for story in stories for example in story.examples):
        if example.label or example.novel:
            is_junk = example.label == "junk"
            weight = _JUNK if is_junk else _LABELLED if example.label else _NOVEL
            taught.append((example.sentence, is_junk, weight * (1 - _UNPLACED)))
            taught.append((replace(example.sentence, placing=UNPLACED), is_junk, weight * _UNPLACED))
    invented = read_lone_lines()
    for lesson in read_lessons():
        invented += [(False, "en", text) for text in [*lesson.told, *(text for _, text in lesson.judged)]]
    for number, (is_junk, lang, text) in enumerate(invented):
        taught.append((read_sentence(text, lang), is_junk, _INVENTED / 2))
        index = number % 12 if number % 3 else 0  # pages often open with junk, as they do with a headline
        taught.append((read_sentence(text, lang, index, 12), is_junk, _INVENTED / 2))
    random = Random(0)
    news = dict.fromkeys((sentence.text, sentence.language) for sentence, is_junk, _ in taught if not is_junk)
    taught += [(_as_headline(text, lang, random), False, _CUT) for text, lang in news]
    taught += [(_cut_short(text, lang, random), False, _CUT / 2) for text, lang in news]
    sentences, labels, weights = zip(*taught, strict=True)

    features = Wording.measure(sentences)
    shape = features[:, :_SHAPE]
    centre, scale = shape.mean(axis=0), _SHAPE_SCALE / np.maximum(shape.std(axis=0), 0.01)
    inputs = hstack([csr_array((shape - centre) * scale), _bags(features)], format="csr")
    fitted = LogisticRegression(C=_STRENGTH, max_iter=1000).fit(inputs, labels, np.array(weights))
    of_shape, of_words = fitted.coef_[0, :_SHAPE] * scale, fitted.coef_[0, _SHAPE:]

    graph = Graph(features.shape[1])
    buckets = graph.apply("Cast", graph.columns(range(_SHAPE + 1, _SHAPE + 1 + WORDS)), to=Graph.INTEGER)
    words = graph.apply("MatMul", graph.apply("Gather", of_words, buckets), np.ones((WORDS, 1)))
    bias = fitted.intercept_[0] - centre @ of_shape
    odds = graph.apply(
        "Add",
        graph.affine(graph.columns(range(_SHAPE)), of_shape[:, None], bias),
        graph.apply("Mul", words, graph.columns([_SHAPE])),
    )
    return graph.finish(graph.apply("Sigmoid", odds))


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


def _bags(features: Floats) -> csr_array:
    buckets = features[:, _SHAPE + 1 :].astype(np.int32)
    rows, places = np.nonzero(buckets)
    return csr_array((features[rows, _SHAPE], (rows, buckets[rows, places])), (len(features), BUCKETS))
