"""Whole PDF files: pages, forms, scans and errors."""

import random
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from cip.corpus import limits
from cip.corpus.entries import UnreadableError
from cip.corpus.formats.pdf import pdf_text
from tests.corpus.pdf_files import at, bold, lines, locked, needs_tesseract, pdf, row, scan

RAIN = at(50, 200, "Rain fell.")
LETTER = (
    lines(
        50,
        100,
        "The inspectors found that the pump failed because of a",
        "cracked ceramic bearing.",
    )
    + row(160, "Part", "2022", "2021")
    + row(176, "Bearings", "1,250", "980")
    + row(192, "Seals and valves", "(310)", "475")
)
LETTER_TEXT = """The inspectors found that the pump failed because of a cracked ceramic bearing.

| Part | 2022 | 2021 |
| --- | --- | --- |
| Bearings | 1,250 | 980 |
| Seals and valves | (310) | 475 |"""


@pytest.fixture
def no_tesseract(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))


def test_every_page_has_a_start():
    read = pdf_text(pdf("", RAIN, "", at(50, 200, "Play stopped."), ""))
    assert (read.text, read.page_starts) == ("Rain fell.\n\nPlay stopped.", [0, 0, 12, 12, 25])


def test_a_file_that_only_forbids_copying_is_read():
    assert pdf_text(locked(pdf(RAIN), "")).text == "Rain fell."


@pytest.mark.parametrize(
    ("content", "reason"),
    [(pdf(RAIN)[:60], "damaged"), (b"%PDF-", "damaged"), (locked(pdf(RAIN), "x"), "password")],
    ids=["cut", "empty", "locked"],
)
def test_a_bad_file_is_rejected(content, reason):
    with pytest.raises(UnreadableError, match=reason):
        pdf_text(content)


def test_too_much_text_is_rejected(monkeypatch):
    monkeypatch.setattr(limits, "RECORD_CHARS", 15)
    with pytest.raises(UnreadableError, match="over 15 characters; split it"):
        pdf_text(pdf(RAIN, RAIN))


@pytest.mark.parametrize(
    ("matrix", "rotation"),
    [
        ("1 0 0 1 0 0", 90),
        ("0 .7 -.7 0 580 0", 90),
        ("0 -.7 .7 0 0 800", 0),
        ("-1 0 0 -1 600 800", 180),
    ],
)
def test_a_turned_page_reads_the_same(matrix, rotation):
    file = pdf(f"{matrix} cm {LETTER}", page_entries=f"/Rotate {rotation}")
    assert pdf_text(file).text == LETTER_TEXT


def test_a_watermark_stays_out_of_sentences_and_text_off_the_page_is_left_out():
    marks = at(100, 190, "DRAFT COPY", 40, turn=".7 .7 -.7 .7") + at(700, 100, "Old price")
    assert pdf_text(pdf(marks + LETTER)).text == LETTER_TEXT + "\n\nDRAFT COPY"


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("/FT/Tx/V(Bench grinder)", " Bench grinder"),
        ("/FT/Tx/V(First\\rsecond)", " First second"),
        ("/FT/Tx", ""),
        ("/FT/Tx/F 2/V(Hidden)", ""),
        ("/FT/Ch/Ff 131072/Opt[[(k)(Kitchen)][(u)(Upper gallery)]]/V(u)", " Upper gallery"),
        ("/FT/Ch/Ff 2097152/Opt[(Tea)(Milk)(Jam)]/V[(Tea)(Jam)]", " Tea, Jam"),
        ("/FT/Btn/V/Yes/AS/Yes/AP<</N<</Yes<<>>/Off<<>>>>>>", " ☒"),
        ("/FT/Btn/V/Off/AS/Off/AP<</N<</Yes<<>>/Off<<>>>>>>", " ☐"),
    ],
)
def test_a_field_is_read_beside_its_label(field, value):
    page = lines(50, 88, "Booking form for the village hall", "Choice:", "Signed in May.")
    read = pdf_text(pdf(page, fields=[f"/T(a){field}/Rect[200 696 400 712]"]))
    assert f"Choice:{value}" in read.text.splitlines()


def test_boxes_go_with_the_words_after_them_even_when_the_form_is_lost():
    page = at(50, 100, "Smoker?") + at(166, 100, "Yes") + at(266, 100, "No")
    boxes = ["/T(a)/FT/Btn/V/Off/Rect[150 698 162 710]", "/T(b)/FT/Btn/V/On/Rect[250 698 262 710]"]
    assert pdf_text(pdf(page, fields=boxes, listed=False)).text == "Smoker? ☐ Yes ☒ No"


@needs_tesseract
@pytest.mark.parametrize("turns", [0, 1])
def test_a_scanned_page_gets_the_same_layout(turns):
    more = lines(50, 300, *["The committee will meet again when the repairs are finished."] * 4)
    picture = scan("1 .01 -.01 1 8 0 cm " + LETTER + more)
    read = pdf_text(pdf(RAIN, picture, page_entries=f"/Rotate {90 * turns}"))
    assert read.text[read.page_starts[1] :].startswith(LETTER_TEXT)
    assert (read.ocr_pages, read.unread_pages) == ([2], [])


@needs_tesseract
def test_a_picture_without_words_is_unread():
    with pytest.raises(UnreadableError, match="Tesseract found no clear English text"):
        pdf_text(pdf(np.full((8, 6), 128, np.uint8)))


@pytest.mark.usefixtures("no_tesseract")
def test_without_tesseract_a_scan_is_rejected_and_a_few_pictures_are_listed():
    picture = np.full((8, 6), 128, np.uint8)
    with pytest.raises(UnreadableError, match=r"2 of 3 pages.*apt install tesseract-ocr"):
        pdf_text(pdf(picture, RAIN, picture))
    read = pdf_text(pdf(RAIN, picture, at(50, 200, "Play stopped.")))
    assert (read.ocr_pages, read.unread_pages) == ([], [2])


def test_threads_may_read_at_once():
    with ThreadPoolExecutor(4) as pool:
        assert {read.text for read in pool.map(pdf_text, [pdf(LETTER)] * 40)} == {LETTER_TEXT}


@pytest.mark.parametrize("seed", range(20))
def test_no_layout_loses_a_word_or_breaks_the_offsets(seed):
    chance = random.Random(seed)
    pieces = [
        "$",
        "12",
        "(3)",
        "2021",
        "%",
        "—",
        "•",
        "(a)",
        "Total",
        "and so on",
        "café:",
        "|",
        ".",
    ]
    pages, names = [], []
    for page in range(6):
        names.append([f"w{page}x{number}z" for number in range(chance.randrange(1, 12))])
        texts = names[-1] + chance.choices(pieces, k=chance.randrange(60))
        places = chance.sample(
            [(x, y) for x in range(50, 550, 70) for y in range(150, 300, 6)], len(texts)
        )
        draws = zip(places, texts, strict=True)
        pages.append(
            "".join(
                chance.choice([at, bold])(*xy, text, chance.choice([6, 10, 10, 14]))
                for xy, text in draws
            )
        )
    read = pdf_text(pdf(*pages))
    assert read.text == unicodedata.normalize("NFC", read.text).strip()
    ends = [*read.page_starts[1:], len(read.text)]
    for own, start, end in zip(names, read.page_starts, ends, strict=True):
        assert [name for name in own if name not in read.text[start:end]] == []
