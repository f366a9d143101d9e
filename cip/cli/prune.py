"""`cip prune`."""

from contextlib import nullcontext
from typing import Annotated

import typer

from cip.cli.options import FolderArgument
from cip.errors import CipError


def prune(
    folder: FolderArgument,
    keep: Annotated[int | None, typer.Option(min=1, help="Keep the newest N runs.")] = None,
    older_than: Annotated[
        float | None, typer.Option(min=0, metavar="DAYS", help="Remove only runs this old.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list them.")] = False,
) -> None:
    """Remove old runs, and the contexts that only they used. The newest and the baseline stay.

    Example: cip prune runs/cases --keep 30
    """
    from cip.store import pruning
    from cip.store.layout import Results

    if keep is None and older_than is None:
        raise CipError("Say which runs go, with --keep N, --older-than DAYS or both.")
    results = Results.at(folder)
    # Locking would make the folder, so one without runs is left to `old_runs` to refuse.
    with nullcontext() if dry_run or not results.holds_runs() else results.path.locked():
        old = pruning.old_runs(results, keep or 1, older_than or 0)
        if not dry_run:
            pruning.prune(results, old)
    for manifest in old:
        print(f"{'Would remove' if dry_run else 'Removed'} {manifest.run_id} ({manifest.status})")
    if not old:
        print("No run is that old.")
