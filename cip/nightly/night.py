"""One night: run or resume, judge, and leave the report, the JUnit file and word of it."""

import logging
from contextlib import suppress
from dataclasses import asdict, dataclass

from cip.config import Pipeline
from cip.errors import CipError
from cip.evaluate.metrics import read_arms
from cip.nightly.gate import Gate, regression_gates, threshold_gates
from cip.nightly.notices import announce, webhook_url
from cip.report.page import write_report
from cip.running.identity import ChangedRunError, continues, identity_of, readers_of
from cip.running.runner import run_pipeline, score_again
from cip.store.baseline import read_baseline, write_baseline
from cip.store.derived import put_derived
from cip.store.layout import Manifest, Results
from cip.store.loading import loaded
from cip.store.repair import require_whole
from cip.store.stored import SourcesGoneError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Night:
    manifest: Manifest
    baseline: str | None  # None on the first night
    gates: list[Gate]


def run_night(pipeline: Pipeline, results: Results) -> Night:
    webhook = webhook_url(pipeline.nightly)
    try:
        night = _run_and_judge(pipeline, results)
    except CipError as error:
        # Or last night's JUnit file would pass for tonight's, and nobody would hear of it.
        with suppress(OSError):
            announce(results, None, [Gate("check", "the run ends", False, str(error))], webhook)
        raise
    announce(results, night.manifest.run_id, night.gates, webhook)
    return night


def promote(results: Results, run_id: str) -> str:
    require_whole(results)
    finished = [m.run_id for m in _own_runs(results) if m.finished]
    chosen = finished[-1] if finished and run_id == "latest" else run_id
    if chosen not in finished:
        newest = f"The newest are: {', '.join(finished[-5:])}." if finished else "Run one first."
        raise CipError(f"{results.path} has no finished run {run_id!r}. {newest}")
    write_baseline(results, chosen)
    return chosen


def _own_runs(results: Results) -> list[Manifest]:
    return [manifest for manifest in results.manifests() if manifest.kind == "run"]


def _run_and_judge(pipeline: Pipeline, results: Results) -> Night:
    if unknown := set(pipeline.nightly.methods) - set(pipeline.methods):
        raise CipError(f"nightly.methods has {min(unknown)!r}, which is not in `methods`. Add it.")
    require_whole(results)
    baseline, gates = _baseline(results), []
    try:
        # Before tonight's run, which then stays the newest.
        comparable = baseline and _with_todays_scorer(pipeline, results, baseline)
    except SourcesGoneError:
        cause = "the scorer changed, and it was stored without the sources to score it again"
        comparable, gates = None, [Gate("regression", "baseline", False, f"{cause}. Use --promote")]
    manifest = _run(pipeline, results)
    gates += [Gate("check", check.name, check.passed, check.observed) for check in manifest.checks]
    settings, run_id = pipeline.nightly, manifest.run_id
    with results.path.locked(), loaded(results) as connection:
        judged = settings.methods or pipeline.methods
        arms = [arm for arm in read_arms(connection, run_id) if arm.method in judged]
        gates += threshold_gates(arms, settings.thresholds)
        if comparable and baseline:
            reread = readers_of(baseline) != readers_of(manifest)
            gates += regression_gates(
                arms, read_arms(connection, comparable, run_id, reread=reread), settings.alpha
            )
        rows = [asdict(gate) | {"baseline_run_id": comparable} for gate in gates]
        put_derived(connection, results.run(run_id), "gates", rows)
    _baseline(results)  # pins tonight's run if it is the first, so that pruning spares it
    write_report(results, run_id)
    return Night(manifest, baseline.run_id if baseline else None, gates)


def _baseline(results: Results) -> Manifest | None:
    """The promoted run, or else the first that passed its checks, or else the first."""
    finished = [manifest for manifest in _own_runs(results) if manifest.finished]
    if pinned := read_baseline(results):
        if found := next((m for m in _own_runs(results) if m.run_id == pinned), None):
            return found
        raise CipError(f"The baseline {pinned} is gone. Name another with --promote.")
    if sound := next((m for m in finished if m.status == "done"), None):
        write_baseline(results, sound.run_id)
    return sound or next(iter(finished), None)


def _with_todays_scorer(pipeline: Pipeline, results: Results, baseline: Manifest) -> str:
    scorer = identity_of(pipeline, "score")["scorer"]
    rescored = (m for m in results.manifests() if m.rescored_from == baseline.run_id and m.finished)
    for manifest in (baseline, *rescored):
        if manifest.identity["scorer"] == scorer:
            return manifest.run_id
    log.info("The scorer has changed, so the baseline's responses are scored again.")
    return score_again(pipeline, results, results, baseline.run_id).run_id


def _run(pipeline: Pipeline, results: Results) -> Manifest:
    last = next(reversed(_own_runs(results)), None)
    if last and not last.finished and continues(last, pipeline):
        try:
            return run_pipeline(pipeline, results)
        except ChangedRunError:
            log.warning("The input has changed since %s stopped, so a new run starts.", last.run_id)
    return run_pipeline(pipeline, results, new=True)
