"""The extract stage: select, plan, read, prune, and merge in what the searches find."""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from threading import Lock
from typing import Any

from cip.config import ExtractorSettings
from cip.extract.conflicts import conflict_flags
from cip.extract.edges import Wanted, anchor_edges, merge_mentions, read_edges
from cip.extract.notation import Reading
from cip.extract.planner.plan import plan
from cip.extract.pruning import cycle_flags, prune
from cip.extract.readers import open_reader
from cip.extract.results import Extraction, Need, Refinement
from cip.extract.selection.hops import Ranker
from cip.extract.selection.select import Selection, select
from cip.graph import Edge, Graph
from cip.search.relevance import answers
from cip.search.results import Finding, Hit, Search
from cip.search.searcher import Searcher
from cip.text.document import Document
from cip.text.spans import Span

_LEAST_FINDING_CHARS = 400
_HIGHLIGHTS = 2
_MOST_HIGHLIGHT_CHARS = 600


def open_ranker(model: str | None) -> Ranker | None:
    if model is None:
        return None
    from cip.models.encoders import PairClassifier

    classifier = PairClassifier(model)
    return lambda pairs: classifier.logits(pairs)[:, -1]


@dataclass(frozen=True)
class _Selected:
    question: str
    selection: Selection
    needs: list[Need]
    collect: Callable[[], list[Search]]
    wanted: list[Wanted]


class Refiner:
    """Threads may share one. They take turns at the models and wait for searches together."""

    def __init__(
        self,
        settings: ExtractorSettings,
        searcher: Searcher,
        turn: AbstractContextManager[Any] | None = None,
    ) -> None:
        self._settings = settings
        self._searcher = searcher
        self._turn = turn or Lock()
        self._ranker = open_ranker(settings.ranker)
        self._reader = open_reader(settings)

    def refine(self, question: str, context: str, stored: Extraction | None = None) -> Refinement:
        if stored is None:
            return self.start([(question, context)])[0]()
        collect = self._searcher.start([need.query for need in stored.needs])
        return self._finish(question, context, stored, collect)

    def start(self, records: Sequence[tuple[str, str]]) -> list[Callable[[], Refinement]]:
        """Extract from questions and contexts in one batch. Each result waits for its searches."""
        with self._turn:
            started = time.monotonic()
            # The searches run while the model reads.
            selected = [self._select(question, context) for question, context in records]
            texts = [doc.sentences[index].text for one in selected for doc, index, _ in one.wanted]
            readings = iter(self._reader.read(texts))
            graphs = [_graph_of(one, list(islice(readings, len(one.wanted)))) for one in selected]
            seconds = (time.monotonic() - started) / len(records)
        extractions = (
            Extraction(
                one.selection.spans,
                graph,
                one.needs,
                len(one.wanted),
                faults,
                seconds,
                _highlights(one.selection),
            )
            for one, (graph, faults) in zip(selected, graphs, strict=True)
        )
        return [
            partial(self._finish, *record, extraction, one.collect)
            for record, extraction, one in zip(records, extractions, selected, strict=True)
        ]

    def _select(self, question: str, context: str) -> _Selected:
        document = Document(context)
        # A context that fits the budget whole is not worth a neural ranking.
        ranker = self._ranker if len(context) > self._settings.budget_chars else None
        selection = select(document, question, ranker, self._settings.budget_chars)
        needs = plan(selection, question, ranked=ranker is not None)
        collect = self._searcher.start([need.query for need in needs])
        readable = _readable(selection)[: self._settings.max_sentences if question else None]
        return _Selected(
            question, selection, needs, collect, [(document, i, None) for i in readable]
        )

    def _finish(
        self,
        question: str,
        context: str,
        extraction: Extraction,
        collect: Callable[[], list[Search]],
    ) -> Refinement:
        started = time.monotonic()
        searches = collect()
        waited = time.monotonic() - started
        if not any(search.hits for search in searches):
            return Refinement(extraction, extraction.graph, searches, search_seconds=waited)
        with self._turn:
            started = time.monotonic()
            findings, edges = self._read_results(searches, context)
            asked = " ".join([question, *(need.node for need in extraction.needs)])
            graph = _graph([*extraction.graph.edges, *edges], asked, extraction.graph)
            return Refinement(
                extraction, graph, searches, findings, waited + time.monotonic() - started
            )

    def _read_results(
        self, searches: Sequence[Search], context: str
    ) -> tuple[list[Finding], list[Edge]]:
        """Each query's results go through the same selection, and share half a context's budget."""
        answered = [search for search in searches if search.hits]
        budget = max(_LEAST_FINDING_CHARS, self._settings.budget_chars // 2 // len(answered))
        findings: dict[str, Finding] = {}
        wanted: list[Wanted] = []
        for search in answered:
            hits = [
                hit
                for hit in search.hits
                if hit.url not in findings
                and answers(hit, search.query)
                and hit.text.strip() not in context
            ]
            text, places = _join(hits)
            selection = select(Document(text), search.query, self._ranker, budget)
            best = [selection.document.sentences[index].span for index in _readable(selection)[:1]]
            for hit, place in zip(hits, places, strict=True):
                if spans := _within(selection.spans, place):
                    findings[hit.url] = Finding(hit, spans)
                for span in _within(best, place):
                    page = Document(hit.text)
                    wanted += [
                        (page, i, hit.url)
                        for i, s in enumerate(page.sentences)
                        if s.span.overlap(span)
                    ]
        return list(findings.values()), read_edges(self._reader, wanted)[0]


def _readable(selection: Selection) -> list[int]:
    sentences = selection.document.sentences
    return [index for index in selection.sentences if sentences[index].kind != "row"]


def _highlights(selection: Selection) -> list[Span]:
    if selection.ranking is None:
        return []
    best = (selection.document.sentences[index].span for index in selection.sentences[:_HIGHLIGHTS])
    return [
        span
        for span in best
        if span.length <= _MOST_HIGHLIGHT_CHARS
        and any(span.overlap(kept) == span.length for kept in selection.spans)
    ]


def _graph_of(selected: _Selected, readings: Sequence[Reading]) -> tuple[Graph, dict[str, int]]:
    """With the count of what was discarded."""
    selection = selected.selection
    edges, faults = anchor_edges(selected.wanted, readings)
    flags = conflict_flags([selection.document.sentences[index] for index in selection.sentences])
    question = selected.question if selection.ranking else ""
    return _graph(edges, question, Graph(flags=flags)), dict(faults)


def _graph(edges: Sequence[Edge], question: str, earlier: Graph) -> Graph:
    merged = merge_mentions(edges)
    kept = prune(merged, question) if question else merged
    return Graph(kept, [flag for flag in earlier.flags if flag.kind != "cycle"] + cycle_flags(kept))


def _join(hits: Sequence[Hit]) -> tuple[str, list[Span]]:
    """The hits as one document, and where each one's text lies in it."""
    text, places = "", []
    for hit in hits:
        text += f"# {' '.join(hit.title.split())[:100] or 'Untitled'}\n"
        places.append(Span(len(text), len(text) + len(hit.text)))
        text += f"{hit.text}\n\n"
    return text, places


def _within(spans: Sequence[Span], place: Span) -> list[Span]:
    return [
        Span(max(span.start, place.start) - place.start, min(span.end, place.end) - place.start)
        for span in spans
        if span.overlap(place)
    ]
