"""A run from start to end: find or start it, do what is missing, load it, and check it."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass

from cip.answer.answerer import Job, jobs_of
from cip.config import Pipeline
from cip.corpus.reader import read_rows
from cip.errors import CipError
from cip.evaluate.compare import compare_run
from cip.pipeline import preflight
from cip.pipeline.cluster import ray_cluster, require_shared
from cip.pipeline.identity import Kind, extended, identity_of, run_to_resume, without_secrets
from cip.pipeline.intake import Intake, Item, Queue
from cip.pipeline.monitor import Stop
from cip.pipeline.progress import progress
from cip.pipeline.resources import plan_pools
from cip.pipeline.work import given_answer
from cip.records import Row
from cip.report.page import write_report
from cip.store.checks import Scope, check_run, great_expectations
from cip.store.derived import discard_derived, put_derived
from cip.store.layout import Manifest, Results, RunFolder, RunStatus, now
from cip.store.loading import load, loaded
from cip.store.repair import prepare_run, require_whole
from cip.store.stored import copy_refinements, require_sources, stored_items
from cip.store.tables import put_manifest

log = logging.getLogger(__name__)


def run_pipeline(pipeline: Pipeline, results: Results, *, new: bool = False) -> Manifest:
    """Raises `RunStoppedError` if it ends early. Failed checks are in the manifest's status."""
    rows = read_rows(pipeline.input)
    preflight.check_answering(pipeline)
    return _run(pipeline, results, "run", ((row, None) for row in rows), jobs_of(pipeline), new)


def score_responses(pipeline: Pipeline, results: Results, *, new: bool = False) -> Manifest:
    rows = read_rows(pipeline.input, "response")
    return _run(pipeline, results, "score", map(_with_answer, rows), None, new)


def score_again(
    pipeline: Pipeline, source: Results, results: Results, run_id: str | None = None
) -> Manifest:
    """Score the replies of a run in `source`, by default the last, as a new run."""
    require_whole(source)
    manifests = source.manifests()
    if not manifests:
        raise CipError(f"{source.path} has no runs/ folder, which scoring again needs.")
    last = next((m for m in manifests if m.run_id == run_id), manifests[-1])
    # An unfinished rescoring holds only some of the replies, so its own source is taken again.
    unfinished = last.rescored_from and not last.finished
    original = next((m for m in manifests if unfinished and m.run_id == last.rescored_from), last)
    stored = source.run(original.run_id)
    require_sources(stored, original)
    preflight.fetch_scorer(pipeline.scorer)
    fresh = Manifest(
        kind="score",
        identity=original.identity | identity_of(pipeline, "score"),
        config=original.config | pipeline.model_dump(include={"scorer", "checks", "store"}),
        rescored_from=original.run_id,
    )
    with results.path.locked() as require_lock:
        manifest = prepare_run(results, lambda: _unfinished_like(fresh, results)) or fresh
        run = results.run(manifest.run_id)
        copy_refinements(stored, run)
        return _Command(pipeline, run, manifest, None, require_lock).complete(stored_items(stored))


def _unfinished_like(fresh: Manifest, results: Results) -> Manifest | None:
    wanted = fresh.rescored_from, fresh.identity
    unfinished = (m for m in results.manifests() if not m.finished)
    return next((m for m in unfinished if (m.rescored_from, m.identity) == wanted), None)


def _with_answer(row: Row) -> Item:
    return row, None if row.error or row.response is None else given_answer(row.response)


def _run(
    pipeline: Pipeline,
    results: Results,
    kind: Kind,
    items: Iterable[Item],
    jobs: Sequence[Job] | None,
    new: bool,
) -> Manifest:
    identity = identity_of(pipeline, kind)
    preflight.fetch_scorer(pipeline.scorer)
    with results.path.locked() as require_lock:
        manifest = prepare_run(
            results, lambda: None if new else run_to_resume(results, kind, identity)
        )
        manifest = manifest or Manifest(kind=kind)
        manifest.identity = extended(manifest.identity, identity)
        manifest.config = without_secrets(pipeline.model_dump(mode="json"))
        run = results.run(manifest.run_id)
        return _Command(pipeline, run, manifest, jobs, require_lock).complete(items)


@dataclass
class _Command:
    """One command's work on a run, under the folder's lock."""

    pipeline: Pipeline
    run: RunFolder
    manifest: Manifest
    jobs: Sequence[Job] | None  # None when the input brings its responses
    require_lock: Callable[[], None]

    def complete(self, items: Iterable[Item]) -> Manifest:
        try:
            intake = Intake(self.run, keep_contexts=self.pipeline.store.contexts)
            scope = self._take_in(intake, items)
            stop = self._work_through(intake.queue)
            self.require_lock()
            intake.discard_queue()
            if stop:
                self._end("stopped")
                load(self.run.results)
                raise stop.as_error()
            self._load_and_check(scope)
        except (KeyboardInterrupt, OSError) as error:
            raise Stop.of(error, self.run.results.path).as_error() from error
        return self.manifest

    def _take_in(self, intake: Intake, items: Iterable[Item]) -> Scope:
        manifest, limit = self.manifest, self.pipeline.input.limit
        is_new = not self.run.manifest.exists()
        if is_new:
            self.run.write_manifest(manifest)
        scope = intake.read(items, self.jobs, limit, was_whole=manifest.input_read_whole)
        if is_new and not scope.scores:
            self.run.path.remove()
            raise CipError("No row of the input was accepted. Correct them as the reasons say.")
        manifest.input_read_whole |= scope.rows != limit
        manifest.status, manifest.finished_at, manifest.checks = "running", None, []
        self.run.write_manifest(manifest)
        if intake.queue.records:
            discard_derived(self.run)
        missing = intake.queue.scores
        log.info("Run %s: %d of %d scores to compute", manifest.run_id, missing, scope.scores)
        return scope

    def _work_through(self, queue: Queue) -> Stop | None:
        if not queue.records:
            return None
        try:
            with ray_cluster() as cluster:
                from cip.pipeline.flow import stream

                require_shared(self.run.manifest)
                pools = plan_pools(self.pipeline, cluster, answering=self.jobs is not None)
                with progress(self._totals(queue, list(pools))) as show:

                    def report(done: dict[str, int]) -> None:
                        self.require_lock()
                        show(done)

                    return stream(self.pipeline, self.run, queue, pools, report)
        except (KeyboardInterrupt, CipError) as error:
            return Stop.of(error, self.run.results.path)

    def _totals(self, queue: Queue, stages: list[str]) -> dict[str, int | None]:
        totals: dict[str, int | None] = {}
        for stage in stages:
            totals[stage] = queue.records if stage == "extract" else queue.scores
            if stage == "extract" and self.pipeline.refines and self.pipeline.search.enabled:
                totals["search"] = None
        return totals

    def _load_and_check(self, scope: Scope) -> None:
        manifest = self.manifest
        great_expectations()
        with loaded(self.run.results) as connection:
            most_failed = self.pipeline.checks.max_failed_share
            manifest.checks = check_run(connection, manifest.run_id, scope, most_failed)
            compared = compare_run(connection, manifest.run_id)
            put_derived(connection, self.run, "comparison_rows", list(map(asdict, compared)))
            self._end("done" if all(c.passed for c in manifest.checks) else "checks_failed")
            put_manifest(connection, manifest)
        write_report(self.run.results, manifest.run_id)

    def _end(self, status: RunStatus) -> None:
        self.manifest.status, self.manifest.finished_at = status, now()
        self.run.write_manifest(self.manifest)
