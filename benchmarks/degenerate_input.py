"""How the CPU time of the parsers of responses grows on degenerate text, at ten times the size."""

import argparse
import random
import time
from collections.abc import Callable, Iterator

from cip.methods.reactive import _WANTS_SEARCH as SEARCH_REQUEST
from cip.score.accuracy import accuracy
from cip.score.claims.split import Claim, split_response
from cip.score.figures.expressions import read_equations
from cip.score.figures.reading import read_figures
from cip.score.inspection import inspect_claims
from cip.score.language import foreign_language
from cip.score.sources import Sources
from cip.score.subjects import members
from cip.text.dates import read_dates
from cip.text.plain_tables import plain_tables
from cip.text.quantities import quantities
from cip.text.sentences import LONGEST
from cip.text.spans import Span
from cip.text.wording import causal_cues, may_state_cause

USUAL = 2_000  # characters
UNITS = [
    *" \n\t.,:;!?-_*#>|[]()<=$%1aA`\\【^é武",
    *("a ", "A ", "1,", "1.", "1 ", "1/", "-1", "[1", "[1,", "[1]", "](", "[a](", "(a ", "a-"),
    *("a\n", "a:\n", "- a\n", "= 1\n", "|a", "|a|b|\n", "a? ", "A) ", "a, ", "a; ", "a or ", " \n"),
    *("<think>", "</think>", "<sup>", "**a", "\\frac{", "\\text{", "Final answer: ", "Answer:\n"),
    *("Sources:\n", "(passage 1, ", "However, ", "based on the text ", "not ", "one hundred "),
    *("I cannot say, but ", "because of ", "June 1, ", "If not, ", "1 + 1 = 2 ", "12 or 13 "),
    *("Yes, ", "SEARCH:", "a > "),
    *("1\n", "a  1  2\n", "$\n", "(1)\n", "3 to 7 June ", "2020 ", "1 to ", "~~", "<del>", "a-\n"),
    *("Room 4 ", "the Gold plan ", "a, b and ", "more than ", "originally ", "if ", "(1 + "),
    *("# a\n", "doubled "),
]  # fmt: skip
_QUESTION = "Was the fee 12 or 13 in 2020? A) yes B) no"
_GOLD = ["13", "1 June 2020", "maybe", "Ada Voss", "The fee rose by 5% because costs rose.", "B"]
_FEE = "The fee was 12 in 2020."
_CLAIMS = [
    Claim(text, Span(0, len(text)))
    for text in (_FEE, "So the fee in Room 4 rose by 3 on June 1.", "The fee is 1 + 12 = 13.")
]

PARSERS: dict[str, Callable[[str], object]] = {
    "response": lambda text: accuracy(split_response(text, _QUESTION), _GOLD),
    "question": lambda text: accuracy(split_response("No. Ada Voss", text), _GOLD),
    "gold answer": lambda text: accuracy(split_response("It is 12, Ada.", _QUESTION), [text]),
    "search request": lambda text: SEARCH_REQUEST.search(text.removesuffix("x")),
    "language": lambda text: foreign_language(text, ["en"]),
    "causal wording": lambda text: (may_state_cause(text), causal_cues(text)),
    "dates": read_dates,
    "amounts": quantities,
    "plain tables": plain_tables,
    "source": lambda text: inspect_claims(_CLAIMS, Sources(f"{_FEE} {text}"), _QUESTION),
    "question of a claim": lambda text: inspect_claims(_CLAIMS, Sources(_FEE), text),
}
# These read one sentence at a time, and the sentence splitter bounds its length.
SENTENCE_PARSERS: dict[str, Callable[[str], object]] = {
    "figures": read_figures,
    "equations": lambda text: list(read_equations(f"1 + 2 = {text}")),
    "names of a family": members,
}


def degenerate_units(seed: int, mixtures: int) -> Iterator[str]:
    """Yield the pieces to repeat: each unit, and then random runs of a few."""
    rng = random.Random(seed)
    yield from UNITS
    yield from ("".join(rng.choices(UNITS, k=rng.randint(2, 4))) for _ in range(mixtures))


def repeated(unit: str, size: int) -> str:
    """The words at each end keep the run from being stripped, or from matching."""
    return f"So {unit * (size // len(unit))} x"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=10 * USUAL)
    largest = parser.parse_args().size
    for name, parse in (PARSERS | SENTENCE_PARSERS).items():
        size = min(largest, LONGEST) if name in SENTENCE_PARSERS else largest
        parse("Die Studie wurde wegen der Kosten abgebrochen. It ended.")  # This loads the models.
        timings = []
        for unit in degenerate_units(seed=0, mixtures=20):
            small, large = (_seconds(parse, repeated(unit, n)) for n in (size // 10, size))
            timings.append((large, small, unit))
        slowest = max(timings)
        # Below a hundredth of a second, a ratio is noise.
        growth, unit = max((large / max(small, 0.01), unit) for large, small, unit in timings)
        print(f"{name}: at most {slowest[0]:.2f} s ({slowest[2]!r}), {growth:.0f}x ({unit!r})")


def _seconds(parse: Callable[[str], object], text: str) -> float:
    started = time.process_time()
    parse(text)
    return time.process_time() - started


if __name__ == "__main__":
    main()
