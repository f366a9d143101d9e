"""Paragraphs, headings, columns and running lines of a PDF."""

import textwrap

import pytest

from cip.corpus.formats.pdf import pdf_text
from tests.corpus.pdf_files import at, bold, lines, pdf, row

LEFT = [
    "The trial began in May and enrolled six hundred",
    "patients at nine sites. Liver damage in two",
    "patients caused the trial to stop in October.",
]
RIGHT = [
    "The sponsor reported a profit for the year, and",
    "a strike at the port led to late deliveries of",
    "the packaging for its other products.",
]


def paragraphs(*pages):
    return pdf_text(pdf(*pages)).text.split("\n\n")


@pytest.mark.parametrize("drop", [0, 3, 6])
def test_columns_drawn_line_by_line_are_read_in_order(drop):
    title, after = (
        "A title that is wide enough to cross both columns",
        "Both boards met in the spring and agreed on a plan for the two years that follow.",
    )
    body = "".join(
        at(50, 130 + 12 * i, LEFT[i]) + at(320, 130 + drop + 12 * i, RIGHT[i]) for i in range(3)
    )
    page = bold(130, 100, title, 14) + body + bold(50, 200, "Outlook") + at(50, 220, after)
    assert paragraphs(page) == [f"# {title}", " ".join(LEFT), " ".join(RIGHT), "## Outlook", after]


def test_the_wide_spaces_of_justified_columns_make_no_table():
    texts = [
        "although the representatives",
        "recommended a longer inspection of it",
        "nobody from headquarters",
        "came to see the cranes at the quay.",
    ]
    page = "".join(
        f"{0 if i % 2 else 12} Tw " + at(x, 100 + 12 * i, text)
        for x in (50, 320)
        for i, text in enumerate(texts)
    )
    assert paragraphs(page) == [" ".join(texts)] * 2


def test_a_sentence_runs_through_three_columns():
    texts = [
        "The pump failed in the night",
        "and the crew could not find",
        "a spare part in the store, so",
        "they sent a van to the city",
        "where the maker keeps some",
        "parts for its older models.",
    ]
    page = "".join(lines(50 + 170 * i, 100, *texts[2 * i : 2 * i + 2]) for i in range(3))
    assert paragraphs(page) == [" ".join(texts)]


def test_a_table_of_prose_is_not_taken_for_columns():
    page = bold(50, 100, "Risk") + bold(320, 100, "Answer")
    page += "".join(lines(50, y, *LEFT) + lines(320, y, *RIGHT) for y in (120, 166, 212))
    rows = [f"| {' '.join(LEFT)} | {' '.join(RIGHT)} |"] * 3
    assert paragraphs(page) == ["\n".join(["| Risk | Answer |", "| --- | --- |", *rows])]


def test_headings_nest_and_lists_keep_their_numbers():
    page = (
        bold(50, 100, "Supply terms", 18)
        + bold(50, 130, "1. Delivery", 13)
        + bold(50, 150, "Late goods")
        + row(
            170,
            "1.1",
            "The buyer may, under the clause that is numbered in this text as",
            xs=(50, 80),
        )
        + at(80, 182, "4.2 of the schedule, do either of these:")
        + row(194, "(a)", "refuse the goods; or", xs=(80, 105))
        + row(206, "(b)", "claim a refund.", xs=(80, 105))
        + bold(50, 240, "2. Payment", 13)
        + row(260, "•", "Cash", xs=(50, 70))
        + row(272, "•", "Card", xs=(50, 70))
        + at(50, 300, "# of days: 30")
    )
    assert paragraphs(page) == [
        "# Supply terms",
        "## 1. Delivery",
        "### Late goods",
        "1.1 The buyer may, under the clause that is numbered in this text as "
        "4.2 of the schedule, do either of these:",
        "  (a) refuse the goods; or",
        "  (b) claim a refund.",
        "## 2. Payment",
        "- Cash",
        "- Card",
        "\\# of days: 30",
    ]


def test_double_spaced_paragraphs_part_at_their_indents():
    texts = [*LEFT, *RIGHT]
    page = "".join(at(50 if i % 3 else 70, 100 + 24 * i, text) for i, text in enumerate(texts))
    assert paragraphs(page) == [" ".join(LEFT), " ".join(RIGHT)]


@pytest.mark.parametrize(
    ("end", "start", "whole"),
    [
        ("corro-", "sion", "corrosion"),
        ("there-", "fore", "therefore"),
        ("pembroli-", "zumab", "pembrolizumab"),
        ("Switzer-", "land", "Switzerland"),
        ("third-", "party", "third-party"),
        ("state-of-the-", "art", "state-of-the-art"),
        ("COVID-", "19", "COVID-19"),
        ("2019-", "2021", "2019-2021"),
        ("anti-", "American", "anti-American"),
        ("short-", "and long-term", "short- and long-term"),
        ("re-sign or re-", "sign", "re-sign or re-sign"),
    ],
)
def test_a_broken_word_is_joined_and_a_true_hyphen_kept(end, start, whole):
    page = lines(50, 100, f"The report speaks of {end}", f"{start} at length.")
    assert paragraphs(page) == [f"The report speaks of {whole} at length."]


