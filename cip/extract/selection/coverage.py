"""Order sentences for a question about the whole document, which no keyword can locate."""

import math
import re
from collections import Counter

from cip.text.document import Document
from cip.text.words import terms

_WHOLE = re.compile(
    r"\b(?:summari[sz]e|(?:an?|the) (?:\w+ )?(?:summary|overview) of|(?:give|write"
    r"|provide) .{0,20}(?:summary|overview)"
    r"|outline the|tl;?dr|list (?:all|every|the)"
    r"|(?:main|key|major|principal) (?:points|findings|risks|themes|issues|terms|takeaways|topics)"
    r"|what (?:is|are) (?:this|these|the) (?:\w+ )?(?:documents?|texts?|reports?|articles?) about)",
    re.I,
)
_SENTENCE_CHARS = 170
_TOPIC_BOOST = 2.0


def asks_about_whole(question: str) -> bool:
    return bool(_WHOLE.search(question))


def by_coverage(document: Document, question: str, budget: int) -> list[int]:
    """The most telling sentence of each equal part of the text, then each part's next."""
    topic = set(terms(question))
    counts = Counter(term for sentence in document.terms for term in set(sentence))

    def worth(index: int) -> float:
        own = set(document.terms[index])
        heading = document.sentences[index].heading
        on_topic = topic & own.union(document.terms[heading] if heading is not None else ())
        # Words that recur, but not everywhere, are what the document is about.
        salience = math.fsum(math.log1p(counts[t]) * document.index.weight(t) for t in own)
        return salience / math.sqrt(len(own) + 8) * (1 + _TOPIC_BOOST * bool(on_topic))

    part_count = max(1, budget // _SENTENCE_CHARS)
    parts: dict[int, list[int]] = {}
    for passage in document.passages:
        for index in passage.sentences:
            part = document.sentences[index].span.start * part_count // len(document.text)
            parts.setdefault(part, []).append(index)
    turns = [
        (turn, -worth(index), index)
        for part in parts.values()
        for turn, index in enumerate(sorted(part, key=worth, reverse=True))
    ]
    return [index for _, _, index in sorted(turns)]
