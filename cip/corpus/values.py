"""Turns a cell of any format into the text, list or JSON that a record holds."""

import ast
import base64
import datetime
import json
import math
import re
import unicodedata
import warnings
from decimal import Decimal
from typing import Any
from uuid import UUID

from cip.corpus import limits
from cip.corpus.entries import UnreadableError
from cip.corpus.file_text import origins_of, plain_text
from cip.origins import Origin

_PASSAGE_KEYS = ("text", "content", "page_content", "body")
_QUOTED = r"""(?:'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+")"""


def valid_text(text: str) -> str:
    """Half of a surrogate pair cannot be stored as UTF-8, so it becomes U+FFFD."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


def is_null(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def as_text(value: object, role: str) -> str:
    """Accents are composed, so that words match however they were typed. Ids and paths are kept."""
    text = _spell(value, role)
    return text if role in ("id", "url", "file") else unicodedata.normalize("NFC", text)


def _spell(value: object, role: str) -> str:
    if isinstance(value, str):
        return valid_text(value)
    if is_null(value):
        return ""
    if isinstance(value, bytes):
        try:
            return value.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise UnreadableError(f"the {role} holds bytes that are not UTF-8 text") from None
    if isinstance(value, float) and value.is_integer():
        return str(int(value))  # One missing value turns a column of integers into floats.
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, int | float | Decimal | UUID):
        return str(value)
    kind = "a list" if isinstance(value, list) else "a nested value"
    raise UnreadableError(f"the {role} is {kind}; it must be text")


def as_context(value: object, flat: bool) -> str:
    return titled_context(value, flat)[0]


def titled_context(value: object, flat: bool) -> tuple[str, tuple[Origin, ...]]:
    """Return the text, and where each titled passage or each page starts in it."""
    texts, origins, start = [], [], 0
    for title, text in _passages(value, flat):
        pages = plain_text(text).page_starts
        found = origins_of(title, pages, (), (0, len(text))) or [Origin(0)]
        origins += [origin.moved(start) for origin in found]
        texts.append(text)
        start += len(text) + 2
    return "\n\n".join(texts), tuple(origins) if any(o.label for o in origins) else ()


def as_paths(value: object) -> tuple[str, ...]:
    items = _spelled_list(value) if isinstance(value, str) else None
    if items is None:
        items = value if isinstance(value, list) else [value]
    return tuple(path for item in items if (path := as_text(item, "file").strip()))


def _passages(value: object, flat: bool) -> list[tuple[str | None, str]]:
    if flat and isinstance(value, str):
        items = _spelled_list(value)
        if items is not None and all(isinstance(i, str) or _body_key(i) for i in items):
            value = items
    if isinstance(value, dict) and isinstance(bodies := value.get("text"), list):
        # Hugging Face stores a list of structs as a struct of lists.
        titles = value.get("title")
        if isinstance(titles, list) and len(titles) == len(bodies):
            value = [{"title": t, "text": b} for t, b in zip(titles, bodies, strict=True)]
        elif titles is None:
            value = bodies
    if not isinstance(value, list):
        return [_passage(value)]
    return [(title, text) for title, text in map(_passage, value) if text.strip()]


def _body_key(value: object) -> str | None:
    keys = {str(key).lower(): key for key in value} if isinstance(value, dict) else {}
    return next((keys[key] for key in _PASSAGE_KEYS if key in keys), None)


def _passage(value: object) -> tuple[str | None, str]:
    if isinstance(value, dict) and (key := _body_key(value)):
        title = as_text(value.get("title", value.get("Title")), "title of a passage")
        text = as_text(value[key], "text of a passage")
        return title.strip() or None, "\n".join(part for part in (title, text) if part.strip())
    if isinstance(value, dict | list | bool):
        raise UnreadableError("the context must be text, or a list of texts or of {title, text}")
    return None, as_text(value, "context")


def as_texts(value: object, role: str) -> list[str] | None:
    """Gold answers or quotes. An empty cell is unknown, and only an empty list is `[]`."""
    if isinstance(value, bytes):
        value = as_text(value, role)
    if isinstance(value, dict) and "text" in value:  # SQuAD's {text, answer_start}
        value = value["text"]
    if isinstance(value, str) and (spelled := _spelled_list(value)) is not None:
        value = spelled
    items = value if isinstance(value, list) else [value]
    texts = [text for item in items if (text := _gold(item, role).strip())]
    return texts if texts or not items else None


def _gold(value: object, role: str) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict) and "text" in value:
        value = value["text"]
    return as_text(value, f"item in {role}")


def _spelled_list(text: str) -> list[Any] | None:
    """The list in a cell, as JSON, pandas or NumPy writes one."""
    text = text.strip()
    if not (text.startswith("[") and text.endswith("]")):
        return None
    try:
        return json.loads(text, strict=False, parse_float=str)
    except (ValueError, RecursionError):
        pass
    # NumPy puts no commas between items, and Python would join them into one.
    if re.fullmatch(rf"\[\s*+(?:{_QUOTED}\s*+)++\]", text, re.DOTALL):
        text = f"[{','.join(re.findall(_QUOTED, text, re.DOTALL))}]"
    try:
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
    return value if isinstance(value, list) and ... not in value else None


def as_repeat(value: object) -> int | None:
    text = as_text(value, "repeat").strip()
    if not text:
        return None
    if not (number := re.fullmatch(r"([0-9]{1,9})(\.0+)?", text)):
        raise UnreadableError(f"the repeat is {text[:40]!r}; it must be a whole number from 0 up")
    return int(number[1])


def _is_pair(item: object) -> bool:
    return isinstance(item, tuple) and len(item) == 2 and isinstance(item[0], str | int)


def as_json(value: object, depth: int = 0) -> Any:
    """The value in strict JSON's types."""
    if depth > limits.NESTING:
        raise UnreadableError(f"a value is nested over {limits.NESTING} levels deep; flatten it")
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, list) and value and all(_is_pair(item) for item in value):
        value = dict(value)  # a Parquet map
    if isinstance(value, dict):
        return {valid_text(str(key)): as_json(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item, depth + 1) for item in value]
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            return base64.b64encode(value).decode()
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return valid_text(str(value))
