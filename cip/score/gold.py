"""Where a record's gold evidence lies, and how much of it a selection kept."""

from collections.abc import Sequence

from cip.records import Record
from cip.text.spans import Span, locate

_ENOUGH = 0.8


def gold_spans(record: Record) -> list[Span]:
    """A quote that is not in the context is left out."""
    spans = []
    for quote in record.evidence or []:
        start = record.context.find(quote)
        if span := Span(start, start + len(quote)) if start >= 0 else locate(quote, record.context):
            spans.append(span)
    return spans


def gold_kept(record: Record, kept: Sequence[Span]) -> float | None:
    """The share of the quotes that lie at least four fifths inside `kept`."""
    quotes = gold_spans(record)
    inside = [sum(map(quote.overlap, kept)) >= _ENOUGH * quote.length for quote in quotes]
    return sum(inside) / len(inside) if inside else None


def gold_passages(record: Record) -> int | None:
    """In how many passages, as blank lines part them, a quote starts."""
    return len({record.context.count("\n\n", 0, span.start) for span in gold_spans(record)}) or None
