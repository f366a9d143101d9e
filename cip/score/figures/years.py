"""Check the numbers of a claim that measure nothing: its years, and the numbers in its names."""

import re
from collections.abc import Sequence

from cip.score.figures.reading import Figures, years_in
from cip.score.figures.stated import read_sentence
from cip.score.figures.vocabulary import scope_words
from cip.score.figures.workings import Workings
from cip.score.rulings import Ruling, quoted
from cip.score.source_sentence import SourceSentence
from cip.score.sources import Sources
from cip.text.quantities import quantities

_SAME_MATTER = 0.8  # the share of a claim's words


def other_year(claim: str, read: Figures, nearby: Sequence[SourceSentence]) -> Ruling | None:
    """Find a year for which the sentences that say the same thing have another."""
    words = scope_words(claim)
    counts = {s: len(words & s.scoped_terms) for s in nearby if not s.table}
    needed = max(_SAME_MATTER * len(words), 2, *counts.values())
    alike = [sentence for sentence, count in counts.items() if count >= needed]
    theirs = _years(alike) if read.years else frozenset()
    if theirs - read.years and (
        wrong := {y for y in read.years - theirs if str(y) not in alike[0].terms}
    ):
        reason = f"It says {min(wrong)}, but the source says {quoted(alike[0].wording)}."
        return Ruling("contradicted", "date", reason, alike[0])
    return None


def unknown_number(
    claim: str, read: Figures, near: Sequence[SourceSentence], sources: Sources, workings: Workings
) -> Ruling | None:
    if not (read.years or read.names) or not near:
        return None
    question = workings.question
    for year in sorted(read.years - _years(near)):
        # A question may set the period, and name a fiscal year as the source does not.
        is_period = sources.holding(str(year)) or "FY" in question
        is_amount = any(str(year) in sentence.terms for sentence in near)  # such as "1,500"
        if not is_amount and not (year in workings.asked.years and is_period):
            return Ruling("unsupported", "date", f"The sources do not give {year} for this.")
    text = " ".join(part.wording for sentence in near for part in (*sentence.scope, sentence))
    known = quantities(f"{text} {question}") if read.names else []
    for name in read.names:
        digits = name.span.of(claim)
        is_quarter = re.search(rf"\b[QH]{re.escape(digits)}\b", claim)
        if not is_quarter and not any(abs(name.number) == abs(other.number) for other in known):
            return Ruling("unsupported", "number", f"The sources do not give {digits} for this.")
    return None


def _years(sentences: Sequence[SourceSentence]) -> frozenset[int]:
    parts = {part for sentence in sentences for part in (*sentence.scope, sentence)}
    return frozenset().union(*(read_sentence(p).years | years_in(p.wording) for p in parts))
