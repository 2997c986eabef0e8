"""Draws a small graph as inline SVG. The same graph always gets the same picture."""

import math
import textwrap
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from numpy.typing import NDArray

Points = NDArray[np.float64]

COLOURS = ("#2563eb", "#d97706", "#059669", "#db2777", "#7c3aed", "#0891b2", "#dc2626", "#65a30d", "#78716c")
# Each node has a cell of a grid to itself, so that labels never overlap.
CELL = np.array([180.0, 100.0])
RADIUS = 9
LABEL_WIDTH = 24
LAYOUT_STEPS = 120


@dataclass(frozen=True)
class Node:
    key: Hashable
    label: str
    group: str = ""  # nodes of a group share a colour, which the legend names
    href: str = ""
    title: str = ""  # shown on hover; by default the whole label
    faded: bool = False


@dataclass(frozen=True)
class Edge:
    source: Hashable
    target: Hashable
    label: str = ""


def draw_graph(nodes: Sequence[Node], edges: Sequence[Edge], label: str = "") -> SafeString:
    """Readable up to about 80 nodes. An edge with an unknown end is left out. `label` is for screen readers."""
    if not nodes:
        return mark_safe("")
    index = {node.key: at for at, node in enumerate(nodes)}
    links = [(index[e.source], index[e.target], e.label) for e in edges if e.source in index and e.target in index]
    links = [link for link in links if link[0] != link[1]]
    points = lay_out(len(nodes), [link[:2] for link in links])
    width, height = (round(side) for side in points.max(axis=0) + CELL * [0.5, 0.6])
    groups = sorted({node.group for node in nodes})
    colours = {group: COLOURS[at % len(COLOURS)] for at, group in enumerate(groups)}
    shapes = [
        *(_edge(points[source], points[target], text) for source, target, text in links),
        *(_node(node, point, colours[node.group]) for node, point in zip(nodes, points, strict=True)),
    ]
    legend = format_html_join(
        " ",
        '<span style="white-space:nowrap;margin-right:1em"><span style="color:{}">●</span> {}</span>',
        ((colour, group) for group, colour in colours.items() if group),
    )
    return format_html(
        '<figure class="graph"><div style="overflow-x:auto">'
        '<svg role="group" aria-label="{}" viewBox="0 0 {} {}" text-anchor="middle" font-size="12" fill="currentColor"'
        ' style="display:block;margin:auto;width:100%;max-width:{}px;min-width:{}px">{}</svg></div>'
        '<figcaption style="font-size:12px;margin-top:.5em">{}</figcaption></figure>',
        label,
        width,
        height,
        width,
        round(width * 0.7),
        format_html_join("", "{}", ((shape,) for shape in shapes)),
        legend,
    )


def lay_out(count: int, links: Sequence[tuple[int, int]]) -> Points:
    """Each node's centre in pixels: springs pull linked nodes together, then each takes the nearest free cell."""
    points = _spring_positions(count, links)
    columns = math.ceil(math.sqrt(count * 1.2))
    rows = math.ceil(count * 1.5 / columns)
    wanted = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9) * [columns - 1, rows - 1]
    # Odd rows are shifted, so that fewer edges run through a third node.
    free = np.array([(column + row % 2 / 2, row) for row in range(rows) for column in range(columns)])
    placed = np.zeros((count, 2))
    degrees = np.bincount(np.array(links, dtype=int).ravel(), minlength=count)
    for at in np.argsort(-degrees, kind="stable"):
        nearest = np.square(free - wanted[at]).sum(axis=1).argmin()
        placed[at], free = free[nearest], np.delete(free, nearest, axis=0)
    placed[:, 1] = np.unique(placed[:, 1], return_inverse=True)[1]
    return (placed - placed.min(axis=0) + [0.5, 0.25]) * CELL


def _spring_positions(count: int, links: Sequence[tuple[int, int]]) -> Points:
    """Fruchterman and Reingold's forces, with gravity that keeps unlinked nodes near."""
    points = np.random.default_rng(0).normal(size=(count, 2)) * math.sqrt(count)
    linked = np.zeros((count, count))
    for source, target in links:
        linked[source, target] = linked[target, source] = 1
    for longest_step in np.linspace(math.sqrt(count), 0.01, LAYOUT_STEPS):
        offsets = points[:, None] - points
        distances = np.maximum(np.linalg.norm(offsets, axis=2), 0.01)
        forces = (offsets * (1 / distances**2 - 2 * linked * distances)[..., None]).sum(axis=1) - points
        sizes = np.maximum(np.linalg.norm(forces, axis=1, keepdims=True), 1e-9)
        points += forces / sizes * np.minimum(sizes, longest_step)
    return points


def _edge(start: Points, end: Points, text: str) -> SafeString:
    along = (end - start) / np.linalg.norm(end - start)
    across = np.array([along[1], -along[0]])
    # A slight bow keeps apart two edges that join the same nodes in opposite directions.
    control = (start + end) / 2 + across * 24
    heading = (end - control) / np.linalg.norm(end - control)
    tip = end - heading * (RADIUS + 2)
    wing = np.array([heading[1], -heading[0]]) * 4
    x, y = (start + end) / 2 + across * 14
    return format_html(
        '<g class="edge"><title>{}</title><path d="M{} Q{} {}" fill="none" stroke="currentColor" opacity=".3"/>'
        '<polygon points="{} {} {}" opacity=".4"/><text x="{}" y="{}" font-size="10" opacity=".7">{}</text></g>',
        text,
        *map(_pair, (start, control, tip, tip, tip - heading * 8 + wing, tip - heading * 8 - wing)),
        round(x),
        round(y),
        "".join(_lines(text, 1)),
    )


def _node(node: Node, point: Points, colour: str) -> SafeString:
    x, y = (round(value) for value in point)
    lines = format_html_join(
        "",
        '<text x="{}" y="{}">{}</text>',
        ((x, y + RADIUS + 14 * number, line) for number, line in enumerate(_lines(node.label, 2), 1)),
    )
    shape = format_html(
        '<g class="node" opacity="{}"><title>{}</title><circle cx="{}" cy="{}" r="{}" fill="{}"/>{}</g>',
        "0.45" if node.faded else "1",
        node.title or node.label,
        x,
        y,
        RADIUS,
        colour,
        lines,
    )
    return format_html('<a href="{}">{}</a>', node.href, shape) if node.href else shape


def _lines(text: str, most: int) -> list[str]:
    lines = textwrap.wrap(str(text)[: LABEL_WIDTH * (most + 1)], LABEL_WIDTH)
    return lines if len(lines) <= most else [*lines[: most - 1], lines[most - 1] + "…"]


def _pair(point: Points) -> str:
    return f"{point[0]:.0f},{point[1]:.0f}"
