"""`cip verifier`."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(help="Train the model that judges claims.", no_args_is_help=True)


@app.command()
def train(
    labelled: Annotated[
        list[Path],
        typer.Argument(help="Parquet: question, context, response, and spans or hallucinated."),
    ],
    output: Annotated[Path, typer.Option(help="The adapter's folder.")],
    sentences: Annotated[
        Path, typer.Option(help="Examples from `cip extractor data`, to make minimal pairs from.")
    ],
    questions: Annotated[
        str | None, typer.Option(help="Records with gold answers, to teach bare answers.")
    ] = None,
    task: Annotated[
        list[str] | None, typer.Option(help="Use only rows of this task or dataset.")
    ] = None,
    split: Annotated[
        str, typer.Option(help="Where a file has a split column, use this one.")
    ] = "tune",
    recipe: Annotated[Path | None, typer.Option(help="YAML that replaces the defaults.")] = None,
) -> None:
    """Train a LoRA adapter and its calibration. Run it again to resume."""
    from cip.config import InputSettings
    from cip.folder.reader import read_input
    from cip.training.extractor.examples import read_examples
    from cip.training.recipes import load_recipe
    from cip.training.verifier.labels import read_labelled
    from cip.training.verifier.train import Recipe
    from cip.training.verifier.workflow import train_verifier

    rows = read_input(InputSettings(path=questions)) if questions else ()
    responses = [row for path in labelled for row in read_labelled(path, split)]
    train_verifier(
        [row for row in responses if not task or row.task in task],
        [example for example in read_examples(sentences) if example.split == "train"],
        [r.record for r in rows if not r.error and r.record.metadata.get("split", split) == split],
        load_recipe(Recipe, recipe),
        output,
    )
    print(f"Saved in {output}. Use it with --set scorer.adapter={output}")
