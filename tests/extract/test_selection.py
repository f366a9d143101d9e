import pytest
from hypothesis import given
from hypothesis import strategies as st

from cip.extract.selection.select import select
from cip.text.document import Document
from tests.corpora import SAMPLE, buried, noise


def kept(context, question, budget=600):
    spans = select(Document(context), question, None, budget).spans
    return " ".join(span.of(context) for span in spans)


@pytest.mark.parametrize("case", SAMPLE.values(), ids=SAMPLE)
def test_the_samples_gold_evidence_is_kept(refine, case):
    spans = refine(case.question, case.context).extraction.evidence
    text = "\n".join(span.of(case.context) for span in spans)
    assert [quote for quote in case.evidence if quote not in text] == []
    assert sum(span.length for span in spans) <= 3000


def test_a_second_hop_that_shares_no_word_with_the_question_is_reached():
    context = buried(
        "Tarnside Mill\nTarnside Mill is owned by Ostrel Holdings.",
        "Ostrel Holdings\nOstrel Holdings sits in Kestrow.",
    )
    assert "sits in Kestrow" in kept(context, "Where is the owner of Tarnside Mill based?")


def test_a_pronoun_brings_its_referent_and_a_row_its_header():
    context = buried("Mara Voss joined in spring. She designed the turbine blade.")
    assert "Mara Voss" in kept(context, "Who designed the turbine blade?", 200)
    table = buried("| Division | Profit |\n|---|---|\n| Rail | 12 |\n| Marine | 41 |")
    assert "| Division | Profit |" in kept(table, "What did Marine earn?", 200)


def test_a_repeated_sentence_is_kept_once():
    fact = "The bridge opened in 1931."
    assert kept(buried(fact, fact, fact), "When did the bridge open?").count(fact) == 1


def test_a_question_about_the_whole_covers_all_of_it():
    context = noise(200)
    spans = select(Document(context), "Summarise the risks.", None, 3000).spans
    assert {span.start * 10 // len(context) for span in spans} == set(range(10))


def test_one_fact_in_200_thousand_tokens():
    context = buried("The vault code is 7741.", depth=1700)
    assert len(context) > 800_000
    assert "7741" in kept(context, "What is the vault code?")


@given(st.text(min_size=1, max_size=600), st.text(min_size=1, max_size=30), st.integers(200, 400))
def test_any_text_gives_ordered_spans_within_the_budget(context, question, budget):
    spans = select(Document(context), question, None, budget).spans
    assert sum(span.length for span in spans) <= budget
    offsets = [offset for span in spans for offset in span]
    assert offsets == sorted(offsets)
    assert all(0 <= offset <= len(context) for offset in offsets)
