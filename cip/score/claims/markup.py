"""Blank the reasoning, markup and references of a response, so that its offsets still hold.

Every repeat that could restart at each character has a bound, which keeps the time linear.
"""

import re

from cip.text.sentences import LIST_MARK

_THINKING = re.compile(
    r"<(think|thinking|reasoning)>.*?(?:</\1>|\Z)|\A(?:(?!<think>).)*?</think>", re.S | re.I
)
_FINAL = re.compile(r"\bfinal answer(?: is)?[*_ ]*:[*_ ]*|^[#*_ ]*answer[*_ ]*:[*_ ]*", re.I | re.M)
SOURCE = r"(?:passage|source|document|doc|article|context|text|evidence|information|data|excerpt)s?"
NUMBERED_SOURCE = rf"{SOURCE}(?: \d+(?:(?:, | and |, and | & )(?:{SOURCE} )?\d+){{0,20}})?"
_MARKUP = re.compile(
    rf"\[\^?(?:{SOURCE} ?|[SW])?\d+(?:[,–-] ?[SW]?\d+)*\](?:\(\S{{1,500}}\))?|【[^【】]*】"
    rf"|\((?:see |from |as \w+ in |source: )?{NUMBERED_SOURCE}\)"
    r"|\]\([^\s\]]{1,500}\)|\[(?=[^\[\]]*\]\()|```\w*|\*\*|__|`"
    r"|(?<![\w)\]])\*(?=\w)|(?<=[\w.])\*(?!\w| ?[(\d$])"  # The others are multiplications.
    r"|</?(?:b|i|p|em|strong|br|li|ul|answer)/?>",
    re.I,
)
_FILE = r"\w\.(?:pdf|docx?|md|txt|html?|xlsx?|csv|pptx?|json|rst)\b|https?://|www\."
_PLACE = (
    r"(?:pp?\.|pg\.?|pages?|para(?:graph)?s?\.?|sec(?:tion)?s?\.?|§|ch(?:apter|\.)|clause|lines?"
    r"|slide|table|fig(?:ure|\.)|note|chunk|ref\.?|doc(?:ument)?|source|passage)[ _#-]?\d"
)
_LINK = re.compile(r"(\()?\[([^\[\]\n]{1,200})\]\([^\s)]{1,500}\)(?(1)\))")
_BRACKETED = re.compile(r"\[\[?([^\[\]\n]{1,200})\]\]?|\(([^()\n]{1,200})\)")
_CITES = re.compile(
    rf"{_FILE}|^(?:(?:see|per|cf\.|from) (?:also )?(?:the )?)?{_PLACE}|[,;] {_PLACE}[\d.–-]*$"
    rf"|^(?:{SOURCE}|src|ref(?:erence)?s?|cit(?:e|ation)s?|id)\s?[:=]|^\^|^ibid"
    r"|^(?-i:[A-Z][a-z]+)(?: et al\.,?|(?: (?:and|&) \w+)?,) (?:19|20)\d\d[a-z]?$"
    rf"|^(?:see|from|as \w+ in|according to) the .*\b(?:{SOURCE}|statements?|report|sheet)$",
    re.I,
)
_STATES_A_VALUE = re.compile(r"[$€£%=×]|\s[-+*/]\s|^[-\d\s.,;–]+$")
_ENDS_CLAUSE = re.compile(r" ?(?:[.,;\[\n]|$)")
_NOTE_MARK = re.compile(
    r"<(sup|cite|ref|source)\b[^<>]{0,200}>[^<>]{0,40}</\1>|</?cite\b[^<>]{0,200}>"
    r"|(?:(?<=[a-zA-Z]{3})|(?<=[.,]))(?:[¹²³⁰⁴-⁹†‡]+|\^\d{1,2}\^?)"
)
_REFERENCES = re.compile(
    r"[\s#*_>(-]{0,12}(?:\w{1,20} )?(?P<name>source|reference|citation|bibliograph"
    r"|works cited|footnote|further reading|see also|cited|retrieved from"
    r"|documents? (?:used|consulted))"
    r"(?:s|y|\(s\))?(?: used| cited| consulted)?[*_ ]*(?::[*_ ]*(?P<rest>.*)|$)",
    re.I,
)
_NOTE = re.compile(r"\s*(?:[-*] )?(\[\^?\w{1,12}\]|[¹²³⁴-⁹])")
_TRAILING_SOURCE = re.compile(r"(?<=[.!] )(?:Source|Reference|Citation)s?: .*")
_TEX = [
    (re.compile(r"\\(?:text|textbf|mathrm|mathbf|boxed)\{([^{}]*)\}"), r"\1"),
    (re.compile(r"\{,\}"), ","),
    (re.compile(r"\\d?frac\{([^{}]*)\}\{([^{}]*)\}"), r"((\1) / (\2))"),
    (re.compile(r"\\(?:times|cdot)\b"), "×"),
    (re.compile(r"\\approx\b"), "≈"),
    (re.compile(r"\\(?:left|right)\b|\\[\[\](),; ]"), " "),
    (re.compile(r"\\([$%&])"), r"\1"),
]


