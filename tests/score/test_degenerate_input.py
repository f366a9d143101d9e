"""Long runs of one character or phrase. benchmarks/degenerate_input.py measures their time."""

import pytest

from benchmarks.degenerate_input import PARSERS, USUAL, degenerate_units, repeated
from cip.corpus.limits import ANSWER_CHARS, QUESTION_CHARS
from cip.score.claims import split
from cip.score.claims.split import split_response

CONTEXT = "The trial enrolled 640 patients."
UNITS = list(degenerate_units(seed=0, mixtures=10))


@pytest.mark.parametrize("name", PARSERS)
def test_every_parser_gets_through_ten_times_the_usual_size(name, monkeypatch):
    # The dependency parser sees one bounded sentence at a time, and would take minutes here.
    monkeypatch.setattr(split, "_claims", lambda statements, question: [])
    results = [PARSERS[name](repeated(unit, 10 * USUAL)) for unit in UNITS]
    if name in ("response", "question", "gold answer"):
        assert all(correct in (True, False) and 0 <= f1 <= 1 for correct, f1 in results)
    else:
        assert len(results) == len(UNITS)


@pytest.mark.parametrize("unit", UNITS[::8], ids=repr)
def test_a_claim_is_found_before_a_long_run(unit):
    response = f"{CONTEXT}\n\n{repeated(unit, USUAL)}"
    claims = split_response(response, "How many enrolled?").claims
    assert all(0 <= claim.span.start < claim.span.end <= len(response) for claim in claims)
    assert claims[0].text == CONTEXT or "think>" in unit or "nswer" in unit


@pytest.mark.parametrize(
    ("response", "question", "named"),
    [
        ("a" * (ANSWER_CHARS + 1), "Why?", "the response has 100,001 characters"),
        (CONTEXT, "a" * (QUESTION_CHARS + 1), "the question has 100,001 characters"),
    ],
    ids=["response", "question"],
)
def test_text_past_its_limit_is_too_long(score_by_graph, response, question, named):
    result = score_by_graph(response, CONTEXT, question, ["640"])
    assert (result.status, result.ar, result.correct) == ("too_long", None, None)
    assert named in result.error


def test_reasoning_does_not_count_towards_the_limit(score_by_graph):
    response = f"<think>{'Hmm. ' * ANSWER_CHARS}</think>{CONTEXT}"
    assert score_by_graph(response, CONTEXT, "How many?", ["640"]).correct
