import json
import unicodedata

import pytest

import cip as library
from cip.config import InputSettings
from cip.errors import CipError
from cip.folder.reader import read_input
from tests.corpora import buried
from tests.corpus.pdf_files import lines, needs_tesseract, pdf, scan
from tests.folder.filings import QUESTION, quote_the_cause, report, write_folder
from tests.runs import light_settings, write_lines
from tests.s3 import s3, s3_endpoint  # noqa: F401


@pytest.fixture
def folder(tmp_path, own_indexes):
    return write_folder(tmp_path / "filings")


def read(sheet, cells, **settings):
    rows = [
        {"id": str(n), "question": QUESTION.format(2018), "file": c} for n, c in enumerate(cells)
    ]
    return list(read_input(InputSettings(path=str(write_lines(sheet, rows)), **settings)))


def documents(row):
    return list(dict.fromkeys(origin.document for origin in row.record.origins))


def test_a_cell_names_a_path_a_folder_a_glob_or_several(folder, tmp_path):
    both = ["filings/brindle-2017.pdf", "filings/brindle-2018.pdf"]
    cells = [
        "filings",
        "filings/*.pdf",
        both,
        "; ".join(both),
        json.dumps(both),
        f"{both[0]};{both[1]};",
    ]
    rows = read(tmp_path / "sheet.jsonl", cells)
    assert [documents(row) for row in rows] == [both] * len(cells)
    record = rows[0].record
    assert record.origin_of(record.context.index("A flood")).label == f"{both[1]}, page 2"
    assert record.metadata == {"file": "filings"}


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("a;b.txt", "a;b.txt"),
        ("in/a [1].txt", "in\\a [1].txt"),
        (unicodedata.normalize("NFD", "é.txt"), "é.txt"),
        ("a.csv", ' "a.csv" '),
    ],
)
def test_a_path_as_people_write_it(tmp_path, name, cell):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("Rent is due.")
    (row,) = read(tmp_path / "sheet.jsonl", [cell])
    assert (row.error, row.record.context) == (None, "Rent is due.")


def test_a_bad_file_rejects_its_own_rows_by_name(folder):
    (folder / "torn.pdf").write_bytes(report(2017)[:200])
    cells = [
        "brindle-2017",
        "torn.pdf",
        "brindle-2018.pdf;torn.pdf",
        "",
        "http://localhost/a.pdf",
        "a\0.pdf",
    ]
    *bad, good = read(folder / "sheet.jsonl", [*cells, "brindle-2018.pdf"])
    assert "did you mean 'brindle-2017.pdf'?" in bad[0].error
    assert bad[1].error == bad[2].error
    assert bad[1].error.startswith("torn.pdf: ")
    assert "give --documents" in bad[3].error
    assert all(row.error for row in bad)
    assert [row.record.id for row in (*bad, good)] == list("0123456")
    assert good.error is None


def test_no_path_leads_out_of_the_documents(folder, tmp_path):
    (secret := tmp_path / "filings-secret.txt").write_text("The code is 4711.")
    (folder / "link.txt").symlink_to(secret)
    (folder / "up").symlink_to(tmp_path)
    cells = [
        str(secret),
        f"../{secret.name}",
        f"..\\{secret.name}",
        "link.txt",
        "../*.txt",
        "*.txt",
    ]
    cells += [f"up/{secret.name}", f"file://{secret}", "~/a.txt", "s3://elsewhere/a.pdf"]
    *bad, inside, whole = read(
        tmp_path / "sheet.jsonl",
        [*cells, str(folder / "brindle-2017.pdf"), ""],
        documents=str(folder),
    )
    assert all("leads out of --documents" in row.error for row in bad)
    assert documents(inside) == ["brindle-2017.pdf"]
    assert "4711" not in whole.record.context


def test_a_row_with_a_context_keeps_its_file_as_metadata(tmp_path):
    sheet = write_lines(
        tmp_path / "a.jsonl", [{"question": "Why?", "context": "So.", "file": "x.pdf"}]
    )
    (row,) = read_input(InputSettings(path=str(sheet)))
    assert (row.error, row.record.context, row.record.metadata) == (None, "So.", {"file": "x.pdf"})


def test_a_context_that_is_only_a_path_says_what_to_do(cip, folder):
    (folder / "sheet.csv").write_text("question,document\nWhy?,brindle-2017.pdf\nWhy?,See a.pdf\n")
    done = cip("check", folder / "sheet.csv")
    assert (done.returncode, done.stdout.partition(".")[0]) == (1, "1 accepted, 1 rejected")
    assert "--set input.columns.file=NAME" in done.stderr
    assert (
        "1 accepted"
        in cip("check", folder / "sheet.csv", "--set", "input.columns.file=document").stdout
    )
    with pytest.raises(CipError, match=r"cip\.load"):
        library.Engine().refine("Why?", str(folder / "brindle-2017.pdf"))


