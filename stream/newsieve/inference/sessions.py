"""onnxruntime, as every model is run."""

import os

import numpy as np

from newsieve.compiled import Floats

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read once, on import

import onnxruntime

ROWS_PER_CALL = 512  # bounds the memory of a kernel matrix


def open_session(graph: bytes | str) -> onnxruntime.InferenceSession:
    """On one thread: with more, the order of sums, and so a score, would depend on the batch."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def run(session: onnxruntime.InferenceSession, outputs: list[str], features: Floats) -> list[Floats]:
    starts = range(0, len(features), ROWS_PER_CALL)
    runs = [session.run(outputs, {"features": features[at : at + ROWS_PER_CALL]}) for at in starts]
    return [np.concatenate(parts) for parts in zip(*runs, strict=True)]