def without_thinking(reply: str) -> str:
    return _THINKING.sub(_blank, reply)


def without_reasoning(response: str) -> str:
    text = without_thinking(response)
    last_character = len(text.rstrip())
    start = max((m.end() for m in _FINAL.finditer(text) if m.end() < last_character), default=0)
    return " " * start + text[start:]


def without_markup(text: str) -> str:
    return _MARKUP.sub(_blank, text)


def without_references(text: str, question: str) -> str:
    text = _NOTE_MARK.sub(_blank, _without_reference_lists(text, question.lower()))
    text = _LINK.sub(_blank_cited_link, text)
    return _TRAILING_SOURCE.sub(_blank, _BRACKETED.sub(_blank_citation, text))


def without_tex(text: str) -> str:
    """Return a formula in plain characters. Unlike the others, this moves offsets."""
    if "\\" in text:
        for pattern, plain in _TEX:
            text = pattern.sub(plain, text)
    return text


def tidy(text: str) -> str:
    return re.sub(r" (?=[,.;:!?](?!\d))", "", " ".join(text.split()))


def _without_reference_lists(text: str, question: str) -> str:
    lines: list[str] = []
    has_begun = in_list = has_entries = after_gap = False
    for line in text.split("\n"):
        title = _REFERENCES.match(line) if has_begun else None
        is_note = bool(_NOTE.match(line))
        names_file = bool(re.search(_FILE, line, re.I))
        # "Sources:" heads the answer itself when the question asks for sources.
        if title and (names_file or title["name"].lower() not in question):
            in_list, is_reference, after_gap = not title["rest"], True, False
            has_entries = False
        elif line.strip():
            is_entry = is_note or names_file or not after_gap or LIST_MARK.match(line.lstrip())
            in_list = in_list and bool(is_entry)
            is_address = names_file and len(line.split()) <= 2
            is_footnote = is_note and (names_file or "]:" in line or not line.endswith("."))
            is_reference = in_list or (has_begun and (is_address or is_footnote))
            has_entries, after_gap = True, False
        else:
            is_reference, after_gap = False, has_entries
        has_begun = has_begun or not (line.rstrip().endswith(":") or not line.strip())
        lines.append(" " * len(line) if is_reference else line)
    return "\n".join(lines)


def _blank_cited_link(match: re.Match[str]) -> str:
    """A link in round brackets, or one that names a place, is no part of its sentence."""
    return _blank(match) if match[1] or _CITES.search(match[2]) else match[0]


def _blank_citation(match: re.Match[str]) -> str:
    text, square, inside = match.string, match[1], match[1] or match[2]
    if text.startswith("](", match.end() - 1) or text.endswith("](", 0, match.start() + 1):
        return match[0]  # It is part of a link, which is markup.
    # Square brackets that close a clause hold a label, unless they hold a value.
    is_label = (
        square
        and text[max(0, match.start() - 3) : match.start()].strip()
        and _ENDS_CLAUSE.match(text, match.end())
        and (re.search(r"[\dA-Z_]", square) or len(square) == 1)
    )
    is_citation = _CITES.search(inside) or (is_label and not _STATES_A_VALUE.search(inside))
    return _blank(match) if is_citation and not re.search(r"[$€£]", inside) else match[0]


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])
