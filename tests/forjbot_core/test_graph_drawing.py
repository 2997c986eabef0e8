from xml.etree import ElementTree

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from forjbot_core.graph_drawing import CELL, Edge, Node, draw_graph, lay_out


def test_labels_stay_text():
    markup = '<script>"a" & b</script>'
    nodes = [Node(1, markup, group=markup, href='/x"y'), Node(2, "Рекс")]
    drawing = ElementTree.fromstring(draw_graph(nodes, [Edge(1, 2, markup)], label=markup))

    assert not drawing.findall(".//script")
    assert [title.text for title in drawing.iter("title")] == [markup, markup, "Рекс"]
    assert drawing.find(".//a").get("href") == '/x"y'


def test_loops_and_edges_to_unknown_nodes_are_left_out():
    drawing = draw_graph([Node(1, "a"), Node(2, "b")], [Edge(1, 1), Edge(1, 3), Edge(2, 1)])

    assert drawing.count('class="edge"') == 1
    assert draw_graph([], []) == ""


def test_linked_nodes_lie_closer_than_others():
    pairs = [(at, at + 10) for at in range(10)]
    points = lay_out(20, pairs) / CELL
    distances = np.linalg.norm(points[:, None] - points, axis=2)

    assert np.mean([distances[pair] for pair in pairs]) < distances.mean() / 2


@settings(max_examples=15)
@given(st.data(), st.integers(1, 30))
def test_every_node_has_room_for_its_label(data, count):
    end = st.integers(0, count - 1)
    points = lay_out(count, data.draw(st.lists(st.tuples(end, end), max_size=40)))
    overlaps = (np.abs(points[:, None] - points) < CELL - 1).all(axis=2)

    assert overlaps.sum() == count
    assert (points > 0).all()
