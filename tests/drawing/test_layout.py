from xml.etree import ElementTree

import pytest

import psdd_core as psdd
from psdd_core.api.draw import picture
from psdd_core.drawing.export import render
from psdd_core.drawing.layout import cell, digraph, label, svg, table

NAMES = [
    "dose:mg",
    "<5y>",
    "<b>x</b>",
    '" URL="http://x',
    "a\\",
    'charset="x"',
    '5\\" pipe',
    r"\N\G\l",
    "&amp; &#60;",
    "[x](y)",
    "a]b",
    "雨",
    "{a|b}",
]


def texts(graph):
    drawn = ElementTree.fromstring(svg(graph))
    assert not drawn.findall(".//{*}a")
    return [text.text for text in drawn.findall(".//{*}text")]


@pytest.mark.parametrize("name", NAMES)
def test_names_are_drawn_literally(name):
    graph = digraph()
    graph.node("a", label(name))
    graph.node("b", table([cell(name, id="c")]), shape="plain")
    graph.edge("a", "b", label(name))
    assert texts(graph) == [name] * 3


def test_a_value_with_a_quote_or_a_backslash_is_drawn_as_typed():
    formula = psdd.parse(r"""size: "5\" pipe", "a\\b", c""")
    values = ['5" pipe', "a\\b", "c"]
    circuit = psdd.sample(formula, ordering="size")
    drawn = {text.text for text in ElementTree.fromstring(picture(circuit)).iterfind(".//{*}text")}
    assert set(values) <= {text.rpartition(":")[0] for text in drawn}


def test_a_control_character_leaves_the_picture_whole():
    graph = digraph()
    graph.node("a", label("x\x01y\x00"))
    assert texts(graph) == ["x\ufffdy\ufffd"]


@pytest.mark.parametrize(
    ("format", "start"), [("svg", b"<?xml"), ("png", b"\x89PNG"), ("pdf", b"%PDF"), ("dot", b"digraph")]
)
def test_each_format_is_what_it_says(format, start):
    graph = digraph()
    graph.edge("a", "b")
    assert render(graph, format).startswith(start)
