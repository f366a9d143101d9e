"""Time from record to answer, `cip-focused` against `reactive`, with the paper's timings.

A search takes 2 s and a generation 1 s, both on loopback servers. The reactive target searches
three times. Our side pays for its real extraction, and for reading the results.
"""

from concurrent.futures import ThreadPoolExecutor

from benchmarks.common import arguments, read_split, timed
from cip.answer.answerer import Job
from cip.config import Pipeline, SearchSettings
from cip.records import Record
from cip.search.providers import open_provider
from cip.search.searcher import Searcher
from cip.stages.chain import REFINING, Chain
from cip.stages.stage import Services
from cip.stages.work import Work
from tests.llm_server import LlmServer
from tests.search_server import SearchServer

SEARCHES, SEARCH_S, GENERATION_S = 3, 2.0, 1.0


def reply(body: dict) -> str:
    first, asked = body["messages"][0]["content"], len(body["messages"]) // 2
    wants_more = "SEARCH: " in first and asked < SEARCHES
    return f"SEARCH: {asked} {first.rpartition('Question: ')[2]}" if wants_more else "An answer."


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--split", default="report")
    parser.add_argument("--records", type=int, default=16)
    args = parser.parse_args()
    rows = [row for row in read_split(args.data / "gaps.parquet", args.split) if row["missing"]]
    pages = open_provider(
        SearchSettings(provider="corpus", path=str(args.data / "search-corpus.parquet"))
    )
    with (
        SearchServer(lambda query: pages.search(query, 1).hits, delay_s=SEARCH_S) as web,
        LlmServer(reply, GENERATION_S) as llm,
        ThreadPoolExecutor(64) as threads,
    ):
        pipeline = Pipeline(
            search={"provider": "searxng", "url": web.url},
            targets=[
                {
                    "name": "t",
                    "provider": "openai",
                    "model": "m",
                    "base_url": llm.url,
                    "concurrency": 64,
                }
            ],
            methods=["cip-focused", "reactive"],
        )
        provider = open_provider(pipeline.search)
        searcher = Searcher(
            pipeline.search, lambda query: threads.submit(provider.search, query, 15)
        )
        chain = Chain(Services(pipeline, lambda: searcher), [*REFINING, "answer"])

        def answer(row: dict, method: str):
            record = Record(row["id"], row["question"], row["context"])
            work = chain.run(Work(record, [Job("t", method, 0)]))
            assert work.answers[0].reply.status == "ok"
            return work.refinement

        answer(rows[-1], "cip-focused")
        rows = rows[: args.records]
        ours = [timed(answer, row, "cip-focused") for row in rows]
        # These only wait, so they can do so side by side.
        reactive = [s for _, s in threads.map(lambda row: timed(answer, row, "reactive"), rows)]
    baseline = sum(reactive) / len(reactive)
    for name, runs in (("All", ours), ("Those that searched", [r for r in ours if r[0].searches])):
        mean = sum(seconds for _, seconds in runs) / len(runs)
        extracting = sum(refinement.extraction.seconds for refinement, _ in runs) / len(runs)
        print(
            f"{name} (n={len(runs)}): {mean:.1f} s, of which {extracting:.1f} s extraction, "
            f"against {baseline:.1f} s: {1 - mean / baseline:.0%} saved"
        )
