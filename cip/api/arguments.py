"""Check what a caller passes, by the rules that hold for files."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from cip.api.documents import Documents, as_context
from cip.config import InputSettings, Pipeline
from cip.corpus.drafts import Need, is_only_paths
from cip.corpus.reader import read_cells
from cip.errors import InputError
from cip.pipeline_file import load_pipeline, update
from cip.records import Record

PipelineSource = str | os.PathLike[str] | Mapping[str, Any] | None
Context = str | Sequence[str | Mapping[str, Any]] | Documents


def pipeline_of(source: PipelineSource, settings: Mapping[str, Any]) -> Pipeline:
    given = Path(source) if isinstance(source, str | os.PathLike) else source
    return update(load_pipeline(given), dict(settings))


def record_of(
    question: str, context: Context, answers: Sequence[str] | None = None, need: Need = "question"
) -> Record:
    """Nothing here is taken for a path, so the server can pass on what a caller sent."""
    loaded = isinstance(context, Documents)
    cells = {"question": question, "context": "-" if loaded else context, "answers": answers}
    listed = {name: list(v) if isinstance(v, tuple) else v for name, v in cells.items()}
    (draft,) = read_cells(listed, InputSettings(), need)
    if draft.error:
        raise InputError(draft.error.removesuffix(" or remove the row"))
    if isinstance(context, Documents):
        return as_context(context, replace(draft.record, context=""))
    return draft.record


def not_a_path(context: Context) -> Context:
    """Return a program's own context, unless it is only the name of a file."""
    items = list(context) if isinstance(context, list | tuple) else [context]
    are_paths = any(isinstance(item, os.PathLike) for item in items)
    if are_paths or (
        all(isinstance(i, str) for i in items) and is_only_paths("\n".join(map(str, items)), ["."])
    ):
        raise InputError("the context is only the path of a file; read it with cip.load(path)")
    return context
