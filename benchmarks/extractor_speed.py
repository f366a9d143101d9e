"""The extractor's engine against batched fp32 transformers, and against a `direct` answer."""

from benchmarks.common import arguments, read_split, timed
from cip.config import ExtractorSettings, Pipeline
from cip.extract import notation
from cip.extract.readers import MAX_TOKENS, PROBE
from cip.extract.selection.select import select
from cip.models.local.chat import LocalChat
from cip.models.local.completers import TransformersCompleter, local_completer
from cip.resources import EXTRACTOR_ADAPTER
from cip.text.document import Document
from tests.refining import build_prompt, refiner

SETTINGS = ExtractorSettings()


def compare_engines(rows: list[dict]) -> None:
    """Both get one batch for each record, as in a run."""
    batches = []
    for row in rows:
        document = Document(row["context"])
        best = select(document, row["question"], None, SETTINGS.budget_chars).sentences
        batches.append(
            [notation.prompt(document.sentences[i].text) for i in best[: SETTINGS.max_sentences]]
        )
    rates = []
    for engine in (local_completer, TransformersCompleter):
        completer = engine(SETTINGS.model, EXTRACTOR_ADAPTER, PROBE)
        runs = [timed(completer.complete, batch, MAX_TOKENS) for batch in batches]
        written = sum(len(done.pieces) for completions, _ in runs for done in completions)
        rates.append(written / sum(seconds for _, seconds in runs))
    print(
        f"Tokens written a second: {rates[0]:.0f} against {rates[1]:.0f}, "
        f"{rates[0] / rates[1]:.1f}×",
        flush=True,
    )


def compare_with_direct(rows: list[dict]) -> None:
    refine = refiner(SETTINGS)
    target = LocalChat(Pipeline().targets[0])
    extracting = answering = 0.0
    for count, row in enumerate(rows, 1):
        extracting += timed(refine, row["question"], row["context"])[1]
        prompt = build_prompt("direct", row["question"], row["context"])
        answering += timed(target.chat, [{"role": "user", "content": prompt}])[1]
        print(
            f"{count} records: {extracting / count:.1f} s to extract, {answering / count:.1f} s "
            f"to answer directly, 1/{answering / extracting:.1f}",
            flush=True,
        )


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--records", type=int, default=16)
    args = parser.parse_args()
    rows = [r for r in read_split(args.data / "longqa.parquet", "report") if r["length"] == "4-8k"]
    compare_engines(rows[:4])
    compare_with_direct(rows[: args.records])
