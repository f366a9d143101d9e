"""Writes small PDFs in which a test places every piece of text."""

import io
import os
import shutil

import pypdfium2 as pdfium
import pytest
from pypdf import PdfWriter

GREY_PICTURE = "/Subtype/Image/ColorSpace/DeviceGray/BitsPerComponent 8"
FONTS = ["Helvetica", "Helvetica-Bold", "Times-Italic", "Courier", "Wingdings"]
needs_tesseract = pytest.mark.skipif(
    not shutil.which("tesseract") and not os.environ.get("CI"), reason="Tesseract is not installed"
)


def at(x, y, text, size=10, font="Helvetica", turn="1 0 0 1"):
    """Draws text with its baseline `y` points below the top of a 600 by 800 page."""
    return f"BT /{font} {size} Tf {turn} {x} {800 - y} Tm <{text.encode('cp1252').hex()}> Tj ET\n"


def bold(x, y, text, size=10):
    return at(x, y, text, size, "Helvetica-Bold")


def lines(x, y, *texts, **style):
    return "".join(at(x, y + 12 * number, text, **style) for number, text in enumerate(texts))


def row(y, *cells, xs=(50, 330, 420, 510)):
    return "".join(at(x, y, cell) for x, cell in zip(xs, cells, strict=False) if cell)


def stream(data, entries=""):
    return f"<<{entries}/Length {len(data)}>>stream\n{data}\nendstream"


def pdf(*pages, fields=(), page_entries="", listed=True):
    """Makes a file of pages that are content streams or pictures. Fields go on every page."""
    objects = ["", ""]

    def add(body):
        objects.append(body)
        return f"{len(objects)} 0 R"

    fonts = "".join(
        f"/{name}<</Type/Font/Subtype/Type1/BaseFont/{name}/Encoding/WinAnsiEncoding>>"
        for name in FONTS
    )
    widgets = " ".join(add(f"<</Type/Annot/Subtype/Widget{field}>>") for field in fields)
    kids = []
    for page in pages:
        content, pictures = page, ""
        if not isinstance(page, str):
            height, width = page.shape
            entries = f"{GREY_PICTURE}/Width {width}/Height {height}"
            pictures = f"/XObject<</I {add(stream(page.tobytes().decode('latin-1'), entries))}>>"
            content = "600 0 0 800 0 0 cm /I Do"
        kids.append(
            add(
                f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Annots[{widgets}]{page_entries}"
                f"/Resources<</Font<<{fonts}>>{pictures}>>/Contents {add(stream(content))}>>"
            )
        )
    form = f"/AcroForm<</Fields[{widgets}]>>" if fields and listed else ""
    objects[0] = f"<</Type/Catalog/Pages 2 0 R{form}>>"
    objects[1] = f"<</Type/Pages/Count {len(kids)}/Kids[{' '.join(kids)}]>>"
    file, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{body}\nendobj\n"
    count = len(objects) + 1
    ending = f"xref\n0 {count}\n{table}"
    ending += f"trailer<</Size {count}/Root 1 0 R>>\nstartxref\n{len(file)}\n%%EOF"
    return (file + ending).encode("latin-1")


def scan(content):
    """Returns the picture that a scanner would take of a page."""
    with pdfium.PdfDocument(pdf(content)) as document:
        return document[0].render(scale=3, grayscale=True).to_numpy().copy()


def locked(data, password):
    writer, file = PdfWriter(io.BytesIO(data)), io.BytesIO()
    writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(file)
    return file.getvalue()
