"""What an exact check decides about a claim, and the reason that it gives."""

from dataclasses import dataclass
from typing import Literal

from cip.score.source_sentence import SourceSentence

Verdict = Literal["supported", "contradicted", "unsupported"]
Check = Literal[
    "number", "date", "scope", "table", "arithmetic", "negation", "direction", "parties",
    "correlation", "mention", "superseded", "answer",
]  # fmt: skip
_LONGEST_QUOTE = 160


@dataclass(frozen=True)
class Ruling:
    verdict: Verdict
    check: Check
    reason: str
    sentence: SourceSentence | None = None  # what the reason quotes, if not the best sentence


def quoted(text: str) -> str:
    text = " ".join(text.split()).rstrip(".")
    if len(text) > _LONGEST_QUOTE:
        text = text[:_LONGEST_QUOTE].rpartition(" ")[0] + "…"
    return f"“{text}”"
