"""Options that several commands share."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from cip.config import Pipeline


class TextOrJson(StrEnum):
    TEXT = "text"
    JSON = "json"


PipelineArgument = Annotated[
    Path | None, typer.Argument(metavar="[PIPELINE]", help="A YAML file of settings.")
]
PipelineOption = Annotated[
    Path | None, typer.Option("--pipeline", metavar="FILE", help="A YAML file of settings.")
]
FolderArgument = Annotated[str, typer.Argument(metavar="DIR", help="The results folder.")]
OutputOption = Annotated[str | None, typer.Option(metavar="DIR", help="The results folder.")]
NewOption = Annotated[bool, typer.Option("--new", help="Start another run instead of resuming.")]
SetOption = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="KEY=VALUE",
        help="Change a setting, such as input.columns.question=query. The value is YAML. "
        "Repeatable.",
    ),
]
QuestionOption = Annotated[
    list[str] | None,
    typer.Option(
        "--question",
        metavar="TEXT",
        help="Ask this of each document or row that has no question. Repeatable.",
    ),
]
DocumentsOption = Annotated[
    str | None,
    typer.Option(
        metavar="DIR",
        help="Where the paths of the `file` column start. A row with no context and no file is "
        "asked of the whole folder.",
    ),
]
LimitOption = Annotated[int | None, typer.Option(metavar="N", help="Read only the first N rows.")]


def configure(
    path: Path | None, overrides: Sequence[str] | None, flags: Mapping[str, object]
) -> "Pipeline":
    """The file, then --set, then the flags that were given, by their dotted keys."""
    from cip.pipeline_file import load_pipeline, update

    given = {key: value for key, value in flags.items() if value is not None}
    return update(load_pipeline(path, overrides or ()), given)
