"""Tell when a text is in a language that the scorer's models cannot judge."""

import re
import unicodedata
from collections.abc import Collection
from functools import cache
from typing import Any

from cip.text.words import STOP_WORDS

_SAMPLE_CHARS = 1500
_ODDS = 10  # how much likelier than any known language another must be
_LEAST_WORDS = 4
# Short words that other languages have too.
_PLAINLY_ENGLISH = STOP_WORDS - {
    "a", "i", "s", "t", "in", "an", "am", "me", "no", "so", "as", "on", "do", "was", "will",
    "also", "he", "is", "of", "to", "or", "her", "for", "at", "had",
}  # fmt: skip


def foreign_language(text: str, known: Collection[str]) -> str | None:
    """Return the text's language, if it is surely none of those `known`."""
    sample = text[:_SAMPLE_CHARS]
    letters = [character for character in sample if character.isalpha()]
    other_script = sum("LATIN" not in unicodedata.name(c, "") for c in letters) > len(letters) / 2
    words = re.findall(r"[^\W\d_]+", sample)
    if not other_script:
        # Names, figures and code are in no language, and the detector would guess one.
        if sum(word.islower() for word in words) < _LEAST_WORDS - 1 or len(words) < _LEAST_WORDS:
            return None
        if "en" in known and sum(w.lower() in _PLAINLY_ENGLISH for w in words) >= len(words) / 12:
            return None
    chances = dict(_detector().rank(sample))
    language = max(chances, key=chances.__getitem__)
    sure = other_script or all(chances[language] >= _ODDS * chances.get(k, 0) for k in known)
    return language if sure and language not in known else None


@cache
def _detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
