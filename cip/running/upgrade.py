"""Resumes a run whose files an earlier cip read otherwise, with the texts that it read."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from cip.corpus.drafts import ONLY_A_PATH
from cip.corpus.file_text import CONVERTED_PLACE
from cip.records import FilePart, Record, Row
from cip.store.layout import RunFolder
from cip.store.parts import part_files, read_part
from cip.store.rows import PartRow, stored_record

log = logging.getLogger(__name__)


def as_first_read(rows: Iterable[Row], run: RunFolder) -> Iterator[Row]:
    """Yield the rows, with the stored ones in the place of those that only a reader changed."""
    stored: dict[str, dict[str, Row]] = defaultdict(dict)  # by place and id
    for file in part_files(run, "records"):
        for part_row in read_part(file).to_pylist():
            stored[part_row["place"]][part_row["record_id"]] = _stored_row(part_row)
    kept: dict[str, Record] = {}  # by today's id, for a record's further responses
    noted = False
    for place, group in groupby(rows, lambda row: row.place):
        today, earlier = list(group), list(stored.get(place, {}).values())
        if not earlier and today[0].record.id in kept:
            yield from (replace(r, record=kept[r.record.id], named=None, kept=True) for r in today)
        elif earlier and _only_read_otherwise(today, earlier):
            if not noted and _content(today[0]) != _content(earlier[0]):
                noted = True
                log.warning(
                    "An earlier cip read %s otherwise. This run keeps the texts that it read, even "
                    "of files that have changed since. Add --new to read them again.",
                    place,
                )
            kept[today[0].record.id] = earlier[0].record
            yield from (replace(row, response=today[0].response) for row in earlier)
            yield from [] if earlier[0].error else today[len(earlier) :]
        else:
            yield from today


def _only_read_otherwise(today: list[Row], earlier: list[Row]) -> bool:
    new, old = today[0], earlier[0]
    if new.named and old.record.files[0].file_hash:
        hashes = {file.document: file.file_hash for file in new.record.files}
        return not new.error and all(
            hashes.get(file.document, file.file_hash) == file.file_hash for file in old.record.files
        )
    converted = re.search(CONVERTED_PLACE, new.place)
    if not (converted or (new.named and old.error) or new.error == ONLY_A_PATH):
        return False
    pairs = zip(today, earlier, strict=False)
    return bool(new.error or old.error) or all(
        a.record.question == b.record.question for a, b in pairs
    )


def _content(row: Row) -> object:
    return row.record.context_hash, row.record.answers, row.error is None


def _stored_row(row: PartRow) -> Row:
    record = stored_record(row)
    whole = FilePart(None, None, row["context_hash"], 0, row["context_chars"])
    record = replace(record, files=record.files or (whole,))
    return Row(row["place"], record, row["error"], kept=True)
