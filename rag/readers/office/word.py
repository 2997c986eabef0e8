"""Word documents. Converters drop clause numbers, charts and drawings, so the XML is walked here."""

from collections.abc import Iterator

from rag.readers.blocks import Block, Figure, Heading, Paragraph, Reading, Row, Spanned, Table, flat_text
from rag.readers.captions import caption_kind
from rag.readers.cleaning import superscript
from rag.readers.office.drawing import drawn_figure, graphic_blocks, is_small, picture_figure
from rag.readers.office.word_styles import Styles, is_set
from rag.readers.package import Element, Package, Part, attribute, find, tag, value_at
from rag.readers.typed_tables import with_typed_tables

_NOT_SHOWN = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "instrText", "delText"}
_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_DRAWINGS = ("drawing", "pict", "object")
_BOLD_HEADING_LEVEL = 20  # below every styled heading


def read(reading: Reading) -> None:
    document = Package(reading.path).main_part()
    assert document is not None
    styles = Styles(document)
    margins = [part for kind in ("header", "footer") for part in document.related(kind)]
    margin_lines = (
        flat_text(block)
        for part in margins
        for block in _Walker(part, styles, reading, with_figures=False).blocks(part.xml)
    )
    reading.blocks += with_typed_tables(_Walker(document, styles, reading).blocks(find(document.xml, "body")))
    # Letterheads hold addresses and phones. They belong to no section.
    if letterhead := [line for line in dict.fromkeys(margin_lines) if sum(map(str.isalnum, line)) > 8]:
        reading.blocks += [Heading("", 0), Paragraph("\n".join(letterhead))]


def _children(element: Element, *names: str) -> Iterator[Element]:
    """Looks through wrappers such as content controls and tracked insertions."""
    for child in element:
        if tag(child) in names:
            yield child
        elif tag(child) not in _NOT_SHOWN:
            yield from _children(child, *names)


