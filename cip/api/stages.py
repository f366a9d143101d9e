"""The stages in this process, each loaded when it is first used, for any number of threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Lock, RLock
from typing import Any, TypeVar

from cip.answer.answerer import Answer, Answerer, Job, Prepared
from cip.answer.rag import Retriever
from cip.answer.targets import open_target
from cip.answer.templates import check_templates
from cip.config import REFINED_METHODS, Pipeline, TargetSettings
from cip.errors import InputError
from cip.extract.refiner import Refiner
from cip.extract.results import Refinement
from cip.models.batcher import Batcher
from cip.models.budget import Budget
from cip.models.interface import ChatModel, Reply
from cip.records import Record
from cip.score.scorer import Case, Score, Scorer
from cip.search.dispatcher import Dispatcher
from cip.search.providers import open_provider
from cip.search.results import Finding
from cip.search.searcher import Searcher
from cip.store.replay import ReplayProvider

T = TypeVar("T")
_SEARCHES = 16
_BATCH = 8  # more would gain little, and keep the first caller waiting for the last


class Stages:
    """Records that wait for the extractor or the scorer together go through it as one batch."""

    def __init__(
        self, pipeline: Pipeline, on_batch: Callable[[str, int], None] = lambda stage, size: None
    ) -> None:
        check_templates(pipeline.prompts)
        self.pipeline = pipeline
        # A fault or an empty account ends the calls under way, and later ones try again.
        self._budget = Budget(pipeline.budget_usd, lasting_halt=False)
        self._turn = Lock()
        self._loading = RLock()
        self._loaded: dict[str, Any] = {}
        self._on_batch = on_batch
        self._extractions = Batcher(self._extract_all, _BATCH)
        self._scores = Batcher(self._score_all, _BATCH)

    def load(self) -> None:
        for target in self.pipeline.targets:
            self.target(target)
        self._refiner()
        self._scorer()

    def refine(self, record: Record) -> Refinement:
        return self._extractions.call(record)()

    def answer(
        self, record: Record, target: TargetSettings, method: str
    ) -> tuple[Answer, Prepared]:
        if method == "reactive" and not self.pipeline.search.enabled:
            raise InputError("the reactive method searches, so set search.provider")
        models = {target.name: self.target(target)}
        prepared = Prepared(self.refine(record) if method in REFINED_METHODS else None)
        if method == "rag":
            retriever = self._once("retriever", lambda: Retriever(self.pipeline.rag))
            with self._turn:
                prepared = Prepared(chunks=retriever.retrieve(record.question, record.context))
        answerer = Answerer(self.pipeline, models, self._searcher())
        return answerer.answer(record, prepared, Job(target.name, method, 0)), prepared

    def score(self, record: Record, reply: Reply, findings: Sequence[Finding] = ()) -> Score:
        return self._scores.call(Case(record, reply, findings))

    def settings_of(self, target: str | None) -> TargetSettings:
        """By its name, or the first."""
        targets = self.pipeline.targets
        if found := next((t for t in targets if target in (None, t.name)), None):
            return found
        names = ", ".join(t.name for t in targets)
        raise InputError(f"there is no target {target!r}; choose from {names}")

    def target(self, settings: TargetSettings) -> ChatModel:
        return self._once(
            f"target {settings.name}", lambda: open_target(settings, self._budget, self._turn)
        )

    def _extract_all(self, records: Sequence[Record]) -> list[Callable[[], Refinement]]:
        self._on_batch("extract", len(records))
        return self._refiner().start([(record.question, record.context) for record in records])

    def _score_all(self, cases: Sequence[Case]) -> list[Score]:
        self._on_batch("score", len(cases))
        scorer = self._scorer()
        with self._turn:
            return scorer.score_all(cases)

    def _refiner(self) -> Refiner:
        return self._once(
            "refiner", lambda: Refiner(self.pipeline.extractor, self._searcher(), self._turn)
        )

    def _scorer(self) -> Scorer:
        return self._once("scorer", lambda: Scorer(self.pipeline.scorer))

    def _searcher(self) -> Searcher:
        return self._once("searcher", self._open_searcher)

    def _open_searcher(self) -> Searcher:
        settings = self.pipeline.search
        if not settings.enabled:
            return Searcher(settings, None)
        provider = ReplayProvider(settings.replay) if settings.replay else open_provider(settings)
        dispatcher, threads = Dispatcher(settings, provider.search), ThreadPoolExecutor(_SEARCHES)
        return Searcher(settings, lambda query: threads.submit(dispatcher.search, query))

    def _once(self, name: str, load: Callable[[], T]) -> T:
        with self._loading:
            if name not in self._loaded:
                self._loaded[name] = load()
            return self._loaded[name]
