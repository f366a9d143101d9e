import threading
from concurrent.futures import Future, ThreadPoolExecutor

import pytest

from cip.config import ExtractorSettings, SearchSettings
from cip.errors import RunStoppedError
from cip.models.limits import Halt
from cip.resources import SAMPLE_PAGES
from cip.search.dispatcher import Dispatcher
from cip.search.providers import open_provider
from cip.search.relevance import answers
from cip.search.results import Hit, Search
from cip.search.searcher import Searcher
from tests.corpora import SAMPLE
from tests.refining import refiner

CORPUS = SearchSettings(provider="corpus", path=str(SAMPLE_PAGES))


def searcher_over(search, settings=CORPUS):
    threads = ThreadPoolExecutor(4)
    return Searcher(settings, lambda query: threads.submit(search, query))


def test_the_corpus_ranks_pages_and_says_when_it_has_none():
    provider = open_provider(CORPUS)
    found = provider.search("dapremin HARBOUR-CV results", 1)
    assert [len(found.hits), found.hits[0].title] == [3, "HARBOUR-CV: results of the dapremin arm"]
    assert provider.search("xylophone", 1).status == "nothing_found"


def test_a_records_queries_are_under_way_together():
    together = threading.Barrier(3, timeout=10)

    def search(query):
        together.wait()
        return Search(query, "nothing_found")

    found = searcher_over(search).search(["a", "b", "c"])
    assert [search.status for search in found] == ["nothing_found"] * 3


def test_a_search_past_the_deadline_has_failed():
    (late,) = Searcher(SearchSettings(deadline_s=0.05), lambda query: Future()).search(["a"])
    assert (late.status, late.error) == ("failed", "no reply within 0.05 s")


def test_an_identical_query_is_sent_once_unless_it_failed():
    sent = []

    def fetch(query, timeout_s):
        sent.append(query)
        return Search(query, "failed" if query == "bad" else "nothing_found")

    with ThreadPoolExecutor(4) as threads:
        dispatcher = Dispatcher(CORPUS, fetch)
        list(threads.map(dispatcher.search, ["red fox", "Red  Fox"] * 4))
    dispatcher.search("bad")
    dispatcher.search("bad")
    assert [query.lower().split() for query in sent] == [["red", "fox"], ["bad"], ["bad"]]


def test_the_rate_limit_throttles_what_would_miss_the_deadline():
    settings = SearchSettings(provider="wikipedia", requests_per_minute=1, deadline_s=1)
    dispatcher = Dispatcher(settings, lambda query, _: Search(query, "nothing_found"))
    assert [dispatcher.search(query).status for query in "ab"] == ["nothing_found", "throttled"]


def test_a_batch_run_waits_for_its_own_rate_limit():
    settings = SearchSettings(provider="wikipedia", requests_per_minute=300, deadline_s=0.1)
    dispatcher = Dispatcher(settings, lambda query, _: Search(query, "nothing_found"), patient=True)
    with ThreadPoolExecutor(4) as threads:
        searcher = Searcher(
            settings, lambda query: threads.submit(dispatcher.search, query), Halt()
        )
        assert [found.status for found in searcher.search("abcd")] == ["nothing_found"] * 4


def test_a_stop_ends_that_wait():
    halt = Halt()
    with pytest.raises(RunStoppedError):
        halt.stop("Interrupted.")
    with pytest.raises(RunStoppedError, match="Interrupted"):
        Searcher(SearchSettings(), lambda query: Future(), halt).search(["a"])


def test_a_stray_result_is_told_from_one_on_the_matter():
    pears = Hit("Storing pears", "u", "Give the fruit a twist.")
    assert not answers(pears, "Brindlemere Foods notice give")
    assert answers(pears, "storing pears cellar winter months")


def test_results_join_the_graph_with_their_address():
    case = SAMPLE["two-trial-arms"]
    searcher = searcher_over(lambda query: open_provider(CORPUS).search(query, 1))
    refine = refiner(ExtractorSettings(backend="parser"), searcher)
    refinement = refine(case.question, case.context)
    shown = " ".join(finding.excerpt() for finding in refinement.findings)
    assert "by 22 per cent" in shown
    assert "by 9 per cent" in shown
    pages = {finding.hit.url: finding.hit.text for finding in refinement.findings}
    outside = [edge for edge in refinement.graph.edges if edge.url]
    assert outside
    for edge in outside:
        assert edge.target.lower() in pages[edge.url][edge.start_char : edge.end_char].lower()


def test_a_crashing_search_does_not_fail_the_record():
    case = SAMPLE["two-trial-arms"]
    refine = refiner(ExtractorSettings(backend="parser"), searcher_over(lambda query: 1 / 0))
    refinement = refine(case.question, case.context)
    assert [search.status for search in refinement.searches] == ["failed", "failed"]
    assert refinement.graph.edges
