import io

import pytest
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject, NumberObject

from cip.corpus.entries import UnreadableError
from cip.corpus.formats.pdf import pdf_text


def entries(**items):
    return DictionaryObject(
        {
            NameObject(f"/{key}"): NameObject(value) if isinstance(value, str) else value
            for key, value in items.items()
        }
    )


def pdf(*pages, password=None):
    """A page given as None is one picture, as a scanner makes it."""
    writer = PdfWriter()
    for text in pages:
        page, content = writer.add_blank_page(600, 800), DecodedStreamObject()
        if text is None:
            image, one = DecodedStreamObject(), NumberObject(1)
            image.set_data(b"\x80")
            image.update(entries(Subtype="/Image", ColorSpace="/DeviceGray", Width=one, Height=one))
            image.update(entries(BitsPerComponent=NumberObject(8)))
            page.update(entries(Resources=entries(XObject=entries(I=writer._add_object(image)))))
            content.set_data(b"600 0 0 800 0 0 cm /I Do")
        else:
            font = entries(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica")
            page.update(entries(Resources=entries(Font=entries(F=font))))
            content.set_data(f"BT /F 12 Tf 50 700 Td ({text}) Tj ET".encode())
        page.replace_contents(content)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    file = io.BytesIO()
    writer.write(file)
    return file.getvalue()


def test_every_page_has_a_start():
    read = pdf_text(pdf("Rain fell.", "", "Play stopped.", password=""))
    assert (read.text, read.page_starts) == ("Rain fell.\n\nPlay stopped.", [0, 12, 12])


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (pdf(None, None), "OCR"),
        (pdf("Rain.")[:200], "damaged"),
        (pdf("Rain.", password="x"), "password"),
    ],
    ids=["scan", "cut", "locked"],
)
def test_a_bad_file_is_rejected(content, reason):
    with pytest.raises(UnreadableError, match=reason):
        pdf_text(content)


def test_a_few_scanned_pages_are_noted(save, read):
    [row] = read(save("a.pdf", pdf("Terms.", "More terms.", None)), "context")
    assert (row.error, row.record.metadata["scanned_pages"]) == (None, [3])
