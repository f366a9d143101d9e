"""The plain retrieval baseline: the chunks nearest to the question by embedding."""

from typing import Any

from cip.answer.method import Definition, Retrieval
from cip.answer.templates import template
from cip.config import Pipeline
from cip.extract.retrieval import Chunk, Retriever
from cip.models.hub import model_version
from cip.records import Record
from cip.text.bm25 import best


def _nearest(retriever: Retriever, pipeline: Pipeline, record: Record) -> list[Chunk]:
    settings = pipeline.rag
    index = retriever.index(record, settings.chunk_chars, format_1=retriever.format_1)
    likeness = retriever.likeness(index, record.question, settings.embedder)
    return [index.chunks[number] for number in best(likeness, settings.chunks)]


def _identity(pipeline: Pipeline) -> dict[str, Any]:
    settings = pipeline.rag.model_dump(include={"chunks", "chunk_chars"})
    return settings | {"embedder": model_version(pipeline.rag.embedder)}


METHOD = Definition(
    template("{evidence}\n\n"), retrieval=Retrieval(_nearest, _identity), order=30, colour="#e08a1e"
)
