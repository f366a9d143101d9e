"""Reads the text of a Word document, with its tracked changes accepted.

The XML is read directly, because python-docx leaves out insertions, text boxes and list numbers.
"""

from collections.abc import Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element

from cip.corpus.entries import UnreadableError
from cip.corpus.formats.docx.numbering import Numbering
from cip.corpus.formats.docx.package import read_parts
from cip.corpus.formats.docx.styles import Styles, is_on, is_shown, number, script_of, value
from cip.corpus.formats.markup.blocks import Block, Cell, Paragraph, Row, Table
from cip.corpus.formats.markup.inline import Run, Script, join_runs
from cip.corpus.formats.markup.numerals import numeral
from cip.corpus.formats.markup.symbols import CHECKED, UNCHECKED, in_font
from cip.corpus.formats.markup.writer import markdown

_SIGNS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# These hold deleted text, settings, second copies of drawings and aids to pronunciation.
_SKIPPED = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "Fallback", "rt"}
_NOTE_FORMATS = {"footnote": "decimal", "endnote": "lowerRoman"}


def docx_text(data: bytes) -> str:
    return markdown(_Document(read_parts(data)).read())


def _find(parent: Element, *tags: str) -> Iterator[Element]:
    """Yields the outermost elements with these tags, through whatever wraps them."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _SKIPPED:
            yield from _find(child, *tags)


class _Document:
    def __init__(self, parts: dict[str, Element]) -> None:
        self._parts = parts
        self._styles = Styles(parts["styles"])
        self._numbering = Numbering(parts["numbering"], self._styles)
        self._notes: dict[tuple[str, str], str] = {}  # It has the mark for each kind and id.
        self._note_counts = dict.fromkeys(_NOTE_FORMATS, 0)
        self._fields: list[bool] = []  # It tells of each open field whether its result has begun.
        self._boxes: list[Element] = []
        self._note_settings = {
            kind: {
                setting.tag: setting
                for part in ("settings", "document")
                for holder in parts[part].iter(f"{kind}Pr")
                for setting in holder
            }
            for kind in _NOTE_FORMATS
        }

    def read(self) -> list[Block]:
        for control in list(self._parts["document"].iter("sdt")):
            # A control that nobody has filled in shows a prompt, which is no answer.
            if is_on(control.find("sdtPr/showingPlcHdr")):
                for prompt in control.iter("t"):
                    prompt.text = ""
        blocks = self._blocks(self._parts["document"])
        notes = {
            (kind, note.get("id")): note
            for kind in _NOTE_FORMATS
            for note in self._parts[f"{kind}s"]
        }
        for key, mark in list(self._notes.items()):
            inner = self._blocks(notes[key]) if key in notes else []
            if inner and isinstance(first := inner[0], Paragraph):
                text = first.text.removeprefix(f"[{mark}]").removeprefix(f"{mark} ").strip()
                inner[0] = replace(first, text=f"[{mark}] {text}")
            blocks += inner
        return blocks

    def _blocks(self, parent: Element) -> list[Block]:
        blocks: list[Block] = []
        runs: list[Run] = []
        for element in _find(parent, "p", "tbl", "altChunk"):
            if element.tag == "altChunk":
                raise UnreadableError("it embeds another file; open it in Word and save it again")
            if element.tag == "tbl":
                blocks += [Paragraph(join_runs(runs)), self._table(element)]
                runs = []
                continue
            style = self._styles.name_of(element)
            runs += self._runs(element, style)
            # A field that is never closed must not hide the rest of the document.
            self._fields = [True] * len(self._fields)
            end = self._styles.of_run(element.find("pPr/rPr"), style)
            text = join_runs(runs)
            # A paragraph whose end is deleted or hidden takes no number, and joins the next.
            if not ("del" in end or "moveFrom" in end or (is_on(end.get("vanish")) and not text)):
                properties = self._styles.of_paragraph(element)
                marker, depth = self._numbering.next_marker(properties, style)
                heading = self._styles.heading(element, properties)
                if heading and marker and not text and element.find(".//t") is None:
                    text, marker = marker, ""  # "Article 4" may be all of a heading.
                blocks.append(Paragraph(text, heading, marker, depth))
                runs = []
            boxes, self._boxes = self._boxes, []
            blocks += [block for box in boxes for block in self._blocks(box)]
        blocks.append(Paragraph(join_runs(runs)))
        return [block for block in blocks if isinstance(block, Table) or block.text]

    def _runs(self, parent: Element, style: str, script: Script = "") -> Iterator[Run]:
        for element in _find(parent, "r", "sup", "sub", "f"):
            if element.tag == "r":
                yield from self._run(element, style, script)
            elif element.tag == "f":  # This and the next are parts of an equation.
                sides = [
                    join_runs(self._runs(side, style)) for side in _find(element, "num", "den")
                ]
                fraction = "/".join(side if side.isalnum() else f"({side})" for side in sides)
                yield Run(f" {fraction} ", script)
            else:
                yield from self._runs(element, style, "power" if element.tag == "sup" else "sub")

    def _run(self, run: Element, style: str, script: Script) -> Iterator[Run]:
        properties = self._styles.of_run(run.find("rPr"), style)
        script = script or script_of(properties)
        font = properties["rFonts"].get("ascii", "") if "rFonts" in properties else ""
        tags = ("t", "sym", "fldChar", "txbxContent", "footnoteReference", "endnoteReference")
        for piece in _find(run, *tags, *_SIGNS):
            if piece.tag == "fldChar":
                answer = self._field(piece)
                yield Run(answer if is_shown(properties) else "")
            elif not is_shown(properties) or not all(self._fields):
                continue
            elif piece.tag == "t":
                yield Run(in_font(piece.text or "", font).replace("\n", " "), script)
            elif piece.tag == "sym":
                sign = chr(int(piece.get("char", "20"), 16))
                yield Run(in_font(sign, piece.get("font", "")), script)
            elif piece.tag == "txbxContent":
                self._boxes.append(piece)
            elif piece.tag in _SIGNS:
                yield Run(_SIGNS[piece.tag])
            else:
                yield Run(self._note_mark(piece, run), "note")
                if piece.get("customMarkFollows") in ("1", "true", "on"):
                    return

    def _field(self, boundary: Element) -> str:
        """Follows where the code of a field ends, and returns the answer of a form field."""
        kind = boundary.get("fldCharType")
        if kind == "begin":
            self._fields.append(False)
        elif self._fields and kind == "separate":
            self._fields[-1] = True
        elif self._fields:
            self._fields.pop()
        if (box := boundary.find("ffData/checkBox")) is not None:
            state = [None, *box.findall("default"), *box.findall("checked")][-1]
            return f" {CHECKED if is_on(state) else UNCHECKED} "
        if (menu := boundary.find("ffData/ddList")) is not None:
            chosen = number(menu.find("result"), number(menu.find("default"), 0))
            return "".join(map(value, menu.findall("listEntry")[chosen : chosen + 1]))
        return ""

    def _note_mark(self, reference: Element, run: Element) -> str:
        kind = reference.tag.removesuffix("Reference")
        key = kind, reference.get("id", "")
        if key not in self._notes:
            mark = ""
            if reference.get("customMarkFollows") in ("1", "true", "on"):
                mark = run.findtext("t", "").strip()
            if not mark:
                settings = self._note_settings[kind]
                count = number(settings.get("numStart"), 1) + self._note_counts[kind]
                mark = numeral(count, value(settings.get("numFmt"), _NOTE_FORMATS[kind]))
                self._note_counts[kind] += 1
            self._notes[key] = mark
        return f"[{self._notes[key]}]"

    def _table(self, table: Element) -> Table:
        rows = []
        above: dict[int, Cell] = {}
        for row in _find(table, "tr"):
            if row.find("trPr/del") is not None or is_on(row.find("trPr/hidden")):
                continue
            left = max(number(row.find("trPr/gridBefore"), 0), 0)
            cells, here = [Cell(columns=left)] if left else [], {}
            for element in _find(row, "tc"):
                columns = max(number(element.find("tcPr/gridSpan"), 1), 1)
                if _continues(element, "vMerge") and left in above:
                    here[left] = above[left]
                    here[left].rows += 1
                elif _continues(element, "hMerge") and cells:
                    cells[-1].columns += columns
                else:
                    is_deleted = element.find("tcPr/cellDel") is not None
                    here[left] = Cell([] if is_deleted else self._blocks(element), columns)
                    cells.append(here[left])
                left += columns
            rows.append(Row(cells, is_on(row.find("trPr/tblHeader"))))
            above = here
        return Table(rows)


def _continues(cell: Element, merge: str) -> bool:
    mark = cell.find(f"tcPr/{merge}")
    return mark is not None and value(mark) != "restart"
