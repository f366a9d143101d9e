"""LoRA training of the verifier."""

from __future__ import annotations

import random
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict, Field

from cip.config import ScorerSettings
from cip.errors import CipError
from cip.models.encoders import encode
from cip.models.hardware import best_dtype
from cip.models.loading import load_model, load_tokenizer
from cip.score.verifier import support_label
from cip.training.loop import fit, length_batches, save_adapter
from cip.training.verifier.dataset import Label, LabelledClaim

if TYPE_CHECKING:
    from torch import Tensor

Encoded = tuple[dict[str, list[int]], Label]


class Recipe(BaseModel):
    """How to train. The shipped adapter's recipe is in its calibration.json."""

    model_config = ConfigDict(extra="forbid")

    base_model: str = ScorerSettings().model
    rank: int = Field(8, ge=1)
    start_from: str | None = Field(None, description="An adapter's folder, to train it further.")
    epochs: int = Field(1, ge=1)
    learning_rate: float = Field(5e-4, gt=0)
    batch_tokens: int = Field(1280, ge=320)
    most_claims: int = Field(1000, ge=2, description="The most claims drawn from a task.")
    most_claims_of: dict[str, int] = Field({}, description="The same, for single tasks.")
    most_calibration_claims: int = Field(250, ge=2, description="From each task.")
    most_calibration_claims_of: dict[str, int] = Field({}, description="For single tasks.")
    supported_ratio: float = Field(
        1.0, gt=0, description="Supported claims drawn for each one that is not."
    )
    pairs_of_each_kind: int = Field(70, ge=0)
    most_questions: int = Field(300, ge=0)
    seed: int = 42


def train(claims: Sequence[LabelledClaim], recipe: Recipe, folder: Path) -> None:
    import torch
    from peft import LoraConfig, PeftModel, get_peft_model

    if len({claim.label == "supported" for claim in claims}) < 2:
        raise CipError("Training needs both supported and unsupported claims. Add labelled rows.")
    tokenizer = load_tokenizer(recipe.base_model)
    rng = random.Random(recipe.seed)
    rows = encode(tokenizer, [(c.inspection.premise, c.inspection.hypothesis) for c in claims])
    items = [(row, claim.label) for row, claim in zip(rows, claims, strict=True)]
    steps = [
        batch
        for _ in range(recipe.epochs)
        for batch in length_batches(
            items, lambda item: len(item[0]["input_ids"]), recipe.batch_tokens, rng
        )
    ]

    torch.manual_seed(recipe.seed)
    base = load_model("AutoModelForSequenceClassification", recipe.base_model)
    for module in base.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0  # drawing masks is a large share of a CPU's time, and LoRA needs none
    lora = LoraConfig(r=recipe.rank, lora_alpha=2 * recipe.rank, target_modules="all-linear")
    model: Any = (
        PeftModel.from_pretrained(base, recipe.start_from, is_trainable=True)
        if recipe.start_from
        else get_peft_model(base, lora)
    )
    fit(
        model,
        steps,
        lambda batch: _loss(model, tokenizer, batch, recipe.base_model),
        learning_rate=recipe.learning_rate,
        seed=recipe.seed,
        folder=folder,
    )
    save_adapter(model, recipe.base_model, folder)


def _loss(model: Any, tokenizer: Any, batch: Sequence[Encoded], name: str) -> Tensor:
    """A span marked as unsupported may be neutral or contradicted, so either label is right."""
    import torch

    labels = [model.config.id2label[index].lower() for index in range(model.config.num_labels)]
    support = support_label(labels, name)
    refuting = [index for index in range(len(labels)) if index != support]
    right = {
        "supported": [support],
        "contradicted": [i for i in refuting if labels[i] == "contradiction"] or refuting,
        "not_supported": refuting,
    }
    inputs = tokenizer.pad([row for row, _ in batch], return_tensors="pt").to(model.device)
    # Half precision would need its gradients scaled, so only bfloat16 is used.
    is_fast = best_dtype(model.device.type) == torch.bfloat16
    with torch.autocast(model.device.type, torch.bfloat16, enabled=is_fast):
        logprobs = model(**inputs).logits.float().log_softmax(-1)
    losses = [-logprobs[row, right[label]].logsumexp(0) for row, (_, label) in enumerate(batch)]
    return torch.stack(losses).mean()
