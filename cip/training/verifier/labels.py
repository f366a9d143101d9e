"""Labelled responses, and the label that each of their claims inherits."""

from dataclasses import dataclass
from pathlib import Path

from cip.errors import CipError
from cip.score.claims.split import Claim
from cip.text.spans import Span
from cip.text.words import terms


@dataclass(frozen=True)
class LabelledResponse:
    question: str
    context: str
    response: str
    spans: list[Span]  # of the response, marked as not supported
    task: str = ""
    hallucinated: bool = False  # Without spans, this says that some claim is not supported.

    @property
    def is_faithful(self) -> bool:
        return not self.spans and not self.hallucinated

    def is_supported(self, claim: Claim) -> bool | None:
        """Return None where a marked span touches the sentence, but no one claim clearly."""
        touching = [span for span in self.spans if span.overlap(claim.span)]
        if not touching:
            return True
        marked = {
            term
            for span in touching
            for term in terms(
                self.response[max(span.start, claim.span.start) : min(span.end, claim.span.end)]
            )
        }
        words = set(terms(claim.text))
        shared = len(marked & words)
        if shared >= 0.6 * min(len(marked), len(words)):
            return False
        return True if not shared else None


def read_labelled(path: Path, split: str) -> list[LabelledResponse]:
    """Read rows that have a question, a context, a response, and `spans` or `hallucinated`."""
    import pyarrow.parquet as pq

    try:
        return [
            LabelledResponse(
                row["question"] or "",
                row["context"],
                row["response"],
                [Span(span["start"], span["end"]) for span in row.get("spans") or []],
                row.get("task") or row.get("dataset") or "",
                bool(row["spans"] if "spans" in row else row["hallucinated"]),
            )
            for row in pq.read_table(path).to_pylist()
            if row.get("split", split) == split
        ]
    except (OSError, ValueError, KeyError) as error:
        raise CipError(
            f"Could not read labelled responses from {path} ({error}). Give a Parquet file with "
            "the columns question, context, response, and spans or hallucinated."
        ) from error
