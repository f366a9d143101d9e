"""Check what a caller passes, by the rules that hold for files."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from cip.config import InputSettings, Pipeline
from cip.corpus.drafts import Need
from cip.corpus.reader import read_cells
from cip.errors import InputError
from cip.pipeline_file import load_pipeline, update
from cip.records import Record

PipelineSource = str | os.PathLike[str] | Mapping[str, Any] | None
Context = str | Sequence[str | Mapping[str, Any]]


def pipeline_of(source: PipelineSource, settings: Mapping[str, Any]) -> Pipeline:
    given = Path(source) if isinstance(source, str | os.PathLike) else source
    return update(load_pipeline(given), dict(settings))


def record_of(
    question: str, context: Context, answers: Sequence[str] | None = None, need: Need = "question"
) -> Record:
    cells = {"question": question, "context": context, "answers": answers}
    listed = {name: list(v) if isinstance(v, tuple) else v for name, v in cells.items()}
    (draft,) = read_cells(listed, InputSettings(), need)
    if draft.error:
        raise InputError(draft.error.removesuffix(" or remove the row"))
    return draft.record
