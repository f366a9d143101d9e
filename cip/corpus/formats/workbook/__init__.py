"""Reads Excel workbooks, with the cells as the sheet shows them."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, Any

from cip.corpus import limits
from cip.corpus.columns import Columns
from cip.corpus.entries import Entry, UnreadableError
from cip.corpus.formats.header import SEARCHED_ROWS, find_header, header_names
from cip.corpus.formats.workbook.date_format import Moment, show_date
from cip.corpus.formats.workbook.number_format import show_number
from cip.corpus.unpack import random_access

_FULL_CELL = 32_767
# Ids and metadata keep their values, so that a new number format does not make a new record.
_SHOWN_ROLES = {"question", "context", "answers", "evidence", "response", "text", "title"}
Header = tuple[int, tuple[str, ...]]  # These are the row's number and its names.


def read_workbook(file: IO[bytes], columns: Columns) -> Iterator[Entry]:
    """Reads each visible sheet that has the needed columns, which a cover sheet has not."""
    import openpyxl

    # It warns of styles and extensions that it would lose on saving.
    warnings.filterwarnings("ignore", module="openpyxl")
    with random_access(file) as seekable:
        _check_size(seekable)
        book = openpyxl.load_workbook(seekable, read_only=True, data_only=True, keep_links=False)
        sheets = [
            (sheet, header)
            for sheet in book.worksheets
            if sheet.sheet_state == "visible" and (header := _header(sheet, columns))
        ]
        usable = [(sheet, header) for sheet, header in sheets if columns.suffice(header[1])]
        # With none, the likeliest sheet supplies the names for the message.
        likeliest = sorted(sheets, key=lambda pair: -len(columns.recognised(pair[1][1])))[:1]
        for sheet, header in usable or likeliest:
            yield from _entries(sheet, header, columns)


def _check_size(file: IO[bytes]) -> None:
    """Sheets are streamed, but the strings that they share are loaded whole."""
    with zipfile.ZipFile(file) as package:
        whole = (part for part in package.infolist() if "worksheets/" not in part.filename)
        if sum(part.file_size for part in whole) > limits.WHOLE_BYTES:
            raise UnreadableError(
                f"the workbook unpacks to over {limits.WHOLE_BYTES:,} bytes; save it as CSV"
            )


def _header(sheet: Any, columns: Columns) -> Header | None:
    head = list(islice(_rows(sheet), SEARCHED_ROWS))
    texts = [[str(_value(cell)) for cell in cells] for _, cells in head]
    at = find_header(texts, columns)
    return None if at is None else (head[at][0], header_names(texts[at]))


def _rows(sheet: Any) -> Iterator[tuple[int, tuple[Any, ...]]]:
    sheet.reset_dimensions()  # Some writers state a wrong size, which would hide rows.
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if any(cell.value is not None and str(cell.value).strip() for cell in cells):
            yield number, cells


def _entries(sheet: Any, header: Header, columns: Columns) -> Iterator[Entry]:
    header_row, names = header
    shown = {at for at, name in enumerate(names) if columns.recognised([name]) & _SHOWN_ROLES}
    for number, cells in _rows(sheet):
        values = [_shown(cell) if at in shown else _value(cell) for at, cell in enumerate(cells)]
        if number <= header_row or header_names([str(value) for value in values]) == names:
            continue
        width = max(len(names), len(values))
        yield Entry(
            f"sheet {sheet.title}, row {number}",
            tuple(islice(chain(names, [""] * width), width)),
            list(islice(chain(values, [""] * width), width)),
            _fault(cells, names),
            flat=True,
        )


def _fault(cells: tuple[Any, ...], names: tuple[str, ...]) -> str | None:
    for cell, name in zip(cells, names, strict=False):
        if isinstance(cell.value, str) and len(cell.value) == _FULL_CELL:
            return (
                f"the {name!r} cell has Excel's maximum of {_FULL_CELL:,} characters, so it was "
                "probably cut short; use CSV, JSON Lines or Parquet for long texts"
            )
    return None


def _shown(cell: Any) -> object:
    value = cell.value
    if isinstance(value, Moment):
        return show_date(value, cell.number_format)
    if isinstance(value, int | float) and not isinstance(value, bool):
        return show_number(value, cell.number_format or "General")
    return _value(cell)


def _value(cell: Any) -> object:
    value = cell.value
    if value is None or cell.data_type == "e":  # #N/A and its kind stand for no value
        return ""
    if isinstance(value, str):
        # Excel spells control characters as _x000D_.
        value = re.sub(r"_x(00[01][0-9A-F])_", lambda code: chr(int(code[1], 16)), value)
        return re.sub(r"\r\n?", "\n", value)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date()
    if isinstance(value, int | float) and not isinstance(value, bool):
        code = cell.number_format or ""
        is_padded = re.fullmatch("00+", code) and value == int(value)
        if is_padded or code.endswith("%"):
            return show_number(value, code)
    return value
