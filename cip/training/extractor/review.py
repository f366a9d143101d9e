"""A sample of examples as a spreadsheet that a person can correct, and the way back."""

import csv
import random
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import cast, get_args

from cip.corpus.columns import Columns
from cip.corpus.entries import UnreadableError
from cip.corpus.scan import scan
from cip.corpus.values import as_text
from cip.errors import CipError
from cip.graph import EdgeType, Triple
from cip.text.spans import locate_pair
from cip.text.spreadsheet import as_spreadsheet_text, from_spreadsheet_text
from cip.training.extractor.examples import Example

_COLUMNS = ("sentence", "checked", "type", "from", "relation", "to")
_YES = ("yes", "y", "x", "true", "1")


def export_sample(examples: Sequence[Example], size: int, seed: int, path: Path) -> int:
    """One row for each edge, and one with no edge for a sentence that has none."""
    if path.exists():
        raise CipError(f"{path} exists and may hold corrections. Move it, or name another file.")
    unchecked = [example for example in examples if not example.reviewed]
    sample = random.Random(seed).sample(unchecked, min(size, len(unchecked)))
    # The byte-order mark is how Excel knows that a CSV file is UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(_COLUMNS)
        for example in sample:
            edges: list[tuple[str, ...]] = [
                (t.type, t.source, t.relation, t.target) for t in example.triples
            ]
            for edge in edges or [("", "", "", "")]:
                writer.writerow(map(as_spreadsheet_text, (example.text, "", *edge)))
    return len(sample)


def apply_review(examples: Sequence[Example], path: Path) -> tuple[list[Example], int]:
    """A sentence with `checked` on any of its rows takes the edges of all its rows."""
    known = {_key(example.text): example.text for example in examples}
    rows: dict[str, list[tuple[str, dict[str, str]]]] = defaultdict(list)
    for place, cells in _read(path):
        if _key(cells["sentence"]) not in known:
            raise CipError(f"{place}: this sentence is not among the examples. Restore its text.")
        rows[known[_key(cells["sentence"])]].append((place, cells))
    corrected = {
        text: [triple for place, cells in own if (triple := _triple(place, cells, text))]
        for text, own in rows.items()
        if any(cells["checked"].lower() in _YES for _, cells in own)
    }
    updated = [
        example.model_copy(
            update={"triples": corrected[example.text], "gold": [], "reviewed": True}
        )
        if example.text in corrected
        else example
        for example in examples
    ]
    return updated, len(corrected)


def _read(path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    columns = Columns(dict.fromkeys(_COLUMNS, ()), required=list(zip(_COLUMNS)))
    for found in scan(str(path), columns):
        try:
            if found.entry.error:
                raise UnreadableError(found.entry.error)
            cells = columns.split(found.entry).known
            texts = {name: as_text(cells.get(name), name).strip() for name in _COLUMNS}
        except UnreadableError as error:
            raise CipError(f"{found.place}: {error}") from error
        yield found.place, {name: from_spreadsheet_text(text) for name, text in texts.items()}


def _triple(place: str, cells: dict[str, str], text: str) -> Triple | None:
    if not cells["from"] and not cells["to"]:
        return None
    kind = cells["type"].lower()
    if kind not in get_args(EdgeType):
        raise CipError(f"{place}: the type must be one of {', '.join(get_args(EdgeType))}.")
    if locate_pair(cells["from"], cells["to"], text) is None:
        raise CipError(f"{place}: `from` and `to` must be separate phrases of the sentence.")
    relation = cells["relation"] or ("causes" if kind == "causal" else "")
    if not relation:
        raise CipError(f"{place}: the relation is empty. Give the sentence's own verb.")
    return Triple(cells["from"], relation, cells["to"], cast(EdgeType, kind))


def _key(sentence: str) -> str:
    return " ".join(unicodedata.normalize("NFC", sentence).split())
