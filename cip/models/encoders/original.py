"""Run an encoder through transformers: on a GPU, and wherever it cannot be converted."""

from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Lock
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from cip.models.loading import load_model, load_tokenizer

MAX_TOKENS = 320
# On a CPU, small batches of like length are fastest: padding costs as much as text.
_BATCH_TOKENS = {"cpu": 768, "cuda": 16_384}
_AUTO_CLASSES = {"classify": "AutoModelForSequenceClassification", "embed": "AutoModel"}

Task = Literal["classify", "embed"]
Row = dict[str, list[int]]


class Encoder(Protocol):
    labels: list[str]

    def __call__(self, inputs: Sequence[Any]) -> NDArray[np.float64]:
        """Return the logits of each pair, or the sum of each text's token states."""


class OriginalEncoder:
    def __init__(self, task: Task, model: str, adapter: Path | None) -> None:
        self.task = task
        self._lock = Lock()  # The tokenizer changes its own settings, so threads take turns.
        self.tokenizer = load_tokenizer(model)
        self.model = load_model(_AUTO_CLASSES[task], model, adapter=adapter).requires_grad_(False)
        labels = self.model.config.id2label
        self.labels: list[str] = [labels[index].lower() for index in sorted(labels)]

    def __call__(self, inputs: Sequence[Any]) -> NDArray[np.float64]:
        with self._lock:
            rows, device = encode(self.tokenizer, inputs), self.model.device.type
            return run_padded(rows, self.forward, self.tokenizer.pad_token_id or 0, device)

    def forward(self, batch: dict[str, Any]) -> Any:
        output = self.model(**batch)
        if self.task == "classify":
            return output.logits
        return (output.last_hidden_state * batch["attention_mask"][..., None]).sum(1)


def encode(tokenizer: Any, inputs: Sequence[Any]) -> list[Row]:
    encoded = tokenizer(
        list(inputs), truncation=True, max_length=MAX_TOKENS, split_special_tokens=True
    )
    return [{key: encoded[key][row] for key in encoded} for row in range(len(inputs))]


def run_padded(
    rows: Sequence[Row], forward: Callable[[dict[str, Any]], Any], pad_id: int, device: str
) -> NDArray[np.float64]:
    import torch

    order = sorted(range(len(rows)), key=lambda row: -len(rows[row]["input_ids"]))
    outputs: dict[int, NDArray[np.float64]] = {}
    while order:
        longest = len(rows[order[0]]["input_ids"])
        batch = order[: max(1, _BATCH_TOKENS[device] // longest)]
        if device == "cpu":
            batch = [row for row in batch if len(rows[row]["input_ids"]) >= 0.8 * longest]
        order = order[len(batch) :]
        with torch.inference_mode():
            found = forward(pad([rows[row] for row in batch], pad_id, device))
        outputs.update(zip(batch, found.double().cpu().numpy(), strict=True))
    return np.array([outputs[row] for row in range(len(rows))])


def pad(rows: Sequence[Row], pad_id: int, device: str) -> dict[str, Any]:
    import torch

    return {
        key: torch.nn.utils.rnn.pad_sequence(
            [torch.tensor(row[key]) for row in rows],
            batch_first=True,
            padding_value=pad_id if key == "input_ids" else 0,
        ).to(device)
        for key in rows[0]
    }
