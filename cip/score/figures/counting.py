"""Find an amount that a source gives without writing it: a list's length, or a span of years."""

import re
from collections.abc import Sequence
from itertools import combinations

from cip.score.figures.reading import Figure, years_in
from cip.score.figures.workings import Result
from cip.score.rulings import quoted
from cip.score.source_sentence import SourceSentence
from cip.text.quantities import read_unit

_ITEM = r"[^\s,;:.()]{1,30}(?: [^\s,;:.()]{1,30}){0,3}"
_LIST = re.compile(rf"\b(?P<items>(?:{_ITEM}, ){{1,12}})(?:{_ITEM},? )??and [^\s,;:.()]+")
# A claim may count what it goes on to name, as in "two sites: Leeds and York".
_ANNOUNCED = re.compile(r"[^:.,;]{0,40}: ([^:.;]{1,200} and [^:.;,]+)")
_MOST_YEARS = 4


def counted(
    claimed: Figure, claim: str, premise: Sequence[SourceSentence], question: str
) -> Result | None:
    amount = claimed.quantity
    if amount is None or amount.bound or amount.scaled or not amount.number:
        return None
    if (amount.measure, amount.value / amount.number) == read_unit("years"):
        years = sorted(years_in(" ".join(sentence.wording for sentence in premise[:2])))
        for first, last in combinations(years, 2) if len(years) <= _MOST_YEARS else ():
            if last - first == amount.number:
                return Result(amount.value, amount.number, f"{last} − {first}", ())
    elif not amount.measure and not claimed.text.endswith(("st", "nd", "rd", "th")):
        own = _ANNOUNCED.match(claim, claimed.span.end)
        if own and len(re.split(r",? and |, ", own[1])) == amount.number:
            return Result(amount.value, amount.number, f"a count of {quoted(own[1])}", ())
        for text in (*(sentence.wording for sentence in premise[:1]), question):
            for match in _LIST.finditer(text):
                if len(re.split(r",? and |, ", match[0])) == amount.number:
                    return Result(amount.value, amount.number, f"a count of {quoted(match[0])}", ())
    return None
