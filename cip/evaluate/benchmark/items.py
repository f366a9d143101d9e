"""A question from a published set, before it is padded."""

import re
from dataclasses import dataclass, field
from functools import cached_property

DOMAINS = ("medical", "legal", "financial", "general")
_SIGNS = {
    "medical": r"patient|disease|treatment|cancer|symptom|clinical|medic|vaccin|drug|blood|"
    r"hospital|diagnos|therap|surger|kidney|infect|lung|smallpox|cholesterol|obes|diabet",
    "legal": r"court|lawsuit|lawyer|attorney|judge[sd]?\b|statut|legal|legislat|plaintiff|"
    r"defendant|verdict|convict|prosecut|crimin|constitution|prisoner|law\b|laws\b|treaty",
    "financial": r"revenue|profit|invest(?!ig)|stock|bank\b|banks\b|banking|financ|salar|"
    r"income|tax\b|taxes|price|loan|dividend|econom|inflation|employee|shareholder",
}
_LEAST_SIGNS = 2


@dataclass(frozen=True)
class Item:
    dataset: str
    key: str
    question: str
    answers: list[str]
    passages: list[str]  # those that the answer needs
    evidence: list[str] = field(default_factory=list)  # quotes of them; empty means all
    distractors: list[str] = field(default_factory=list)  # the publisher's own
    topic: str = ""  # items of one topic may contradict each other, so never share a context
    given_domain: str | None = None

    @cached_property
    def domain(self) -> str:
        """The set's own, or a guess from the words of the question and its passages."""
        if self.given_domain:
            return self.given_domain
        text = " ".join([self.question, *self.passages]).lower()
        counts = {name: len(re.findall(rf"\b(?:{signs})", text)) for name, signs in _SIGNS.items()}
        best = max(counts, key=counts.__getitem__)
        return best if counts[best] >= _LEAST_SIGNS else "general"
