"""What a page draws besides text: pictures, shapes, and the lines that tables are ruled with."""

import ctypes
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from rag.readers.layout.geometry import Box
from rag.readers.pdf.text import Frame

THIN = 2.5
_MOST_SHAPES = 20_000
_MOST_SEGMENTS = 2_000
_MOST_CLIP_SEGMENTS = 1_000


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
    objects = (raw.FPDFPage_GetObject(page.raw, i) for i in range(raw.FPDFPage_CountObjects(page.raw)))
    _collect(objects, pdfium.PdfMatrix(), Box(0, 0, frame.width, frame.height), frame, graphics)
    return graphics


def _collect(objects: Iterable[Any], outer: pdfium.PdfMatrix, window: Box, frame: Frame, graphics: Graphics) -> None:
    """`outer` and `window` are the position and the visible part of the form that holds the objects."""
    bounds = [ctypes.c_float() for _ in range(4)]
    for handle in objects:
        kind = raw.FPDFPageObj_GetType(handle)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            continue
        raw.FPDFPageObj_GetBounds(handle, *bounds)
        box = frame.box(*outer.on_rect(*(value.value for value in bounds))).within(window)
        for clip in _clips(handle) if min(box.width, box.height) > THIN else []:
            box = box.within(frame.box(*outer.on_rect(*clip)))
        if box.width < 0 or box.height < 0:
            continue
        if kind == raw.FPDF_PAGEOBJ_FORM:
            inner = [raw.FPDFFormObj_GetObject(handle, i) for i in range(raw.FPDFFormObj_CountObjects(handle))]
            _collect(inner, _matrix(handle).multiply(outer), box, frame, graphics)
        elif kind == raw.FPDF_PAGEOBJ_IMAGE:
            graphics.pictures.append(Picture(box.x0, box.top, box.x1, box.bottom, handle))
        elif len(graphics.shapes) < _MOST_SHAPES and box.area < 0.8 * frame.width * frame.height:
            graphics.shapes.append(box)
            if min(box.width, box.height) <= THIN < max(box.width, box.height):
                graphics.rules.append(box)
            elif min(box.width, box.height) > THIN and kind == raw.FPDF_PAGEOBJ_PATH:
                graphics.rules += _straight_strokes(handle, outer, frame)


def _clips(handle: Any) -> Iterator[tuple[float, float, float, float]]:
    """A cropped picture reports its uncropped size, which may reach far into the text beside it."""
    clip = raw.FPDFPageObj_GetClipPath(handle)
    for path in range(raw.FPDFClipPath_CountPaths(clip)):
        count = raw.FPDFClipPath_CountPathSegments(clip, path)
        if 0 < count <= _MOST_CLIP_SEGMENTS:
            xs, ys = zip(*(_point(raw.FPDFClipPath_GetPathSegment(clip, path, i)) for i in range(count)), strict=True)
            yield min(xs), min(ys), max(xs), max(ys)


def _point(segment: Any) -> tuple[float, float]:
    x, y = ctypes.c_float(), ctypes.c_float()
    raw.FPDFPathSegment_GetPoint(segment, x, y)
    return x.value, y.value


def _matrix(handle: Any) -> pdfium.PdfMatrix:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(handle, matrix)
    return pdfium.PdfMatrix.from_raw(matrix)


def _straight_strokes(path: Any, outer: pdfium.PdfMatrix, frame: Frame) -> list[Box]:
    """The level and upright strokes of a path: a cell's border, or a whole grid drawn at once."""
    fill, stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, fill, stroked)
    count = raw.FPDFPath_CountSegments(path)
    if not stroked.value or count > _MOST_SEGMENTS:
        return []
    matrix = _matrix(path).multiply(outer)
    strokes, previous = [], (0.0, 0.0)
    for index in range(count):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        point = matrix.on_point(*_point(segment))
        if raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_LINETO:
            stroke = frame.box(*previous, *point)
            if min(stroke.width, stroke.height) < 1 and max(stroke.width, stroke.height) > THIN:
                strokes.append(stroke)
        previous = point
    return strokes
