"""The stages in this process, each loaded when it is first used, for any number of threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from cip.answer.answerer import Answer, Job
from cip.config import Pipeline, SearchSettings, TargetSettings
from cip.errors import CipError, InputError
from cip.extract.results import Refinement
from cip.methods import check_methods, require_search
from cip.models.budget import Budget
from cip.models.interface import ChatModel
from cip.records import Record
from cip.score.scorer import Score
from cip.search.dispatcher import Dispatcher
from cip.search.providers import open_provider
from cip.search.searcher import Searcher
from cip.stages.chain import Chain
from cip.stages.stage import Lazy, Services
from cip.stages.work import FOCUSED, Work, to_refine
from cip.store.replay import ReplayProvider

_SEARCHES = 16


class LocalChain(Chain):
    def __init__(
        self, pipeline: Pipeline, on_batch: Callable[[str, int], None] = lambda stage, size: None
    ) -> None:
        check_methods(pipeline)
        # A fault or an empty account ends the calls under way, and later ones try again.
        budget = Budget(pipeline.budget_usd, lasting_halt=False)
        searcher = Lazy(partial(_open_searcher, pipeline.search))
        super().__init__(Services(pipeline, searcher, budget), on_batch=on_batch)

    def refine(self, record: Record) -> Refinement:
        work = self.run(to_refine(record))
        if work.refinement is None:
            raise CipError(work.errors[FOCUSED])
        return work.refinement

    def answer(self, record: Record, target: TargetSettings, method: str) -> Work:
        require_search(self.pipeline, method)
        return self.run(Work(record, [Job(target.name, method, 0)]))

    def score(self, record: Record, answer: Answer) -> Score:
        return self.run(Work(record, answers=[answer])).scores[0][0]

    def settings_of(self, target: str | None) -> TargetSettings:
        """Return the target with this name, or the first."""
        targets = self.pipeline.targets
        if found := next((t for t in targets if target in (None, t.name)), None):
            return found
        names = ", ".join(t.name for t in targets)
        raise InputError(f"there is no target {target!r}; choose from {names}")

    def model_of(self, target: TargetSettings) -> ChatModel:
        return self.targets[target.name].model()


def _open_searcher(settings: SearchSettings) -> Searcher:
    if not settings.enabled:
        return Searcher(settings, None)
    provider = ReplayProvider(settings.replay) if settings.replay else open_provider(settings)
    dispatcher, threads = Dispatcher(settings, provider.search), ThreadPoolExecutor(_SEARCHES)
    return Searcher(settings, lambda query: threads.submit(dispatcher.search, query))
