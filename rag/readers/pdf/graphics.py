"""What a page draws besides text: pictures, shapes, and the lines that tables are ruled with."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from rag.readers.layout.geometry import Box
from rag.readers.pdf.text import Frame

THIN = 2.5
_MOST_SHAPES = 20_000
_MOST_SEGMENTS = 2_000


@dataclass(slots=True)
class Picture(Box):
    handle: Any = None

    def pixels(self) -> tuple[int, int]:
        width, height = ctypes.c_uint(), ctypes.c_uint()
        raw.FPDFImageObj_GetImagePixelSize(self.handle, width, height)
        return width.value, height.value

    def fingerprint(self) -> int:
        size = raw.FPDFImageObj_GetImageDataRaw(self.handle, None, 0)
        data = ctypes.create_string_buffer(size)
        raw.FPDFImageObj_GetImageDataRaw(self.handle, data, size)
        return hash(data.raw)


@dataclass
class Graphics:
    pictures: list[Picture] = field(default_factory=list)
    shapes: list[Box] = field(default_factory=list)
    rules: list[Box] = field(default_factory=list)


def read_graphics(page: pdfium.PdfPage, frame: Frame) -> Graphics:
    graphics = Graphics()
    bounds = [ctypes.c_float() for _ in range(4)]
    top_level = (raw.FPDFPage_GetObject(page.raw, i) for i in range(raw.FPDFPage_CountObjects(page.raw)))
    for handle, kind, outer in _objects(top_level, pdfium.PdfMatrix(), 0):
        raw.FPDFPageObj_GetBounds(handle, *bounds)
        box = frame.box(*outer.on_rect(*(value.value for value in bounds)))
        box = Box(max(box.x0, 0), max(box.top, 0), min(box.x1, frame.width), min(box.bottom, frame.height))
        if box.width < 0 or box.height < 0:
            continue
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            graphics.pictures.append(Picture(box.x0, box.top, box.x1, box.bottom, handle))
        elif len(graphics.shapes) < _MOST_SHAPES and box.area < 0.8 * frame.width * frame.height:
            graphics.shapes.append(box)
            if min(box.width, box.height) <= THIN < max(box.width, box.height):
                graphics.rules.append(box)
            elif min(box.width, box.height) > THIN:
                graphics.rules += _straight_strokes(handle, outer, frame)
    return graphics


def _matrix(handle: Any) -> pdfium.PdfMatrix:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(handle, matrix)
    return pdfium.PdfMatrix.from_raw(matrix)


def _objects(
    handles: Iterator[Any], outer: pdfium.PdfMatrix, depth: int
) -> Iterator[tuple[Any, int, pdfium.PdfMatrix]]:
    for handle in handles:
        kind = raw.FPDFPageObj_GetType(handle)
        if kind == raw.FPDF_PAGEOBJ_FORM and depth < 8:
            inner = (raw.FPDFFormObj_GetObject(handle, i) for i in range(raw.FPDFFormObj_CountObjects(handle)))
            yield from _objects(inner, _matrix(handle).multiply(outer), depth + 1)
        elif kind in (raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH):
            yield handle, kind, outer


def _straight_strokes(path: Any, outer: pdfium.PdfMatrix, frame: Frame) -> list[Box]:
    """The level and upright strokes of a path: a cell's border, or a whole grid drawn at once."""
    fill, stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, fill, stroked)
    count = raw.FPDFPath_CountSegments(path)
    if not stroked.value or count > _MOST_SEGMENTS:
        return []
    matrix = _matrix(path).multiply(outer)
    x, y = ctypes.c_float(), ctypes.c_float()
    strokes, previous = [], (0.0, 0.0)
    for index in range(count):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        point = matrix.on_point(x.value, y.value)
        if raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_LINETO:
            stroke = frame.box(*previous, *point)
            if min(stroke.width, stroke.height) < 1 and max(stroke.width, stroke.height) > THIN:
                strokes.append(stroke)
        previous = point
    return strokes
