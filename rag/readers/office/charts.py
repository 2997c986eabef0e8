"""An Office chart: its saved numbers as a table, and a plain redrawing as a figure."""

import math
from dataclasses import dataclass

from PIL import Image, ImageDraw

from rag.readers.blocks import Block, Reading, Row, Table
from rag.readers.figures import make_figure
from rag.readers.office.number_formats import show_number
from rag.readers.office.sketch import INK, font, write_in_box
from rag.readers.package import Element, find, tag

_COLOURS = ["#2563eb", "#f59e0b", "#16a34a", "#dc2626", "#7c3aed", "#0891b2", "#db2777", "#65a30d"]
_LEFT, _TOP, _RIGHT, _BOTTOM = 40, 110, 1160, 600
_MOST_LABELS = 24


@dataclass
class _Series:
    name: str
    labels: dict[int, str]
    shown: dict[int, str]
    values: dict[int, float]


def read_chart(chart: Element, reading: Reading, page: int | None) -> list[Block]:
    heading = find(chart, "chart/title")
    title = "" if heading is None else "".join(text.text or "" for text in heading.iter("{*}t", "{*}v"))
    elements = list(chart.iter("{*}ser"))
    series = [found for element in elements if (found := _series(element, reading)).values]
    if not series:
        return []
    points = sorted({index for one in series for index in one.values})
    labels = [next((one.labels[i] for one in series if i in one.labels), str(i + 1)) for i in points]
    rows = [Row(["", *(one.name for one in series)], page, is_header=True)]
    rows += [
        Row([label, *(one.shown.get(i, "") for one in series)], page) for i, label in zip(points, labels, strict=True)
    ]
    figure = make_figure(_draw(tag(elements[0].getparent()), title, series, points, labels), reading, page, title)
    if figure:
        figure.text = ", ".join([*(one.name for one in series if one.name), *labels[:_MOST_LABELS]])
    return [Table(rows, title), *([figure] if figure else [])]


def _series(element: Element, reading: Reading) -> _Series:
    name = find(element, "tx")
    labels, _ = _points(next(element.iterchildren("{*}cat", "{*}xVal"), None), reading)
    shown, values = _points(next(element.iterchildren("{*}val", "{*}yVal"), None), reading)
    return _Series("" if name is None else " ".join(v.text or "" for v in name.iter("{*}v")), labels, shown, values)


def _points(source: Element | None, reading: Reading) -> tuple[dict[int, str], dict[int, float]]:
    shown: dict[int, str] = {}
    values: dict[int, float] = {}
    if source is None:
        return shown, values
    code = source.findtext(".//{*}formatCode") or "General"
    for point in source.iter("{*}pt"):
        index, text = int(point.get("idx", 0)), point.findtext("{*}v") or ""
        shown.setdefault(index, text)
        try:
            number = float(text)
        except ValueError:
            continue
        if tag(point.getparent()).startswith("num") and math.isfinite(number):
            values[index], shown[index] = number, show_number(number, code, language=reading.language)
    return shown, values


def _draw(kind: str, title: str, series: list[_Series], points: list[int], labels: list[str]) -> Image.Image:
    image = Image.new("RGB", (1200, 760), "white")
    draw = ImageDraw.Draw(image)
    write_in_box(draw, title, (_LEFT, 10, _RIGHT, 70))
    if kind.startswith(("pie", "doughnut")):
        _pie(draw, series[0], points)
        legend = [f"{label}: {series[0].shown.get(i, '')}" for i, label in zip(points, labels, strict=True)]
    else:
        _columns(draw, series, points, labels, as_lines=not kind.startswith("bar"))
        legend = [one.name for one in series if one.name]
    for index, name in enumerate(legend[:8]):
        x, y = _LEFT + index % 4 * 280, 685 + index // 4 * 34
        draw.rectangle((x, y, x + 20, y + 20), _COLOURS[index])
        draw.text((x + 28, y), name[:24], INK, font(18))
    return image


def _pie(draw: ImageDraw.ImageDraw, series: _Series, points: list[int]) -> None:
    total, start = sum(map(abs, series.values.values())) or 1, -90.0
    for order, index in enumerate(points):
        sweep = 360 * abs(series.values.get(index, 0)) / total
        draw.pieslice((320, 90, 880, 650), start, start + sweep, _COLOURS[order % len(_COLOURS)], "white")
        start += sweep


def _columns(
    draw: ImageDraw.ImageDraw, series: list[_Series], points: list[int], labels: list[str], as_lines: bool
) -> None:
    values = [0.0, *(value for one in series for value in one.values.values())]
    high, extent = max(values), max(values) - min(values) or 1
    slot = (_RIGHT - _LEFT) / len(points)
    zero = _TOP + high / extent * (_BOTTOM - _TOP)
    for order, one in enumerate(series):
        colour, width = _COLOURS[order % len(_COLOURS)], slot * 0.8 / len(series)
        tips = []
        for place, index in enumerate(points):
            if index in one.values:
                x = _LEFT + slot * place + (slot / 2 if as_lines else slot * 0.1 + width * (order + 0.5))
                y = zero - one.values[index] / extent * (_BOTTOM - _TOP)
                tips.append((x, y))
                draw.rectangle(
                    (x - 4, y - 4, x + 4, y + 4)
                    if as_lines
                    else (x - width / 2, min(y, zero), x + width / 2, max(y, zero)),
                    colour,
                )
                if len(points) * len(series) <= _MOST_LABELS or place in (0, len(points) - 1):
                    draw.text((x, min(y, zero) - 16), one.shown[index][:12], INK, font(16), "mm")
        if as_lines and len(tips) > 1:
            draw.line(tips, colour, 4)
    draw.line((_LEFT, zero, _RIGHT, zero), INK, 2)
    step = math.ceil(len(points) / _MOST_LABELS)
    for place in range(0, len(points), step):
        middle = _LEFT + slot * (place + 0.5)
        write_in_box(
            draw,
            labels[place],
            (middle - slot * step / 2, _BOTTOM + 6, middle + slot * step / 2, _BOTTOM + 70),
            largest=20,
        )
