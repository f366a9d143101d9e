"""Do for a record what its methods need before a target is called, and no more."""

import time
from collections.abc import Collection
from contextlib import AbstractContextManager
from threading import Lock
from typing import Any

from cip.answer.answerer import Prepared
from cip.answer.rag import Retriever
from cip.config import REFINED_METHODS, Pipeline
from cip.errors import CipError, describe
from cip.extract.refiner import Refiner
from cip.extract.results import Extraction, Refinement
from cip.extract.version import extraction_key, extractor_version
from cip.records import Cache, Record, digest
from cip.search.searcher import Searcher


class Preparer:
    def __init__(
        self,
        pipeline: Pipeline,
        searcher: Searcher,
        extractions: Cache[Extraction] | None = None,
        turn: AbstractContextManager[Any] | None = None,
    ) -> None:
        self._turn = turn or Lock()
        self._extractions = extractions
        refines = pipeline.refines
        self._refiner = Refiner(pipeline.extractor, searcher, self._turn) if refines else None
        self._version = extractor_version(pipeline.extractor) if refines else None
        self._retriever = Retriever(pipeline.rag) if "rag" in pipeline.methods else None

    def prepare(self, record: Record, methods: Collection[str]) -> Prepared:
        """A fault in one record becomes that record's error; others concern the whole run."""
        refinement, chunks, seconds, errors = None, [], 0.0, {}
        try:
            if self._retriever and "rag" in methods:
                with self._turn:
                    started = time.monotonic()
                    chunks = self._retriever.retrieve(record.question, record.context)
                    seconds = time.monotonic() - started
        except Exception as error:
            errors["rag"] = f"retrieval failed: {describe(error)}"
        try:
            if self._refiner and any(method in REFINED_METHODS for method in methods):
                refinement = self._refine(self._refiner, record)
        except (CipError, OSError):
            raise
        except Exception as error:
            errors |= dict.fromkeys(REFINED_METHODS, f"extraction failed: {describe(error)}")
        return Prepared(refinement, chunks, seconds, errors)

    def _refine(self, refiner: Refiner, record: Record) -> Refinement:
        key = extraction_key(self._version, record.question, digest(record.context))
        stored = self._extractions.get(key) if self._extractions else None
        refinement = refiner.refine(record.question, record.context, stored)
        # A failed call to a served extractor may succeed next time.
        if self._extractions and not stored and "error" not in refinement.extraction.faults:
            self._extractions.put(key, refinement.extraction)
        return refinement