def test_a_large_folder_is_searched_and_its_index_follows_the_files(folder, tmp_path, caplog):
    for number in range(8):
        (folder / f"notes-{number}.txt").write_text(
            buried("Nothing happened.", depth=40, seed=2 * number)
        )
    (folder / "torn.pdf").write_bytes(b"%PDF-1.4")
    (sheet := tmp_path / "sheet.csv").write_text(f"Question\n{QUESTION.format(2018)}\n")

    def ask():
        (row,) = read_input(InputSettings(path=str(sheet), documents=str(folder)))
        return row

    assert documents(ask()) == ["brindle-2018.pdf"]
    assert "torn.pdf is left out" in caplog.text
    (folder / "brindle-2018.pdf").write_bytes(report(2018, "A goat"))
    assert "A goat" in ask().record.context
    (folder / "brindle-2018.pdf").unlink()
    assert "brindle-2018.pdf" not in documents(ask())


def test_the_same_on_s3(s3, own_indexes):  # noqa: F811
    s3.put("filings/2018/a b.pdf", report(2018))
    s3.put("filings-secret/a.txt", b"The code is 4711.")
    cells = '2018/a b.pdf\n2018\n2018/*.pdf\n""\nmissing.pdf\n../filings-secret/a.txt\n'
    sheet = s3.put(
        "sheet.csv", f"file,id\n{cells}".replace("\n", ",\n").replace("id,", "id").encode()
    )
    settings = InputSettings(path=sheet, documents=s3.url("filings/"), questions=["Why?"])
    *found, missing, outside = read_input(settings)
    assert [documents(row) for row in found] == [["2018/a b.pdf"]] * 3
    assert "no file 'missing.pdf'" in missing.error
    assert "leads out" in outside.error


def test_the_library_and_the_commands_name_the_file_and_page(cip, folder, server, tmp_path):
    server.reply, question = quote_the_cause, QUESTION.format(2018)
    engine = library.Engine(light_settings(server.url))
    loaded = library.load([folder / "brindle-2018.pdf"])
    answer = engine.answer(question, loaded)
    cause = next(edge for edge in answer.refined.edges if edge.type == "causal")
    for found in (answer.score.claims[0], answer.refined.evidence[-1], cause):
        assert (found.document, found.page, found.ocr) == ("brindle-2018.pdf", 2, False)
        assert "flood" in loaded.text()[found.start_char : found.end_char]
    assert "(brindle-2018.pdf) " in server.requests[0].prompt
    assert library.load(folder).names == ["brindle-2017.pdf", "brindle-2018.pdf"]
    with pytest.raises(CipError, match="no file"):
        library.load(folder / "nothing.pdf")

    (pipeline := tmp_path / "pipeline.yaml").write_text(json.dumps(light_settings(server.url)))
    asked = cip("ask", question, folder / "brindle-2018.pdf", "--pipeline", pipeline)
    assert '[1] brindle-2018.pdf, page 2: "A flood' in asked.stdout
    sheet = write_lines(tmp_path / "a.jsonl", [{"question": question, "file": "brindle-2018.pdf"}])
    refined = json.loads(cip("refine", sheet, "--documents", folder, "--pipeline", pipeline).stdout)
    assert (refined["evidence"][-1]["document"], refined["evidence"][-1]["page"]) == (
        "brindle-2018.pdf",
        2,
    )


def test_a_title_is_a_document_and_a_form_feed_turns_the_page(server):
    engine = library.Engine(light_settings(server.url))
    context = [
        "The hall is green.",
        {"title": "Log", "text": "It rained.\n\fA storm caused outage 3."},
    ]
    (claim,) = engine.score("Why?", context, "A storm caused outage 3.").claims
    assert (claim.document, claim.page) == ("Log", 2)
    (claim,) = engine.score("What colour?", context, "The hall is green.").claims
    assert (claim.document, claim.page) == (None, None)


@needs_tesseract
def test_evidence_from_a_scan_says_so(server, tmp_path):
    more = ["The committee will meet again when the repairs are finished."] * 4
    picture = scan(lines(50, 140, "A flood caused the outage at Brindle.") + lines(50, 300, *more))
    (file := tmp_path / "scan.pdf").write_bytes(pdf(lines(50, 140, "The hall is green."), picture))
    server.reply = quote_the_cause
    answer = library.Engine(light_settings(server.url)).answer(
        "What caused it?", library.load(file)
    )
    assert [(claim.page, claim.ocr) for claim in answer.score.claims] == [(2, True)]
    assert {(found.page, found.ocr) for found in answer.refined.evidence} <= {(1, False), (2, True)}
