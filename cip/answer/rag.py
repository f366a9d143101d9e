"""The retrieval baseline: the chunks nearest to the question by embedding."""

from cip.config import RagSettings
from cip.models.encoders import Embedder
from cip.text.bm25 import best
from cip.text.document import Document


class Retriever:
    def __init__(self, settings: RagSettings) -> None:
        self._settings = settings
        self._embedder = Embedder(settings.embedder)

    def retrieve(self, question: str, context: str) -> list[str]:
        """The nearest first."""
        document = Document(context, (), self._settings.chunk_chars)
        chunks = [document.passage_text(number) for number in range(len(document.passages))]
        if not chunks:
            return [context]
        vectors = self._embedder.embed([question, *chunks])
        return [chunks[index] for index in best(vectors[1:] @ vectors[0], self._settings.chunks)]
