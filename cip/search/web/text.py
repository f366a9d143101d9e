"""Cleans the queries that go to a service, and the snippets that come back."""

import html
import re

MAX_HIT_CHARS = 10_000

# Only known tags are removed, since `a < b > c` and `List<int>` are text.
_ATTRIBUTES = r"(?:\s+[\w:-]+=[^<>]*)?\s*/?"
_INLINE_TAG = re.compile(
    rf"</?(?:a|b|code|em|font|i|img|mark|small|span|strong|sub|sup|u){_ATTRIBUTES}>", re.I
)
_BLOCK_TAG = re.compile(rf"</?(?:br|div|h[1-6]|hr|li|ol|p|table|td|th|tr|ul){_ATTRIBUTES}>", re.I)
_HIDDEN = re.compile(r"<(script|style)\b[^<>]*>.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)", re.I | re.S)
_ENTITY = re.compile(r"&#?\w{1,10};")
_LINK = re.compile(r"(!?)\[([^\[\]]*)\]\((?:https?:|[/#])(?:[^()]|\([^()]*\))*\)")
_BOLD = re.compile(r"(?<!\w)\*\*([^*\n]+)\*\*")
_HEADING = re.compile(r"^#{1,6} ", re.M)
# These are control characters, and half surrogate pairs, which JSON can carry and Parquet cannot.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]")


def plain_text(markup: str) -> str:
    """Remove the HTML and Markdown that snippets carry. Line breaks stay."""
    text = _HIDDEN.sub("", markup[:MAX_HIT_CHARS])
    text = _BLOCK_TAG.sub("\n", _INLINE_TAG.sub("", text))
    text = _LINK.sub(lambda link: "" if link[1] else link[2], text)
    text = _HEADING.sub("", _BOLD.sub(r"\1", text))
    text = _UNPRINTABLE.sub("", _ENTITY.sub(lambda entity: html.unescape(entity[0]), text))
    return "\n".join(" ".join(line.split()) for line in text.splitlines() if line.strip())


def plain_query(query: str, max_chars: int, max_words: int | None) -> str:
    """Cut to a service's limits at a word's end.

    A leading sign is an operator: `-40` would exclude a word, and `!g` would pick an engine.
    """
    words = [word.lstrip("!:<+-~?") for word in _UNPRINTABLE.sub(" ", query).split()]
    text = " ".join([word for word in words if word][:max_words])
    if len(text) <= max_chars:
        return text
    return text[: max_chars + 1].rpartition(" ")[0] or text[:max_chars]
