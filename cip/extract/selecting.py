"""Chooses a record's evidence, the queries for what it lacks, and the sentences to be read."""

from collections.abc import Sequence
from dataclasses import dataclass

from cip.config import ExtractorSettings
from cip.extract.conflicts import conflict_flags
from cip.extract.edges import Wanted, wanted_sentence
from cip.extract.planner.plan import plan
from cip.extract.results import Need
from cip.extract.selection.hops import Ranker
from cip.extract.selection.select import Selection, select
from cip.graph import Flag
from cip.search.relevance import answers
from cip.search.results import Finding, Hit, Search
from cip.text.document import Document
from cip.text.spans import Span

_LEAST_FINDING_CHARS = 400
_HIGHLIGHTS = 2
_MOST_HIGHLIGHT_CHARS = 600


@dataclass(frozen=True)
class Selected:
    evidence: list[Span]
    highlights: list[Span]
    needs: list[Need]
    flags: list[Flag]
    wanted: list[Wanted]
    about_whole: bool  # Then no edge is pruned for being far from the question.


def select_evidence(
    document: Document, question: str, ranker: Ranker | None, settings: ExtractorSettings
) -> Selected:
    # A context that fits the budget whole is not worth a neural ranking.
    ranker = ranker if len(document.text) > settings.budget_chars else None
    selection = select(document, question, ranker, settings.budget_chars)
    readable = _readable(selection)[: settings.max_sentences if question else None]
    return Selected(
        selection.spans,
        _highlights(selection),
        plan(selection, question, ranked=ranker is not None),
        conflict_flags([document.sentences[index] for index in selection.sentences]),
        [wanted_sentence(document, index) for index in readable],
        about_whole=selection.ranking is None,
    )


def select_findings(
    searches: Sequence[Search], context: str, ranker: Ranker | None, settings: ExtractorSettings
) -> tuple[list[Finding], list[Wanted]]:
    """Each query's results go through the same selection, and share half a context's budget."""
    answered = [search for search in searches if search.hits]
    budget = max(_LEAST_FINDING_CHARS, settings.budget_chars // 2 // max(len(answered), 1))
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
        selection = select(Document(text), search.query, ranker, budget)
        best = [selection.document.sentences[index].span for index in _readable(selection)[:1]]
        for hit, place in zip(hits, places, strict=True):
            if spans := _within(selection.spans, place):
                findings[hit.url] = Finding(hit, spans)
            for span in _within(best, place):
                page = Document(hit.text)
                wanted += [
                    wanted_sentence(page, index, hit.url)
                    for index, sentence in enumerate(page.sentences)
                    if sentence.span.overlap(span)
                ]
    return list(findings.values()), wanted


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
