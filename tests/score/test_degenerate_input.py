"""Long runs of one character or phrase. benchmarks/degenerate_input.py measures their time."""

import pytest

from benchmarks.degenerate_input import PARSERS, SENTENCE_PARSERS, USUAL, degenerate_units, repeated
from cip.corpus.limits import ANSWER_CHARS, QUESTION_CHARS
from cip.score.claims import split
from cip.score.claims.split import split_response
from cip.text.sentences import LONGEST

CONTEXT = "The trial enrolled 640 patients."
UNITS = list(degenerate_units(seed=0, mixtures=10))
IN_SUPPORT = ("dates", "amounts", "plain tables", "source", "question of a claim")


@pytest.mark.parametrize("name", [name for name in PARSERS if name not in IN_SUPPORT])
def test_every_parser_gets_through_ten_times_the_usual_size(name, monkeypatch):
    # The dependency parser sees one bounded sentence at a time, and would take minutes here.
    monkeypatch.setattr(split, "_claims", lambda statements, question: [])
    results = [PARSERS[name](repeated(unit, 10 * USUAL)) for unit in UNITS]
    if name in ("response", "question", "gold answer"):
        assert all(correct in (True, False) and 0 <= f1 <= 1 for correct, f1 in results)
    else:
        assert len(results) == len(UNITS)


@pytest.mark.parametrize("name", ["dates", "amounts", "plain tables"])
def test_what_is_read_from_a_long_run_lies_inside_it(name):
    for text in (repeated(unit, 10 * USUAL) for unit in UNITS):
        assert all(0 <= one.span.start < one.span.end <= len(text) for one in PARSERS[name](text))


@pytest.mark.parametrize("name", ["source", "question of a claim"])
def test_a_long_run_beside_a_stated_fact_leaves_it_unopposed(name):
    for unit in UNITS:
        stated, *_ = PARSERS[name](repeated(unit, 10 * USUAL))
        assert stated.ruling is None, unit


def test_the_readers_of_a_sentence_get_through_the_longest_one():
    for text in (repeated(unit, LONGEST) for unit in UNITS):
        figures, equations, names = (read(text) for read in SENTENCE_PARSERS.values())
        assert all(figure.text == figure.span.of(text) for figure in figures.figures)
        assert equations[0][0].symbols.count("+") == 1
        assert all(name in text for name in names.values())


@pytest.mark.parametrize("piece", ["(", "1 + ", "9", "9 ** ", "$1, ", "between 1 and ", "-"])
def test_degenerate_figures_are_not_supported(score_by_graph, piece):
    assert score_by_graph(f"The total = {piece * 300}9.", CONTEXT).ac == 0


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
