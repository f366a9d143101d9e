"""The stages in their order, for any number of threads."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

from cip.models.batcher import Batcher
from cip.stages.answering import Ask
from cip.stages.refining import Link, Read, Search, Select, Sift
from cip.stages.scoring import Grade
from cip.stages.stage import Services, Stage
from cip.stages.work import Work

_REFINING = (Select, Search, Sift, Read, Link)
REFINING = tuple(stage.name for stage in _REFINING)


class Chain:
    """Records that wait for one stage at the same time go through it as a batch.

    `names` chooses some of the stages, and `target` one target's. By default it has them all.
    """

    def __init__(
        self,
        services: Services,
        names: Collection[str] | None = None,
        target: str | None = None,
        on_batch: Callable[[str, int], None] = lambda stage, size: None,
    ) -> None:
        self.pipeline, self._on_batch = services.pipeline, on_batch
        targets = [t for t in self.pipeline.targets if target in (None, t.name)]
        self.targets = {t.name: Ask(services, t) for t in targets}
        every = [*(kind(services) for kind in _REFINING), *self.targets.values(), Grade(services)]
        self.stages = [stage for stage in every if names is None or stage.name in names]
        self._batchers = {
            stage: Batcher(partial(self._run_batch, stage), stage.batch_size)
            for stage in self.stages
            if stage.batch_size > 1
        }

    def load(self) -> None:
        for stage in self.stages:
            stage.load()

    def run(self, work: Work) -> Work:
        for stage in self.stages:
            if stage.wants(work):
                batcher = self._batchers.get(stage)
                work = batcher.call(work) if batcher else self._run_batch(stage, [work])[0]
        return work

    def fail(self, work: Work, reason: str) -> Work:
        for stage in self.stages:
            if stage.wants(work):
                stage.fail(work, reason)
        return work

    def _run_batch(self, stage: Stage, batch: Sequence[Work]) -> Sequence[Work]:
        self._on_batch(stage.name, len(batch))
        return stage(batch)
