"""Evidence recall on longqa.parquet, and how many of its answerable records send no query."""

from statistics import fmean

from benchmarks.common import arguments, quote_spans, read_split, share
from cip.config import ExtractorSettings
from cip.extract.planner.plan import plan
from cip.extract.retrieval import open_ranker
from cip.extract.selection.select import select
from cip.text.document import Document

KEPT_SHARE = 0.8  # of every gold quote

if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--split", default="report")
    parser.add_argument("--no-ranker", action="store_true")
    args = parser.parse_args()
    settings = ExtractorSettings()
    ranker = None if args.no_ranker else open_ranker(settings.ranker)
    recalled, silent, kept, whole = [], [], [], []
    for row in read_split(args.data / "longqa.parquet", args.split):
        if not row["answers"]:
            continue
        question = row["question"]
        selection = select(Document(row["context"]), question, ranker, settings.budget_chars)
        silent.append(not plan(selection, question, ranked=ranker is not None))
        kept.append(sum(span.length for span in selection.spans))
        whole.append(len(row["context"]))
        if quotes := quote_spans(row):
            found = all(
                sum(map(q.overlap, selection.spans)) >= KEPT_SHARE * q.length for q in quotes
            )
            recalled.append((row["dataset"], found))
    print("Evidence recall:", share([found for _, found in recalled]))
    for dataset in sorted({name for name, _ in recalled}):
        print(f"  {dataset}:", share([found for name, found in recalled if name == dataset]))
    print(f"Characters kept: {fmean(kept):.0f} of {fmean(whole):.0f}")
    print("Answerable records that send no query:", share(silent))
