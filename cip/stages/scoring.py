"""The score stage. It is the first to see a gold column, and it never sees the graph."""

import time
from collections.abc import Sequence

from cip.errors import CipError, describe
from cip.score.scorer import Case, Score, Scorer
from cip.stages.stage import Lazy, Services, Stage
from cip.stages.work import Work


class Grade(Stage):
    name = "score"
    batch_size = 8

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._scorer = Lazy(lambda: Scorer(self.pipeline.scorer))

    def load(self) -> None:
        self._scorer()

    def wants(self, work: Work) -> bool:
        return len(work.scores) < len(work.answers)

    def process(self, batch: Sequence[Work]) -> None:
        cases = [Case(work.record, a.reply, a.findings) for work in batch for a in work.answers]
        scorer = self._scorer()
        with self.services.cores:
            started = time.monotonic()
            scores = iter(_scores(scorer, cases))
            seconds = (time.monotonic() - started) / len(cases)
        for work in batch:
            work.scores = [(next(scores), seconds) for _ in work.answers]

    def fail(self, work: Work, reason: str) -> None:
        work.scores = [(Score("error", reason), 0.0) for _ in work.answers]


def _scores(scorer: Scorer, cases: Sequence[Case]) -> list[Score]:
    """A fault in one response spares the other responses, even those to the same record."""
    try:
        return scorer.score_all(cases)
    except CipError:
        raise
    except Exception as error:
        if len(cases) == 1:
            return [Score("error", f"scoring failed: {describe(error)}")]
        return [score for case in cases for score in _scores(scorer, [case])]
