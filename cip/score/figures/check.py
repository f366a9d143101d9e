"""Check every figure of a claim: a source states it in the claim's scope, or it is derived."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from cip.score.figures.comparisons import check_comparison, may_compare
from cip.score.figures.counting import counted
from cip.score.figures.derivation import derive
from cip.score.figures.expressions import read_equations
from cip.score.figures.inputs import input_groups
from cip.score.figures.matching import Wording, confirms, shared
from cip.score.figures.quoting import describe, find_quoted
from cip.score.figures.reading import Figure, Figures, read_figures
from cip.score.figures.sides import other_side
from cip.score.figures.stated import stated_near
from cip.score.figures.vocabulary import (
    FALL,
    REPORTING,
    direction,
    is_month,
    run_together,
    scope_words,
)
from cip.score.figures.workings import Result, Workings, shown
from cip.score.figures.years import other_year, unknown_number
from cip.score.rulings import Ruling
from cip.score.source_sentence import SourceSentence
from cip.score.sources import Evidence, Sources, name_terms
from cip.text.wording import NEGATION, causal_cues

_MOST_FIGURES = 40
_LONGEST_RESULT_NAME = 5  # the words that a response may give to what an equation computes


@dataclass
class FigureCheck:
    ruling: Ruling | None = None  # None leaves the claim's words to the entailment model.
    matches: dict[Figure, list[Figure]] = field(default_factory=dict)  # the stated, by the claimed
    results: dict[Figure, Result] = field(default_factory=dict)
    equations: list[Ruling] = field(default_factory=list)

    @property
    def used(self) -> list[Figure]:
        """The stated figures that the claim rests on."""
        inputs = [figure for result in self.results.values() for figure in result.inputs]
        return [*(figures[0] for figures in self.matches.values()), *inputs]

    @property
    def sentences(self) -> list[SourceSentence]:
        return list(dict.fromkeys(figure.sentence for figure in self.used if figure.sentence))


def check_figures(
    claim: str, evidence: Evidence, sources: Sources, workings: Workings
) -> FigureCheck:
    chains = list(read_equations(claim))
    read = read_figures(claim, [expression.span for chain in chains for expression in chain])
    claimed = [f for f in read.figures if not (f.quantity and f.quantity.loose)]
    if len(claimed) > _MOST_FIGURES:
        reason = f"It has more than {_MOST_FIGURES} figures, which is too many to check."
        return FigureCheck(Ruling("unsupported", "number", reason))
    if not read.years:
        claimed = [replace(f, years=workings.implied_years) if f.quantity else f for f in claimed]
    compares = not (claimed or chains) and may_compare(claim)
    is_needed = claimed or chains or compares
    stated = stated_near(claim, workings.question, evidence, sources) if is_needed else []
    check = FigureCheck(equations=[workings.check(chain, claim, stated) for chain in chains])
    faults = [ruling for ruling in check.equations if ruling.verdict != "supported"]
    faults += _account_for(claimed, claim, read, stated, evidence, workings, check)
    near = [*check.sentences, *evidence.nearby, *evidence.numbered]
    check.ruling = (
        next(iter(faults), None)
        or _against_direction(claim, check)
        or other_side(claim, check.matches)
        or (check_comparison(claim, stated, workings) if compares else None)
        or (None if check.results or chains else other_year(claim, read, evidence.nearby))
        or (None if chains else unknown_number(claim, read, near, sources, workings))
        or _settled(claim, check, workings)
    )
    if check.ruling and check.ruling.verdict == "supported":
        workings.words |= scope_words(claim)
    return check


def _account_for(
    claimed: list[Figure],
    claim: str,
    read: Figures,
    stated: Sequence[Figure],
    evidence: Evidence,
    workings: Workings,
    check: FigureCheck,
) -> list[Ruling]:
    """Fill in the check's matches and results, and return the faults of the other figures."""
    wording = Wording(claim, workings.leaves_out_scale)
    faults: dict[Figure, Ruling] = {}
    found = {figure: find_quoted(figure, stated, wording) for figure in claimed}
    check.matches = {figure: one for figure, one in found.items() if isinstance(one, list)}
    own = [replace(one[0], role=f.role or one[0].role) for f, one in check.matches.items()]
    for figure, fault in found.items():
        if isinstance(fault, list):
            continue
        result = workings.computed(figure, any_sign=bool(FALL.search(claim) or "loss" in claim))
        if result is None and figure.quantity and figure.quantity.value:
            groups = input_groups(figure, claim, read.years, own, stated, evidence, workings)
            if derived := derive(figure, claim, groups):
                written = derived.value * figure.quantity.number / figure.quantity.value
                result = Result(derived.value, written, str(derived), derived.inputs)
            result = result or counted(figure, claim, evidence.premise, workings.question)
        # A date that only repeats the question sets the claim's period, and is no fact of its own.
        is_asked = figure.date and any(confirms(figure, f, wording) for f in workings.asked.figures)
        if result:
            check.results[figure] = result
            words, years = result.words | figure.words, figure.years or result.years
            workings.results.append(replace(result, words=words, years=years, is_final=True))
        elif not (is_asked and fault.verdict == "unsupported"):
            faults[figure] = fault
    # An amount that the question supposes, as in "what do three tickets cost?", may be an input.
    given = [f for result in check.results.values() for f in result.inputs if f.sentence is None]
    faults = {
        f: fault for f, fault in faults.items() if not any(confirms(f, g, wording) for g in given)
    }
    workings.rejected += faults
    workings.quoted += [one[0] for figure, one in check.matches.items() if figure.quantity]
    return list(faults.values())


