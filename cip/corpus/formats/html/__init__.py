"""Reads the text that a browser would show for an HTML page."""

import re

from cip.corpus.decoding import decode
from cip.corpus.formats.markup.writer import markdown

_SELF_CLOSED = re.compile(r"<(?!br\b)([a-zA-Z][\w:-]*+)((?:\s[^<>]*)?)/>")


def html_text(data: bytes) -> str:
    from cip.corpus.formats.html.page import Page

    source = decode(data, _declared_encoding(data))
    if re.search(r"<\?xml|xmlns=", source[:2000]):
        # An HTML parser would take the rest of an XHTML page to lie inside <title/>.
        source = _SELF_CLOSED.sub(r"<\1\2></\1>", source)
    return markdown(Page(source).read())


def _declared_encoding(data: bytes) -> str | None:
    from charset_normalizer.utils import any_specified_encoding

    tags = b"".join(re.findall(rb"<(?:meta|\?xml)[^>]*>", data[:8192], re.IGNORECASE))
    name = any_specified_encoding(tags)
    # As in browsers, Latin-1 means Windows-1252, which needs no declaring.
    return None if name in ("ascii", "latin_1") or (name or "").startswith("utf") else name
