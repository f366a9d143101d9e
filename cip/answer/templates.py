"""The wording that all methods share, so that none is favoured, and how a template is filled."""

import re
from collections.abc import Mapping

RULE = (
    "Answer the question from the sources alone, in one to three short sentences. "
    'If they do not give the answer, reply "Not in the sources."'
)
_FIELD = re.compile(r"\{(\w+)\}")


def template(sources: str, addition: str = "") -> str:
    """Return a prompt that shows `sources`, gives the common rule and any addition, and asks."""
    return f"Sources:\n{sources}{' '.join([RULE, addition]).strip()}\n\nQuestion: {{question}}"


def fields_of(text: str) -> set[str]:
    return set(_FIELD.findall(text))


def fill(text: str, values: Mapping[str, str]) -> str:
    """Fill in one pass, so that braces in a document or a question stay text."""
    return _FIELD.sub(lambda match: values[match[1]], text)
