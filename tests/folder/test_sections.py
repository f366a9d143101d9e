from hypothesis import given, settings
from hypothesis import strategies as st

from cip.corpus.file_text import FileText
from cip.folder.sections import split_sections

SENTENCE = "The tenant shall keep the garden and its fences in good order."


def pieces(*pages):
    starts = [sum(len(page) + 2 for page in pages[:number]) for number in range(len(pages))]
    text = "\n\n".join(pages)
    return [span.of(text) for span in split_sections(FileText(text, starts[1:] and starts))]


def test_a_section_is_a_page():
    assert pieces("One.\n\nTwo.", "", "Three.") == ["One.\n\nTwo.", "Three."]


def test_a_sentence_that_runs_over_a_page_stays_whole():
    assert pieces("The rent is", "due monthly.\n\nNext.") == [
        "The rent is\n\ndue monthly.",
        "Next.",
    ]


def test_a_long_paragraph_is_cut_between_sentences():
    found = pieces(" ".join([SENTENCE] * 300))
    assert len(found) > 5
    assert all(piece.startswith("The tenant") and piece.endswith("order.") for piece in found)


def test_a_table_stays_with_its_heading_and_lead_in():
    table = (
        "# Rents\n\nIn euros.\n\n| Flat | Rent |\n| --- | --- |" + "\n| Garden flat | 900 |" * 300
    )
    assert table in pieces("\n\n".join([SENTENCE] * 40 + [table] + [SENTENCE] * 40))


def test_rows_of_a_very_long_table_come_with_its_head(indexed):
    rows = [f"| Flat {number} | {number + 5000} euros a month |" for number in range(3000)]
    text = "\n".join(["| Flat | Rent |", "| --- | --- |", *rows])
    head, part = indexed({"rents.md": text}).search("2900", 25_000)
    assert text[head.start : head.end] == "| Flat | Rent |\n| --- | --- |"
    assert rows[2900] in text[part.start : part.end]
    assert set(text[part.start : part.end].split("\n")) <= set(rows)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.sampled_from([SENTENCE * 30, "\n", "\n\n", "# A", "| 1 |\n" * 900, " ", "b"])))
def test_sections_hold_all_of_the_text_once(parts):
    text = "".join(parts)
    assert "".join("".join(pieces(text, text)).split()) == "".join(text.split()) * 2
