"""The stages as Ray Data callables. Their logic is elsewhere; here they meet the run."""

import contextlib
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import ray

from cip.answer.answerer import Answer, Answerer, Job, Prepared
from cip.answer.preparer import Preparer
from cip.answer.targets import open_target
from cip.config import REFINED_METHODS
from cip.errors import CipError, RunStoppedError, describe
from cip.extract.results import Extraction
from cip.models.budget import Budget
from cip.models.interface import Reply
from cip.pipeline.actors import Stage
from cip.pipeline.searching import searcher_for
from cip.pipeline.work import Work, judge
from cip.score.scorer import Score, Scorer
from cip.store.cache import FileCache


class Extract(Stage):
    name = "extract"

    def start(self) -> None:
        searcher = searcher_for(self.pipeline.search, self.wiring.dispatcher)
        extractions = FileCache(self.wiring.run.results.extractions, Extraction)
        self._preparer = Preparer(self.pipeline, searcher, extractions, self.turn)

    def process(self, work: Work) -> None:
        work.prepared = self._preparer.prepare(work.record, {job.method for job in work.jobs})
        self.wiring.monitor.count.remote(self.name)
        if work.prepared.refinement and self.pipeline.search.enabled:
            self.wiring.monitor.count.remote("search", len(work.prepared.refinement.searches))

    def give_up(self, work: Work, reason: str) -> None:
        work.prepared = Prepared(errors=dict.fromkeys(["rag", *REFINED_METHODS], reason))


class Ask(Stage):
    name = "answer"

    def start(self) -> None:
        run, targets = self.wiring.run, self.pipeline.targets
        self._ledger = FileCache(run.path / "spent", float)
        self._budget = Budget(self.pipeline.budget_usd, self._ledger.get("usd") or 0.0)
        self._recorded_usd = self._budget.spent_usd
        self._answerer = Answerer(
            self.pipeline,
            {target.name: open_target(target, self._budget, self.turn) for target in targets},
            searcher_for(self.pipeline.search, self.wiring.dispatcher),
            FileCache(run.path / "replies", Reply),
        )
        self._callers = {
            t.name: ThreadPoolExecutor(1 if t.provider == "local" else 2 * t.concurrency)
            for t in targets
        }
        self._recording = threading.Lock()
        threading.Thread(target=self._halt_on_stop, daemon=True).start()
        # Nothing is paid for until the scorer has shown that it starts.
        while ray.get(self.wiring.monitor.awaits.remote(Judge.name)):
            time.sleep(0.1)

    def process(self, work: Work) -> None:
        calls = [self._callers[job.target].submit(self._answer, work, job) for job in work.jobs]
        work.answers = [answer for call in calls if (answer := call.result())]

    def give_up(self, work: Work, reason: str) -> None:
        work.answers = [Answer(job, Reply(status="error", error=reason)) for job in work.jobs]

    def _answer(self, work: Work, job: Job) -> Answer | None:
        try:
            self._budget.halt.check()
            answer = self._answerer.answer(work.record, work.prepared, job)
        except (CipError, OSError) as error:
            self.wiring.stop(error)
            self._halt(str(error))
            return None
        except Exception as error:
            answer = Answer(job, Reply(status="error", error=describe(error)))
        finally:
            self._record_spending()
        self.wiring.monitor.count.remote(self.name)
        return answer

    def _record_spending(self) -> None:
        with self._recording:
            if (spent := self._budget.spent_usd) != self._recorded_usd:
                self._ledger.put("usd", spent)
                self._recorded_usd = spent

    def _halt_on_stop(self) -> None:
        while (stop := self.wiring.stopped()) is None:
            time.sleep(0.25)
        self._halt(stop.reason)

    def _halt(self, reason: str) -> None:
        """Wake the calls that wait for a limit or a retry, so that none is sent after a stop."""
        with contextlib.suppress(RunStoppedError):
            self._budget.halt.stop(reason)


class Judge(Stage):
    name = "score"
    # Replies that were paid for are still scored for a while. The rest wait, saved.
    grace_s = 10

    def start(self) -> None:
        self._scorer = Scorer(self.pipeline.scorer)

    def process(self, work: Work) -> None:
        with self.turn or contextlib.nullcontext():
            judge(work, self._scorer)
        self.wiring.monitor.count.remote(self.name, len(work.answers))

    def give_up(self, work: Work, reason: str) -> None:
        work.scores = [(Score("error", reason), 0.0) for _ in work.answers]
