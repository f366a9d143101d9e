"""Tables of a PDF."""

from cip.corpus.formats.pdf import pdf_text
from tests.corpus.pdf_files import at, bold, lines, pdf, row


def read(*pages):
    return [line for line in pdf_text(pdf(*pages)).text.splitlines() if line and "---" not in line]


def test_a_statement_keeps_labels_figures_and_columns_together():
    signs = (50, 330, 360, 392, 425)
    page = (
        bold(220, 80, "BALANCE SHEETS")
        + at(345, 110, "As of December 31,")
        + row(124, "", "2017", "2016", xs=(50, 350, 415))
        + at(355, 137, "(in thousands)")
        + at(50, 152, "Current assets:")
        + row(167, "Cash", "$", "2,822", "$", "1,467", xs=signs)
        + row(182, "Investments . . . . . . . . .", "", "", "", "266", xs=signs)
        + at(50, 197, "Common stock, 4,990 shares authorized at the end of")
        + row(209, "December 2017", "", "(20)", "", "—", xs=signs)
        + row(224, "Margin", "", "12.5", "", "9.1", xs=signs)
        + at(384, 224, "%")
        + at(
            50,
            260,
            "The notes that follow are a part of these statements, and should be read with them.",
        )
    )
    assert read(page) == [
        "# BALANCE SHEETS",
        "(in thousands)",
        "|  | As of December 31, 2017 | As of December 31, 2016 |",
        "| Current assets: |  |  |",
        "| Cash | $2,822 | $1,467 |",
        "| Investments |  | 266 |",
        "| Common stock, 4,990 shares authorized at the end of December 2017 | (20) | — |",
        "| Margin | 12.5% | 9.1 |",
        "The notes that follow are a part of these statements, and should be read with them.",
    ]


def test_a_heading_spans_its_group_and_a_wrapped_one_does_not():
    xs = (50, 200, 260, 320, 380, 440, 500)
    page = (
        row(100, "", "", "2022", "", "", "2021", xs=xs)
        + row(116, "", "", "Rigid", "", "", "Rigid", xs=xs)
        + row(127, "", "Film", "packs", "Total", "Film", "packs", "Total", xs=xs)
        + row(143, "Sales", "1,100", "1,200", "2,300", "1,000", "1,050", "2,050", xs=xs)
    )
    names = [f"{year} {name}" for year in (2022, 2021) for name in ("Film", "Rigid packs", "Total")]
    assert read(page)[0] == f"|  | {' | '.join(names)} |"


def test_a_long_section_row_does_not_end_the_table():
    section = "Reconciliation of adjusted growth to comparable growth in constant currency"
    page = (
        row(100, "", "2022", "2021")
        + row(115, "Sales", "5", "4")
        + bold(50, 130, section)
        + row(145, "Growth", "", "3")
    )
    assert read(page) == [
        "|  | 2022 | 2021 |",
        "| Sales | 5 | 4 |",
        f"| {section} |  |  |",
        "| Growth |  | 3 |",
    ]


def test_new_headings_start_a_new_table():
    page = "".join(
        row(y, "", *years) + row(y + 15, "Sales", "5", "4")
        for y, years in [(100, ("2022", "2021")), (140, ("2020", "2019"))]
    )
    assert read(page) == [
        "|  | 2022 | 2021 |",
        "| Sales | 5 | 4 |",
        "|  | 2020 | 2019 |",
        "| Sales | 5 | 4 |",
    ]


def test_a_caption_between_two_tables_belongs_to_neither():
    first = row(100, "", "2022", "2021") + row(112, "Sales", "5", "4")
    second = at(50, 140, "Costs were as follows:") + bold(330, 152, "2020") + bold(420, 152, "2019")
    assert read(first + second + row(164, "Wages", "3", "2"))[2:] == [
        "Costs were as follows:",
        "|  | 2020 | 2019 |",
        "| Wages | 3 | 2 |",
    ]


def test_a_sentence_ends_a_table_that_it_does_not_cross():
    sentence = "Rent before the new standard was much the same in both years."
    page = (
        row(100, "Leases", "", "", "75") + row(112, "Other", "", "", "20") + at(50, 140, sentence)
    )
    assert (
        read(page + row(165, "Cash", "", "", "80") + row(177, "Assets", "", "", "65"))[2]
        == sentence
    )


def test_a_bold_row_starts_a_new_table_of_words():
    page = "".join(
        bold(50, y, name) + bold(330, y, "Who") + row(y + 15, "First", "Nurse")
        for y, name in [(100, "Visit"), (140, "Test")]
    )
    assert read(page) == [
        "| Visit | Who |",
        "| First | Nurse |",
        "| Test | Who |",
        "| First | Nurse |",
    ]


def test_a_wrapped_date_heads_one_column():
    page = (
        row(100, "", "July 2,")
        + row(111, "", "2023", "December 31, 2022", xs=(50, 337, 380))
        + row(126, "Cash", "2,632", "416")
    )
    assert read(page) == ["|  | July 2, 2023 | December 31, 2022 |", "| Cash | 2,632 | 416 |"]


def test_every_page_of_a_long_table_has_its_header():
    header = row(50, "Site", "Staff", "Beds")
    bodies = [
        row(72, f"Ward {n}", f"{n}1", "7") + row(87, f"Annex {n}", f"{n}2", "9") for n in "1234"
    ]
    expected = [
        line
        for n in "1234"
        for line in (
            "| Site | Staff | Beds |",
            f"| Ward {n} | {n}1 | 7 |",
            f"| Annex {n} | {n}2 | 9 |",
        )
    ]
    assert read(*(header + body for body in bodies)) == expected
    assert read(header + bodies[0], *bodies[1:]) == expected


def test_rows_left_over_on_the_next_page_keep_their_columns():
    first = row(700, "Test", "Day 1", "Day 8", "Day 15") + row(715, "ECG", "X", "X", "X")
    second = row(200, "Blood", "", "X", "X") + row(215, "Urine", "", "X")
    assert read(first, second)[2:] == [
        "| Test | Day 1 | Day 8 | Day 15 |",
        "| Blood |  | X | X |",
        "| Urine |  | X |  |",
    ]


def test_wrapped_cells_of_words_stay_in_their_row():
    xs = (50, 150, 400)
    page = (
        row(100, "Name", "Duty", "Place", xs=xs)
        + row(118, "Ann", "Keeps the books and files the", "Leeds", xs=xs)
        + at(150, 130, "Annual Return")
        + row(148, "Bob", "Signs A|B forms", "York", xs=xs)
    )
    assert read(page) == [
        "| Name | Duty | Place |",
        "| Ann | Keeps the books and files the Annual Return | Leeds |",
        "| Bob | Signs A\\|B forms | York |",
    ]


def test_a_typewritten_table_parts_at_its_wide_spaces():
    typed = [
        "Item            2022     2021",
        "Net sales      1,200    1,100",
        "May 31, 2022      75       80",
    ]
    assert read(lines(50, 100, *typed, font="Courier")) == [
        "| Item | 2022 | 2021 |",
        "| Net sales | 1,200 | 1,100 |",
        "| May 31, 2022 | 75 | 80 |",
    ]
