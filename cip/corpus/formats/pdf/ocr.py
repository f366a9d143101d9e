"""Reads the picture of a page with Tesseract."""

import os
import shutil
import subprocess
from statistics import median
from xml.etree import ElementTree

from cip.corpus.formats.pdf.model import Span

INSTALL = "`apt install tesseract-ocr` or `conda install -c conda-forge tesseract`"
_SECONDS = 300
# Below this, out of 100, the words are guesses at a photograph or at handwriting.
_LEAST_CONFIDENCE = 60


def is_installed() -> bool:
    return shutil.which("tesseract") is not None


def quarter_turns(picture: bytes, scale: float) -> int:
    """Returns how many clockwise quarter turns would set a page upright."""
    for line in _tesseract(picture, scale, "--psm", "0").decode().splitlines():
        if line.startswith("Rotate:"):
            return int(line.split()[1]) // 90
    return 0


def read_picture(picture: bytes, scale: float) -> list[Span]:
    """Returns the words in a picture with `scale` pixels to the point, or none if it is unclear."""
    # Tesseract's own search for blocks drops lone figures, so the page is given as one block.
    output = _tesseract(picture, scale, "--psm", "6", "-c", "tessedit_create_hocr=1")
    if not output:
        return []
    lines = [
        (_properties(element), words)
        for element in ElementTree.fromstring(output).iter()
        if (words := [child for child in element if child.get("class") == "ocrx_word"])
    ]
    confidences = [_properties(word)["x_wconf"][0] for _, words in lines for word in words]
    if not confidences or median(confidences) < _LEAST_CONFIDENCE:
        return []
    skew = median(line.get("baseline", [0])[0] for line, _ in lines)
    usual = median(line["x_size"][0] for line, _ in lines)
    spans = []
    for line, words in lines:
        start, _, _, bottom = line["bbox"]
        y = bottom + line.get("baseline", [0, 0])[1] - skew * start
        # Measured sizes wander, so only a clear difference counts.
        size = line["x_size"][0] if line["x_size"][0] > 1.3 * usual else usual
        for word in words:
            left, top, right, foot = _properties(word)["bbox"]
            text = "".join(word.itertext()).strip()
            # An upright rule is read as a bar, and a level one as flat letters.
            flat = text.isalpha() and right - left > 3 * len(text) * (foot - top)
            if text.strip("|") and not flat:
                box = (left + skew * y, right + skew * y, y, 1.1 * size)
                spans.append(
                    Span(text, box[0] / scale, box[1] / scale, box[2] / scale, box[3] / scale)
                )
    return spans


def _tesseract(picture: bytes, scale: float, *options: str) -> bytes:
    """Returns nothing if Tesseract fails, and the page then counts as unread."""
    command = ["tesseract", "stdin", "stdout", "--dpi", str(round(72 * scale)), *options]
    environment = {**os.environ, "OMP_THREAD_LIMIT": "1"}
    try:
        return subprocess.run(
            command,
            input=picture,
            capture_output=True,
            env=environment,
            timeout=_SECONDS,
            check=True,
        ).stdout
    except subprocess.SubprocessError:
        return b""


def _properties(element: ElementTree.Element) -> dict[str, list[float]]:
    entries = (entry.split() for entry in element.attrib["title"].split(";"))
    return {name: [float(value) for value in values] for name, *values in entries}