class _Walker:
    def __init__(self, part: Part, styles: Styles, reading: Reading, with_figures: bool = True) -> None:
        self.part, self.styles, self.reading, self.with_figures = part, styles, reading, with_figures
        self.notes = {
            (f"{kind}Reference", attribute(note, "id")): note
            for kind in ("footnote", "endnote")
            for notes in part.related(f"{kind}s")
            for note in notes.xml
        }

    def blocks(self, container: Element, in_cell: bool = False) -> list[Block]:
        blocks: list[Block] = []
        for element in _children(container, "p", "tbl"):
            blocks += self.table(element) if tag(element) == "tbl" else self.paragraph(element, in_cell)
            match blocks[-2:]:  # bold lines in a row are one title
                case [Heading() as a, Heading() as b] if (
                    a.level == b.level == _BOLD_HEADING_LEVEL and len(a.text) < 100
                ):
                    blocks[-2:] = [Heading(f"{a.text} {b.text}", a.level)]
        return blocks

    def paragraph(self, paragraph: Element, in_cell: bool) -> list[Block]:
        runs = [run for run in _children(paragraph, "r") if not is_set(find(run, "rPr"), "vanish")]
        text = "".join(map(_run_text, runs)).replace("~~~~", "").strip()
        label = self.styles.next_label(paragraph) if find(paragraph, "pPr/rPr/del") is None else ""
        attached = self.drawings([found for run in runs for found in _children(run, *_DRAWINGS)], paragraph, in_cell)
        for reference in (child for run in runs for child in run):
            note = self.notes.pop((tag(reference), attribute(reference, "id")), None) if self.notes else None
            attached += [Paragraph(f"* {flat_text(block)}") for block in self.blocks(note)] if note is not None else []
        if not text or self.styles.name(paragraph).startswith("toc "):
            return attached
        level = self.styles.heading_level(paragraph)
        if level is None and _looks_like_heading(text, bool(label), runs) and label != "• ":
            level = _BOLD_HEADING_LEVEL
        if caption_kind(label + text.replace("\t", " ")) or self.styles.name(paragraph) == "caption":
            return [*attached, Paragraph(label + text.replace("\t", " "), is_caption=True)]
        is_heading = level is not None and not in_cell and len(text) < 200
        return [Heading(label + text, level or 0) if is_heading else Paragraph(label + text), *attached]

    def drawings(self, drawings: list[Element], paragraph: Element, in_cell: bool) -> list[Block]:
        blocks: list[Block] = []
        shapes: list[Element] = []
        has_caption = bool(drawings) and _beside_caption(paragraph)
        for drawing in drawings if self.with_figures else []:
            self.reading.progress(0, 0)
            blocks += graphic_blocks(drawing, self.part, self.reading)
            if has_caption and next(drawing.iter("{*}wsp"), None) is not None:
                shapes.append(drawing)
            elif has_caption or in_cell or not is_small(next(drawing.iter("{*}extent"), None)):
                pictures = list(drawing.iter("{*}pic"))
                blocks += filter(
                    None,
                    (
                        picture_figure(p, self.part, self.reading)
                        for p in (pictures if len(pictures) > 1 else [drawing])
                    ),
                )
        if shapes and (figure := drawn_figure(shapes, self.part, self.reading)):
            blocks.append(figure)
            drawings = [drawing for drawing in drawings if drawing not in shapes]
        for box in (box for drawing in drawings for box in _children(drawing, "txbxContent")):
            blocks += self.blocks(box, in_cell=True)
        return blocks

    def table(self, table: Element) -> list[Block]:
        contents = [
            [(cell, self.blocks(cell, in_cell=True)) for cell in _children(row, "tc")] for row in _shown_rows(table)
        ]
        if len(contents) < 2 or all(len(row) < 2 for row in contents):  # a frame, or text set side by side
            return [block for row in contents for _, blocks in row for block in blocks]
        rows: list[Row] = []
        figures: list[Block] = []
        for element, row in zip(_shown_rows(table), contents, strict=True):
            cells = [""] * int(value_at(element, "trPr/gridBefore") or 0)
            for cell, blocks in row:
                text = " ".join(map(flat_text, blocks))
                continues = find(cell, "tcPr/vMerge") is not None and value_at(cell, "tcPr/vMerge") != "restart"
                if continues and rows and len(cells) < len(rows[-1].cells):
                    text = str(rows[-1].cells[len(cells)])
                cells += [text] + [Spanned(text)] * (min(int(value_at(cell, "tcPr/gridSpan") or 1), 64) - 1)
            rows.append(Row(cells, is_header=is_set(find(element, "trPr"), "tblHeader")))
            for figure in (block for _, blocks in row for block in blocks if isinstance(block, Figure)):
                figure.nearby = " ".join(dict.fromkeys(cells))
                rows[-1].figure = rows[-1].figure or figure.file
                figures.append(figure)
        return [Table(rows), *figures]


def _shown_rows(table: Element) -> list[Element]:
    return [row for row in _children(table, "tr") if find(row, "trPr/del") is None]


def _run_text(run: Element) -> str:
    text = "".join(child.text or "" if tag(child) == "t" else _SIGNS.get(tag(child), "") for child in run)
    properties = find(run, "rPr")
    if text.strip() and (is_set(properties, "strike") or is_set(properties, "dstrike")):
        return f"~~{text}~~"
    return superscript(text) if value_at(properties, "vertAlign") == "superscript" else text


def _looks_like_heading(text: str, is_numbered: bool, runs: list[Element]) -> bool:
    """Many people make headings with the Bold button."""
    is_sentence = text[-1] in ",;" or (text[-1] == "." and not (is_numbered or text[0].isdigit()))
    if len(text) > 100 or is_sentence or "\n" in text or sum(map(str.isalpha, text)) < 3:
        return False
    return all(is_set(find(run, "rPr"), "b") for run in runs if _run_text(run).strip())


def _beside_caption(paragraph: Element) -> bool:
    """Floating shapes leave empty paragraphs between their anchor and their caption."""
    for neighbours in (iter([paragraph]), paragraph.itersiblings(), paragraph.itersiblings(preceding=True)):
        for neighbour, _ in zip(neighbours, range(15), strict=False):
            if text := "".join(map(_run_text, _children(neighbour, "r"))).strip():
                if (
                    caption_kind(text.replace("\t", " ")) == "figure"
                    or "caption" in (value_at(neighbour, "pPr/pStyle") or "").lower()
                ):
                    return True
                break
    return False
