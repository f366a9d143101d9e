"""Measures the CPU time to read the filings, and what is lost against PDFium's plain text.

python -m benchmarks.pdf_reading DATA [--pypdf] [--show]
"""

import io
import re
import time
from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import pypdfium2 as pdfium

from benchmarks.common import arguments
from cip.corpus.formats.pdf import pdf_text

# Only a line this far inside its page is sure to be no running header or footer.
_EDGE_LINES = 4


def cpu_timed(function: Callable[[bytes], Any], data: bytes) -> tuple[Any, float]:
    started = time.process_time()
    return function(data), time.process_time() - started


def pdfium_pages(data: bytes) -> list[str]:
    with pdfium.PdfDocument(data) as document:
        return [page.get_textpage().get_text_range() for page in document]


def pypdf_pages(data: bytes) -> list[str]:
    from pypdf import PdfReader

    return [page.extract_text() for page in PdfReader(io.BytesIO(data)).pages]


def tokens(text: str) -> Counter[str]:
    return Counter(re.findall(r"[^\W\d_]+|\d+(?:[.,]\d+)*", text))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--pypdf", action="store_true", help="also time pypdf, which is slow")
    parser.add_argument("--show", action="store_true", help="list what each page lost")
    options = parser.parse_args()
    seconds: Counter[str] = Counter()
    counts: Counter[str] = Counter()
    for path in sorted((options.data / "real" / "filings").glob("*.pdf")):
        data = path.read_bytes()
        read, spent = cpu_timed(pdf_text, data)
        plain, floor = cpu_timed(pdfium_pages, data)
        seconds.update({"cip": spent, "PDFium's plain text": floor})
        if options.pypdf:
            seconds["pypdf"] += cpu_timed(pypdf_pages, data)[1]
        bounds = pairwise([*read.page_starts, len(read.text)])
        for number, (text, (start, end)) in enumerate(zip(plain, bounds, strict=True), 1):
            lines = text.splitlines()
            edges = tokens("\n".join(lines[:_EDGE_LINES] + lines[-_EDGE_LINES:]))
            missing = tokens(text) - tokens(read.text[start:end])
            counts.update(
                {
                    "pages": 1,
                    "words and figures": tokens(text).total(),
                    "missing, in a page's first or last lines": (missing & edges).total(),
                    "missing, elsewhere": (missing - edges).total(),
                }
            )
            if options.show and missing:
                print(
                    path.name,
                    number,
                    "edge:",
                    *(missing & edges),
                    "| elsewhere:",
                    *(missing - edges),
                )
    for name, value in counts.items():
        print(f"{name}: {value:,}")
    for name, spent in seconds.items():
        print(f"{name}: {spent:.1f} CPU seconds, {spent / seconds['cip']:.2f} times cip's")


if __name__ == "__main__":
    main()
