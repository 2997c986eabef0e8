"""Redraws Office shapes: their boxes, ovals, arrows and labels, in place but without their exact styling."""

import io
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from PIL import Image, ImageDraw, ImageFont

from rag.readers.figures import PICTURE_FORMATS, flatten
from rag.readers.layout.geometry import Box, edges
from rag.readers.package import Element, Part, attribute, find, tag, value_at

INK = "#1f2937"
FILL = "#dbeafe"
_SIDE = 1200
_MARGIN = 20
_FONTS = ("DejaVuSans.ttf", "LiberationSans-Regular.ttf", "NotoSans-Regular.ttf", "Arial.ttf", "Arial Unicode.ttf")
_ARROW = [(0, 0.25), (0.6, 0.25), (0.6, 0), (1, 0.5), (0.6, 1), (0.6, 0.75), (0, 0.75)]
_DIAMOND = [(0.5, 0), (1, 0.5), (0.5, 1), (0, 0.5)]
_POLYGONS: dict[str, list[tuple[float, float]]] = {
    "diamond": _DIAMOND,
    "flowChartDecision": _DIAMOND,
    "triangle": [(0.5, 0), (1, 1), (0, 1)],
    "chevron": [(0, 0), (0.8, 0), (1, 0.5), (0.8, 1), (0, 1), (0.2, 0.5)],
    "rightArrow": _ARROW,
    "leftArrow": [(1 - x, y) for x, y in _ARROW],
    "downArrow": [(y, x) for x, y in _ARROW],
    "upArrow": [(y, 1 - x) for x, y in _ARROW],
}

Bounds = tuple[float, float, float, float]
Font = ImageFont.FreeTypeFont | ImageFont.ImageFont


@dataclass
class _Shape:
    element: Element
    bounds: Bounds


@lru_cache(maxsize=64)
def font(size: int) -> Font:
    for name in _FONTS:
        try:
            return ImageFont.truetype(name, size)
        except OSError:
            continue
    return ImageFont.load_default(size)


def draw_shapes(elements: list[Element], part: Part) -> Image.Image | None:
    shapes = [shape for element in elements for shape in _placed(element, (1, 0, 1, 0))]
    if not shapes:
        return None
    left, top = (min(shape.bounds[i] for shape in shapes) for i in (0, 1))
    right, bottom = (max(shape.bounds[i] for shape in shapes) for i in (2, 3))
    scale = _SIDE / max(right - left, bottom - top, 1)
    image = Image.new(
        "RGB", (round((right - left) * scale) + 2 * _MARGIN, round((bottom - top) * scale) + 2 * _MARGIN), "white"
    )
    for shape in shapes:
        x0, y0, x1, y1 = (
            (value - origin) * scale + _MARGIN for value, origin in zip(shape.bounds, (left, top) * 2, strict=True)
        )
        _draw(image, shape.element, (x0, y0, x1, y1), part)
    return image


def outline(elements: list[Element]) -> Box | None:
    boxes = [Box(*shape.bounds) for element in elements for shape in _placed(element, (1, 0, 1, 0))]
    return Box(*edges(boxes)) if boxes else None


def _placed(element: Element, transform: Bounds) -> Iterator[_Shape]:
    """`transform` is scale and shift in x, then in y."""
    sx, dx, sy, dy = transform
    kind = tag(element)
    if kind in ("anchor", "inline"):  # Word: the position is outside the shape
        dx, dy = (int(element.findtext(f"{{*}}position{axis}/{{*}}posOffset") or 0) for axis in "HV")
    frame = find(element, "grpSpPr/xfrm" if kind in ("grpSp", "wgp") else "spPr/xfrm")
    x, y, width, height = _numbers(find(element, "xfrm") if kind == "graphicFrame" else frame, "off", "ext")
    if kind in ("sp", "wsp", "cxnSp", "pic", "graphicFrame"):
        if width > 0 or height > 0:
            yield _Shape(element, (x * sx + dx, y * sy + dy, (x + abs(width)) * sx + dx, (y + abs(height)) * sy + dy))
        return
    inner_x, inner_y, inner_width, inner_height = _numbers(frame, "chOff", "chExt")
    if inner_width > 0 and inner_height > 0:
        kx, ky = abs(width) / inner_width, abs(height) / inner_height
        sx, dx, sy, dy = sx * kx, (x - inner_x * kx) * sx + dx, sy * ky, (y - inner_y * ky) * sy + dy
    for child in element:
        yield from _placed(child, (sx, dx, sy, dy))


def _numbers(frame: Element | None, offset: str, extent: str) -> list[float]:
    return [
        float(value_at(frame, path, name) or 0)
        for path, name in ((offset, "x"), (offset, "y"), (extent, "cx"), (extent, "cy"))
    ]


