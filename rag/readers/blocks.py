"""What every reader produces: a flat list of blocks in reading order."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from forjbot_core.errors import for_people


class ReadError(Exception):
    """The file cannot be read, and another try will not help. str() names the cause for the operator."""


class Spanned(str):
    """A copy of the cell to its left, where one merged cell covers several columns."""


@dataclass
class Heading:
    """One with no text only ends the sections of its level and below."""

    text: str
    level: int
    page: int | None = None


@dataclass
class Paragraph:
    text: str
    page: int | None = None
    is_caption: bool = False  # the file itself says so


@dataclass
class Row:
    cells: list[str]
    page: int | None = None
    number: int | None = None  # as a spreadsheet program shows it
    is_header: bool = False  # the file itself says so
    top: float = 0  # where it starts on a PDF page
    figure: str | None = None  # Figure.file of a picture that stands in it

    def with_cells(self, cells: list[str]) -> "Row":
        return replace(self, cells=cells)


@dataclass
class Table:
    """Cells as they stand in the file; `tables` works out titles, headers and categories."""

    rows: list[Row]
    caption: str = ""


@dataclass
class Figure:
    file: str  # inside the reading's folder, named by a hash of its pixels
    width: int
    height: int
    page: int | None = None
    caption: str = ""
    alt: str = ""
    nearby: str = ""
    label: str = ""  # text that only its place on the page ties to it, so it may still be a logo
    text: str | None = None  # the words inside it; None until OCR has looked


Block = Heading | Paragraph | Table | Figure


@dataclass
class Reading:
    """One file being read."""

    path: Path
    name: str
    folder: Path  # for figures and finished OCR pages; it outlives a crashed attempt
    language: str = "en"
    progress: Callable[[int, int], None] = lambda done, total: None
    blocks: list[Block] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    pages: int | None = None

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)


def listed(items: list[str], most: int = 12) -> str:
    first = ", ".join(items[:most])
    return for_people(f"{first} and {len(items) - most} more") if len(items) > most else first


def flat_text(block: Block) -> str:
    """The block's words, for a table cell that holds it."""
    if isinstance(block, Table):
        return "; ".join(" ".join(c for c in row.cells if not isinstance(c, Spanned)) for row in block.rows)
    return "" if isinstance(block, Figure) else block.text
