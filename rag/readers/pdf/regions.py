"""Cuts figures out of a page: pictures, drawings that a caption marks, and captioned tables."""

import math
from dataclasses import replace

import pypdfium2 as pdfium
from PIL import Image

from rag.readers.blocks import Figure, Reading, Table
from rag.readers.captions import caption_kind
from rag.readers.figures import LONGEST_SIDE, SMALL_INCHES, make_figure
from rag.readers.layout.geometry import Box, Piece, Span, clusters, edges, text_of
from rag.readers.layout.labels import label_of
from rag.readers.pdf.graphics import THIN, Graphics, Picture
from rag.readers.pdf.text import Frame

CAPTION_REACH = 70.0
PART_REACH = 60.0
LABEL_REACH = 14.0
_PADDING = 3.0
_DRAWING_SCALE = 2.0  # 144 dpi
_LETTERHEAD = 0.17  # of the page's height


class FigureCutter:
    def __init__(
        self, page: pdfium.PdfPage, frame: Frame, number: int, reading: Reading, seen: dict[int, Figure | None]
    ) -> None:
        self.page, self.frame, self.number, self.reading = page, frame, number, reading
        self.seen = seen  # pictures already cut out on earlier pages

    def take_figures(self, spans: list[Span], graphics: Graphics) -> list[Span]:
        """The spans, with each figure in place of its caption and labels."""
        pictures = [p for p in graphics.pictures if not _is_background(p, spans)]
        captions = _captions(spans) if pictures or graphics.shapes else []
        parts = [Box(*edges(group)) for group in clusters([*pictures, *graphics.shapes], 4)] if captions else []
        parts = [part for part in parts if not self._is_furniture(part)]
        outlines = [Box(*edges(caption)) for caption in captions]
        side = _caption_side(outlines, parts)
        for caption, outline in zip(captions, outlines, strict=True):
            region = _region_of(outline, side, parts, spans, outlines)
            inside = [picture for picture in pictures if region and region.holds(picture)]
            is_one_picture = region and len(inside) == 1 and inside[0].area > 0.97 * region.area
            figure = self._picture(inside) if is_one_picture else self._cut(region, inside) if region else None
            if region and figure:
                taken = set(map(id, caption))
                labels = [span for span in spans if not span.block and id(span) not in taken and region.holds(span)]
                figure.caption = text_of(caption)
                figure.text = text_of(labels) if labels or not inside else None
                taken |= set(map(id, labels))
                spans = [span for span in spans if id(span) not in taken] + [Span(*edges([region]), block=figure)]
                parts = [part for part in parts if not region.holds(part)]
                pictures = [picture for picture in pictures if not region.holds(picture)]
        bare = [
            Span(*edges(tiles), block=figure, floats=True)
            for tiles in clusters(pictures, 0.5)
            if (figure := self._bare_picture(Box(*edges(tiles)), tiles, spans))
        ]
        for photo in bare:
            if isinstance(photo.block, Figure):
                photo.block.label = label_of(photo, [*bare], spans)
        return spans + bare

    def read_pictures(self, graphics: Graphics) -> list[Piece]:
        """The pictures of a page whose words OCR has read already."""
        spans = self.take_figures([], graphics)
        return [
            Piece(*edges([span]), block=replace(span.block, text=""))
            for span in spans
            if isinstance(span.block, Figure)
        ]

    def add_table_pictures(self, pieces: list[Piece]) -> list[Piece]:
        result: list[Piece] = []
        used: set[int] = set()
        for index, piece in enumerate(pieces):
            result.append(piece)
            if not isinstance(piece.block, Table):
                continue
            for other in (index - 1, index + 1):
                caption = pieces[other] if 0 <= other < len(pieces) and other not in used else None
                if caption and caption_kind(caption.text) == "table" and caption.y_gap(piece) < CAPTION_REACH:
                    used.add(other)
                    piece.block.caption = caption.text
                    if figure := self._cut(piece, []):
                        figure.caption, figure.text = caption.text, ""
                        figure.nearby = ", ".join(dict.fromkeys(filter(None, piece.block.rows[0].cells)))
                        result.append(Piece(*edges([piece]), block=figure))
                    break
        return [piece for piece in result if not any(piece is pieces[index] for index in used)]

    def _is_furniture(self, part: Box) -> bool:
        """A rule or a logo in the top or bottom margin."""
        return part.bottom < 0.07 * self.frame.height or part.top > 0.93 * self.frame.height

    def _bare_picture(self, region: Box, tiles: list[Picture], spans: list[Span]) -> Figure | None:
        row = _table_row_beside(region, spans)
        in_letterhead = (
            region.bottom < _LETTERHEAD * self.frame.height or region.top > (1 - _LETTERHEAD) * self.frame.height
        )
        is_small = math.sqrt(region.area) < SMALL_INCHES * 72 or min(region.width, region.height) < 30
        if (not row and (is_small or in_letterhead)) or min(region.width, region.height) < 20:
            return None
        if len(tiles) == 1 and min(tiles[0].pixels()) < 24:
            return None  # a few pixels stretched into a bar or a shade
        figure = self._picture(tiles)
        return replace(figure, nearby=row) if figure else None

    def _picture(self, tiles: list[Picture]) -> Figure | None:
        """Cut out once, so that its repeats are known as such at any size."""
        key = hash(tuple(tile.fingerprint() for tile in tiles))
        if key not in self.seen:
            self.seen[key] = self._cut(Box(*edges(tiles)), tiles, padding=0)
        figure = self.seen[key]
        return replace(figure, page=self.number) if figure else None

    def _cut(self, region: Box, pictures: list[Picture], padding: float = _PADDING) -> Figure | None:
        native = [max(p.pixels()) / max(p.width, p.height, 1) for p in pictures]
        scale = min(max([_DRAWING_SCALE, *native]), 5, LONGEST_SIDE / max(region.width, region.height))
        margins = (region.x0, self.frame.height - region.bottom, self.frame.width - region.x1, region.top)
        if min(region.width, region.height) < 10:
            return None
        return make_figure(render(self.page, scale, [max(m - padding, 0) for m in margins]), self.reading, self.number)


