"""`cip repair`."""

from typing import Annotated

import typer

from cip.cli.options import FolderArgument


def repair(
    folder: FolderArgument,
    accept_loss: Annotated[
        bool, typer.Option("--accept-loss", help="Go on without the rows that nothing holds.")
    ] = False,
) -> None:
    """Check a results folder, and restore its parts from its database or the other way round.

    Example: cip repair runs/cases
    """
    from cip.store.layout import Results
    from cip.store.rebuilding import repair_folder

    results = Results.at(folder)
    runs = repair_folder(results, accept_loss=accept_loss)
    print(f"The parts and the database of {results.path} agree. Runs: {runs}.")
