"""Text boxes and pictures that belong together on a slide only by where they stand."""

from itertools import groupby

from rag.readers.office.drawing import EMU_PER_INCH, shape_text
from rag.readers.office.sketch import outline
from rag.readers.package import Element, tag

_LONGEST_CELL = 200
_REACH = 1.5 * EMU_PER_INCH


def grids(bands: list[list[Element]]) -> list[list[list[Element]]]:
    """Bands of short texts that stand under one another, such as plans over their prices."""
    texts = [[shape for shape in band if tag(shape) == "sp" and shape_text(shape).strip()] for band in bands]
    runs = (list(run) for _, run in groupby(filter(None, texts), key=len))
    return [run for run in runs if len(run) > 1 and len(run[0]) > 1 and _is_grid(run)]


def _is_grid(rows: list[list[Element]]) -> bool:
    for row in rows:
        for top, shape in zip(rows[0], row, strict=True):
            head, box = outline([top]), outline([shape])
            if not (head and box) or head.x_gap(box) >= 0 or len(shape_text(shape)) > _LONGEST_CELL:
                return False
    return True


def label_of(picture: Element, shapes: list[Element]) -> str:
    """The texts in line with the picture that are nearer to it than to any other. Labels usually stand below."""
    pictures = [(shape, box) for shape in shapes if tag(shape) == "pic" and (box := outline([shape]))]
    labels = []
    for shape in shapes if len(pictures) > 1 else []:
        if tag(shape) != "sp" or not (own := outline([shape])):
            continue
        in_line = [
            (max(box.gap(own), 0) + (own.bottom <= box.top) * _REACH / 4, index)
            for index, (_, box) in enumerate(pictures)
            if min(box.x_gap(own), box.y_gap(own)) < 0 and box.gap(own) < _REACH
        ]
        if in_line and pictures[min(in_line)[1]][0] is picture:
            labels.append(shape_text(shape))
    return " ".join(" ".join(labels).split())
