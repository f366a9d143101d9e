"""Words around a statement that assert nothing, such as "According to the report,"."""

import re
from typing import Literal

from cip.score.claims.markup import NUMBERED_SOURCE, SOURCE

Verdict = Literal["yes", "no", "maybe"]

DOCUMENT = (
    rf"(?:{SOURCE}|(?:filing|report|statement|sheet|table|figure|file|note|material|record|section"
    r"|calculation|page|detail|snippet|manual|handbook)s?|provided|given|above)"
)
_THE_SOURCE = (
    r"(?:the |these |this )?(?:given |provided |above |available |structured |relevant ){0,3}"
    rf"(?:{NUMBERED_SOURCE}|filing|report)\b(?: provided| given| above)?"
)
_OPENING = re.compile(
    r"(?:(?:based (?:solely )?on|according to|from|using|looking at|comparing|as \w+ in|as per)"
    rf" [^,]{{0,80}}\b{DOCUMENT}\b(?:[^,]|, \d{{4}}){{0,120}},(?! ?\d)"
    rf"|(?:based on|according to|from|in|as \w+ in) {_THE_SOURCE}(?:,|(?= (?:the|it)\b))"
    rf"|(?:{_THE_SOURCE}|the (?:[a-z]+ )?{DOCUMENT}(?: [a-z]+ed)?(?: in the {DOCUMENT})?)"
    r" (?:also |clearly )?(?:state|say|mention|note|indicate|suggest|explain|report|show"
    r"|confirm)s? that"
    r"|(?:sure|certainly|of course|okay|(?:great|good) question|(?:hello|hi|hey)(?: there)?|well"
    r"|good (?:morning|afternoon|evening|news)|(?:thanks|thank you) for \w+(?: \w+)?"
    r"|(?:happy|glad) to help|to answer your question|(?:i['’]m |i am )?sorry)(?:[,!:]| ?[–—-] ?)"
    r"(?: but\b)?|(?:so )?the (?:correct |short |final )?answer"
    r"(?: to (?:the|your|this) question)? (?:is|would be)\b(?! not| based):?"
    r"|(?:however|therefore|thus|hence|so|overall|additionally|also|finally|furthermore|moreover"
    r"|(?:so )?in (?:summary|conclusion|short|addition)|to summari[sz]e|for example|unfortunately"
    r"|meanwhile|specifically|by the way),"
    r"|(?:summary|note|conclusion|explanation|tl;dr|step \d+):"
    r"|(?:it(?: is|['’]s) (?:also )?(?:important to note|worth noting)"
    r"|it (?:is|was|(?:can|could|may|should) be) (?:also |reasonably )?(?:noted|mentioned|stated"
    r"|inferred|concluded|seen|observed|clear|evident|(?:reasonable|fair|safe) to (?:conclude"
    r"|infer|say))"
    r"|(?:please )?note|(?:let me|i (?:should|would|must|can)) (?:also )?(?:add|say|mention"
    r"|point out|note|confirm)|this (?:means|indicates|suggests|shows|implies)"
    r"|(?:we|i) (?:can |would )?(?:say|state|see"
    r"|find|found|conclude|know)) that\b)\s*",
    re.I,
)
_CLOSING = re.compile(
    rf",? (?:according to|based on|as \w+ in) {_THE_SOURCE}(?=\W{{0,4}}$)"
    r"|(?:,| [–—-]) (?:i )?hope (?:this|that) helps(?=\W{0,4}$)",
    re.I,
)
_VERDICT = re.compile(
    r"(?:(?:(?:the|this|that|your) (?:statement|claim|assertion)|that|this|it)(?: is|['’]s) )?"
    r"(?:(?P<no>no|nope|false|incorrect|wrong|untrue|not (?:true|correct|right|at all)"
    r"|(?:absolutely|certainly|definitely|of course) not)"
    r"|(?P<yes>yes|yeah|yep|true|correct|right|absolutely|definitely|indeed)"
    r"|(?P<maybe>maybe|perhaps|possibly))"
    r"(?:\s?[,.!;:]+(?:\s+|$)|\s?[–—]\s?| - |$)",
    re.I,
)


def unframed(text: str) -> str:
    start = 0
    while frame := _OPENING.match(text, start):
        start = frame.end()
    return _CLOSING.sub("", text[start:])


def opening_verdict(text: str) -> tuple[Verdict | None, str]:
    """Return the yes, no or maybe that a text opens with, and the rest of the text."""
    match = _VERDICT.match(text)
    if match is None:
        return None, text
    return "yes" if match["yes"] else "no" if match["no"] else "maybe", text[match.end() :]
