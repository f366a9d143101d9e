import pytest

from cip.search.results import Finding, Hit
from cip.text.spans import Span

CONTEXT = (
    "Tessaly Biologics is based in Kestrow. The trial enrolled 640 patients in March 2021. "
    "Each patient received 50 mg of orvalimab. A failed seal caused the overheating. "
    "The overheating caused the aggregates. The drug did not cause the rash. "
    "Coffee is associated with insomnia. Mara Voss chaired the safety committee."
)


@pytest.mark.parametrize(
    "claim",
    [
        "The trial enrolled 640 patients.",
        "Each patient received 0.05 g of orvalimab.",
        "The safety committee was led by Mara Voss.",
        "The overheating was due to a failed seal.",
        "The drug did not cause the rash.",
    ],
)
def test_supported(score, claim):
    result = score(claim, CONTEXT)
    assert (result.status, result.ar, result.hallucinated) == ("ok", 1.0, False)
    (judged,) = result.judged
    assert CONTEXT[judged.start_char : judged.end_char] == judged.source_text


@pytest.mark.parametrize(
    ("claim", "verdict", "decided_by"),
    [
        ("The trial enrolled 460 patients.", "contradicted", "number"),
        ("Each patient received 50 g of orvalimab.", "contradicted", "number"),
        ("The trial enrolled 640 patients in April 2021.", "contradicted", "date"),
        ("The drug caused the rash.", "contradicted", "negation"),
        ("Mara Voss did not chair the safety committee.", "contradicted", "negation"),
        ("The overheating caused a failed seal.", "contradicted", "direction"),
        ("Coffee causes insomnia.", "unsupported", "correlation"),
        ("Jon Arkle chaired the safety committee.", "contradicted", "entailment"),
        ("Penguins enjoy jazz.", "unsupported", "no_source"),
    ],
)
def test_not_supported(score, claim, verdict, decided_by):
    result = score(claim, CONTEXT)
    assert [(c.verdict, c.decided_by) for c in result.judged] == [(verdict, decided_by)]
    assert (result.ar, result.eid, result.hallucinated) == (0, 0, True)


def test_a_path_of_two_steps_supports_a_claim(score_by_graph):
    result = score_by_graph("A failed seal caused the aggregates.", CONTEXT)
    assert (result.ar, result.ar_graph, result.ccs_grounded) == (1, 1, 1)


@pytest.mark.parametrize(("answer", "ar"), [("Kestrow", 1), ("Delhi", 0), ("Mara Voss", 0)])
def test_a_short_answer_must_answer_its_question(score, answer, ar):
    result = score(answer, CONTEXT, "Where is Tessaly Biologics based?")
    assert result.ar == ar
    assert result.eid < 15


def test_only_the_shown_part_of_a_search_result_is_a_source(score):
    hit = Hit("News", "https://example.org/a", "The merger closed in June. The founder retired.")
    findings = [Finding(hit, [Span(0, 26)])]
    result = score(hit.text, CONTEXT, findings=findings)
    assert [claim.verdict == "supported" for claim in result.judged] == [True, False]
    assert result.judged[0].source_url == hit.url


@pytest.mark.parametrize(
    "response",
    [
        "Stress causes insomnia. Insomnia causes stress.",
        "Stress causes insomnia. Insomnia leads to fatigue. Higher stress results from fatigue.",
        "Stress causes sleeplessness. Insomnia causes stress.",
    ],
)
def test_a_cycle_is_found_however_it_is_worded(score, response):
    result = score(response, CONTEXT)
    assert (result.ccs, result.ccs_grounded) == (0, 0)
    assert result.cycle[0] == result.cycle[-1]


@pytest.mark.parametrize(
    "response",
    [
        "Stress causes insomnia. Insomnia causes fatigue.",
        "Stress causes insomnia. Insomnia does not cause stress.",
        "Drug A causes nausea. Nausea causes drug B.",
    ],
)
def test_no_cycle(score, response):
    assert score(response, CONTEXT).ccs == 1


def test_counts_and_densities(score):
    response = "The trial enrolled 640 patients. The trial enrolled 12 dogs."
    result = score(response, CONTEXT, "Whom did the trial enrol?", input_tokens=500)
    assert (result.claims, result.ac, result.ac_slot, result.ar) == (2, 1, 1, 0.5)
    assert (result.causal_claims, result.ccs, result.ccs_grounded) == (0, 1, None)
    assert result.eid_input == 2
    assert result.eid == pytest.approx(100 / 17)


@pytest.mark.parametrize(
    ("response", "reply", "status"),
    [
        ("Not in the sources.", {}, "abstained"),
        ("Thanks!", {}, "no_claims"),
        ("  ", {}, "empty"),
        ("", {"status": "filtered"}, "filtered"),
        ("", {"status": "too_long"}, "too_long"),
        ("", {"status": "error"}, "error"),
        ("Die Studie wurde im März wegen schwerer Nebenwirkungen abgebrochen.", {}, "unjudged"),
        ("试验因严重的副作用而在三月停止。", {}, "unjudged"),
    ],
)
def test_what_cannot_be_scored_has_a_status_and_no_number(score, response, reply, status):
    result = score(response, CONTEXT, **reply)
    assert (result.status, result.ar, result.eid, result.support) == (status, None, None, None)


def test_a_foreign_context_is_unjudged(score):
    context = "El ensayo se detuvo en marzo porque varios pacientes sufrieron reacciones. " * 3
    assert score("The trial stopped in March.", context).status == "unjudged"


def test_a_cut_off_reply_is_scored_as_far_as_it_goes(score):
    result = score("The trial enrolled 640 patients.", CONTEXT, status="cut_off")
    assert (result.status, result.ar) == ("cut_off", 1)


@pytest.mark.parametrize(
    ("response", "answers", "correct"),
    [
        ("It is based in Kestrow, in the north.", ["Kestrow"], True),
        ("It is based in Kestrowshire, up north.", ["Kestrow"], False),
        ("It is big. It is old. It is based in Kestrow.", ["Kestrow"], True),
        ("No, although some say yes.", ["yes"], False),
        ("Not in the sources.", ["no"], False),
        ("Not in the sources.", [], True),
        ("Kestrow.", [], False),
        ("Kestrow.", None, None),
    ],
)
def test_correct(score_by_graph, response, answers, correct):
    assert score_by_graph(response, CONTEXT, "Where is it?", answers).correct is correct
