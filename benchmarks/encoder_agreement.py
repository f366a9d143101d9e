"""The converted encoders against transformers in full precision: agreement, and CPU time.

Each question gets passages of its own document: those with its gold evidence, and their
neighbours, which are the hardest to tell from them.
"""

import random
import time

import numpy as np
from scipy.stats import spearmanr

from benchmarks.common import arguments, quote_spans, read_split
from cip.config import Pipeline
from cip.models.encoders import Embedder, PairClassifier
from cip.models.encoders.original import OriginalEncoder
from cip.resources import VERIFIER_ADAPTER

CHARS, PASSAGES, KEPT = 600, 12, 5


def passages(row: dict) -> list[str]:
    context = row["context"]
    start = max(min(quote_spans(row)[0].start - 3000, len(context) - PASSAGES * CHARS), 0)
    return [context[start + n * CHARS :][:CHARS] for n in range(PASSAGES)]


def compare(name: str, ours, theirs, batches: list) -> tuple[list, list]:
    """The two take turns, so that a busy machine slows both alike."""
    outputs, seconds = ([], []), [0.0, 0.0]
    for batch in batches:
        for side, encoder in enumerate((ours, theirs)):
            started = time.process_time()
            outputs[side].append(encoder(batch))
            seconds[side] += time.process_time() - started
    print(f"{name}, {sum(map(len, batches))} inputs: {seconds[1] / seconds[0]:.2f}× as fast")
    return outputs


def print_orders(ours: list, theirs: list) -> None:
    both = list(zip(ours, theirs, strict=True))
    first = sum(a.argmax() == b.argmax() for a, b in both)
    kept = sum(len({*a.argsort()[-KEPT:]} & {*b.argsort()[-KEPT:]}) for a, b in both)
    correlation = np.mean([spearmanr(a, b).statistic for a, b in both])
    print(
        f"  The same best passage for {first} of {len(both)}; {kept} of {KEPT * len(both)} of the "
        f"best {KEPT} shared; Spearman {correlation:.4f}",
        flush=True,
    )


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--questions", type=int, default=16)
    args, settings = parser.parse_args(), Pipeline()
    rows = read_split(args.data / "real" / "documents.parquet", "report")
    rows = [row for row in rows if len(row["context"]) >= PASSAGES * CHARS and quote_spans(row)]
    rows = random.Random(0).sample(rows, args.questions)
    pairs = [[(row["question"], passage) for passage in passages(row)] for row in rows]

    name = settings.extractor.ranker
    found = compare(
        "Ranker", PairClassifier(name).logits, OriginalEncoder("classify", name, None), pairs
    )
    print_orders(*([logits[:, 0] for logits in side] for side in found))

    name, texts = settings.rag.embedder, [[row["question"], *passages(row)] for row in rows]
    ours, sums = compare(
        "Embedder", Embedder(name).embed, OriginalEncoder("embed", name, None), texts
    )
    theirs = [vectors / np.linalg.norm(vectors, axis=1, keepdims=True) for vectors in sums]
    print_orders(*([vectors[1:] @ vectors[0] for vectors in side] for side in (ours, theirs)))
    cosines = (np.vstack(ours) * np.vstack(theirs)).sum(1)
    print(f"  Cosine with the original: {cosines.mean():.5f}, and {cosines.min():.5f} at least")

    model = (settings.scorer.model, VERIFIER_ADAPTER)
    claims = [[(passage[:400], question[:150]) for question, passage in p[4:6]] for p in pairs]
    ours, theirs = compare(
        "Verifier", PairClassifier(*model).logits, OriginalEncoder("classify", *model), claims
    )
    print(f"  Logits differ by {np.abs(np.vstack(ours) - np.vstack(theirs)).max():.1e} at most")


if __name__ == "__main__":
    main()
