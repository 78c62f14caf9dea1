"""all-MiniLM-L6-v2 (Apache-2.0) from the Hugging Face hub: a baseline, and the source of our word vectors."""

from collections.abc import Sequence

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer

from newsieve.errors import ModelError
from newsieve.inference.sessions import open_session

_REPOSITORY = "Xenova/all-MiniLM-L6-v2"  # the ONNX export of sentence-transformers/all-MiniLM-L6-v2
_BATCH = 32


class MiniLM:
    def __init__(self, *, int8: bool = True) -> None:
        try:
            graph = hf_hub_download(_REPOSITORY, "onnx/model_quantized.onnx" if int8 else "onnx/model.onnx")
            tokenizer = Tokenizer.from_file(hf_hub_download(_REPOSITORY, "tokenizer.json"))
        except OSError as error:
            raise ModelError(f"cannot download {_REPOSITORY} from huggingface.co: {error}") from None
        tokenizer.padding = None
        self.tokenizer = tokenizer.compile()
        self._session = open_session(graph)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Unit vectors. Texts of like length are batched together, so little is padding."""
        encoded = [self.tokenizer.encode(text).ids for text in texts]
        order = sorted(range(len(texts)), key=lambda row: len(encoded[row]))
        vectors = np.zeros((len(texts), 384), np.float32)
        for start in range(0, len(order), _BATCH):
            rows = order[start : start + _BATCH]
            ids = np.zeros((len(rows), len(encoded[rows[-1]])), np.int64)
            for at, row in enumerate(rows):
                ids[at, : len(encoded[row])] = encoded[row]
            mask = (ids != 0).astype(np.int64)
            inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
            vectors[rows] = (self._session.run(None, inputs)[0] * mask[:, :, None]).sum(axis=1)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors
