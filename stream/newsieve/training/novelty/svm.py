"""Gamon's classifier: an RBF SVM on features scaled to [-1, 1], tuned by a two-fold grid search."""

from itertools import product

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from newsieve.compiled import Floats
from newsieve.training.corpora.dataset import Mask, Rows, deal_folds
from newsieve.training.novelty.network import balanced_weights
from newsieve.training.onnx_graph import Graph

PENALTIES = tuple(2.0**power for power in (-3, -1, 1, 3, 5, 7))
GAMMAS = tuple(2.0**power for power in (-7, -5, -3, -1, 1))
# An SVM's fitting time grows with the square of its rows, and its scoring time with their number.
_SEARCH_ROWS, _FIT_ROWS = 2000, 6000


def fit_svm(rows: Rows, seed: int) -> bytes:
    """The probability is Platt's: a sigmoid fitted to the held-out margins of the search's winner."""
    low, high = rows.features.min(axis=0), rows.features.max(axis=0)
    centre, spread = (high + low) / 2, np.where(high > low, (high - low) / 2, 1.0)
    scaled = (rows.features - centre) / spread
    weights = balanced_weights(rows)
    random = np.random.default_rng(seed)

    def sample(size: int) -> tuple[Floats, Rows, Floats]:
        chosen = np.sort(random.permutation(len(rows))[:size])
        return scaled[chosen], rows[chosen], weights[chosen] / weights[chosen].mean()

    inputs, some, some_weights = sample(_SEARCH_ROWS)
    halves = deal_folds(some, 2, seed) == 0
    if any(len(np.unique(some.novel[half])) < 2 for half in (halves, ~halves)):
        halves = _alternate(some)  # too few topics to keep apart

    def held_out_margins(penalty: float, gamma: float) -> Floats:
        margins = np.zeros(len(some))
        for half in (halves, ~halves):
            machine = SVC(C=penalty, gamma=gamma).fit(inputs[half], some.novel[half], some_weights[half])
            margins[~half] = machine.decision_function(inputs[~half])
        return margins

    margins = {pair: held_out_margins(*pair) for pair in product(PENALTIES, GAMMAS)}
    penalty, gamma = max(margins, key=lambda pair: some_weights @ ((margins[pair] > 0) == some.novel))
    platt = LogisticRegression().fit(margins[penalty, gamma][:, None], some.novel, some_weights)
    inputs, some, some_weights = sample(_FIT_ROWS)
    machine = SVC(C=penalty, gamma=gamma).fit(inputs, some.novel, some_weights)
    return export_svm(machine, centre, spread, float(platt.coef_[0, 0]), float(platt.intercept_[0]))


def export_svm(machine: SVC, centre: Floats, spread: Floats, slope: float, offset: float) -> bytes:
    """exp(-g |x - s|²) is written as exp(2g x.s - g |s|² - g |x|²), which is one matrix product."""
    support, gamma = machine.support_vectors_, machine.gamma
    graph = Graph(len(centre))
    x = graph.scale(centre, spread)
    own_length = graph.apply("MatMul", graph.apply("Mul", x, x), np.full((len(centre), 1), gamma))
    products = graph.affine(x, 2 * gamma * support.T, -gamma * (support**2).sum(axis=1))
    kernel = graph.apply("Exp", graph.apply("Sub", products, own_length))
    logit = graph.affine(kernel, slope * machine.dual_coef_.T, slope * machine.intercept_ + offset)
    return graph.finish(graph.apply("Sigmoid", logit))


def _alternate(rows: Rows) -> Mask:
    """Every other novel sentence, and every other repeat."""
    return np.asarray(np.where(rows.novel, np.cumsum(rows.novel), np.cumsum(~rows.novel)) % 2 == 0)
