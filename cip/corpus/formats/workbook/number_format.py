"""Spells a number as an Excel format code shows it, with a point before the decimals."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|.', re.I | re.S
)
_CONDITION = re.compile(r"\[([<>=]{1,2}) *(-?\d+(?:\.\d+)?)\]")
# openpyxl's copy of Excel's Accounting format has lost its semicolons.
_BROKEN_ACCOUNTING = r'_("$"* #,##0.00_)_("$"* \(#,##0.00\)_("$"* "-"??_)_(@_)'
_DIGITS = ("0", "#", "?")
_PADDING = {"0": "0", "#": "", "?": ""}
_EXACT = Context(prec=1000, rounding=ROUND_HALF_UP)


def show_number(number: float, code: str) -> str:
    # Excel keeps 15 digits, which hides the noise of binary fractions.
    amount = Decimal(number if isinstance(number, int) else f"{number:.15g}")
    if code == _BROKEN_ACCOUNTING:
        code = '"$"#,##0.00;"$"(#,##0.00);-'
    tokens, is_signed = _section(amount, code)
    if any(token.lower() in ("general", "@") for token in tokens):
        plain = _general(abs(amount))
        text = "".join(plain if t.lower() in ("general", "@") else literal(t) for t in tokens)
    elif "/" in tokens and "?" in tokens:
        text = _fraction(abs(amount), tokens)
    else:
        text = _decimal(abs(amount), tokens)
    if not re.search(r"\w", text):
        return _general(amount)  # A dash for zero, or a hidden cell, would lose the answer.
    text = re.sub(r"(?<=[$€£¥]) +(?=\()", "", " ".join(text.split()))
    return f"-{text}" if amount < 0 and is_signed and re.search("[1-9]", text) else text


def literal(token: str) -> str:
    if token[0] == "[":  # Of colours, conditions and locales, only a currency sign is shown.
        return token[2:-1].partition("-")[0] if token[1:2] == "$" else ""
    if token[0] in "_*":  # These pad the cell.
        return ""
    return token[1:] if token[0] == "\\" else token.strip('"')


def _section(amount: Decimal, code: str) -> tuple[list[str], bool]:
    """Returns the part of the code for this amount, and whether a minus sign must be added."""
    sections: list[list[str]] = [[]]
    for token in TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    sections = [tokens for tokens in sections if "@" not in tokens] or [["General"]]
    if _CONDITION.search(code):
        sign = {-1: "<", 0: "=", 1: ">"}
        for tokens in sections:
            test = _CONDITION.search("".join(tokens))
            if not test or sign[int(amount.compare(Decimal(test[2])))] in test[1]:
                return tokens, not {"-", "(", "\\-", "\\("} & set(tokens)
    if amount < 0 and len(sections) > 1:
        # Where only a colour marks a loss, the text needs its sign.
        return sections[1], not re.search(r"[-−–(<△▲▼]|CR|DR", "".join(map(literal, sections[1])))
    return sections[2] if amount == 0 and len(sections) > 2 else sections[0], True


def _general(amount: Decimal) -> str:
    """Excel cuts such a number to the width of its column. This keeps every digit."""
    amount = amount.normalize(_EXACT)
    return f"{amount:f}" if -12 < amount.adjusted() < 21 else f"{amount:E}"


def _decimal(amount: Decimal, tokens: list[str]) -> str:
    at = next((at for at, token in enumerate(tokens) if token.lower() in ("e+", "e-")), None)
    tokens, power = (tokens, []) if at is None else (tokens[:at], tokens[at:])
    places = [at for at, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        return "".join(map(literal, tokens))
    point = tokens.index(".") if "." in tokens else places[-1] + 1
    is_grouped = any("," in tokens[places[0] : at] for at in places if at < point)
    # A comma after the last digit, or just before the point, divides by a thousand.
    thousands = len("".join(re.findall(r"(?<=[0#?]),+(?![,0#?])", "".join(t[0] for t in tokens))))
    amount = amount.scaleb(2 * tokens.count("%") - 3 * thousands, _EXACT)
    whole = [token for token in tokens[:point] if token != ","]
    tail = [token for token in tokens[point:] if token != ","]
    unit = Decimal(1).scaleb(-sum(token in _DIGITS for token in tail))
    exponent = ""
    if power:
        step = max(sum(token in _DIGITS for token in whole), 1)
        shift = amount.adjusted() // step * step if amount else 0
        if amount.scaleb(-shift).quantize(unit, context=_EXACT) >= 10**step:
            shift += step
        amount = amount.scaleb(-shift)
        sign = "-" if shift < 0 else power[0][1].strip("-")
        exponent = power[0][0] + sign + _fill(str(abs(shift)), power[1:])
    digits, _, decimals = f"{amount.quantize(unit, context=_EXACT):f}".partition(".")
    digits = digits.lstrip("0")
    if is_grouped:
        digits = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", digits.zfill(whole.count("0")))
    left = iter(decimals.rstrip("0"))
    after = "".join(next(left, _PADDING[t]) if t in _DIGITS else literal(t) for t in tail)
    return _fill(digits, whole) + re.sub(r"^\.(?!\d)", "", after) + exponent


def _fill(digits: str, tokens: list[str]) -> str:
    """Fills the places from the right. The first place takes all the digits that are left."""
    first = next((at for at, token in enumerate(tokens) if token in _DIGITS), None)
    if first is None:
        return "".join(map(literal, tokens)) + digits
    text = ""
    for at, token in reversed(list(enumerate(tokens))):
        if token not in _DIGITS:
            text = literal(token) + text
        else:
            taken, digits = (digits, "") if at == first else (digits[-1:], digits[:-1])
            text = (taken or _PADDING[token]) + text
    return text


def _fraction(amount: Decimal, tokens: list[str]) -> str:
    code = "".join(map(literal, tokens))
    if not (found := re.search(r"([#0,]+ +)?[#0?]+ */ *([1-9]\d*|[#0?]+)", code)):
        return _general(amount)
    if found[2][0] in _DIGITS:
        nearest = Fraction(amount).limit_denominator(10 ** len(found[2]) - 1)
        top, bottom = nearest.numerator, nearest.denominator
    else:
        bottom = int(found[2])
        top = int((amount * bottom).quantize(Decimal(1), context=_EXACT))
    whole, top = divmod(top, bottom) if found[1] else (0, top)
    text = f"{whole or ''} {top}/{bottom}".strip() if top else str(whole)
    return code[: found.start()] + text + code[found.end() :]
