"""One of `default`'s outputs: the mean of a few small networks, joined into one hidden layer."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsieve.compiled import Floats
from newsieve.training.novelty.network import Shape, Targets, descend
from newsieve.training.onnx_graph import Graph

_FARTHEST = 6.0  # spreads from the mean, so that a column that is seldom set is not blown up


class Head(NamedTuple):
    """Gives log odds, from features as they are measured."""

    weights: Floats
    biases: Floats
    mix: Floats
    bias: float

    def __call__(self, features: NDArray[np.floating]) -> Floats:
        return np.asarray(np.maximum(features @ self.weights + self.biases, 0) @ self.mix + self.bias)

    def finish(self, graph: Graph, sums: str) -> str:
        """Given the sums that the hidden units receive."""
        return graph.affine(graph.apply("Relu", sums), self.mix[:, None], self.bias)

    def add_to(self, graph: Graph, features: str) -> str:
        return self.finish(graph, graph.affine(features, self.weights, self.biases))


def fit_head(
    features: NDArray[np.floating],
    answers: Floats,
    weights: Floats,
    shape: Shape,
    networks: int,
    seed: int,
) -> Head:
    """Rows whose answer is NaN are left out."""
    known = ~np.isnan(answers) & (weights > 0)
    features = features[known]
    centre = features.mean(axis=0, dtype=np.float64)
    scaled = features - centre.astype(features.dtype)
    spread = np.maximum(scaled.std(axis=0, dtype=np.float64), np.abs(scaled).max(axis=0) / _FARTHEST)
    spread[spread < 1e-6] = np.inf  # a constant column is ignored
    scaled /= spread.astype(features.dtype)
    shares = weights[known] / weights[known].sum()
    targets = Targets(answers[known] > 0, shares)
    fitted = [
        descend(scaled, targets, shape, random) for random in np.random.default_rng(seed).spawn(networks)
    ]
    first = np.hstack([layers[0][0] for layers in fitted]) / spread[:, None]
    return Head(
        first,
        np.concatenate([layers[0][1] for layers in fitted]) - centre @ first,
        np.concatenate([layers[1][0][:, 0] for layers in fitted]) / networks,
        float(np.mean([layers[1][1] for layers in fitted])),
    )
