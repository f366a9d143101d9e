from datetime import datetime, time, timedelta
from pathlib import Path

import openpyxl
import pytest
from openpyxl.styles.numbers import BUILTIN_FORMATS

ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'
DAY = datetime(2024, 3, 1, 14, 5, 9)
SHOWN = [
    (0.125, "0%", "13%"),
    (-0.125, "0.0%;(0.0%)", "(12.5%)"),
    (0.125, "0.00\\ %", "12.50 %"),
    (12.5, '0.0"%"', "12.5%"),
    (1234567.891, "#,##0.00", "1,234,567.89"),
    (2.675, "0.00", "2.68"),
    (-0.001, "0.00", "0.00"),
    (0.5, "#.##", ".5"),
    (-1234.5, '"$"#,##0.00', "-$1,234.50"),
    (-1234, "#,##0_);[Red](#,##0)", "(1,234)"),
    (-5, "0;[Red]0", "-5"),
    (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
    (1234.5, "[$£-809]#,##0.00", "£1,234.50"),
    (1234.5, ACCOUNTING, "$1,234.50"),
    (-1234.5, ACCOUNTING, "$(1,234.50)"),
    (0, ACCOUNTING, "0"),
    (-1234.5, BUILTIN_FORMATS[44], "$(1,234.50)"),
    (7, "0,000", "0,007"),
    (0, '0;-0;"nil"', "nil"),
    (1234567, '0.0,,"M"', "1.2M"),
    (1234567, '#,##0, "k"', "1,235 k"),
    (2500, '[>=1000000]0.0,,"M";[>=1000]0.0,"K";0', "2.5K"),
    (3.5, "0.0x", "3.5x"),
    (5551234567, "(000) 000-0000", "(555) 123-4567"),
    (501, "00000", "00501"),
    (0.000123, "0.00E+00", "1.23E-04"),
    (99999, "0.00E+00", "1.00E+05"),
    (12345, "##0.0E+0", "12.3E+3"),
    (5.25, "# ?/?", "5 1/4"),
    (0.5, "# ?/8", "4/8"),
    (0.1 + 0.2, "General", "0.3"),
    (1234567890123, "General", "1234567890123"),
    (0.00001, "General", "0.00001"),
    (-12, 'General" kg"', "-12 kg"),
    (12, "@", "12"),
    (DAY, "d mmmm yyyy", "1 March 2024"),
    (DAY, "[$-409]ddd, mmm d, yy;@", "Fri, Mar 1, 24"),
    (DAY, "dd/mm/yyyy hh:mm", "01/03/2024 14:05"),
    (DAY, "mm-dd-yy", "2024-03-01"),
    (DAY, "yyyy-mm-dd h:mm:ss", "2024-03-01 14:05:09"),
    (time(14, 5), "h:mm AM/PM", "2:05 PM"),
    (time(0, 1, 2, 500_000), "mm:ss.0", "01:02.5"),
    (timedelta(hours=37, minutes=30), "[h]:mm", "37:30"),
]


@pytest.fixture
def read_cells(tmp_path, read):
    def rows(names, cells):
        book = openpyxl.Workbook()
        book.active.append(["question", "context", *names])
        for number, (value, code) in enumerate(cells, 2):
            book.active.append([f"Why {number}?", "Rain.", *[value] * len(names)])
            for cell in book.active[number][2:]:
                cell.number_format = code
        book.save(tmp_path / "a.xlsx")
        return [row.record for row in read(tmp_path / "a.xlsx")]

    return rows


def test_a_gold_answer_reads_as_excel_shows_it(read_cells):
    records = read_cells(["answers"], [(value, code) for value, code, _ in SHOWN])
    assert [record.answers[0] for record in records] == [text for _, _, text in SHOWN]


def test_ids_and_metadata_keep_their_values(read_cells):
    cells = [(1234, "#,##0.00"), (7, "000"), (0.125, "0.0%"), (datetime(2024, 3, 1), "mmm-yy")]
    records = read_cells(["id", "size"], cells)
    assert [record.id for record in records] == ["1234", "007", "12.5%", "2024-03-01"]
    assert [record.metadata["size"] for record in records] == [1234, "007", "12.5%", "2024-03-01"]


def test_merged_raised_and_struck_cells_as_libreoffice_saves_them(read):
    rows = read(Path(__file__).parent / "office_files" / "libreoffice.xlsx")
    assert [(row.record.context, row.record.answers) for row in rows] == [
        ("The limit is 10^5 for 60 days.", ["$1,234.50"]),
        ("The limit is 10^5 for 60 days.", ["1 March 2024"]),
        ("Rain  fell.", None),
    ]
