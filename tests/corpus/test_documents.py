import io
import json
import re
import zipfile
from pathlib import Path

import pytest

from cip.errors import CipError

FILES = Path(__file__).parent / "office_files"
CASES = [json.loads(line) for line in (FILES / "readings.jsonl").read_text().splitlines()]


def docx(body):
    file = io.BytesIO()
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(file, "w") as package:
        package.writestr("word/document.xml", f'<document xmlns="{space}">{body}</document>')
    return file.getvalue()


PAGE = """<title>Café</title><style>p {}</style><script>let a = "<p>";</script>
<p>It <b>cost</b>
 €5 &amp; more.<br>Late.<div hidden><div>Old</div> text</div>
<table><tr><th>Year<th><p>Profit</p><tr><td>2024</td><td>12</td></table><pre>a\n  b</pre>"""
CONTRACT = """<body><p><pPr><tabs><tab/></tabs></pPr><r><t>Notice is </t></r>
<del><r><delText>30</delText></r></del><ins><r><t>60</t></r></ins><r><t> days.</t></r></p><p/>
<tbl><tr><tc><p><r><t>Fee</t></r></p></tc><tc><p><r><t>12</t></r></p></tc></tr></tbl></body>"""
PROFIT = "| Year | Profit |\n| --- | --- |\n| 2024 | 12 |"
DOCUMENTS = {
    "a.txt": ("Café’s\r\n\r\nshut.\r\n".encode("cp1252"), "Café’s\n\nshut."),
    "a.md": ("# Café\n\n- one\n".encode("utf-16"), "# Café\n\n- one"),
    "a.html": (PAGE, f"Café\n\nIt cost €5 & more.\nLate.\n\n{PROFIT}\n\na\n  b"),
    "a.htm": ('<meta charset="windows-1251"><p>Дождь'.encode("cp1251"), "Дождь"),
    "a.docx": (docx(CONTRACT), "Notice is 60 days.\n\n| Fee | 12 |"),
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_document_is_one_context(save, read, name):
    content, text = DOCUMENTS[name]
    [row] = read(save(name, content), questions=["Why?"])
    assert (row.place, row.record.context, row.record.metadata) == (name, text, {"file": name})


def test_bad_documents_are_reported_and_the_rest_are_asked(tmp_path, save, read):
    bad = {
        "d.docx": (b"not a zip", "damaged"),
        "e.png": (b"\x89PNG", "not supported"),
        "f.txt": (b"", "empty"),
        "g.txt": (bytes(range(256)), "binary"),
    }
    for name, (content, _) in bad.items():
        save(name, content)
    save("~$lock.docx", "x")
    save("sub/z.md", "Rain.")
    *rejected, who, why = read(tmp_path, questions=["Who?", "Why?"])
    assert [row.place for row in rejected] == list(bad)
    for row in rejected:
        assert bad[row.place][1] in row.error
    assert [(r.place, r.record.question, r.error) for r in (who, why)] == [
        ("sub/z.md", "Who?", None),
        ("sub/z.md", "Why?", None),
    ]


def test_documents_need_a_question(save, read):
    with pytest.raises(CipError, match="a document needs a question; ask one with --question"):
        read(save("a.md", "Rain.").parent)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_ordinary_files_are_read_rightly(read, case):
    [row] = read(FILES / case["file"], questions=["Why?"])
    text = row.record.answers[0] if "column" in case else row.record.context
    assert case["expected_text"] in text
    assert all(re.search(pattern, text) for pattern in case["must_match"])
    assert not any(re.search(pattern, text) for pattern in case["must_not_match"])


def test_a_long_list_keeps_its_five_steps(read):
    [row] = read(FILES / "long-list.docx", "context")
    assert re.findall(r"^\d\.(?= )", row.record.context, re.M) == ["1.", "2.", "3.", "4.", "5."]
