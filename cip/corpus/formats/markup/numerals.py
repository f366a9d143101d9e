"""Spells the number of a list item or a note. The styles have Word's names."""

from roman_numerals import RomanNumeral

_CARDINALS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_IRREGULAR = {
    "one": "first",
    "two": "second",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
}


def numeral(number: int, style: str) -> str:
    """A style that is not known, or a number that it cannot spell, gives plain digits."""
    if style == "none":
        return ""
    if style == "decimalZero":
        return f"{number:02}"
    if not 0 < number < 4000:
        return str(number)
    match style:
        case "upperRoman" | "upperLetter" | "upperAlpha":
            return numeral(number, style.replace("upper", "lower")).upper()
        case "lowerRoman":
            return RomanNumeral(number).to_lowercase()
        case "lowerLetter":  # Word goes on with aa, bb.
            return _repeated(number, "abcdefghijklmnopqrstuvwxyz")
        case "lowerAlpha":  # Browsers go on with aa, ab.
            rest, last = divmod(number - 1, 26)
            return (numeral(rest, style) if rest else "") + chr(ord("a") + last)
        case "lowerGreek":
            return _repeated(number, "αβγδεζηθικλμνξοπρστυφχψω")
        case "chicago":
            return _repeated(number, "*†‡§")
        case "decimalEnclosedParen":
            return f"({number})"
        case "ordinal":
            last = 0 if number % 100 in (11, 12, 13) else number % 10
            return f"{number}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(last, 'th') }"
        case "cardinalText" if number < 100:
            return _in_words(number).capitalize()
        case "ordinalText" if number < 100:
            tens, dash, unit = _in_words(number).rpartition("-")
            unit = _IRREGULAR.get(unit, f"{unit.replace('ty', 'tie')}th")
            return f"{tens}{dash}{unit}".capitalize()
    return str(number)


def _repeated(number: int, signs: str) -> str:
    rounds, at = divmod(number - 1, len(signs))
    return signs[at] * (rounds + 1)


def _in_words(number: int) -> str:
    if number < 20:
        return _CARDINALS.split()[number]
    tens = _TENS.split()[number // 10 - 2]
    return f"{tens}-{_in_words(number % 10)}" if number % 10 else tens