@pytest.mark.parametrize(
    ("before", "mark", "rise", "text"),
    [
        ("up to 10", "5", 4, "up to 10^5"),
        ("up to 10", "-3", 4, "up to 10^-3"),
        ("40 m", "2", 4, "40 m^2"),
        ("paid $1,500", "2", 4, "paid $1,500 [2]"),
        ("in 2019", "1,2", 4, "in 2019 [1] [2]"),
        ("net sales", "(a)", 3, "net sales [a]"),
        ("the 21", "st", 4, "the 21st"),
        ("less CO", "2", -2, "less CO2"),
        ("base 101", "2", -2, "base 101_2"),
    ],
)
def test_a_raised_or_lowered_mark_is_no_digit(before, mark, rise, text):
    page = f"BT /Helvetica 10 Tf 50 700 Td ({before}) Tj /Helvetica 6 Tf {rise} Ts ({mark}) Tj "
    page += "/Helvetica 10 Tf 0 Ts ( in all.) Tj ET"
    assert paragraphs(page) == [f"{text} in all."]


def test_signs_and_ligatures_become_plain_text():
    boxes = at(50, 100, "Yes") + at(70, 100, "þ", font="Wingdings")
    font = "<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding<</Differences[88/fi]>>>>"
    file = pdf(boxes + at(50, 150, "The proXt rose.", font="Courier"))
    file = file.replace(
        b"<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>", font.encode()
    )
    assert pdf_text(file).text == "Yes ☒\n\nThe profit rose."


def test_a_dropped_f_is_restored_from_the_documents_own_spelling():
    page = at(50, 100, "The effect of set prices is an offset.") + at(50, 130, "It had no ef ect.")
    assert paragraphs(page) == ["The effect of set prices is an offset.", "It had no effect."]


@pytest.mark.parametrize("footer", ["{}", "- {} -", "Page {} of 3", "Acme Ltd | {}"])
def test_running_lines_and_footnotes_stay_out_of_a_sentence(footer):
    bodies = [
        at(50, 690, "The inspectors concluded that the pump failed because of corro-")
        + at(50, 720, "* The log has the dates.", 7),
        at(50, 100, "sion in a bearing."),
        at(50, 100, "No one was hurt."),
    ]
    pages = [
        at(50, 40, "Safety Review") + body + at(280, 760, footer.format(n))
        for n, body in enumerate(bodies, 1)
    ]
    read = pdf_text(pdf(*pages))
    assert [text for text in read.text.split("\n\n") if text != "Acme Ltd | 1"] == [
        "Safety Review",
        "* The log has the dates.",
        "The inspectors concluded that the pump failed because of corrosion in a bearing.",
        "No one was hurt.",
    ]
    assert [read.text[start:][:6] for start in read.page_starts] == ["Safety", "sion i", "No one"]


def test_margin_lines_that_never_repeat_stay_out_of_a_sentence():
    first = at(50, 690, "The inspectors concluded that the pump failed because of") + at(
        50, 760, "Printed in Leeds"
    )
    second = at(50, 40, "Second thoughts") + at(50, 100, "a cracked bearing.")
    assert paragraphs(first, second) == [
        "Printed in Leeds",
        "The inspectors concluded that the pump failed because of a cracked bearing.",
        "Second thoughts",
    ]


def test_a_footer_that_follows_the_text_up_the_page_is_kept_once():
    pages = [
        at(50, 200, f"Clause {n} applies.") + at(50, 300 + 20 * n, "Award Agreement")
        for n in range(6)
    ]
    assert paragraphs(*pages) == [
        "Clause 0 applies.",
        "Award Agreement",
        *(f"Clause {n} applies." for n in range(1, 6)),
    ]


def test_a_short_last_line_runs_on_to_the_next_page():
    first = lines(
        50, 600, "The payment for the second year is a third, and that for the", "third year"
    )
    assert len(paragraphs(first, at(50, 100, "shall be a half."))) == 1


def test_titles_that_count_up_are_not_page_numbers():
    pages = [bold(50, 40, f"Invoice {n}") + at(50, 200, "Pay within a month.") for n in (7, 8, 9)]
    assert paragraphs(*pages) == [
        text for n in (7, 8, 9) for text in (f"# Invoice {n}", "Pay within a month.")
    ]


PROSE = [
    "The Supervisory Board approved 12 recommendations in March 2021 and Northern",
    "Telecommunications Incorporated acknowledged responsibility for 340 interruptions.",
    "Environmental Protection Agency inspectors documented 27 noncompliances, notwithstanding",
    "3 extraordinary countermeasures that",
    "cost $4.5 million. Pharmacovigilance specialists recommended discontinuation after 16 weeks,",
    "because immunosuppression increased hospitalisations by 8% among 1,250 participants.",
]


def justified(prose, x, letters):
    """Sets prose in Courier, whose letters are 6 points wide, flush with both edges."""
    texts, page = textwrap.wrap(prose, letters, break_long_words=False), ""
    for number, text in enumerate(texts):
        some, left = text.split(), x
        spare = 6 * (letters - len("".join(some)))
        gap = 6 if number == len(texts) - 1 else spare / max(len(some) - 1, 1)
        for word in some:
            page += at(round(left, 2), 100 + 12 * number, word, font="Courier")
            left += 6 * len(word) + gap
    return page


@pytest.mark.parametrize("columns", [1, 2])
@pytest.mark.parametrize("letters", range(26, 41, 2))
def test_justified_names_and_figures_stay_prose_at_any_width(letters, columns):
    texts = [" ".join(PROSE), " ".join([*LEFT, *RIGHT, *PROSE[4:]])][:columns]
    page = "".join(justified(t, 30 + n * (30 + 6 * letters), letters) for n, t in enumerate(texts))
    assert " ".join(paragraphs(page)).split() == " ".join(texts).split()
