"""Effective Information Density: what counts as information, and what counts as length."""

from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING

from cip.extract.selection.coverage import asks_about_whole
from cip.models.hub import tokenizer_file
from cip.score.claims.split import SplitResponse
from cip.score.inspection import Inspection
from cip.score.source_sentence import SourceSentence
from cip.text.words import all_stems, terms

if TYPE_CHECKING:
    from tokenizers import Tokenizer

# One tokenizer for all targets, so that their densities can be compared.
TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
_COPIED_RUN = 4  # sentences


@cache
def _tokenizer() -> "Tokenizer":
    from tokenizers import Tokenizer

    return Tokenizer.from_file(str(tokenizer_file(TOKENIZER)))


def count_tokens(text: str) -> int:
    return len(_tokenizer().encode(text, add_special_tokens=False))


def response_tokens(response: SplitResponse) -> int:
    """A bare answer is as long as the claim that it expands to, or one word would score 100."""
    expansion = sum(
        max(0, count_tokens(claim.text) - count_tokens(claim.answer))
        for claim in response.claims
        if claim.answer
    )
    return max(1, count_tokens(response.answer) + expansion)


def informative_claims(question: str, response: str, supported: Sequence[Inspection]) -> int:
    """Distinct supported claims that bear on the question. A stretch copied whole counts once."""
    bearing = _bearing(question, supported)
    run_of = _copied_runs(response, supported)
    counted: list[set[str]] = []
    seen_runs: set[int] = set()
    seen_sources: list[tuple[SourceSentence | None, set[str]]] = []
    for index, inspection in enumerate(supported):
        words = set(terms(inspection.claim.text))
        source = next(iter(inspection.evidence.premise), None)
        # A rewording brings new words but no new word of the source.
        drawn = words & source.terms if source else words
        repeats = any(words <= earlier for earlier in counted) or any(
            source is other and drawn <= taken for other, taken in seen_sources
        )
        if index in bearing and not repeats and run_of.get(index, -1) not in seen_runs:
            counted.append(words)
            seen_sources.append((source, drawn))
            if index in run_of:
                seen_runs.add(run_of[index])
    return len(counted)


def _bearing(question: str, supported: Sequence[Inspection]) -> set[int]:
    """Claims that share words with the question, or continue the causal chain of one that does."""
    asked = set(terms(question))
    if not asked or asks_about_whole(question):
        return set(range(len(supported)))
    words = [set(terms(inspection.claim.text)) for inspection in supported]
    needed = 1 if len(asked) <= 3 else 2
    bearing = {
        index
        for index, inspection in enumerate(supported)
        if inspection.claim.answer
        or len(
            asked & words[index].union(*(s.scoped_terms for s in inspection.evidence.premise[:1]))
        )
        >= needed
    }
    causal = {index for index, inspection in enumerate(supported) if inspection.claim.causes}
    while onward := {i for i in causal - bearing if any(words[i] & words[j] for j in bearing)}:
        bearing |= onward
    return bearing


def _copied_runs(response: str, supported: Sequence[Inspection]) -> dict[int, int]:
    """For each claim inside a long run of sentences copied word for word, the run's number."""

    def is_copy(index: int) -> bool:
        said = all_stems(supported[index].claim.span.of(response))
        return any(said == all_stems(source.text) for source in supported[index].evidence.nearby)

    runs = {}
    for copied, group in groupby(range(len(supported)), is_copy):
        members = list(group)
        if copied and len({supported[index].claim.span for index in members}) >= _COPIED_RUN:
            runs.update(dict.fromkeys(members, members[0]))
    return runs
