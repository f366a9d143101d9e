"""Small encoder models: pair classifiers for ranking and entailment, and sentence embeddings."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cip.models.hardware import best_device
from cip.models.loading import load_model, load_tokenizer

if TYPE_CHECKING:
    from torch import Tensor

MAX_TOKENS = 320
# On a CPU, small batches of like length are fastest: padding costs as much as text.
_BATCH_TOKENS = {"cpu": 768, "cuda": 16_384}


class PairClassifier:
    """A cross-encoder. It runs in full precision, so a score does not depend on its batch."""

    def __init__(self, model: str, adapter: Path | None = None) -> None:
        self._tokenizer = load_tokenizer(model)
        self._model = _packed("AutoModelForSequenceClassification", model, adapter)
        labels = self._model.config.id2label
        self.labels: list[str] = [labels[index].lower() for index in sorted(labels)]

    def logits(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float64]:
        if not pairs:
            return np.zeros((0, len(self.labels)))
        return _run(self._tokenizer, pairs, lambda batch: self._model(**batch).logits)


class Embedder:
    def __init__(self, model: str) -> None:
        self._tokenizer = load_tokenizer(model)
        self._model = _packed("AutoModel", model)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float64]:
        """Mean-pooled vectors of length one."""

        def pool(batch: Any) -> Tensor:
            return (self._model(**batch).last_hidden_state * batch.attention_mask[..., None]).sum(1)

        vectors = _run(self._tokenizer, texts, pool)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def encode(tokenizer: Any, inputs: Sequence[Any]) -> list[dict[str, list[int]]]:
    encoded = tokenizer(
        list(inputs), truncation=True, max_length=MAX_TOKENS, split_special_tokens=True
    )
    return [{key: encoded[key][row] for key in encoded} for row in range(len(inputs))]


def _packed(kind: str, name: str, adapter: Path | None = None) -> Any:
    from cip.models.local.packing import pack_linear_layers

    model = load_model(kind, name, adapter=adapter)
    pack_linear_layers(model)
    return model


def _run(
    tokenizer: Any, inputs: Sequence[Any], forward: Callable[[Any], Tensor]
) -> NDArray[np.float64]:
    import torch

    device = best_device()
    rows = encode(tokenizer, inputs)
    order = sorted(range(len(rows)), key=lambda row: -len(rows[row]["input_ids"]))
    outputs: dict[int, NDArray[np.float64]] = {}
    while order:
        longest = len(rows[order[0]]["input_ids"])
        batch = order[: max(1, _BATCH_TOKENS[device] // longest)]
        if device == "cpu":
            batch = [row for row in batch if len(rows[row]["input_ids"]) >= 0.8 * longest]
        order = order[len(batch) :]
        padded = tokenizer.pad([rows[row] for row in batch], return_tensors="pt").to(device)
        with torch.inference_mode():
            outputs.update(zip(batch, forward(padded).double().cpu().numpy(), strict=True))
    return np.array([outputs[row] for row in range(len(rows))])