def _against_direction(claim: str, check: FigureCheck) -> Ruling | None:
    ends = [figure for figure in check.matches if figure.role and figure.quantity]
    if sorted(figure.role for figure in ends) != ["from", "to"]:
        return None
    old, new = sorted(ends, key=lambda figure: figure.role)
    said = direction(claim[: ends[0].span.start])
    if not (old.quantity and new.quantity) or old.kind != new.kind or old.quantity.value <= 0:
        return None
    if said * (new.quantity.value - old.quantity.value) < 0:
        reason = f"From {old.text} to {new.text} is a {'fall' if said > 0 else 'rise'}."
        return Ruling("contradicted", "arithmetic", reason)
    return None


def _settled(claim: str, check: FigureCheck, workings: Workings) -> Ruling | None:
    """Support a claim that says no more than its cells and calculations do."""
    amounts = {claimed: found[0] for claimed, found in check.matches.items() if claimed.quantity}
    cells = {claimed: found for claimed, found in amounts.items() if found.cell}
    if not (check.equations or check.results or (cells and cells == amounts)):
        return None
    if NEGATION.search(claim) or causal_cues(claim):
        return None
    words = scope_words(claim)
    rest = {word for word in words - REPORTING - workings.words if not is_month(word)}
    for figure in check.used:
        rest -= figure.words | (figure.sentence.scoped_terms if figure.sentence else set())
        rest -= run_together(rest, figure.cell.row_label) if figure.cell else set()
    if not all(result.inputs for result in check.results.values()):
        return None  # A count fits by chance too often to settle anything.
    if check.equations:
        return check.equations[0] if len(rest) <= _LONGEST_RESULT_NAME else None
    for claimed, found in cells.items():
        # "In 2017 it was $5 million" goes on from what was asked or said before.
        named = words if check.results or claimed.words - REPORTING else frozenset(workings.words)
        if not shared(replace(claimed, words=named, years=frozenset()), found) - REPORTING:
            return None
    is_precise = all(len(re.sub(r"\D", "", f.text)) >= 3 for f in [*amounts, *check.results])
    if len(rest) > (1 if is_precise else 0) or rest & name_terms(claim):
        return None
    if check.results:
        result = next(iter(check.results.values()))
        reason = f"It follows from the sources: {result.formula} gives {shown(result.written)}."
        return Ruling("supported", "arithmetic", reason, result.sentence)
    reason = "; the ".join(describe(figure) for figure in list(cells.values())[:3])
    return Ruling("supported", "table", f"The {reason}.", next(iter(cells.values())).sentence)
