"""Joins runs of text into a line, in which a raised or lowered digit never joins a number."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import Literal, NamedTuple

# A "super" run may be a power or a note mark. A "power" or a "note" is known to be one.
Script = Literal["", "super", "sub", "power", "note"]

_INVISIBLE = re.compile("[\xad\u200b\u2060\ufeff]")
_ORDINAL = re.compile(r"st|nd|rd|th|er|re|e|ème|nde|o|º|ª", re.IGNORECASE)
_MARK = r"(?:\d{1,3}|[a-z]|[ivx]{2,4})"
_MARKS = re.compile(rf"{_MARK}(?: ?[,–-] ?{_MARK})*")
_BRACKETED = re.compile(rf"(?:[\[(] ?{_MARKS.pattern} ?[\])],? ?)+|{_MARK}\)")
_NO_BASE = re.compile(r"(?<![\d.,])(?:1[5-9]|20)\d\d$|\d,\d{3}(?:\.\d+)?$")
_PRICE = re.compile(r"[$€£¥] ?[\d,]+$")
# A number, a short unit or variable, or a formula in brackets can be raised to a power.
_BASE = re.compile(r"(?:\d|(?<![^\W\d])(?:[^\W\d]{1,2}|sin|cos|tan|sec)|\([^()]*[+−*/=][^()]*\))$")


class Run(NamedTuple):
    text: str
    script: Script = ""


def join_runs(runs: Iterable[Run]) -> str:
    """Spaces are collapsed, and line breaks are kept."""
    # Editors cut a run anywhere, even between the digits of an exponent.
    merged = [
        Run(_INVISIBLE.sub("", "".join(run.text for run in group)), script)
        for script, group in groupby((run for run in runs if run.text), lambda run: run.script)
    ]
    filled = [run for run in merged if run.text.strip()]
    if len(filled) == 1 and filled[0].script != "note":
        merged = [Run(filled[0].text)]  # Nothing is raised where everything is.
    parts, before = [], ""
    for at, (text, script) in enumerate(merged):
        if script and text.strip():
            after = merged[at + 1].text[:10] if at + 1 < len(merged) else ""
            text = _scripted(text, script, before, after)
        parts.append(text)
        before = (before + text)[-60:]
    lines = (" ".join(line.split()) for line in "".join(parts).split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _scripted(raw: str, script: Script, before: str, after: str) -> str:
    text = " ".join(raw.split())
    if script == "sub":
        # H2O and Cmax are spelled as people search for them.
        text = f"_{text}" if before[-1:].isdigit() and text[0].isdigit() else text
    elif script == "note":
        text = _note(text)
    elif script == "power":
        text = _power(text)
    else:
        text = _raised(text, before, after)
    if raw[0].isspace() and text[0] != "^":
        text = f" {text}"
    runs_on = after[:1].isdigit() and text[-1].isdigit()
    if raw[-1].isspace() or runs_on or (text[-1] == "]" and after[:1].isalnum()):
        text += " "
    return text


def _raised(text: str, before: str, after: str) -> str:
    if text.isdigit() and after.lstrip().startswith(("/", "⁄")) and not _is_unit(before):
        return f" {text}"  # It is the top of a fraction, as in 5 1/2.
    if before[-1:].isdigit() and (_ORDINAL.fullmatch(text) or re.fullmatch(r"[.,]\d\d", text)):
        return text
    if _BRACKETED.fullmatch(text) or re.fullmatch(r"\[.*\]", text):
        return _note(text)
    if text.isdigit() and len(text) == 2 and _PRICE.search(before):
        return _power(text)
    if text.isdigit() and before[-1:] in (" ", "(") and re.match(r"[A-Z][a-z]?\b", after):
        return _power(text)  # It is the mass of an isotope.
    has_base = _BASE.search(before) and not _NO_BASE.search(before)
    if _MARKS.fullmatch(text):
        return _power(text) if has_base and "," not in text else _note(text)
    if re.search(r"[^\W\d]{3} ", text):
        return f" {text}"
    if re.search(r"\d", text) or (has_base and re.search(r"[a-z]", text)):
        return _power(text)
    return text  # Signs such as ®, * and + need no mark.


def _is_unit(before: str) -> bool:
    """Tells m²/s from a fraction."""
    return before[-1:].isalpha()


def _power(text: str) -> str:
    text = text.replace("−", "-").replace("–", "-")
    return f"^{text}" if re.fullmatch(r"[+-]?[\w.]+[+-]?", text) else f"^({text})"


def _note(text: str) -> str:
    marks = [mark for part in re.split(r"[\[\](),]", text) if (mark := part.strip())]
    return "".join(f" [{mark}]" for mark in marks) or text
