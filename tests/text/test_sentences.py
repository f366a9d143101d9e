from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cip.text.sentences import LONGEST, split_sentences


def texts(text):
    return [sentence.text for sentence in split_sentences(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dr. Voss paid $3.5 million. She left.", ["Dr. Voss paid $3.5 million.", "She left."]),
        ('He said "Stop." They did.', ['He said "Stop."', "They did."]),
        ("It rose.[3] It fell.", ["It rose.[3]", "It fell."]),
        ("雨が降った。試合は中止。", ["雨が降った。", "試合は中止。"]),
        ("- one thing.\n- another thing.", ["- one thing.", "- another thing."]),
    ],
)
def test_boundaries(text, expected):
    assert texts(text) == expected


def test_a_wrapped_line_stays_one_sentence():
    text = "The committee met in the spring and agreed that the trial should\ngo on as planned."
    assert texts(text) == [text]


def test_rows_know_their_heading_and_header():
    title, header, row = split_sentences("# Profit\n\n| Unit | 2024 |\n|---|---|\n| Marine | 41 |")
    assert (title.kind, header.kind, row.kind) == ("heading", "row", "row")
    assert (row.heading, row.table) == (0, 1)


def test_text_without_stops_is_cut_to_size():
    assert max(map(len, texts("word " * 2000))) <= LONGEST


@given(st.text(alphabet="ab A.?!\n\r\t#1,。", max_size=200))
def test_offsets_are_exact_and_no_letter_is_lost(text):
    sentences = split_sentences(text)
    assert all(sentence.span.of(text) == sentence.text for sentence in sentences)
    assert all(a.span.end <= b.span.start for a, b in pairwise(sentences))
    assert [c for s in sentences for c in s.text if c.isalnum()] == [c for c in text if c.isalnum()]
