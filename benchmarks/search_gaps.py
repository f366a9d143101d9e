"""Does the planner ask when a passage is missing, only then, and does the passage come back?"""

from concurrent.futures import Future

from benchmarks.common import arguments, read_split, share
from cip.config import ExtractorSettings, SearchSettings
from cip.search.providers import open_provider
from cip.search.results import Search
from cip.search.searcher import Searcher
from tests.refining import refiner


def corpus_searcher(path: str) -> Searcher:
    settings = SearchSettings(provider="corpus", path=path)

    def send(query: str) -> Future[Search]:
        future: Future[Search] = Future()
        future.set_result(open_provider(settings).search(query, settings.deadline_s))
        return future

    return Searcher(settings, send)


def holds(pages: list[str], missing: str | list[str]) -> bool:
    quotes = [missing] if isinstance(missing, str) else missing
    return all(any(quote in page or page in quote for page in pages) for quote in quotes)


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--split", default="report")
    args = parser.parse_args()
    # Queries are planned from the selection, so the backend that reads the graph plays no part.
    searcher = corpus_searcher(str(args.data / "search-corpus.parquet"))
    refine = refiner(ExtractorSettings(backend="parser"), searcher)
    rows = read_split(args.data / "gaps.parquet", args.split)
    refined = [(row["missing"], refine(row["question"], row["context"])) for row in rows]
    gaps = [(missing, r) for missing, r in refined if missing]
    whole = [r for missing, r in refined if not missing]
    returned = [holds([h.text for s in r.searches for h in s.hits], m) for m, r in gaps]
    print("The missing passage comes back:", share(returned))
    print(
        "and reaches the prompt:",
        share([holds([f.hit.text for f in r.findings], m) for m, r in gaps]),
    )
    print("Records with a gap that query:", share([bool(r.searches) for _, r in gaps]))
    print("Records without one that query:", share([bool(r.searches) for r in whole]))
