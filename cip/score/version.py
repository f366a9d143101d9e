"""Everything that shapes a score. Scores compare only where this is equal."""

from typing import Any

from cip.config import ScorerSettings
from cip.models.hub import model_version, weights_digest
from cip.score.verifier import adapter_folder
from cip.text.parser import PARSER, PARSER_VERSION

# Raise it when a change to the rules would give other scores.
RULES_VERSION = 4


def scorer_version(settings: ScorerSettings) -> dict[str, Any]:
    version = settings.model_dump(include={"verifier", "languages"})
    version |= {"rules": RULES_VERSION, "parser": f"{PARSER}@{PARSER_VERSION}"}
    if settings.used_judge:
        cascades = settings.verifier == "cascade"
        version |= settings.model_dump(
            include={"judge_chars", "sure"} if cascades else {"judge_chars"}
        )
    if settings.uses_entailment:
        adapter = adapter_folder(settings)
        version |= {
            "model": model_version(settings.model),
            "adapter": adapter and weights_digest(adapter),
            "embedder": model_version(settings.embedder),
        }
    return version
