"""Derive the shipped word vectors from all-MiniLM-L6-v2.

Each whole English word of the model's vocabulary is embedded alone, centred, and reduced to its
100 principal components. The vocabulary is in order of frequency, and the table keeps that order.
"""

import re

import numpy as np

from newsieve.inference.folder import VECTORS, shipped_folder
from newsieve.inference.vectors import Vectors, save_vectors
from newsieve.training.evaluation.minilm import MiniLM

DIMENSIONS = 100


def main() -> None:
    model = MiniLM(int8=False)
    vocabulary = model.tokenizer.get_vocab()
    words = [
        word for word in sorted(vocabulary, key=vocabulary.__getitem__) if re.fullmatch("[a-z]{2,}", word)
    ]
    centred = model.embed(words).astype(np.float64)
    centred -= centred.mean(axis=0)
    components = np.linalg.svd(centred, full_matrices=False)[2][:DIMENSIONS]
    reduced = centred @ components.T
    reduced /= np.linalg.norm(reduced, axis=1, keepdims=True)
    path = shipped_folder("default") / VECTORS
    save_vectors(path, Vectors.quantise(words, reduced))
    print(f"{len(words):,} words -> {path}")


if __name__ == "__main__":
    main()
