"""The words that say what a figure is of, in a form that lets a claim and a label be compared."""

import re
from collections.abc import Set
from functools import lru_cache

from cip.text.quantities import MONTHS, without_quantities
from cip.text.words import terms

Words = frozenset[str]

# Accounts name one item in several ways. Each spelling is replaced by the one beside it.
_SYNONYMS = [
    (re.compile(rf"\b(?:{spellings})\b", re.I), name)
    for spellings, name in (
        (r"cogs|costs? of (?:goods|products|merchandise)(?: sold)?", "cost of revenue"),
        (r"(?:net )?(?:sales|revenues?)(?! (?:and|&|tax|of))", "revenue"),
        (r"capex|capital (?:expenditures?|spending)", "purchases of property and equipment"),
        (r"pp&e|ppe|ppne|(?<=property),? plant,? (?:and|&) equipment", "property and equipment"),
        (r"(?:additions|payments) (?:to|for)(?= property)", "purchases of"),
        (r"d&a", "depreciation and amortization"),
        (r"r&d", "research and development"),
        (r"sg&a", "selling, general and administrative"),
        (r"eps", "income per share"),
        (r"ebit", "operating income"),
        (r"earnings|(?:(?<=net )|(?<=operating ))profit", "income"),
        (r"shareholders|shareowners", "stockholders"),
        (r"(?:first|1st) quarter", "Q1"),
        (r"(?:second|2nd) quarter", "Q2"),
        (r"(?:third|3rd) quarter", "Q3"),
        (r"(?:fourth|4th) quarter", "Q4"),
    )
]
# "Q2", "A320", "Plan A" and "Phase 2" tell one thing from its neighbour, and so does "other".
_MARK = re.compile(
    r"\b(?!FY)[A-Z]{1,3}-?\d{1,4}\b|(?<=[a-z] )[A-HJ-Z]\b|\b(?i:other|before|after)\b"
    r"|\b(?i:phase|tier|level|grade|zone|lot|line|stage|group|type|class|band|week|day|year"
    r"|model|version|room|route|site|ward|unit|plan|cohort) \d{1,3}\b(?![.,]\d|%)"
)
_MONTH = re.compile(
    rf"\b(?:{'|'.join(m if m == 'May' else f'{m[:3]}(?:{m[3:]})?' for m in MONTHS)})\b"
)
_ASIDE = re.compile(
    r"\([^()]*\)|,? (?:net of|less|including|excluding)\b.*|, net\b|^\W*total", re.I
)
_SHORTEST_RUN_TOGETHER = 11
RISE = re.compile(
    r"\b(?:increas|ris(?:e|ing)|rose|gr[eo]w|up\b(?! to)|higher|gain|climb|improv|jump|expand)",
    re.I,
)
FALL = re.compile(
    r"\b(?:decreas|declin|f[ae]ll|drop|down\b|lower|reduc|shr[aiu]nk|cut\b|contracted|dip)", re.I
)
# Words that put a new statement in the place of an old one.
CORRECTS = (
    r"correction(?: ?[:(,–—-]| to\b| notice|$)|corrected\b|errat|restated|revis(?:ed|ion)"
    r"|should (?:have )?read|in error|recount|scratch that|please disregard"
)
WITHDRAWS = (
    r"no longer|(?:is|are|was|were|been|hereby) (?:deleted|withdrawn|rescinded|revoked|repealed"
    r"|cancell?ed|discontinued|abolished|struck|removed|scrapped)"
)
REPLACES = re.compile(
    rf"\b(?:{CORRECTS}|{WITHDRAWS}|(?<!as )amend(?:s|ed|ment)|addendum|replac(?:es|ed)|supersed"
    r"|update[d:]|with effect from|effective (?:from|immediately|\d|(?-i:[A-Z]))"
    r"|from now on|instead\b(?! of)"
    r"|(?:is|are|will|must) now\b|now (?:is|are|costs?)\b|(?:we|and|it|they) now [a-z]"
    r"|(?:changed|moved|postponed|rescheduled|delayed|deferred|(?:pushed|put|moved) back"
    r"|brought forward|relocated|switched|extended|shortened|raised|lowered|(?:is|been|later|then) "
    r"(?:reduced|increased)) (?:to|from)\b)",
    re.I,
)
# Words that report a figure, and add no fact to it.
REPORTING = frozenset(
    terms(
        "FY fiscal year years ended ending end period full annual total net amount amounting value "
        "figure number level reported recorded stated shown listed given provided stood came "
        "reached posted generated made got company approximately roughly around rounded round "
        "decimal place places nearest calculated calculation computed formula substituting "
        "plugging using get gives equals result represents means USD dollars thousands millions "
        "billions percent percentage point respectively compared versus vs previous prior last "
        "consolidated statement statements balance sheet table row line item data information "
        "based according change difference sum combined together altogether average ratio rate "
        "margin share times increase decrease rose fell grew growth decline drop higher lower "
        "fewer less least showing indicating improvement earlier overall YoY now finally "
        "next subtract add divide multiply find take use need comes"
    )
)


@lru_cache(maxsize=20_000)
def scope_words(text: str) -> Words:
    """Return a text's terms without its amounts, and with one name for each item of accounts."""
    for spellings, name in _SYNONYMS:
        text = spellings.sub(name, text)
    marks = [mark.lower() for mark in _MARK.findall(text)]
    marks += [month[:3].lower() + "." for month in _MONTH.findall(text)]
    rest = without_quantities(re.sub(r"\b[A-Z]{1,3}-?\d{1,4}\b", " ", text))
    return frozenset([*marks, *terms(rest)])


def is_month(word: str) -> bool:
    return word.endswith(".")


def is_mark(text: str, start: int) -> bool:
    """Tell whether the number at `start` is part of a name, such as the 2 of "Phase 2"."""
    return any(
        m.start() < start < m.end() for m in _MARK.finditer(text, max(start - 10, 0), start + 9)
    )


def names_label(words: Set[str], label: str) -> bool:
    """Tell whether the words hold all of a label but its asides."""
    core = scope_words(_ASIDE.sub(" ", " ".join(label.split())))
    return bool(core) and core <= words


def run_together(words: Set[str], label: str) -> set[str]:
    """Return the words that stand in a label whose spaces were lost."""
    runs = [run for run in label.lower().split() if len(run) >= _SHORTEST_RUN_TOGETHER]
    if not runs or label.count(" ") > 1:
        return set()
    return {word for word in words if len(word) > 3 and any(word.rstrip("i") in r for r in runs)}


def direction(text: str) -> int:
    """Return 1 for a text that says only that something rose, -1 for fell, and else 0."""
    return bool(RISE.search(text)) - bool(FALL.search(text))
