"""Tunes `rag-rerank`, and measures it beside `rag` and our selection.

The figure is the share of questions with all gold evidence inside 3,000 characters, for each set
of real/documents.parquet and for longqa.parquet. Tuning reads the `tune` rows only.
"""

import random
from collections import defaultdict
from functools import cache
from itertools import product
from statistics import fmean

import numpy as np

from benchmarks.common import arguments, quote_spans, read_split
from cip.config import Pipeline
from cip.extract.retrieval import Chunk, Retriever
from cip.extract.selection.select import select
from cip.methods import method_of
from cip.methods.rag_rerank import TUNED, Tuning, reranked
from cip.records import Record
from cip.text.document import document_of
from cip.text.spans import Span

PIPELINE = Pipeline()
GRID = [Tuning(*values) for values in product((300, 600, 900), (20, 40), (2, 10, 60), (0, 0.5, 1))]


def sample(data, split: str, each: int) -> dict[str, list[dict]]:
    sets = defaultdict(list)
    for row in read_split(data / "real" / "documents.parquet", split):
        sets[row["dataset"]].append(row)
    sets["longqa"] = read_split(data / "longqa.parquet", split)
    usable = {name: [row for row in rows if quote_spans(row)] for name, rows in sets.items()}
    drawn = {n: random.Random(0).sample(rows, min(each, len(rows))) for n, rows in usable.items()}
    return {name: sorted(rows, key=lambda row: row["context"]) for name, rows in drawn.items()}


def remembering(retriever: Retriever) -> Retriever:
    """The grid asks the cross-encoder about the same pairs again and again."""
    rank, known = retriever.ranker(PIPELINE.rag.reranker), {}

    def ranker(pairs):
        new = [pair for pair in pairs if pair not in known]
        known.update(zip(new, rank(new), strict=True) if new else ())
        return np.array([known[pair] for pair in pairs])

    retriever.ranker = cache(lambda name: ranker)
    return retriever


def chunk_spans(record: Record, chunks: list[Chunk], chunk_chars: int) -> list[Span]:
    document, starts = document_of(record.context, (), chunk_chars), {c.start for c in chunks}
    kept = {
        index
        for passage in document.passages
        if document.sentences[passage.sentences[0]].span.start in starts
        for index in document.with_labels(passage)
    }
    return [Span(s.start, s.end + 1) for s in (document.sentences[i].span for i in kept)]


def keeps_all(row: dict, spans: list[Span]) -> bool:
    return all(sum(map(quote.overlap, spans)) >= 0.8 * quote.length for quote in quote_spans(row))


def outcomes(retriever: Retriever, row: dict, tunings: list[Tuning], others: bool) -> dict:
    record, kept = Record("", row["question"], row["context"]), {}
    for tuning in tunings:
        chunks = reranked(retriever, PIPELINE, record, tuning)
        kept[f"rag-rerank {tuple(tuning)}"] = chunk_spans(record, chunks, tuning.chunk_chars)
    if others:
        chunks = method_of(PIPELINE, "rag").retrieval.chunks(retriever, PIPELINE, record)
        kept["rag"] = chunk_spans(record, chunks, PIPELINE.rag.chunk_chars)
        ranker, budget = retriever.ranker(PIPELINE.rag.reranker), PIPELINE.extractor.budget_chars
        kept["cip"] = select(document_of(record.context), record.question, ranker, budget).spans
    return {name: keeps_all(row, spans) for name, spans in kept.items()}


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--tune", action="store_true", help="try the whole grid on the tune rows")
    parser.add_argument("--each", type=int, default=40, help="questions from each set")
    args = parser.parse_args()
    retriever, shares = remembering(Retriever()), defaultdict(dict)
    for name, rows in sample(args.data, "tune" if args.tune else "report", args.each).items():
        tunings = GRID if args.tune else [TUNED]
        results = [outcomes(retriever, row, tunings, others=not args.tune) for row in rows]
        for method in results[0]:
            shares[method][f"{name} ({len(rows)})"] = fmean(one[method] for one in results)
    for method in sorted(shares, key=lambda method: -fmean(shares[method].values())):
        each = ", ".join(f"{name} {share:.0%}" for name, share in shares[method].items())
        print(f"{method}: mean {fmean(shares[method].values()):.1%}; {each}")
