"""From DOT to pictures, with pygraphviz's own Graphviz. Users' text gets in by `label` or `cell`."""

import html
import re
import textwrap
from typing import Literal

import graphviz

Format = Literal["svg", "png", "pdf", "dot"]

# Draw dark on light: the player inverts lightness for a dark theme.
PRIME, SUB, NEUTRAL, MUTED = "#d6e8ff", "#ffeccc", "#f1f3f5", "#5c6670"
FONT = "Arial, Liberation Sans, sans-serif"
"""Graphviz and browsers find the same metrics for these, so that text sits in the middle of its box."""

_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_CLUTTER = re.compile(r"<!--.*?-->|<title>.*?</title>|</?a\b[^>]*>| xml:space=\"preserve\"|\n", re.DOTALL)
_MAX_PIXELS = 8_000


def digraph(**attributes: str) -> graphviz.Digraph:
    """An empty graph in the house style."""
    return graphviz.Digraph(
        graph_attr={"nodesep": "0.14", "ranksep": "0.3", "pad": "0.15,0.24", "bgcolor": "white"} | attributes,
        node_attr={"fontname": FONT, "fontsize": "16", "width": "0.4", "height": "0.4"}
        | {"style": "filled", "fillcolor": "white", "margin": "0.1,0.03"},
        edge_attr={"fontname": FONT, "fontsize": "14", "arrowsize": "0.6"},
    )


def shorten(text: str, length: int) -> str:
    """
    >>> shorten("A ∧ B ∧ C", 6), shorten("A ∧ B", 6)
    ('A ∧ B…', 'A ∧ B')
    """
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def short_name(name: str, length: int = 24) -> str:
    """Long names often differ only at the end, as one-hot ones do.

    >>> short_name("favourite_programming_language_python")
    'favourite_p…guage_python'
    """
    start = (length - 1) // 2
    return name if len(name) <= length else f"{name[:start]}…{name[start + 1 - length :]}"


def wrap(formula: str, width: int) -> str:
    r"""Break lines after operators and commas, outside brackets where that is enough.

    >>> wrap("(A ∧ B) ∨ (C ∧ D) ∨ E", 12)
    '(A ∧ B) ∨\n(C ∧ D) ∨ E'
    """
    glued = re.sub(
        r"\([^()]*\)", lambda m: m[0].replace(" ", "\0") if len(m[0]) <= width + 4 else m[0], formula
    )
    glued = re.sub(r" (?=[∧∨⊕→↔])", "\0", glued)
    return textwrap.fill(glued, width, break_long_words=False, break_on_hyphens=False).replace("\0", " ")


def label(text: str) -> str:
    """A DOT label that shows `text` literally; a newline starts a new line."""
    literal: str = graphviz.nohtml(_literal(text).replace("\n", r"\n"))
    return literal


def cell(text: str, id: str = "", **attributes: str) -> str:
    """A cell for `table` that shows `text` literally. With an id, frames can name it."""
    # Graphviz writes a cell's id only if the cell is an anchor, which a tooltip makes it.
    attributes |= {"id": id, "tooltip": " "} if id else {}
    content = _literal(text).replace("<", "&lt;").replace(">", "&gt;").replace("]", "&#93;")
    return f"<td{_attributes(attributes)}>{content.replace(chr(10), '<br/>') or ' '}</td>"


def table(*rows: list[str], **attributes: str) -> str:
    """A DOT label made of rows of cells, for a node with shape="plain"."""
    attributes = {"border": "0", "cellborder": "1", "cellspacing": "0", "cellpadding": "5"} | attributes
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in rows)
    return f"<<table{_attributes(attributes)}>{body}</table>>"


def render(graph: graphviz.Digraph | graphviz.Graph, format: Format) -> bytes:
    """The contents of a picture file."""
    if format == "dot":
        return str(graph.source).encode()
    import pygraphviz

    laid_out = pygraphviz.AGraph(string=graph.source)
    if format == "png":
        laid_out.graph_attr.update(dpi=144, size=_MAX_PIXELS / 144)
    return bytes(laid_out.draw(format=format, prog=graph.engine))


def svg(graph: graphviz.Digraph | graphviz.Graph) -> str:
    """An <svg> element for a View or a web page."""
    text = render(graph, "svg").decode()
    return _CLUTTER.sub("", text[text.index("<svg") :]).replace('<g id="a_', '<g id="')


def _literal(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text).replace("&", "&amp;").replace("\\", "\\\\")


def _attributes(attributes: dict[str, str]) -> str:
    return "".join(f' {name}="{html.escape(value)}"' for name, value in attributes.items())
