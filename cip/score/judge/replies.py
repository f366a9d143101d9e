"""Reads a judge's reply, and refuses one that is incomplete or quotes what it was not shown."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, StrictBool, ValidationError

from cip.score.claims.markup import without_thinking
from cip.score.judge.passages import Passages, contains
from cip.score.source_sentence import SourceSentence

Verdict = Literal["supported", "contradicted", "unsupported", "no_claim", "refusal"]
_OPENING = re.compile(r'\{\s*"')
_MOST_OPENINGS = 200
_Reason = Annotated[str, Field(pattern=r"\w")]


class UnusableReplyError(Exception):
    """The message ends the sentence "It cannot be used, because", and holds no text of users'."""


class _VerdictEntry(BaseModel):
    quotes: Annotated[list[str], BeforeValidator(lambda q: [q] if isinstance(q, str) else q or [])]
    reason: _Reason
    verdict: Annotated[Verdict, BeforeValidator(lambda word: str(word).strip().lower())]


class _GradeEntry(BaseModel):
    quote: str | None = None
    reason: _Reason
    correct: StrictBool


Entry = TypeVar("Entry", _VerdictEntry, _GradeEntry)


@dataclass(frozen=True)
class Opinion:
    verdict: Verdict
    reason: str
    quote: str | None
    source: SourceSentence | None


def read_verdicts(
    reply: str, ids: Sequence[str], passages: Passages, *, unsorted: bool
) -> list[Opinion]:
    opinions = []
    for name, entry in zip(ids, _entries(reply, ids, _VerdictEntry), strict=True):
        if entry.verdict in ("no_claim", "refusal") and not unsorted:
            raise UnusableReplyError(f"the verdict of {name} is none of the three")
        quotes = [quote for quote in entry.quotes if quote.strip()]
        sources = list(map(passages.source_of, quotes))
        if None in sources:
            raise UnusableReplyError(f"a quote of {name} is not in the sources, or is too short")
        if not quotes and entry.verdict in ("supported", "contradicted"):
            raise UnusableReplyError(f"the verdict of {name} quotes no source")
        quote, source = (quotes[0], sources[0]) if quotes else (None, None)
        opinions.append(Opinion(entry.verdict, " ".join(entry.reason.split()), quote, source))
    return opinions


def read_grade(reply: str, ids: Sequence[str], response: str) -> bool:
    (entry,) = _entries(reply, ids, _GradeEntry)
    if entry.correct and not contains(response, entry.quote or ""):
        raise UnusableReplyError(f"the quote of {ids[0]} is not in the response")
    return entry.correct


def _entries(reply: str, ids: Sequence[str], kind: type[Entry]) -> list[Entry]:
    found = _keyed_objects(without_thinking(reply), ids)
    if not found:
        raise UnusableReplyError(f"it has no JSON object with the keys {', '.join(ids)}")
    if any(other != found[0] for other in found):
        raise UnusableReplyError("it has several JSON objects that differ")
    try:
        return [kind.model_validate(found[0][name]) for name in ids]
    except ValidationError as error:
        place = error.errors()[0]["loc"]
        what = f'its "{place[0]}"' if place else "an entry"
        raise UnusableReplyError(f"{what} is missing or has the wrong form") from error


def _keyed_objects(reply: str, ids: Sequence[str]) -> list[dict[str, Any]]:
    """Models put prose and code fences around their JSON."""
    decoder, found = json.JSONDecoder(strict=False), []
    for opening in islice(_OPENING.finditer(reply), _MOST_OPENINGS):
        try:
            value = decoder.raw_decode(reply, opening.start())[0]
        except (ValueError, RecursionError):
            continue
        if value.keys() >= set(ids):
            found.append(value)
    return found
