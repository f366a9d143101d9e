"""How `hallucinated` agrees with people on each set of claims.parquet, also when left out."""

from collections.abc import Sequence
from pathlib import Path
from statistics import mean

from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from benchmarks.common import arguments
from cip.config import ScorerSettings
from cip.models.interface import Reply
from cip.records import Record
from cip.score.readings import ClaimReader
from cip.score.scorer import Scorer
from cip.score.verdicts import judge_all
from cip.score.verifier import Entailment, Verifier
from cip.training.extractor.dataset import import_corpora
from cip.training.verifier.calibrate import calibrate
from cip.training.verifier.dataset import inspect_response
from cip.training.verifier.labels import LabelledResponse, read_labelled
from cip.training.verifier.train import Recipe
from cip.training.verifier.workflow import held_back, made_claims


class CachedVerifier(Verifier):
    """Each calibration reads nearly the same claims."""

    def __init__(self, adapter: Path) -> None:
        super().__init__(ScorerSettings().model, adapter)
        self._known: dict[tuple[str, str], Entailment] = {}

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Entailment]:
        new = [pair for pair in pairs if pair not in self._known]
        self._known.update(zip(new, super().judge(new), strict=True))
        return [self._known[pair] for pair in pairs]


def as_shipped(sets: dict[str, list[LabelledResponse]]) -> dict[str, list[float | None]]:
    scorer = Scorer(ScorerSettings())
    return {
        name: [
            scorer.score(Record("", row.question, row.context), Reply(row.response)).support
            for row in rows
        ]
        for name, rows in sets.items()
    }


def left_out(
    sets: dict[str, list[LabelledResponse]], data: Path, adapter: Path
) -> dict[str, list[float | None]]:
    """Score each set with an adapter that never saw it, calibrated on all the other sets."""
    files = (data / "real" / "claims.parquet", data / "faithfulness.parquet")
    tune = [row for file in files for row in read_labelled(file, "tune") if row.task != "data2txt"]
    sentences = [e for e in import_corpora(data / "relations", 42) if e.split == "train"]
    tasks, made = held_back(tune, Recipe()), made_claims(sentences, [], Recipe(), held_back=True)
    verifier = CachedVerifier(adapter)
    reader = ClaimReader(verifier, ScorerSettings().embedder)
    supports: dict[str, list[float | None]] = {name: [] for name in sets}
    for name, rows in sets.items():
        calibration = calibrate(verifier, {t: own for t, own in tasks.items() if t != name}, made)
        for row in rows:
            inspections = inspect_response(row.question, row.context, row.response)
            chances = [claim.probability for claim in judge_all(inspections, reader, calibration)]
            supports[name].append(calibration.support(chances) if chances else None)
    return supports


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument(
        "--left-out", type=Path, metavar="ADAPTER", help="one that was trained on none of the sets"
    )
    options = parser.parse_args()
    sets: dict[str, list[LabelledResponse]] = {}
    for row in read_labelled(options.data / "real" / "claims.parquet", "report"):
        sets.setdefault(row.task, []).append(row)
    found = left_out(sets, options.data, options.left_out) if options.left_out else as_shipped(sets)
    accuracies = []
    for name, rows in sets.items():
        # A response with no claim asserts nothing, so it counts as supported.
        supports = [1.0 if support is None else support for support in found[name]]
        faithful = [row.is_faithful for row in rows]
        accuracies.append(balanced_accuracy_score(faithful, [s >= 0.5 for s in supports]))
        auroc = roc_auc_score(faithful, supports)
        print(f"{name} (n={len(rows)}): balanced accuracy {accuracies[-1]:.3f}, AUROC {auroc:.3f}")
    print(f"mean balanced accuracy {mean(accuracies):.3f}")


if __name__ == "__main__":
    main()
