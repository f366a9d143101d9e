"""Reads the fonts that draw other signs in the place of letters, such as Symbol's μ for m."""

import string

CHECKED, UNCHECKED = "☒", "☐"

_FONTS = {
    "symbol": str.maketrans(
        string.ascii_letters + "£³´¸¹»®¬¥·¢²Ö@-ÒâÓãÔä",
        "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ≤≥×÷≠≈→←∞•′″√≅−®®©©™™",
    ),
    "wingdings": str.maketrans("þýxopq¨üû§ØlnvŸàè", "☒☒☒☐☐☐☐✓✗••••••→→"),
    "wingdings 2": str.maketrans("RSTQ£*PO", "☒☒☒☒☐☐✓✗"),
}
# Word stores such signs in the private use area, at their code plus 0xF000.
_FROM_PRIVATE = {0xF000 + code: code for code in range(0x20, 0x100)}


def in_font(text: str, font: str) -> str:
    """Returns the signs that `font` draws for `text`."""
    if signs := _FONTS.get(font.lower()):
        return text.translate(_FROM_PRIVATE).translate(signs)
    return text
