"""Check a claim against table cells that hold words, such as a name or a yes."""

from cip.score.figures.vocabulary import Words, names_label, scope_words
from cip.score.rulings import Ruling, quoted
from cip.score.source_sentence import SourceSentence, is_ticked
from cip.score.sources import Evidence
from cip.text.tables import Cell


def other_cell(claim: str, evidence: Evidence, is_denial: bool) -> Ruling | None:
    """Find a cell in the row that the claim names which says otherwise."""
    words = scope_words(claim)
    rows = [row for row in evidence.nearby if row.cells]
    named = [row for row in rows if names_label(words, row.cells[0].row_label)]
    for row in named if len(named) == 1 else ():
        others = [cell for other in rows if other.table is row.table for cell in other.cells]
        for cell in row.cells:
            if is_ticked(cell) is not None:
                differs = is_ticked(cell) == is_denial and names_label(words, cell.column_heading)
            else:
                differs = not is_denial and _is_replaced(cell, row, others, words)
            if differs:
                place = f"{quoted(cell.row_label)} under {quoted(cell.column_heading)}"
                reason = f"The table gives {quoted(cell.text)} for {place}."
                return Ruling("contradicted", "table", reason, row)
    return None


def _is_replaced(cell: Cell, row: SourceSentence, others: list[Cell], words: Words) -> bool:
    """Tell whether the claim has what another row holds in this cell's column, and not this."""
    return not words & scope_words(cell.text) and any(
        other.column_heading == cell.column_heading
        and names_label(words, other.text)
        and not scope_words(other.text) <= row.scoped_terms
        for other in others
    )