def _draw(image: Image.Image, element: Element, bounds: Bounds, part: Part) -> None:
    draw = ImageDraw.Draw(image)
    kind = value_at(element, "spPr/prstGeom", "prst") or "rect"
    colour = value_at(element, "spPr/solidFill/srgbClr") or ""
    fill = f"#{colour}" if re.fullmatch("[0-9A-Fa-f]{6}", colour) else FILL
    is_bare = find(element, "spPr/noFill") is not None
    if tag(element) == "pic":
        _paste(image, element, bounds, part)
    elif kind == "line" or "Connector" in kind.removeprefix("flowChartConnector"):
        _line(
            draw,
            element,
            _points([(0, 0), (0.5, 0), (0.5, 1), (1, 1)] if "bent" in kind else [(0, 0), (1, 1)], element, bounds),
        )
    elif kind in _POLYGONS:
        draw.polygon(_points(_POLYGONS[kind], element, bounds), fill, INK, 2)
    elif kind in ("ellipse", "flowChartConnector"):
        draw.ellipse(bounds, None if is_bare else fill, INK, 2)
    elif not is_bare or find(element, "spPr/ln/solidFill") is not None:
        draw.rounded_rectangle(bounds, 0 if kind == "rect" else 10, None if is_bare else fill, INK, 2)
    lines = ["".join(text.text or "" for text in paragraph.iter("{*}t")) for paragraph in element.iter("{*}p")]
    is_dark = not is_bare and sum(bytes.fromhex(fill[1:])) < 330
    write_in_box(draw, "\n".join(lines).strip(), bounds, "white" if is_dark else INK)


def _points(unit: list[tuple[float, float]], element: Element, bounds: Bounds) -> list[tuple[float, float]]:
    x0, y0, x1, y1 = bounds
    flip_x, flip_y = (-1 if value_at(element, "spPr/xfrm", name) in ("1", "true") else 1 for name in ("flipH", "flipV"))
    turn = math.radians(float(value_at(element, "spPr/xfrm", "rot") or 0) / 60_000)
    offsets = [complex((x - 0.5) * (x1 - x0) * flip_x, (y - 0.5) * (y1 - y0) * flip_y) for x, y in unit]
    turned = [offset * complex(math.cos(turn), math.sin(turn)) for offset in offsets]
    return [((x0 + x1) / 2 + point.real, (y0 + y1) / 2 + point.imag) for point in turned]


def _line(draw: ImageDraw.ImageDraw, element: Element, points: list[tuple[float, float]]) -> None:
    draw.line(points, INK, 3)
    for end, tip, before in (("headEnd", points[0], points[1]), ("tailEnd", points[-1], points[-2])):
        if (value_at(element, f"spPr/ln/{end}", "type") or "none") != "none":
            back = math.atan2(before[1] - tip[1], before[0] - tip[0])
            draw.polygon(
                [tip, *((tip[0] + 18 * math.cos(a), tip[1] + 18 * math.sin(a)) for a in (back - 0.4, back + 0.4))], INK
            )


def _paste(image: Image.Image, element: Element, bounds: Bounds, part: Part) -> None:
    source = part.link(attribute(next(element.iter("{*}blip"), None), "embed"))
    x0, y0, x1, y1 = map(round, bounds)
    try:
        picture = flatten(
            Image.open(io.BytesIO(part.package.read(source.name) if source else b""), formats=PICTURE_FORMATS)
        )
    except (OSError, Image.DecompressionBombError):
        ImageDraw.Draw(image).rectangle(bounds, outline=INK)
    else:
        image.paste(picture.resize((max(x1 - x0, 1), max(y1 - y0, 1))), (x0, y0))


def write_in_box(draw: ImageDraw.ImageDraw, text: str, bounds: Bounds, colour: str = INK, largest: int = 30) -> None:
    """Centred, wrapped, and as large as fits."""
    x0, y0, x1, y1 = bounds
    for size in range(largest, 9, -2) if text else []:
        lines: list[str] = []
        for paragraph in text[:1000].split("\n"):
            lines.append("")
            for word in paragraph.split():
                if lines[-1] and draw.textlength(f"{lines[-1]} {word}", font(size)) > x1 - x0 - 8:
                    lines.append("")
                lines[-1] = f"{lines[-1]} {word}".strip()
        fits = len(lines) * size * 1.25 <= y1 - y0 and all(
            draw.textlength(line, font(size)) <= x1 - x0 for line in lines
        )
        if fits or size <= 11:
            draw.multiline_text(
                ((x0 + x1) / 2, (y0 + y1) / 2), "\n".join(lines), colour, font(size), "mm", align="center"
            )
            return
