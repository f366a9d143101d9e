"""The paragraphs and tables that a reader finds in a document."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Paragraph:
    text: str
    heading: int = 0  # The level counts from 1, and is 0 for body text.
    marker: str = ""  # This is the list number as it is shown, or "-" for a bullet.
    depth: int = 0


@dataclass
class Cell:
    blocks: list["Block"] = field(default_factory=list)
    columns: int = 1
    rows: int = 1


@dataclass
class Row:
    cells: list[Cell] = field(default_factory=list)
    is_header: bool = False


@dataclass
class Table:
    rows: list[Row] = field(default_factory=list)
    is_layout: bool = False


Block = Paragraph | Table
