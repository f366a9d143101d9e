"""What every format reader yields: named cells, or the reason that there are none."""

from dataclasses import dataclass, field

from cip.origins import Origin

# The cells of a file that is one document.
DOCUMENT_NAMES = ("text", "file")


class UnreadableError(Exception):
    """A value, row or file that cannot be used. The text gives the cause and the cure."""


@dataclass(frozen=True)
class Entry:
    position: str  # such as "line 7"; empty for a whole file
    # Names and values are apart because a header may repeat a name.
    names: tuple[str, ...] = ()
    values: list[object] = field(default_factory=list)
    error: str | None = None
    # CSV and sheets have no lists, so there a cell may spell one out.
    flat: bool = False
    origins: tuple[Origin, ...] = ()  # of a file that is one document


def brief(error: BaseException) -> str:
    """A library's message, cut down to one printable line."""
    text = " ".join(str(error).split())[:160].rstrip(".") or type(error).__name__
    return "".join(char if char.isprintable() else "?" for char in text)


def why_unreadable(error: Exception) -> str:
    """Parsers raise nearly anything on a damaged file, so any error gets a cause and a cure."""
    if isinstance(error, UnreadableError):
        return str(error)
    return f"the file is damaged or cut off ({brief(error)}); export or copy it again"
