"""One reader for each file format. Heavy libraries load only when their format is met."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import IO

from cip.corpus.columns import Columns
from cip.corpus.decoding import open_text
from cip.corpus.entries import Entry, UnreadableError
from cip.corpus.formats.delimited import read_delimited
from cip.corpus.formats.documents import read_document
from cip.corpus.formats.json_rows import read_json
from cip.corpus.formats.parquet import read_parquet
from cip.corpus.formats.workbook import read_workbook
from cip.corpus.unpack import uncompressed_name

_KINDS = {
    **dict.fromkeys((".parquet", ".pq", ".parq"), "parquet"),
    **dict.fromkeys((".jsonl", ".ndjson", ".jsonlines"), "jsonl"),
    **dict.fromkeys((".tsv", ".tab"), "tsv"),
    **dict.fromkeys((".xlsx", ".xlsm"), "xlsx"),
    **dict.fromkeys((".txt", ".text", ".md", ".markdown", ".rst"), "text"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **{f".{kind}": kind for kind in ("json", "csv", "pdf", "docx")},
}
_SAVE_AS = {".xls": "xlsx", ".ods": "xlsx", ".doc": "docx", ".odt": "docx", ".rtf": "docx"}
_DOCUMENTS = ("text", "html", "pdf", "docx")
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


def is_document(name: str) -> bool:
    """Tell by its name whether a file is meant as one text, even in a format that is not read."""
    suffix = _suffix(name)
    return _KINDS.get(suffix) in _DOCUMENTS or _SAVE_AS.get(suffix) == "docx"


def is_parquet(name: str) -> bool:
    return _KINDS.get(PurePosixPath(name).suffix.lower()) == "parquet"


def document_kind(name: str, file: IO[bytes]) -> str:
    """Return how to read a file that a row names. A table in plain text is read as it stands."""
    kind = _kind(PurePosixPath(name).suffix.lower(), file, Columns({}, []))
    if kind in ("parquet", "xlsx"):
        raise UnreadableError("this is a table and no document; save it as CSV, HTML or PDF")
    return kind if kind in _DOCUMENTS else "text"


def _suffix(name: str) -> str:
    return PurePosixPath(uncompressed_name(name)).suffix.lower()


def read(
    name: str, file: IO[bytes], columns: Columns, row_groups: range | None = None
) -> Iterator[Entry]:
    match kind := _kind(PurePosixPath(name).suffix.lower(), file, columns):
        case "parquet":
            return read_parquet(file, row_groups)
        case "json" | "jsonl":
            return read_json(file, columns, by_line=kind == "jsonl")
        case "csv" | "tsv":
            return read_delimited(file, columns, "," if kind == "csv" else "\t")
        case "xlsx":
            return read_workbook(file, columns)
        case _:
            return read_document(name, file, kind)


def _kind(suffix: str, file: IO[bytes], columns: Columns) -> str:
    """The name decides, unless the first bytes say otherwise."""
    head = file.read(64)
    file.seek(0)
    kind = _KINDS.get(suffix)
    if head.startswith((b"PAR1\x15", b"%PDF-")):
        return "parquet" if head.startswith(b"PAR1") else "pdf"
    if head.startswith(b"version https://git-lfs"):
        raise UnreadableError("this is a Git LFS pointer, not the data; run `git lfs pull`")
    if suffix in _SAVE_AS:
        raise UnreadableError(f"{suffix} files are not supported; save it as .{_SAVE_AS[suffix]}")
    if kind and head.startswith(_OLD_OFFICE):
        raise UnreadableError(
            "this Office file has a password or an old format; "
            "save it as .xlsx or .docx with no password"
        )
    if kind in ("csv", "tsv") and head.startswith(b"PK\x03\x04"):
        return "xlsx"
    if suffix in (".txt", ""):
        # Excel saves tab-separated tables as .txt, and Hadoop's files have no suffix.
        kind = _table_in_text(file, columns) or "text"
    if kind is None:
        raise UnreadableError(
            f"{suffix} files are not supported; use Parquet, JSON, JSON Lines, CSV, TSV, xlsx, "
            "text, Markdown, HTML, PDF or DOCX, or leave it out with a glob"
        )
    return kind


def _table_in_text(file: IO[bytes], columns: Columns) -> str | None:
    text = open_text(file)
    line = text.readline(2000)
    text.detach()  # or it would close the file
    file.seek(0)
    if line.startswith('{"') and columns.recognised(re.findall(r'"(\w+)"\s*:', line)):
        return "jsonl"
    names = [name.strip().strip('"') for name in re.split(r"[\t,;|]", line)]
    return "tsv" if len(columns.recognised(names)) > 1 else None
