"""Opens the XML parts of a Word document."""

import io
import posixpath
import zipfile
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from cip.corpus import limits
from cip.corpus.entries import UnreadableError

_OTHER_PARTS = ("styles", "numbering", "footnotes", "endnotes", "settings")


def read_parts(data: bytes) -> dict[str, Element]:
    """Returns "document" and the parts that it needs. One that the file lacks is empty."""
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        names = package.namelist()
        # Word on the web calls it document2.xml.
        main = next((name for name in names if name.startswith("word/document")), None)
        if main is None:
            raise UnreadableError("this is not a Word document; save it again as .docx")
        paths = {"document": main} | {part: f"word/{part}.xml" for part in _OTHER_PARTS}
        _check_size(package, [links := f"word/_rels/{posixpath.basename(main)}.rels"])
        for link in _parse(package, links):
            if (part := posixpath.basename(link.get("Type", ""))) in _OTHER_PARTS:
                paths[part] = posixpath.join("/word", link.get("Target", "")).lstrip("/")
        _check_size(package, list(paths.values()))
        return {part: _parse(package, path) for part, path in paths.items()}


def _check_size(package: zipfile.ZipFile, paths: list[str]) -> None:
    size = sum(part.file_size for part in package.infolist() if part.filename in paths)
    if size > limits.WHOLE_BYTES:
        raise UnreadableError(f"it unpacks to over {limits.WHOLE_BYTES:,} bytes; split it")


def _parse(package: zipfile.ZipFile, path: str) -> Element:
    """Namespaces are dropped, because Word's strict format has other ones for the same tags."""
    if path not in package.namelist():
        return Element("missing")
    root = ElementTree.fromstring(package.read(path))
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {name.rpartition("}")[2]: text for name, text in element.items()}
    return root
