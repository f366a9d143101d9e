"""Spells a date, a time or a duration as an Excel format code shows it, in English."""

import datetime
import re

from cip.corpus.formats.workbook.number_format import TOKEN, literal

Moment = datetime.datetime | datetime.date | datetime.time | datetime.timedelta

_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August", "September"),
    *("October", "November", "December"),
)
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_EPOCH = datetime.datetime(1899, 12, 30)
_ELAPSED = {"h": 3600, "m": 60, "s": 1}
# Excel shows its two short dates in the order of each reader's country, so they have no one look.
_LOCAL = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}


def show_date(value: Moment, code: str) -> str:
    moment = _as_datetime(value)
    code = _LOCAL.get(code, code)
    # Libraries write this format for every date, whether or not it has a time.
    is_iso = re.fullmatch(r"yyyy-mm-dd(.hh?:mm(:ss)?)?|general", code.replace("\\", ""), re.I)
    if is_iso and moment.time() == datetime.time():
        return moment.date().isoformat()
    tokens = TOKEN.findall(re.sub(r"(?<=s)\.0+", lambda found: f"[{found[0]}]", code))
    tokens = tokens[: tokens.index(";")] if ";" in tokens else tokens
    if "[." not in "".join(tokens):
        moment = (moment + datetime.timedelta(milliseconds=500)).replace(microsecond=0)
    units = [
        (at, found[1].lower())
        for at, token in enumerate(tokens)
        if (found := re.fullmatch(r"\[?([ymdhs])\1*\]?", token, re.IGNORECASE))
    ]
    # An m means minutes after hours or before seconds, and else the month.
    letters = "".join(letter for _, letter in units)
    minutes = {units[found.start()][0] for found in re.finditer(r"(?<=h)m|m(?=s)", letters)}
    has_half = any(token.lower() in ("am/pm", "a/p") for token in tokens)
    parts = (_part(token, moment, at in minutes, has_half) for at, token in enumerate(tokens))
    return "".join(parts).strip()


def _as_datetime(value: Moment) -> datetime.datetime:
    if isinstance(value, datetime.timedelta):
        return _EPOCH + value
    if isinstance(value, datetime.time):
        return datetime.datetime.combine(_EPOCH, value)
    if isinstance(value, datetime.datetime):
        return value
    return datetime.datetime.combine(value, datetime.time())


def _part(token: str, moment: datetime.datetime, is_minute: bool, has_half: bool) -> str:
    code, width = token.lower(), len(token)
    if code in ("am/pm", "a/p"):
        return token.upper().split("/")[moment.hour // 12]
    if re.fullmatch(r"\[(h+|m+|s+)\]", code):
        return str(int((moment - _EPOCH).total_seconds() / _ELAPSED[code[1]])).zfill(width - 2)
    if code.startswith("[."):
        return f".{moment.microsecond:06}"[: width - 2]
    match code[0]:
        case "y":
            return str(moment.year) if width > 2 else f"{moment.year % 100:02}"
        case "m" if width > 2:
            return _MONTHS[moment.month - 1][: {3: 3, 5: 1}.get(width)]
        case "m":
            return str(moment.minute if is_minute else moment.month).zfill(width)
        case "d" if width > 2:
            return _DAYS[moment.weekday()][: 3 if width == 3 else None]
        case "d":
            return str(moment.day).zfill(width)
        case "h":
            return str((moment.hour % 12 or 12) if has_half else moment.hour).zfill(width)
        case "s":
            return str(moment.second).zfill(width)
    return literal(token)
