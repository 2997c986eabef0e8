"""In a catalogue, says which product each photo shows."""

from rag.readers.blocks import Figure, Table
from rag.readers.layout.geometry import Box, Piece, Span, text_of

_REACH = 45.0
_LONGEST_LABEL = 300


def label_of(picture: Box, pictures: list[Box], spans: list[Span]) -> str:
    """Photos set side by side have their text below; photos set one under another have it beside them."""
    others = [other for other in pictures if other.gap(picture) > 0]
    texts = [span for span in spans if span.words and not span.floats]
    if any(other.y_gap(picture) < 0 for other in others):
        below = [s for s in texts if s.x_gap(picture) < 0 < s.middle - picture.bottom < _REACH]
        return text_of([s for s in below if not any(s.x_gap(o) < 0 and o.y_gap(picture) < 0 for o in others)])
    label = text_of([s for s in texts if picture.top < s.middle < picture.bottom]) if others else ""
    return label if len(label) <= _LONGEST_LABEL else ""


def link_rows(pieces: list[Piece]) -> None:
    """A table row gets the photo that stands in it, or level with it and no other row."""
    photos = [(piece, piece.block) for piece in pieces if isinstance(piece.block, Figure) and not piece.block.caption]
    for table in pieces:
        if not isinstance(table.block, Table):
            continue
        for photo, figure in photos:
            if figure.nearby and table.holds(photo):
                rows = [row for row in table.block.rows if row.top <= photo.middle][-1:]
            else:
                rows = [row for row in table.block.rows if figure.label and photo.top < row.top < photo.bottom]
            if len(rows) == 1:
                rows[0].figure = rows[0].figure or figure.file
