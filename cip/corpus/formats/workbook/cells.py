"""Turns one of openpyxl's cells into a value."""

import datetime
import re
from typing import Any

from cip.corpus.formats.markup.inline import Run, Script, join_runs
from cip.corpus.formats.workbook.date_format import Moment, show_date
from cip.corpus.formats.workbook.number_format import show_number

_SCRIPTS: dict[str, Script] = {"superscript": "super", "subscript": "sub"}


def shown_value(cell: Any) -> object:
    """Returns a cell as its format shows it."""
    value = cell.value
    if isinstance(value, list):
        return _unescaped(_rich_text(value))
    if isinstance(value, Moment):
        return show_date(value, cell.number_format)
    if isinstance(value, int | float) and not isinstance(value, bool):
        return show_number(value, cell.number_format or "General")
    return stored_value(cell)


def stored_value(cell: Any) -> object:
    """Returns a cell's own value, but keeps leading zeros and percentages."""
    value = cell.value
    if value is None or cell.data_type == "e":  # #N/A and its kind stand for no value
        return ""
    if isinstance(value, str | list):
        return _unescaped(str(value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date()
    if isinstance(value, int | float) and not isinstance(value, bool):
        code = cell.number_format or ""
        is_padded = re.fullmatch("00+", code) and value == int(value)
        if is_padded or code.endswith("%"):
            return show_number(value, code)
    return value


def _unescaped(text: str) -> str:
    """Excel spells control characters as _x000D_."""
    text = re.sub(r"_x(00[01][0-9A-F])_", lambda code: chr(int(code[1], 16)), text)
    return re.sub(r"\r\n?", "\n", text)


def _rich_text(pieces: list[Any]) -> str:
    """Reads a cell whose parts have fonts of their own, and may be raised or struck."""
    runs = []
    for piece in pieces:
        if isinstance(piece, str):
            runs.append(Run(piece))
        elif not (piece.font and piece.font.strike):
            runs.append(Run(piece.text, _SCRIPTS.get(piece.font and piece.font.vertAlign, "")))
    is_plain = len(runs) == len(pieces) and not any(run.script for run in runs)
    return str(pieces) if is_plain else join_runs(runs)
