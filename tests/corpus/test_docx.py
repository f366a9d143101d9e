import io
import re
import zipfile
from pathlib import Path

import pytest

from cip.corpus.entries import UnreadableError
from cip.corpus.formats.docx import docx_text

SPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def text_of(body, **parts):
    """Reads a document whose XML is given without Word's `w:` prefix."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as package:
        for name, xml in {"document": f"<body>{body}</body>", **parts}.items():
            xml = re.sub(r" (\w+)=", r" w:\1=", re.sub(r"<(/?)", r"<\1w:", xml))
            package.writestr(f"word/{name}.xml", f'<w:{name} xmlns:w="{SPACE}">{xml}</w:{name}>')
    return docx_text(file.getvalue())


def run(text, properties=""):
    return f"<r><rPr>{properties}</rPr><t>{text}</t></r>"


def paragraph(content, properties=""):
    return f"<p><pPr>{properties}</pPr>{content if '<' in content else run(content)}</p>"


def item(text, depth=0, name=1, more=""):
    return paragraph(text, f'<numPr><ilvl val="{depth}"/><numId val="{name}"/></numPr>{more}')


def level(depth, style, text, more=""):
    parts = f'<start val="1"/><numFmt val="{style}"/><lvlText val="{text}"/>{more}'
    return f'<lvl ilvl="{depth}">{parts}</lvl>'


def lists(*levels, second=""):
    return (
        f'<abstractNum abstractNumId="0">{"".join(levels)}</abstractNum>'
        '<num numId="1"><abstractNumId val="0"/></num>'
        f'<num numId="2"><abstractNumId val="0"/>{second}</num>'
    )


def cell(text, properties=""):
    return f"<tc><tcPr>{properties}</tcPr>{paragraph(text)}</tc>"


def row(*cells, properties=""):
    cells = (text if "<" in text else cell(text) for text in cells)
    return f"<tr><trPr>{properties}</trPr>{''.join(cells)}</tr>"


def field(kind, data=""):
    return f'<r><fldChar fldCharType="{kind}"><ffData>{data}</ffData></fldChar></r>'


STYLES = """<style styleId="Gone"><rPr><strike/></rPr></style>
<style styleId="Old"><basedOn val="Gone"/></style>
<style styleId="Up"><basedOn val="Up"/><rPr><vertAlign val="superscript"/></rPr></style>
<style styleId="berschrift1"><name val="heading 1"/>
<pPr><numPr><numId val="1"/></numPr></pPr></style>
<style styleId="Sub"><basedOn val="berschrift1"/><pPr><outlineLvl val="1"/></pPr></style>"""
RUNS = {
    run("X", "<strike/>"): "10",
    run("X", "<vanish/>"): "10",
    run("X", '<rStyle val="Old"/>'): "10",
    run("X", '<rStyle val="Old"/><strike val="false"/>'): "10X",
    run("X", "<rPrChange><rPr><strike/></rPr></rPrChange>"): "10X",
    f"<moveFrom>{run('X')}</moveFrom><moveTo>{run('Y')}</moveTo>": "10Y",
    run("1", '<rStyle val="Up"/>') + run("2", '<vertAlign val="superscript"/>'): "10^12",
    run("3", '<position val="6"/>'): "10^3",
    run("2", '<vertAlign val="subscript"/>'): "10_2",
    f"<oMath><sSup><e>{run('x')}</e><sup>{run('2')}</sup></sSup></oMath>": "10x^2",
    '<r><sym font="Symbol" char="F06D"/><t>g</t></r>': "10μg",
    '<r><sym font="Wingdings" char="F0FE"/></r>': "10☒",
    field("begin", '<checkBox><default val="0"/><checked/></checkBox>') + field("end"): "10 ☒",
    field("begin", '<checkBox><default val="0"/></checkBox>') + field("end"): "10 ☐",
    field("begin", '<ddList><result val="1"/><listEntry val="g"/><listEntry val="kg"/></ddList>')
    + field("end"): "10kg",
    field("begin") + run("code") + field("separate") + run("X") + field("end"): "10X",
    f"<sdt><sdtPr><checkbox/></sdtPr><sdtContent>{run('☒')}</sdtContent></sdt>": "10☒",
    f"<sdt><sdtPr><showingPlcHdr/></sdtPr><sdtContent>{run('Click')}</sdtContent></sdt>": "10",
    f"<r><Choice><txbxContent>{paragraph('Box')}</txbxContent></Choice>"
    f"<Fallback><txbxContent>{paragraph('Box')}</txbxContent></Fallback></r>": "10\n\nBox",
}


@pytest.mark.parametrize(("xml", "text"), RUNS.items(), ids=range(len(RUNS)))
def test_runs_read_as_they_are_shown(xml, text):
    assert text_of(paragraph(run("10") + xml), styles=STYLES) == text


def test_a_paragraph_style_strikes_its_text():
    assert text_of(paragraph("A", '<pStyle val="Old"/>') + paragraph("B"), styles=STYLES) == "B"


def test_notes_are_numbered_in_order_and_deleted_ones_are_left_out():
    def mark(name, kind="footnote"):
        return f'<r><{kind}Reference id="{name}"/></r>'

    def note(name, text, kind="footnote"):
        return f'<{kind} id="{name}"><p><r><{kind}Ref/></r>{run(f" {text}")}</p></{kind}>'

    body = f"{run('Of 12')}<del>{mark(2)}</del>{mark(7)}{mark(3)}{run('.')}{mark(2, 'endnote')}"
    notes = note(2, "Gone.") + note(3, "Second.") + note(7, "First.")
    text = text_of(paragraph(body), footnotes=notes, endnotes=note(2, "Last.", "endnote"))
    assert text == "Of 12 [1] [2]. [i]\n\n[1] First.\n\n[2] Second.\n\n[i] Last."


CLAUSES = (
    level(0, "upperRoman", "Article %1"),
    level(1, "decimalZero", "%1.%2", "<isLgl/>"),
    level(2, "lowerLetter", "(%3)"),
    level(3, "bullet", "o"),
)


def test_levels_restart_below_a_new_clause():
    body = "".join(item("A", depth) for depth in (0, 1, 2, 2, 3, 1, 2, 0, 1))
    assert text_of(body, numbering=lists(*CLAUSES)).split(" A\n") == [
        *("Article I", "  1.01", "    (a)", "    (b)", "      -", "  1.02", "    (a)"),
        *("Article II", "  2.01 A"),
    ]


@pytest.mark.parametrize(
    ("override", "markers"),
    [
        ("", "1. 2. 3."),
        ('<lvlOverride ilvl="0"><startOverride val="7"/></lvlOverride>', "1. 7. 8."),
        (f'<lvlOverride ilvl="0">{level(0, "upperLetter", "%1)")}</lvlOverride>', "1. B) C)"),
        (f'<lvlOverride ilvl="0">{level(0, "ordinalText", "%1")}</lvlOverride>', "1. Second Third"),
    ],
)
def test_a_second_list_goes_on_unless_it_says_otherwise(override, markers):
    numbering = lists(level(0, "decimal", "%1."), second=override)
    text = text_of(item("x") + item("x", name=2) * 2, numbering=numbering)
    assert text.replace("x", "").split() == markers.split()


def test_a_level_may_count_on_through_its_parents():
    levels = level(0, "decimal", "%1."), level(1, "decimal", "%2)", '<lvlRestart val="0"/>')
    body = (item("A") + item("B", 1)) * 2
    assert text_of(body, numbering=lists(*levels)) == "1. A\n  1) B\n2. A\n  2) B"


def test_a_deleted_clause_gives_up_its_number_and_a_struck_one_keeps_it():
    deleted = item(f"<del>{run('B')}</del>", more="<rPr><del/></rPr>")
    body = item("A") + deleted + item("C") + item(run("D", "<strike/>")) + item("E")
    assert text_of(body, numbering=lists(level(0, "decimal", "%1."))) == "1. A\n2. C\n4. E"


def test_headings_are_numbered_through_their_styles():
    levels = level(0, "decimal", "%1"), level(1, "decimal", "%1.%2", '<pStyle val="Sub"/>')
    top, sub = '<pStyle val="berschrift1"/>', '<pStyle val="Sub"/>'
    body = paragraph("Fees", top) + paragraph("Rent", sub) + item("Annex", name=0, more=top)
    text = text_of(body, styles=STYLES, numbering=lists(*levels))
    assert text == "# 1 Fees\n\n## 1.1 Rent\n\n# Annex"


def test_merged_missing_and_deleted_cells_keep_the_columns():
    rows = [
        row(cell("Zone", '<vMerge val="restart"/>'), cell("Fare", '<gridSpan val="2"/>')),
        row(cell("", "<vMerge/>"), "Adult", "Child"),
        row(cell("A", '<vMerge val="restart"/>'), "4", ""),
        row("Old", "9", "9", properties="<del/>"),
        row(cell("", '<vMerge val="continue"/>'), cell("free"), cell("", "<hMerge/>")),
        row("2", properties='<gridBefore val="2"/>'),
    ]
    assert text_of(f"<tbl>{''.join(rows)}</tbl>").splitlines() == [
        "| Zone | Fare | Fare |",
        "| Zone | Adult | Child |",
        "| --- | --- | --- |",
        "| A | 4 |  |",
        "| A | free | free |",
        "|  |  | 2 |",
    ]


def test_an_embedded_file_is_not_dropped_in_silence():
    with pytest.raises(UnreadableError, match="save it again"):
        text_of(paragraph("Terms") + '<altChunk id="a"/>')


def test_a_field_that_is_never_closed_hides_nothing_below_it():
    assert text_of(paragraph(run("A") + field("begin")) + paragraph("B")) == "A\n\nB"


def test_a_document_as_libreoffice_saves_it():
    data = (Path(__file__).parent / "office_files" / "libreoffice.docx").read_bytes()
    assert docx_text(data).split("\n\n") == [
        "# 1. Terms",
        "## 1.1 Limits",
        "Under 10^5 CO2 in 12 [1] towns, 60 days.",
        "4. Four\n  (a) Aa\n  (b) Bb",
        "Between.",
        "5. Five\n9. Nine\n10. Ten",
        "# 2. Fares",
        "| Zone | Adult | Child |\n| --- | --- | --- |\n| A | free | free |\n| A |  | 3 |",
        "[1] Or so.",
    ]
