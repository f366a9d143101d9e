"""Finds the header of a CSV file or sheet, which may stand below a title."""

from collections.abc import Sequence

from cip.corpus.columns import Columns

SEARCHED_ROWS = 30


def find_header(rows: Sequence[Sequence[str]], columns: Columns) -> int | None:
    """Returns the position of the header among the first rows, or None if they are all empty."""
    filled = [sum(1 for cell in row if cell.strip()) for row in rows]
    if not any(filled):
        return None
    best, best_roles = filled.index(max(filled)), 0
    for at, row in enumerate(rows):
        roles = len(columns.recognised(row))
        # One known word below a row as wide is a cell that happens to say "text".
        is_data = roles == 1 and filled[at] > 1 and max(filled[:at], default=0) >= filled[at]
        if roles > best_roles and not is_data:
            best, best_roles = at, roles
            if columns.suffice(row) and filled[at] > 1:
                break
    if not best_roles:
        best = next((at for at, count in enumerate(filled) if count > 1), best)
    return best


def header_names(row: Sequence[str]) -> tuple[str, ...]:
    return tuple(cell.strip() for cell in row)
