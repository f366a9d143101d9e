"""From labelled files to an adapter with its calibration."""

import json
import logging
import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from cip.records import Record
from cip.score.verifier import CALIBRATION_FILE, CALIBRATION_FORMAT, Verifier
from cip.training.extractor.examples import Example
from cip.training.verifier import dataset
from cip.training.verifier.calibrate import calibrate
from cip.training.verifier.dataset import Judged, LabelledClaim, is_for_calibration
from cip.training.verifier.labels import LabelledResponse
from cip.training.verifier.train import Recipe, train

log = logging.getLogger(__name__)


def train_verifier(
    responses: Sequence[LabelledResponse],
    sentences: Sequence[Example],
    questions: Sequence[Record],
    recipe: Recipe,
    folder: Path,
) -> None:
    """An adapter that is already in `folder` is kept, and only calibrated again."""
    if not (folder / "adapter_model.safetensors").exists():
        log.info("Splitting the training responses into claims")
        rng = random.Random(recipe.seed)
        claims = made_claims(sentences, questions, recipe, held_back=False)
        for task, rows in _by_task(responses, held_back=False).items():
            most = recipe.most_claims_of.get(task, recipe.most_claims)
            claims += dataset.draw_claims(rows, most, recipe.supported_ratio, rng)
        train(claims, recipe, folder)

    log.info("Calibrating")
    made = made_claims(sentences, questions, recipe, held_back=True)
    calibration = calibrate(Verifier(recipe.base_model, folder), held_back(responses, recipe), made)
    stored = {"format": CALIBRATION_FORMAT, "recipe": recipe.model_dump(), **vars(calibration)}
    (folder / CALIBRATION_FILE).write_text(json.dumps(stored, indent=2) + "\n")


def held_back(responses: Sequence[LabelledResponse], recipe: Recipe) -> dict[str, list[Judged]]:
    """Return each task's responses for the calibration."""
    drawn = {}
    for task, rows in _by_task(responses, held_back=True).items():
        most = recipe.most_calibration_claims_of.get(task, recipe.most_calibration_claims)
        drawn[task] = dataset.draw_responses(rows, most, random.Random(recipe.seed))
    return drawn


def made_claims(
    sentences: Sequence[Example], questions: Sequence[Record], recipe: Recipe, *, held_back: bool
) -> list[LabelledClaim]:
    """Return minimal pairs and bare answers, for the calibration or for the adapter."""
    rng = random.Random(recipe.seed)
    claims: list[LabelledClaim] = []
    for pair in dataset.minimal_pairs(sentences, recipe.pairs_of_each_kind, rng):
        if is_for_calibration(pair.source) == held_back:
            claims += dataset.from_pair(pair)
    for record in rng.sample(questions, min(len(questions), recipe.most_questions)):
        if is_for_calibration(record.question) == held_back:
            claims += dataset.from_question(record, rng)
    return [claim for claim in claims if not claim.inspection.is_settled]


def _by_task(
    responses: Sequence[LabelledResponse], *, held_back: bool
) -> dict[str, list[LabelledResponse]]:
    tasks = defaultdict(list)
    for row in responses:
        if is_for_calibration(row.context) == held_back:
            tasks[row.task].append(row)
    return tasks
