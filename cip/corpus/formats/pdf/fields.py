"""Reads the filled fields of a form, which are no part of a page's text."""

import ctypes
from typing import Any

import pypdfium2.raw as pdfium

from cip.corpus.formats.pdf.model import Span
from cip.corpus.formats.pdf.text_layer import TextLayer

_BOXES = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_CHOICES = (pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)
_HIDDEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW


def field_spans(page: Any, layer: TextLayer, printed: list[Span]) -> list[Span]:
    """Returns each field's value as a span on the baseline of its label."""
    spans = []
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        try:
            if value := _value(page.formenv, annotation):
                box = pdfium.FS_RECTF()
                pdfium.FPDFAnnot_GetRect(annotation, box)
                (left, right), (low, high) = (
                    sorted([box.left, box.right]),
                    sorted([box.bottom, box.top]),
                )
                spans.append(_place(value, layer.upright(left, low, right, high), printed))
        finally:
            pdfium.FPDFPage_CloseAnnot(annotation)
    return spans


def _value(form: Any, annotation: Any) -> str:
    if pdfium.FPDFAnnot_GetFlags(annotation) & _HIDDEN:
        return ""
    subtype = pdfium.FPDFAnnot_GetSubtype(annotation)
    # A form without fields is filled by typing on top of it.
    if subtype == pdfium.FPDF_ANNOT_FREETEXT:
        return _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents")
    if subtype != pdfium.FPDF_ANNOT_WIDGET:
        return ""
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, annotation) if form else -1
    if kind < 0:
        # Merging files often keeps the fields and loses the form that lists them.
        value = _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"V")
        if _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"FT") == "Btn":
            return "☐" if value in ("", "Off") else "☒"
        return value
    if kind in _BOXES:
        return "☒" if pdfium.FPDFAnnot_IsChecked(form, annotation) else "☐"
    if kind in _CHOICES:
        chosen = [
            _string(pdfium.FPDFAnnot_GetOptionLabel, form, annotation, option)
            for option in range(pdfium.FPDFAnnot_GetOptionCount(form, annotation))
            if pdfium.FPDFAnnot_IsOptionSelected(form, annotation, option)
        ]
        if chosen:
            return ", ".join(chosen)
    elif kind != pdfium.FPDF_FORMFIELD_TEXTFIELD:
        return ""
    return _string(pdfium.FPDFAnnot_GetFormFieldValue, form, annotation)


def _string(getter: Any, *arguments: Any) -> str:
    size = getter(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), size)
    words = buffer.raw.decode("utf-16-le", "replace").split()
    return "".join(filter(str.isprintable, " ".join(words))).strip()


def _place(value: str, box: tuple[float, float, float, float], printed: list[Span]) -> Span:
    left, top, right, bottom = box
    span = Span(value, left, right, min(bottom - 2, top + 12), 10, is_field=True)
    beside = [other for other in printed if top + 2 < other.y < bottom + 3]
    if beside:
        label = min(beside, key=lambda other: abs(other.y - span.y) - other.overlap(span) / 10)
        span.y, span.size = label.y, label.size
    span.right = min(right, left + len(value) * span.size)
    return span
