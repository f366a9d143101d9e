"""Find the published files among the paths, and tell their formats by their content."""

import csv
import io
import json
import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from cip.corpus.decoding import decode
from cip.corpus.entries import UnreadableError
from cip.errors import CipError, describe
from cip.evaluate.benchmark.items import Item
from cip.evaluate.benchmark.published import DATASETS, FORMATS, Format

log = logging.getLogger(__name__)
_SUFFIXES = (".json", ".jsonl", ".csv")


def read_items(paths: Sequence[Path]) -> list[Item]:
    files = {file: _entries(file) for file in _files(paths)}
    backgrounds = {
        entry["model_id"]: entry["background"]
        for entries in files.values()
        for entry in entries
        if {"model_id", "background"} <= entry.keys()
    }
    items: dict[tuple[str, str], Item] = {}
    for file, entries in files.items():
        keys = set(next(filter(None, entries), {}))
        known = next((known for known in FORMATS if known.keys <= keys), None)
        if known is None:
            if not {"model_id", "background"} <= keys:
                log.warning("%s is in none of the known formats, and is left out.", file)
            continue
        if known.dataset == "cladder":
            entries = _with_backgrounds(file, entries, backgrounds)
        items |= {(item.dataset, item.key): item for item in _read(file, known, entries)}
    if not items:
        raise CipError(
            f"No question was found. Give the published files of: {', '.join(DATASETS)}."
        )
    return [items[key] for key in sorted(items)]


def _files(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        if path.is_dir():
            yield from sorted(f for f in path.rglob("*") if f.suffix.lower() in _SUFFIXES)
        elif path.is_file():
            yield path
        else:
            raise CipError(f"{path} is no file or folder. Check the path.")


def _entries(file: Path) -> list[dict[str, Any]]:
    """A broken line is an empty entry, so that it is counted."""
    try:
        text = decode(file.read_bytes())
        if file.suffix.lower() == ".csv":
            return list(csv.DictReader(io.StringIO(text)))
    except (UnreadableError, csv.Error) as error:
        raise CipError(f"Cannot read {file}: {error}.") from error
    whole = _parsed(text)
    if isinstance(whole, dict):  # PubMedQA is one object, by the articles' ids
        by_id = all(isinstance(entry, dict) for entry in whole.values())
        return [entry | {"key": key} for key, entry in whole.items()] if by_id else [whole]
    if not isinstance(whole, list):
        whole = [_parsed(line) for line in text.split("\n") if line.strip()]
    return [entry if isinstance(entry, dict) else {} for entry in whole]


def _parsed(text: str) -> Any:
    with suppress(ValueError):
        return json.loads(text)
    return None


def _with_backgrounds(
    file: Path, entries: list[dict[str, Any]], backgrounds: dict[int, str]
) -> list[dict[str, Any]]:
    if not backgrounds and "background" not in entries[0]:
        raise CipError(f"{file} needs CLadder's meta-models file too. Give both, or their folder.")
    models = (entry.get("meta", {}).get("model_id") for entry in entries)
    return [
        {"background": backgrounds[model]} | entry if model in backgrounds else entry
        for model, entry in zip(models, entries, strict=True)
    ]


def _read(file: Path, known: Format, entries: list[dict[str, Any]]) -> list[Item]:
    items, faults = [], []
    for number, entry in enumerate(entries, 1):
        try:
            found = list(known.read(entry))
            for item in found:
                if not all(text.strip() for text in (item.question, *item.answers, *item.passages)):
                    raise ValueError("a question, answer or passage is empty")
            items += found
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            faults.append(f"entry {number} ({describe(error) if entry else 'not JSON'})")
    if faults:
        log.warning("%s: left out %d, the first being %s.", file, len(faults), faults[0])
    return items
