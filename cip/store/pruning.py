"""Remove runs, with the contexts and extractions that only they used."""

from collections.abc import Sequence
from datetime import timedelta

import pyarrow as pa
import pyarrow.compute as pc

from cip.errors import CipError
from cip.extract.results import Extraction
from cip.extract.version import extraction_key
from cip.store.baseline import read_baseline
from cip.store.cache import FileCache
from cip.store.database import snapshot
from cip.store.layout import Manifest, Results, now
from cip.store.loading import load
from cip.store.manifests import being_pruned, mark_being_pruned, survey_manifests
from cip.store.parts import add_part, context_files, read_columns, read_part
from cip.store.repair import DAMAGED, lost_manifests, repair_runs, restore_manifests
from cip.store.restoring import stored_manifest


def old_runs(results: Results, keep: int, older_than_days: float) -> list[Manifest]:
    """Return the runs beyond the newest `keep` that are that old. The baseline is never one."""
    with snapshot(results) as connection:
        found = survey_manifests(connection, results)
        manifests = [stored_manifest(connection, run.path.name) for run in found.restorable]
    if found.lost:
        raise lost_manifests(results, found.lost)
    manifests = sorted([*manifests, *found.readable], key=lambda manifest: manifest.started_at)
    if not manifests:
        raise CipError(f"{results.path} holds no runs/. Give the --output folder of a run.")
    latest_start = now() - timedelta(days=older_than_days)
    baseline = read_baseline(results)
    return [
        manifest
        for manifest in manifests[: max(len(manifests) - keep, 0)]
        if manifest.started_at <= latest_start and manifest.run_id != baseline
    ]


def prune(results: Results, runs: Sequence[Manifest]) -> None:
    """Hold the folder's lock. If it is cut short, doing it again finishes the work."""
    removed = being_pruned(results) | {manifest.run_id for manifest in runs}
    with snapshot(results) as connection:
        manifests = restore_manifests(connection, results)
        kept = {m.run_id: m for m in manifests if m.run_id not in removed}
        # The database is about to be built from the parts, so they must hold all that it does.
        repair_runs(connection, results, list(kept.values()), thorough=True)
    mark_being_pruned(results, removed)
    for folder in (results.path / "runs").children():
        if folder.name in removed:
            results.run(folder.name).manifest.remove()
            folder.remove()

    contexts: set[str] = set()
    extractions = set()
    for run_id, manifest in kept.items():
        rows = read_columns(results.run(run_id), "records", ["question", "context_hash", "files"])
        for question, context_hash, files in rows:
            contexts.update([context_hash], (file["context_hash"] for file in files or ()))
            extractions.add(
                extraction_key(manifest.identity.get("extractor"), question, context_hash)
            )
    FileCache(results.extractions, Extraction).keep_only(extractions)
    used = pa.array(contexts, pa.string())
    for file in context_files(results):
        wanted = pc.is_in(read_part(file, ["context_hash"])["context_hash"], used)
        if not pc.all(wanted).as_py():
            if rest := read_part(file).filter(wanted):
                add_part(results.path / "contexts", rest)
            file.remove()
    # Deleted rows would stay in the file's free blocks, so it is built anew.
    load(results, afresh=True)
    if removed:  # These may hold the text of a removed run.
        for file in (*results.path.children(), *(results.path / "contexts").children()):
            if file.name.endswith(DAMAGED):
                file.remove()
    mark_being_pruned(results, [])
