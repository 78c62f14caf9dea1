"""A small network under a logistic output, fitted to log loss by SGD with momentum.

Written out because no light library offers an intercept for each corpus while fitting. Without it, a model
that has few features learns to recognise a corpus, and so its share of novel sentences.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from newsieve.compiled import Floats, Longs
from newsieve.training.corpora.dataset import Mask, Rows
from newsieve.training.onnx_graph import Graph

Layers = list[tuple[Floats, Floats]]
_BATCH = 128
_MOMENTUM = 0.9
_CLIP = 8.0  # standard deviations


@dataclass(frozen=True)
class Shape:
    hidden: tuple[int, ...]  # none for logistic regression
    steps: int = 6000
    rate: float = 0.05
    decay: float = 1e-4
    activation: Literal["Tanh", "Relu"] = "Tanh"


class Targets(NamedTuple):
    novel: Mask
    weights: Floats  # which add up to 1
    corpus: Longs | None = None  # given, each corpus has an intercept while fitting


def balanced_weights(rows: Rows) -> Floats:
    """Each corpus weighs the same, and so does each of its topics. The weights add up to 1."""
    _, first, story, sizes = np.unique(rows.story, return_index=True, return_inverse=True, return_counts=True)
    weights = 1 / (sizes[story] * np.bincount(rows.corpus[first])[rows.corpus])
    return np.asarray(weights / weights.sum())


def fit_network(rows: Rows, shape: Shape, seed: int) -> bytes:
    """Each corpus weighs the same."""
    features, weights = rows.features, np.bincount(rows.corpus)[rows.corpus] ** -1.0
    graph, targets = Graph(features.shape[1]), Targets(rows.novel, weights / weights.sum(), rows.corpus)
    centre, spread = features.mean(axis=0), features.std(axis=0)
    spread[spread < 1e-12] = 1.0  # a constant column is ignored
    scaled = (features - centre) / spread
    # Holding inputs to the range of training keeps a long topic from driving the network off its map.
    low, high = np.maximum(scaled.min(axis=0), -_CLIP), np.minimum(scaled.max(axis=0), _CLIP)
    value = graph.apply("Min", graph.apply("Max", graph.scale(centre, spread), low), high)
    *hidden, last = descend(scaled.clip(low, high), targets, shape, np.random.default_rng(seed).spawn(1)[0])
    for layer in hidden:
        value = graph.apply(shape.activation, graph.affine(value, *layer))
    return graph.finish(graph.apply("Sigmoid", graph.affine(value, *last)))


def descend(
    inputs: NDArray[np.floating], targets: Targets, shape: Shape, random: np.random.Generator
) -> Layers:
    """The corpora's intercepts are held to a mean of 0, and then dropped."""
    novel, is_tanh = targets.novel, shape.activation == "Tanh"
    corpus = np.zeros(len(novel), np.int64) if targets.corpus is None else targets.corpus
    sizes = (inputs.shape[1], *shape.hidden, 1)
    layers = [(random.normal(0, (2 / (a + b)) ** 0.5, (a, b)), np.zeros(b)) for a, b in pairwise(sizes)]
    intercepts = np.zeros(corpus.max() + 1)
    present = np.unique(corpus)
    parameters = [intercepts, *(array for layer in layers for array in layer)]
    velocities = [np.zeros_like(array) for array in parameters]
    batches = random.choice(len(inputs), (shape.steps, _BATCH), p=targets.weights)
    for step, batch in enumerate(batches):
        intercepts[present] = intercepts[present] - intercepts[present].mean()
        values = [inputs[batch].astype(np.float64, copy=False)]
        for matrix, bias in layers[:-1]:
            sums = values[-1] @ matrix + bias
            values.append(np.tanh(sums) if is_tanh else np.maximum(sums, 0))
        logits = (values[-1] @ layers[-1][0] + layers[-1][1])[:, 0] + intercepts[corpus[batch]]
        error = ((expit(logits) - novel[batch]) / _BATCH)[:, None]

        gradients = [np.bincount(corpus[batch], error[:, 0], len(intercepts))]
        for (matrix, _), value in zip(reversed(layers), reversed(values), strict=True):
            gradients[1:1] = value.T @ error + shape.decay * matrix, error.sum(axis=0)
            error = error @ matrix.T * (1 - value**2 if is_tanh else value > 0)
        rate = shape.rate * (1 - step / shape.steps)
        for array, velocity, gradient in zip(parameters, velocities, gradients, strict=True):
            velocity *= _MOMENTUM
            velocity -= rate * gradient
            array += velocity
    return layers
