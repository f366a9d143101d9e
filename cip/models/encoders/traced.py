"""Run any encoder in full precision from a trace, which needs neither transformers nor peft."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cip.models.encoders.original import OriginalEncoder, encode, pad, run_padded
from cip.models.encoders.saved import SavedEncoder


class TracedEncoder(SavedEncoder):
    tolerance = 1e-4

    def __init__(self, folder: Path) -> None:
        import torch

        super().__init__(folder)
        self._lock = Lock()  # One call already uses every thread that the model may have.
        # TorchScript is deprecated, but its successor imports as much as transformers does.
        with warnings.catch_warnings(action="ignore"):
            self._model = torch.jit.load(folder / "model.pt")

    @staticmethod
    def suits(original: OriginalEncoder) -> bool:
        return True

    @staticmethod
    def save(original: OriginalEncoder, folder: Path) -> None:
        import torch

        class Graph(torch.nn.Module):  # type: ignore[misc]
            def forward(self, batch: dict[str, Any]) -> Any:
                return original.forward(batch)

        graph = Graph()
        graph.model = original.model
        # The rows differ in length, so that the trace takes the branch that masks padding.
        rows = encode(original.tokenizer, ["It rained all night.", "Yes"])
        example = pad(rows, original.tokenizer.pad_token_id or 0, "cpu")
        with warnings.catch_warnings(action="ignore"):
            traced = torch.jit.trace(graph.eval(), (example,), check_trace=False)
            frozen = torch.jit.freeze(traced)
            # A second pass also folds DeBERTa's position projections: most of a short pair's cost.
            torch._C._jit_pass_constant_propagation(frozen.graph)
            frozen.save(folder / "model.pt")
        SavedEncoder.save(original, folder)

    def __call__(self, inputs: Sequence[Any]) -> NDArray[np.float64]:
        import torch

        # The optimiser would compile again for each new shape, and change results as it does.
        with self._lock, torch.jit.optimized_execution(False):
            return run_padded(self.encode(inputs), self._model, self.pad_id, "cpu")
