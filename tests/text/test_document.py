import pytest
from hypothesis import given
from hypothesis import strategies as st

from cip.origins import Origin
from cip.text.document import Document

STATEMENT = """\
# Annual report

## Balance sheet

(in thousands, except per share data)

| | As of December 31, | |
| | 2017 | 2016 |
| --- | --- | --- |
| Current liabilities: | | |
| Deferred revenue | 618 | |
| Total current liabilities | (900) | 800 |
| Earnings per share | 1.29 | 0.44 |
| Margin | 7% | 4% |

## Terms

The tenant must not:

1. Keep pets. This covers fish.
2. Sublet, unless:
  (a) the landlord agrees;
  (b) a court allows it.
3. Smoke.

Rent is due monthly.
"""


def find(document, start):
    return next(i for i, sentence in enumerate(document.sentences) if start in sentence.text)


def texts(document, indexes):
    return [document.sentences[index].text for index in indexes]


def cells(text, row):
    document = Document(text)
    return [
        (cell.row_label, cell.column_heading, cell.span.of(text), cell.unit)
        for cell in document.cells(find(document, row))
    ]


def test_a_cell_knows_its_row_column_and_unit():
    assert cells(STATEMENT, "Deferred") == [
        ("Deferred revenue", "As of December 31, 2017", "618", "in thousands")
    ]
    assert cells(STATEMENT, "Earnings")[1][1:] == ("As of December 31, 2016", "0.44", None)
    assert cells(STATEMENT, "Margin")[0][3] == "%"


def test_a_group_of_rows_ends_at_its_total():
    document = Document(STATEMENT)
    rows = ("Deferred", "Total", "Margin")
    groups = [document.cells(find(document, row))[0].row_group for row in rows]
    assert groups == ["Current liabilities:", "Current liabilities:", ""]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("Arm | Dose (mg) | Age\nDrug | 20 | 61", ("Drug", "Dose (mg)", "20", "mg")),
        ("\t2023\t2022\nDrug\t5\t4", ("Drug", "2023", "5", None)),
        ("2023 | 2022\nDrug | 5 | 4", ("Drug", "2023", "5", None)),
        ("| £m | 2023 |\n|---|---|\n| Drug | 5 |", ("Drug", "2023", "5", "£m")),
        ("| Other | 3 |\n| Drug | 5 |", ("Drug", "", "5", None)),
        ("| Name | Year |\n|---|---|\n| Drug | 1999 |", ("Drug", "Year", "1999", None)),
        ("| Name | Year |\n| Drug \\| salt | 1999 |", ("Drug | salt", "Year", "1999", None)),
    ],
)
def test_tables_in_other_spellings(table, expected):
    assert cells(table, "Drug")[0] == expected


def test_headings_form_a_path():
    document = Document(STATEMENT)
    assert document.heading_path(find(document, "Rent")) == ["Annual report", "Terms"]


def test_an_item_has_its_lead_ins_and_a_lead_in_its_list():
    document = Document(STATEMENT)
    assert texts(document, document.labels(find(document, "a court"))) == [
        "## Terms",
        "The tenant must not:",
        "2. Sublet, unless:",
    ]
    assert texts(document, document.list_items(find(document, "The tenant"))) == [
        "1. Keep pets.",
        "This covers fish.",
        "2. Sublet, unless:",
        "3. Smoke.",
    ]
    assert texts(document, document.labels(find(document, "Rent"))) == ["## Terms"]


def test_no_heading_reaches_into_the_next_document():
    text = "# Lease\n\nRent is due.\n\nPets are welcome."
    document = Document(text, (Origin(0, "a.pdf", 1), Origin(text.index("Pets"), "b.pdf", 4, True)))
    assert document.heading_path(2) == []
    assert document.origin(2).label == "b.pdf, page 4, read by OCR"


@given(st.text(alphabet="ab A.:\n\t#1|-( )\\", max_size=120))
def test_any_text_has_a_structure_that_points_inside_it(text):
    document = Document(text)
    for index in range(len(document.sentences)):
        assert max(document.with_support(index)) < len(document.sentences)
        for cell in document.cells(index):
            assert cell.span.of(text).replace("\\|", "|") == cell.text