def render(page: pdfium.PdfPage, scale: float, crop: list[float] | None = None) -> Image.Image:
    bitmap = page.render(scale=scale, crop=crop or (0, 0, 0, 0))
    image = bitmap.to_pil().copy()
    bitmap.close()
    return image


def _is_background(picture: Picture, spans: list[Span]) -> bool:
    return sum(len(span.words) for span in spans if len(span.words) > 5 and picture.gap(span) < -4) > 30


def _table_row_beside(region: Box, spans: list[Span]) -> str:
    """A product photo in a table is known by its row."""
    table = next((span for span in spans if isinstance(span.block, Table) and span.holds(region)), None)
    if table is None or not isinstance(table.block, Table):
        return ""
    rows = [row for row in table.block.rows if row.top <= region.middle]
    return " ".join(dict.fromkeys(filter(None, rows[-1].cells))) if rows else ""


def _captions(spans: list[Span]) -> list[list[Span]]:
    """Each figure caption's spans, over all its lines."""
    captions = []
    texts = [span for span in spans if span.words and not span.floats]
    for first in texts:
        if not first.words[0].text[0].isupper() or caption_kind(" ".join(w.text for w in first.words[:5])) != "figure":
            continue
        if any(
            s.middle < first.top and s.gap(first) < 0.4 * s.size and len(s.words) > 6 and s.x1 > first.x0 for s in texts
        ):
            continue  # a sentence that happens to wrap before "Figure 3."
        caption = [first]
        for span in sorted(
            (s for s in texts if s is not first and s.middle > first.top), key=lambda s: (round(s.middle), s.x0)
        ):
            last, outline = caption[-1], Box(*edges(caption))
            beside = (
                abs(span.middle - last.middle) < 2 and 0 <= span.x0 - last.x1 < 2.5 * span.size and len(last.words) < 4
            )
            below = span.x_gap(outline) < 0 and 0 < span.middle - last.middle < 1.38 * last.size
            is_new_sentence = last.text.endswith(".") and span.width > 1.15 * outline.width
            if caption_kind(span.text) or len(caption) >= 8:
                continue
            if beside or (below and abs(span.size - last.size) < 0.6 and not is_new_sentence):
                caption.append(span)
        captions.append(caption)
    return captions


def _nearest(caption: Box, side: int, parts: list[Box]) -> Box | None:
    """The closest graphic above (side -1) or below (side 1) the caption."""
    reachable = [
        part
        for part in parts
        if (part.middle - caption.middle) * side > 0
        and part.y_gap(caption) < CAPTION_REACH
        and part.x_gap(caption) < 150
        and (part.x_gap(caption) < 0 or part.y_gap(caption) > 0)
        and min(part.width, part.height) > 3 * THIN
    ]
    return min(reachable, key=lambda part: max(part.y_gap(caption), 0) + max(part.x_gap(caption), 0), default=None)


def _caption_side(captions: list[Box], parts: list[Box]) -> int:
    """Figures usually stand above their captions; Brazilian standards put them below."""
    above, below = (sum(_nearest(caption, side, parts) is not None for caption in captions) for side in (-1, 1))
    return 1 if below > above else -1


def _region_of(caption: Box, side: int, parts: list[Box], spans: list[Span], captions: list[Box]) -> Box | None:
    beside = [part for part in parts if part.y_gap(caption) < 0 and part.x_gap(caption) < 30 and part.height > 40]
    seed = _nearest(caption, side, parts) or _nearest(caption, -side, parts) or next(iter(beside), None)
    if seed is None:
        return None
    region = Box(*edges([seed]))
    walls: list[Box] = [s for s in spans if len(s.words) > 7 and not any(part.holds(s) for part in parts)]
    walls += [Box(other.x0 - 150, other.top, other.x1 + 150, other.bottom) for other in captions]
    walls += [span for span in spans if span.block and not seed.holds(span)]
    others = [other for other in captions if other is not caption and other.y_gap(caption) < 20]
    waiting: list[Box] = [
        p for p in parts if p is not seed and not any(o.x_gap(p) < min(caption.x_gap(p), 0) for o in others)
    ]
    waiting += [span for span in spans if 0 < len(span.words) <= 7 and not caption.holds(span)]
    while near := [box for box in waiting if _belongs(box, region, caption)]:
        waiting = [box for box in waiting if not _belongs(box, region, caption)]
        for box in sorted(near, key=region.gap):
            grown = Box(*edges([region, box]))
            if not any(grown.gap(wall) < -1 <= region.gap(wall) for wall in walls):
                region = grown
    return region


def _belongs(box: Box, region: Box, caption: Box) -> bool:
    if not isinstance(box, Span):
        is_level = box.y_gap(region) < -0.5 * min(box.height, region.height) and box.height > THIN
        return box.gap(region) < (PART_REACH * 2 if is_level else PART_REACH if box.height > THIN else LABEL_REACH)
    is_between = (
        min(region.top, caption.top) < box.middle < max(region.bottom, caption.bottom) and box.x_gap(region) < 0
    )
    is_text = box.text[-1] in ".:" or box.size > 12.5  # the end of a paragraph, or a heading
    return is_between or (box.gap(region) < LABEL_REACH and not is_text)
