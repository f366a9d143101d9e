"""Reads Excel workbooks, with the cells as the sheet shows them."""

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
from cip.corpus.formats.workbook.cells import shown_value, stored_value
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
        book = openpyxl.load_workbook(
            seekable, read_only=True, data_only=True, keep_links=False, rich_text=True
        )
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
    texts = [[str(stored_value(cell)) for cell in cells] for _, cells in head]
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
    merges = _merges(sheet)
    merged: dict[int, tuple[int, object]] = {}  # It has the last row and the value, by column.
    for number, cells in _rows(sheet):
        values = [
            shown_value(cell) if at in shown else stored_value(cell)
            for at, cell in enumerate(cells)
        ]
        if number <= header_row or header_names([str(value) for value in values]) == names:
            continue
        width = max(len(names), len(values))
        values += [""] * (width - len(values))
        for at, name in enumerate(names):
            if (number, at) in merges and columns.recognised([name]) - {"id"}:
                merged[at] = merges[number, at], values[at]
            elif at in merged and number <= merged[at][0]:
                values[at] = merged[at][1]
        yield Entry(
            f"sheet {sheet.title}, row {number}",
            tuple(islice(chain(names, [""] * width), width)),
            values,
            _fault(cells, names),
            flat=True,
        )


def _merges(sheet: Any) -> dict[tuple[int, int], int]:
    """Finds the last row of each merged cell, by its first row and column.

    People merge one context over its questions. A sheet lists such cells after all its rows, and
    openpyxl does not give them for a sheet that is streamed.
    """
    from openpyxl.utils import range_boundaries

    found, tail = {}, b""
    with sheet._get_source() as source:
        while block := source.read(1 << 20):
            for cells in re.findall(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"', tail + block):
                left, top, _, bottom = range_boundaries(cells.decode())
                found[top, left - 1] = bottom
            tail = block[-100:]
    return found


def _fault(cells: tuple[Any, ...], names: tuple[str, ...]) -> str | None:
    for cell, name in zip(cells, names, strict=False):
        if isinstance(cell.value, str | list) and len(str(cell.value)) == _FULL_CELL:
            return (
                f"the {name!r} cell has Excel's maximum of {_FULL_CELL:,} characters, so it was "
                "probably cut short; use CSV, JSON Lines or Parquet for long texts"
            )
    return None
