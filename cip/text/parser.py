"""The English dependency parser, loaded once in each process."""

from __future__ import annotations

import asyncio
import importlib.util
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from cip.errors import CipError
from cip.models.cache import cache_dir, cached_folder

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

PARSER = "en_core_web_sm"
PARSER_VERSION = "3.8.0"
PARSER_FOLDER = f"{PARSER}-{PARSER_VERSION}"
_ONE_AT_A_TIME = threading.Lock()


def locate_parser() -> str:
    """An installed copy if there is one, else conda-forge's: the model is not on PyPI."""
    if importlib.util.find_spec(PARSER):
        return PARSER
    return str(next(fetched_parser().glob(f"site-packages/{PARSER}/{PARSER}-*")))


def fetched_parser() -> Path:
    return cached_folder(PARSER_FOLDER, _download)


def parser_is_here() -> bool:
    return bool(importlib.util.find_spec(PARSER)) or (cache_dir() / PARSER_FOLDER).exists()


@lru_cache(maxsize=1024)
def parse(sentence: str) -> Doc:
    """Cached, as one sentence is often wanted as a statement, a claim and a source."""
    with _ONE_AT_A_TIME:
        return load_parser()(sentence)


@cache
def load_parser() -> Language:
    import spacy

    return spacy.load(locate_parser(), exclude=["ner"])


def import_spacy_without_torch() -> None:
    """spaCy imports torch if it can, which takes seconds and which our parser does not use.

    Call this only in a process of our own, since spaCy then has no torch for other models.
    """
    if "torch" not in sys.modules:
        sys.modules["torch"] = None  # type: ignore[assignment]
        try:
            importlib.import_module("spacy")
        finally:
            del sys.modules["torch"]


def _download(folder: Path) -> None:
    try:
        # In a thread of its own, since a notebook already runs an event loop.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, _fetch(folder)).result()
    except Exception as error:
        raise CipError(
            f"Could not download spaCy's {PARSER} ({error}). "
            f"Check the network, or install it with `python -m spacy download {PARSER}`."
        ) from error


async def _fetch(folder: Path) -> None:
    from rattler import Client, Gateway
    from rattler.package_streaming import download_and_extract

    spec = f"spacy-model-{PARSER}=={PARSER_VERSION}"
    found = await Gateway().query(["conda-forge"], ["noarch"], [spec], recursive=False)
    package = next(record for channel in found for record in channel)
    await download_and_extract(Client(), package.url, folder, package.sha256)
