"""Find the question and the long documents in a chat's messages. All else is left as it is."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cip.text.sentences import split_sentences
from cip.text.words import terms

ChatMessage = dict[str, Any]
_SHORT = 600  # a question or an instruction around a document
_FOLLOW_UP_TERMS = 3
_NAMES = r"(?:context|documents?|sources?|passages?|references?)"
_TAGGED = re.compile(rf"<{_NAMES}\b[^>\n]{{0,200}}>(.*)</{_NAMES}>", re.I | re.S)
_LABELLED = re.compile(rf"^(?:#+ *)?\**{_NAMES}(?::\**[ \n]|\**\n)", re.I | re.M)
_QUESTION_LABEL = re.compile(r"^\W{0,6}(?:question|query|q)\W{0,3}:\W{0,3}(\S.*)", re.I | re.M)
_REQUEST = re.compile(
    r"\?|^(?:please )?(?:who|what|when|where|why|how|which|summari[sz]e|explain|list|describe|tell"
    r"|give|find|identify|compare|name)\b",
    re.I,
)
_NEEDS_EVERY_WORD = re.compile(
    r"(?:^|[.!?] |\b(?:please|you|now|then),? )(?:translate|rewrite|rephrase|reword|proofread|edit"
    r"|correct|fix|(?:re)?format|convert|continue|refactor|transcribe)\b",
    re.I,
)


@dataclass(frozen=True)
class LongText:
    """A message's text: a document, between what its writer says before and after it."""

    index: int
    before: str
    document: str
    after: str


def text_of(message: ChatMessage) -> str:
    content = message.get("content")
    if isinstance(content, list):
        return "\n\n".join(part["text"] for part in content if _is_text(part))
    return content if isinstance(content, str) else ""


def with_text(message: ChatMessage, text: str) -> ChatMessage:
    """Images and other parts keep their places."""
    content = message["content"]
    if not isinstance(content, list):
        return message | {"content": text}
    first = next(index for index, part in enumerate(content) if _is_text(part))
    others = [part for part in content[first + 1 :] if not _is_text(part)]
    return message | {"content": [*content[:first], content[first] | {"text": text}, *others]}


def long_texts(messages: Sequence[ChatMessage], min_chars: int) -> list[LongText]:
    found = []
    for index, message in enumerate(messages):
        text, role = text_of(message), message.get("role")
        if len(text) < min_chars or role == "assistant" or _is_json(text):
            continue
        # A system prompt may be long instructions, so only what it marks as documents is touched.
        span = _marked(text) or (None if role in ("system", "developer") else _unmarked(text))
        if span and span[1] - span[0] >= min_chars:
            found.append(LongText(index, text[: span[0]], text[span[0] : span[1]], text[span[1] :]))
    return found


def question_in(messages: Sequence[ChatMessage], long: Sequence[LongText]) -> str | None:
    """The last thing that the user asked. A follow-up borrows the question before it."""
    around = {one.index: one for one in long}
    asked = []
    for index, message in enumerate(messages):
        if message.get("role") == "user":
            one, text = around.get(index), text_of(message).strip()
            question = _question_around(one) if one else _labelled_question(text) or text
            asked.append((question or "")[-2 * _SHORT :])
    if not asked or not asked[-1] or _NEEDS_EVERY_WORD.search(asked[-1]):
        return None
    follows_up = len(terms(asked[-1])) < _FOLLOW_UP_TERMS
    return " ".join(asked[-2:]).strip() if follows_up else asked[-1]


def _marked(text: str) -> tuple[int, int] | None:
    # One search from the first opening tag, since a search from each would take quadratic time.
    opening = re.search(rf"<{_NAMES}\b", text, re.I)
    if tagged := opening and _TAGGED.match(text, opening.start()):
        return tagged.span(1)
    if label := _LABELLED.search(text):
        return label.end(), max(label.end(), _closing_words(text))
    return None


def _unmarked(text: str) -> tuple[int, int]:
    opening = re.match(rf".{{1,{_SHORT}}}\n\s*", text.lstrip()) or re.match(
        r"[^.\n]{1,300}\? ", text
    )
    return text.index(opening[0]) + len(opening[0]) if opening else 0, _closing_words(text)


def _closing_words(text: str) -> int:
    """Where the writer's last words start: at a question among them, else at the last paragraph."""
    offset = max(len(text) - 2 * _SHORT, 0)
    tail = text[offset:]
    starts = [found.start() for found in _QUESTION_LABEL.finditer(tail)]
    starts = starts or [s.span.start for s in split_sentences(tail)[-3:] if _REQUEST.search(s.text)]
    paragraph = tail.rstrip().rfind("\n\n")
    if paragraph >= 0 and len(tail) - paragraph <= _SHORT:
        starts.append(paragraph)
    return offset + min(starts, default=len(tail))


def _question_around(long: LongText) -> str | None:
    sides = (long.after, long.before)
    if labelled := next(filter(None, map(_labelled_question, sides)), None):
        return labelled
    for side in sides:
        if asked := [s.text for s in split_sentences(side) if _REQUEST.search(s.text)]:
            return " ".join(asked)
    return None


def _labelled_question(text: str) -> str | None:
    return next(reversed(_QUESTION_LABEL.findall(text)), None)


def _is_text(part: object) -> bool:
    return (
        isinstance(part, dict) and part.get("type") == "text" and isinstance(part.get("text"), str)
    )


def _is_json(text: str) -> bool:
    """Sentences cut from data would be neither data nor prose."""
    try:
        return isinstance(json.loads(text), dict | list)
    except (ValueError, RecursionError):
        return False
